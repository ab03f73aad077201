"""Finds or sets up the real programs that the tests and the benchmark run. Run it to do so, and to list them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CACHE = Path(
    os.environ.get("BLOCKTOOLS_CACHE") or Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "blocktools")
).expanduser()
NODE_MODULES = CACHE / "node" / "node_modules"

# Debian's own Blender is too old before trixie, so newer suites are unpacked into the cache.
_SUITES = ("trixie", "sid")
_IN_SUITE = "blender,python3-numpy,python3-cattr,python3-requests,python3-pytest,libgl1,libgl1-mesa-dri,libegl1"
# Each Debian package, with a program or a file that it brings.
_PACKAGES = {
    "g++": "g++",
    "git": "git",
    "nodejs": "node",
    "npm": "npm",
    "lua5.4": "lua5.4",
    "assimp-utils": "assimp",
    "xvfb": "Xvfb",
    "xdotool": "xdotool",
    "libirrlicht-dev": "/usr/include/irrlicht/irrlicht.h",
    "libegl1": "/usr/share/doc/libegl1",
    "libgl1": "/usr/share/doc/libgl1",
    "libgl1-mesa-dri": "/usr/share/doc/libgl1-mesa-dri",
}
_NODE_PACKAGES = ("gltf-validator@2.0.0-dev.3.10", "typescript@5")


def blenders() -> dict[str, Path]:
    """Programs by version: `$BLENDER` alone if it is set, else an installed one and those in the cache."""
    named = os.environ.get("BLENDER")
    programs = [shutil.which(named)] if named else [shutil.which("blender"), *(CACHE / f"blender-{s}" for s in _SUITES)]
    found = {}
    for program in (Path(each) for each in programs if each and Path(each).exists()):
        text = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
        if (version := re.search(r"Blender (\d+)\.(\d+)", text)) and (int(version[1]), int(version[2])) >= (4, 2):
            found[f"{version[1]}.{version[2]}"] = program
    return found


@contextmanager
def virtual_screen(size: str, folder: Path | None = None) -> Iterator[str]:
    """The DISPLAY of an X server that nobody sees. With a folder, it keeps its screen there, as Xvfb_screen0."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-noreset", "-nolisten", "tcp"]
    command += ["-fbdir", str(folder)] if folder else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def main() -> None:
    is_debian = Path("/etc/debian_version").exists()
    missing = [package for package, sign in _PACKAGES.items() if not (shutil.which(sign) or Path(sign).exists())]
    if is_debian:
        _install(missing)
        if not os.environ.get("BLENDER"):
            _set_up_blenders()
    elif missing:
        print(f"Some tests will fail without your system's counterparts of Debian's {', '.join(missing)}.")
    if shutil.which("npm") and not all((NODE_MODULES / package.split("@")[0]).exists() for package in _NODE_PACKAGES):
        subprocess.run(["npm", "install", "--silent", "--prefix", NODE_MODULES.parent, *_NODE_PACKAGES], check=True)
    found = blenders()
    if not found:
        sys.exit("The tests need Blender 4.2 or newer. Install it from blender.org, and set BLENDER to its program.")
    for version, program in found.items():
        print(f"Blender {version}: {program}")


def _as_root(*command: str | Path) -> None:
    subprocess.run([*([] if os.geteuid() == 0 else ["sudo"]), *command], check=True)


def _install(packages: list[str]) -> None:
    if packages:
        _as_root("apt-get", "update", "-qq")
        _as_root("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y", "-qq", *packages)


def _set_up_blenders() -> None:
    if not (shutil.which("mmdebstrap") and shutil.which("bwrap")):
        _install(["mmdebstrap", "bubblewrap", "debian-archive-keyring"])
    CACHE.mkdir(parents=True, exist_ok=True)
    for suite in _SUITES:
        root, launcher = CACHE / suite, CACHE / f"blender-{suite}"
        if launcher.exists():
            continue
        try:
            _as_root("rm", "-rf", "--one-file-system", root)
            # The option is for mirrors that are snapshots. Signatures are still checked.
            snapshot = '--aptopt=Acquire::Check-Valid-Until "false"'
            _as_root("mmdebstrap", "--variant=apt", snapshot, f"--include={_IN_SUITE}", suite, root)
        except subprocess.CalledProcessError:
            if suite != "sid":
                raise
            print("NOT TESTED: the newest Blender. Debian sid, which changes daily, cannot be set up today.")
            continue
        command = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--setenv", "PATH", "/usr/bin"]
        command += ["--bind", f"{root}/usr", "/usr", "--bind", f"{root}/etc", "/etc"]
        # Versions of Mesa resize the shader cache's index under each other, which crashes the one that is running.
        command += ["--setenv", "MESA_SHADER_CACHE_DIR", str(CACHE / f"shaders-{suite}")]
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join(command)} blender "$@"\n')
        launcher.chmod(0o755)


if __name__ == "__main__":
    main()
