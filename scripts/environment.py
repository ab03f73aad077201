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
_OLDEST = (3, 11)


def prepare(requirement: str) -> None:
    """Installs the checkout, as pip's `requirement`. A .venv that an older Python has left is made anew."""
    if sys.version_info < _OLDEST:
        sys.exit(
            f"blocktools needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
            "Install a newer one from python.org, open a new terminal, and run this again."
        )
    stamp, wanted = _FOLDER / "installed.txt", requirement.encode() + (ROOT / "pyproject.toml").read_bytes()
    is_new = not _is_usable()
    if not is_new and stamp.exists() and stamp.read_bytes() == wanted:
        return
    try:
        if is_new:
            venv.create(_FOLDER, clear=True, with_pip=True, symlinks=sys.platform != "win32")
        run("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement)
    except BaseException:
        if is_new:
            shutil.rmtree(_FOLDER, ignore_errors=True)
        raise
    stamp.write_bytes(wanted)


def run(*arguments: object) -> None:
    """With the Python of .venv. If that fails, this script ends with its status."""
    status = subprocess.run([PYTHON, *map(str, arguments)], cwd=ROOT, check=False).returncode
    if status:
        sys.exit(status)


def _is_usable() -> bool:
    command = [str(PYTHON), "-c", f"import pip, sys; assert sys.version_info >= {_OLDEST}"]
    return PYTHON.exists() and not subprocess.run(command, capture_output=True, check=False).returncode
