"""Sets up the real programs that the tests and the benchmark run, and lists them. --quick needs one Blender."""

import os
import shutil
import subprocess
import sys

import toolchain
from toolchain import debian, wine

_NODE_PACKAGES = ("gltf-validator@2.0.0-dev.3.10", "typescript@5", "three@0.180", "@gltf-transform/functions@4")


def main() -> None:
    if "--quick" in sys.argv:
        _set_up_one_blender()
    else:
        _set_up_everything()
    found = toolchain.blenders()
    if not found:
        sys.exit("The tests need Blender 4.2 or newer. Install it from blender.org, and set BLENDER to its program.")
    for version, program in found.items():
        print(f"Blender {version}: {program}")


def _set_up_one_blender() -> None:
    if toolchain.IS_DEBIAN:
        debian.install([] if toolchain.has("git") else ["git"])
        if not (os.environ.get("BLENDER") or toolchain.blenders()):
            debian.set_up_blenders(toolchain.SUITES[:1])


def _set_up_everything() -> None:
    missing = [package for package in toolchain.PACKAGES if not toolchain.has(package)]
    if toolchain.IS_DEBIAN:
        debian.install(missing)
        if not os.environ.get("BLENDER"):
            debian.set_up_blenders(toolchain.SUITES)
        debian.set_up_engines()
    elif missing:
        print(f"NOT TESTED: what needs this system's counterparts of Debian's {', '.join(missing)}.")

    modules = toolchain.NODE_MODULES
    npm = shutil.which("npm")
    if npm and not all((modules / package.rpartition("@")[0]).exists() for package in _NODE_PACKAGES):
        subprocess.run([npm, "install", "--silent", "--prefix", modules.parent, *_NODE_PACKAGES], check=True)

    if reason := wine.set_up():
        print(f"NOT TESTED: the Blenders for Windows, under Wine. {reason}")
    for version, program in wine.pythons().items():
        print(f"Blender {version} for Windows: {program}")


if __name__ == "__main__":
    main()
