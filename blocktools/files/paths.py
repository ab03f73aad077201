"""Paths as they are written in files that travel between systems."""

import glob
import os
import re
from pathlib import Path, PureWindowsPath

from ..kit.findings import refusal
from . import git

SOMEWHERE = "*/"  # Starts a path whose folders are not told.


def path_in(file: Path, written: str) -> Path:
    """Return the path that is written in a file. It is relative to that file, and may use either separator."""
    if re.search(r"[\x00-\x1f]", written):
        cause = f"In the path {written!r}, a backslash was read as an escape."
        raise refusal("syntax", file, cause, "Write paths with / in place of \\.")
    return Path(written) if is_foreign(written) else file.parent / written.replace("\\", "/")


def written_path(path: Path, folder: Path) -> str:
    """Return the path as a file in the folder writes it: relative, unless the two are on different drives."""
    if is_foreign(path):
        return str(path)
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return path.as_posix()


def public_path(path: Path, folder: Path) -> str:
    """Return the same for a file that others get. Folders on the way stay private, unless they are the project's."""
    written = written_path(path, folder)
    if all(part == ".." for part in written.split("/")[:-1]):
        return written
    checkout = git.checkout_of(folder)
    return written if checkout and path.is_relative_to(checkout) else SOMEWHERE + path.name


def typed_path(text: str) -> Path:
    """Return a path from the command line, which may have been written on Windows.

    A pattern with one match is that file.
    """
    matches = expanded(Path(text if os.path.lexists(text) or is_foreign(text) else text.replace("\\", "/")))
    return matches[0] if len(matches) == 1 else Path(text.replace("\\", "/"))


def expanded(path: Path) -> list[Path]:
    """Return the files that a pattern such as `pack/**/*.obj` matches. Shells of Windows leave that to the program."""
    if os.path.lexists(path):
        return [path]
    pattern = str(path).replace("[", "[[]")  # A bracket is part of a name.
    matches = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
    return [Path(match) for match in matches] or [path]


def is_foreign(path: Path | str) -> bool:
    """Tell whether the path names a drive or a share of Windows while this is another system."""
    return os.name != "nt" and PureWindowsPath(str(path)).is_absolute()
