"""Blender's official builds for Windows, as the `bpy` module of a Python for Windows, under Wine."""

import asyncio
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from . import CACHE, IS_DEBIAN, debian

# Each Blender's Python, and its packages. Blender 4.2 comes with NumPy 1.24.
_BLENDERS = {"4.2": ("3.11", ["bpy==4.2.23", "numpy==1.24.3"]), "5.3": ("3.13", ["bpy==5.3.1"])}
_FOR_TESTS = ("pillow", "pytest", "colorama", "hypothesis")
_FOLDER = CACHE / "wine"
_WINE, _EMULATOR = _FOLDER / "wine", _FOLDER / "box64"
_WINE_FOLDERS = ("usr/lib/wine", "usr/lib/x86_64-linux-gnu", "usr/share/wine")
_IS_ARM = platform.machine() == "aarch64"
_LOADER = ["box64", "/usr/lib/wine/wine64"] if _IS_ARM else ["/usr/lib/wine/wine64"]
_VARIABLES = {
    "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",  # NumPy 2 needs Microsoft's C library.
    "WINEDEBUG": "-all",
    "LC_ALL": "C.UTF-8",
    "BOX64_LOG": "0",
    "BOX64_NOBANNER": "1",
    "PYTHONPYCACHEPREFIX": r"C:\pycache",
}


def pythons() -> dict[str, Path]:
    """Return, by Blender's version, the programs that run its Python."""
    return {version: path for version in _BLENDERS if (path := CACHE / f"windows-{version}").exists()}


def windows_path(path: Path) -> str:
    return "Z:" + str(path.absolute()).replace("/", "\\")


def set_up() -> str | None:
    """Set up the Blenders for Windows. If that cannot be done here, return why."""
    if not IS_DEBIAN or platform.machine() not in ("x86_64", "aarch64"):
        return "They are set up only on Debian, for x86_64 and Arm."
    try:
        if not pythons():
            _unpack_wine()
        for version in sorted(_BLENDERS.keys() - pythons().keys()):
            _install_blender(version)
    except Exception as error:  # Any of three registries, the emulator or the sandbox may be out of order.
        return f"Setting up failed: {' '.join(str(error).split())[-200:]}"
    return None


def _unpack_wine() -> None:
    debian.unpack("trixie", "wine64,libwine,dash,coreutils,libc-bin", _WINE, "--variant=extract", "--arch=amd64")
    if _IS_ARM:  # The box64 of trixie cannot run Wine.
        debian.unpack(
            "sid",
            "box64,libfreetype6,libfontconfig1,libunwind8,dash,coreutils,libc-bin",
            _EMULATOR,
            "--variant=extract",
        )
    debian.as_root("chown", "-R", f"--reference={Path.home()}", _FOLDER)
    # What installing would do: Wine loads a library from its own folder only if it bears this mark.
    library = bytearray((_WINE / "usr/x86_64-w64-mingw32/lib/zlib1.dll").read_bytes())
    library[64:96] = b"Wine builtin DLL".ljust(32, b"\0")
    (_WINE / "usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll").write_bytes(library)
    if _IS_ARM:
        server = _WINE / "usr/lib/wine/wineserver"
        server.write_text(server.read_text().replace("\nexec ", "\nexec box64 "))


def _install_blender(version: str) -> None:
    (python, packages) = _BLENDERS[version]
    folder = _FOLDER / version
    shutil.rmtree(folder, ignore_errors=True)
    asyncio.run(_install_python(python, folder / "python"))
    target = "--target", str(folder / "python/Lib/site-packages"), "--platform", "win_amd64", "--python-version", python
    options = "--quiet", "--only-binary", ":all:", "--ignore-requires-python", "--no-compile"
    install = [sys.executable, "-m", "pip", "install", *target, *options, *packages, *_FOR_TESTS]
    subprocess.run(install, capture_output=True, check=True)

    draft = folder / "launcher"
    prefix = folder / "prefix"
    # The server saves the new registry only when it ends by itself.
    boot = f"{shlex.join(_LOADER)} wineboot; /usr/lib/wine/wineserver --wait"
    subprocess.run([*map(str, _sandbox(prefix)), "sh", "-c", boot], capture_output=True, timeout=600, check=False)
    debian.write_launcher(draft, *_sandbox(prefix), *_LOADER, folder / "python/python.exe")
    trial = [str(draft), "-c", "import bpy, numpy; print('ready', flush=True)"]
    done = subprocess.run(trial, stdin=subprocess.DEVNULL, capture_output=True, timeout=600, check=False)
    if b"ready" not in done.stdout:
        raise RuntimeError(f"Blender {version} does not start. {done.stderr.decode(errors='replace')}")
    # As on Windows, drive C is also a network share.
    (prefix / "dosdevices/unc/localhost").mkdir(parents=True)
    (prefix / "dosdevices/unc/localhost/c$").symlink_to(prefix / "drive_c")
    draft.rename(CACHE / f"windows-{version}")


async def _install_python(version: str, folder: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], [f"python={version}", "pip"], platforms=["win-64", "noarch"])
    await rattler.install(records, folder, platform=rattler.Platform("win-64"), show_progress=False)


def _sandbox(prefix: Path) -> list[object]:
    """Return the command that gives a run a process space of its own, so that nothing of Wine outlives it.

    Runs in one prefix must therefore take turns.
    """
    command: list[object] = ["flock", f"{prefix}.turn", *debian.SANDBOX, "--unshare-pid", "--proc", "/proc"]
    command += ["--unshare-net", "--bind", (_EMULATOR if _IS_ARM else _WINE) / "usr", "/usr"]
    if _IS_ARM:
        for folder in _WINE_FOLDERS:
            command += ["--bind", _WINE / folder, f"/{folder}"]
    for name, value in (_VARIABLES | {"WINEPREFIX": str(prefix)}).items():
        command += ["--setenv", name, value]
    return command
