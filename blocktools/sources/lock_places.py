"""Where a kit of model files has its lock, and from which folder that lock knows them."""

import os
from contextlib import suppress
from pathlib import Path

from ..files.paths import path_in
from ..ids import lockfile
from ..kit.findings import InputError
from .selection import Selection


def places_of(sources: list[Path], files: list[Path], selection: Selection) -> tuple[str, Path, Path]:
    """The kit's name, its root, and the folder of its lock.

    A folder and a list of its files are one source. A lock that exists keeps its place and its root, whichever
    folders and files come and go.
    """
    first, name = sources[0], selection.name
    if first.is_dir():
        root, folders = first, [*(source.parent for source in sources), first]
    else:
        root = Path(os.path.commonpath([path.parent for path in sources if path.anchor == first.anchor]))
        if not name and (first.parent / lockfile.file_name(first.parent.name)).exists():
            return (
                first.parent.name,
                _known_root(first.parent / lockfile.file_name(first.parent.name), files) or root,
                first.parent,
            )
        below = sorted({folder for path in sources for folder in path.parents if root in folder.parents})
        is_the_project = bool(name) and Path.cwd() not in root.parents  # Nothing belongs outside that.
        folders = [root, root.parent] if is_the_project else [root.parent, root]
        folders += below if name else []
    name = name or root.name
    folder = next((each for each in folders if (each / lockfile.file_name(name)).exists()), folders[0])
    return name, _known_root(selection.lock or folder / lockfile.file_name(name), files) or root, folder


def _known_root(path: Path, files: list[Path]) -> Path | None:
    """The lock's, if it still holds one of the files, or the lock knows a folder beside it that does."""
    with suppress(InputError):
        if path.exists() and (lock := lockfile.read(path)).source:
            root = Path(os.path.abspath(path_in(path, lock.source)))  # noqa: PTH100
            beside = {row.auto.split("/")[1] for row in lock.rows if row.auto.startswith("../")}
            parents = {folder for file in files for folder in file.parents}
            if root in parents or any(folder.name in beside for folder in parents):
                return root
    return None
