"""Debian's packages: installed, or unpacked from another suite into a folder of the cache."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from . import CACHE, SUITES

_BLENDER = "blender,python3-numpy,python3-cattr,python3-requests,python3-pytest,libgl1,libgl1-mesa-dri,libegl1"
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


def set_up_blenders() -> None:
    for suite in SUITES:
        root, launcher = CACHE / suite, CACHE / f"blender-{suite}"
        if launcher.exists():
            continue
        try:
            unpack(suite, _BLENDER, root, "--variant=apt")
        except subprocess.CalledProcessError:
            if suite != "sid":
                raise
            print("NOT TESTED: the newest Blender. Debian sid, which changes daily, cannot be set up today.")
            continue
        # Versions of Mesa resize the shader cache's index under each other, which crashes the one that is running.
        shaders = "--setenv", "MESA_SHADER_CACHE_DIR", CACHE / f"shaders-{suite}"
        folders = "--bind", root / "usr", "/usr", "--bind", root / "etc", "/etc"
        write_launcher(launcher, *SANDBOX, *folders, *shaders, "blender")
