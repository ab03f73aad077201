"""The checkout's .venv. An old Python must be able to read this file, to say that it is too old."""

from __future__ import annotations

import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_FOLDER = ROOT / ".venv"
PYTHON = _FOLDER / "Scripts" / "python.exe" if sys.platform == "win32" else _FOLDER / "bin" / "python"
_PROJECT = ROOT / "pyproject.toml"
_STAMP = _FOLDER / "installed.txt"  # A line with the extras that were installed, and then pyproject.toml as it was.
_OLDEST = (3, 11)


def prepare(*extras: str) -> None:
    """Install the checkout with those extras of pyproject.toml. A .venv that an older Python has left is made anew."""
    if sys.version_info < _OLDEST:
        sys.exit(
            f"blocktools needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
            "Install a newer one from python.org, open a new terminal, and run this again."
        )
    is_new = not _is_usable()
    if not is_new and _has_installed(extras):
        return
    try:
        if is_new:
            venv.create(_FOLDER, clear=True, with_pip=True, symlinks=sys.platform != "win32")
        requirement = f".[{','.join(extras)}]" if extras else "."
        run("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement)
    except BaseException:
        if is_new:
            shutil.rmtree(_FOLDER, ignore_errors=True)
        raise
    _STAMP.write_bytes(" ".join(extras).encode() + b"\n" + _PROJECT.read_bytes())


def _has_installed(extras: tuple[str, ...]) -> bool:
    if not _STAMP.exists():
        return False
    installed, _, project = _STAMP.read_bytes().partition(b"\n")
    return project == _PROJECT.read_bytes() and set(extras) <= set(installed.decode().split())


def run(*arguments: object) -> None:
    """Run the Python of .venv. If that fails, end this script with its status."""
    status = subprocess.run([PYTHON, *map(str, arguments)], cwd=ROOT, check=False).returncode
    if status:
        sys.exit(status)


def _is_usable() -> bool:
    command = [str(PYTHON), "-c", f"import pip, sys; assert sys.version_info >= {_OLDEST}"]
    return PYTHON.exists() and not subprocess.run(command, capture_output=True, check=False).returncode
