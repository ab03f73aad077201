"""Debian's packages: installed, or unpacked from another suite into a folder of the cache."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from . import CACHE

_BLENDER = "blender,python3-numpy,python3-cattr,python3-requests,python3-pytest,libgl1,libgl1-mesa-dri,libegl1"
_ENGINES = "godot,luanti,luanti-game-minetest,libgl1,libgl1-mesa-dri,libxcursor1,libxinerama1,libxi6,libxrandr2"
# A program that sees the machine's files, and ends with its caller.
SANDBOX = ("bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--setenv", "PATH", "/usr/bin")


def as_root(*command: str | Path) -> None:
    subprocess.run([*([] if os.geteuid() == 0 else ["sudo"]), *command], check=True)


def install(packages: list[str]) -> None:
    if packages:
        as_root("apt-get", "update", "-qq")
        as_root("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y", "-qq", *packages)


def unpack(suite: str, packages: str, root: Path, *options: str) -> None:
    if not (shutil.which("mmdebstrap") and shutil.which("bwrap")):
        install(["mmdebstrap", "bubblewrap", "debian-archive-keyring"])
    root.parent.mkdir(parents=True, exist_ok=True)
    as_root("rm", "-rf", "--one-file-system", root)
    # The option is for mirrors that are snapshots. Signatures are still checked.
    snapshot = '--aptopt=Acquire::Check-Valid-Until "false"'
    as_root("mmdebstrap", "--quiet", snapshot, f"--include={packages}", *options, suite, root)


def write_launcher(path: Path, *command: object) -> None:
    path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    path.chmod(0o755)


def set_up_blenders(suites: Sequence[str]) -> None:
    for suite in suites:
        root = CACHE / suite
        launcher = CACHE / f"blender-{suite}"
        if launcher.exists():
            continue
        try:
            unpack(suite, _BLENDER, root, "--variant=apt")
        except subprocess.CalledProcessError:
            if suite != "sid":
                raise
            print("NOT TESTED: the newest Blender. Debian sid, which changes daily, cannot be set up today.")
            continue
        write_launcher(launcher, *_inside(root), "blender")


def set_up_engines() -> None:
    """Set up Godot and Luanti. They get no network, so Luanti's client and server find only each other."""
    root = CACHE / "engines"
    if (CACHE / "luanti").exists():
        return
    try:
        unpack("sid", _ENGINES, root, "--variant=apt")
    except subprocess.CalledProcessError:
        print("NOT TESTED: Godot and Luanti. Debian sid, which changes daily, cannot be set up today.")
        return
    for name in ("godot", "luanti"):
        program = next(path for path in (root / "usr/bin" / name, root / "usr/games" / name) if os.path.lexists(path))
        write_launcher(CACHE / name, *_inside(root), "--unshare-net", "/" / program.relative_to(root))


def _inside(root: Path) -> tuple[str | Path, ...]:
    # Versions of Mesa resize the shader cache's index under each other, which crashes the one that is running.
    shaders = "--setenv", "MESA_SHADER_CACHE_DIR", CACHE / f"shaders-{root.name}"
    return *SANDBOX, "--bind", root / "usr", "/usr", "--bind", root / "etc", "/etc", *shaders
