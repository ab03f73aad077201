"""Where the real programs are that the tests and the benchmark run. scripts/set_up.py installs them."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from blocktools.standalone.finding_blender import find_blender

CACHE = Path(
    os.environ.get("BLOCKTOOLS_CACHE") or Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "blocktools")
).expanduser()
NODE_MODULES = CACHE / "node" / "node_modules"
IS_DEBIAN = Path("/etc/debian_version").exists()
# Debian's own Blender is too old before trixie, so newer suites are unpacked into the cache.
SUITES = ("trixie", "sid")
# Each Debian package, with a program or a file that it brings.
PACKAGES = {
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


def has(package: str) -> bool:
    return bool(shutil.which(PACKAGES[package])) or Path(PACKAGES[package]).exists()


def blenders() -> dict[str, Path]:
    """Return the programs by version: `$BLENDER` alone if it is set, else an installed one and those in the cache."""
    cached = [] if os.environ.get("BLENDER") else [CACHE / f"blender-{suite}" for suite in SUITES]
    found = {}
    for program in (Path(each) for each in (find_blender(), *cached) if each and Path(each).exists()):
        text = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
        if (version := re.search(r"Blender (\d+)\.(\d+)", text)) and (int(version[1]), int(version[2])) >= (4, 2):
            found[f"{version[1]}.{version[2]}"] = program
    return found


@contextmanager
def virtual_screen(size: str, folder: Path | None = None) -> Iterator[str]:
    """Yield the DISPLAY of an X server that nobody sees. With a folder, it keeps its screen there, as Xvfb_screen0."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-noreset", "-nocursor", "-nolisten", "tcp"]
    if folder:
        command += ["-fbdir", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()
