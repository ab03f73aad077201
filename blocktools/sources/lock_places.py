"""Where a kit of model files has its lock, and from which folder that lock knows them."""

import os
from contextlib import suppress
from pathlib import Path

from ..files.paths import SOMEWHERE, path_in
from ..ids import lockfile
from ..ids.lock import Lock
from ..kit.findings import InputError
from .selection import Selection


def places_of(sources: list[Path], files: list[Path], selection: Selection) -> tuple[str, Path, Path]:
    """Return the kit's name, its root, and the folder of its lock.

    A folder and a list of its files are one source. A lock that exists keeps its place and its root, whichever
    folders and files come and go.
    """
    first = sources[0]
    if first.is_dir():
        root = first
        folders = [*(source.parent for source in sources), first]
    else:
        root = Path(os.path.commonpath([path.parent for path in sources if path.anchor == first.anchor]))
        lock_among_files = first.parent / lockfile.file_name(first.parent.name)
        if not selection.name and lock_among_files.exists():
            return first.parent.name, _known_root(lock_among_files, sources, files) or root, first.parent
        folders = _folders_for_files(sources, root, is_named=bool(selection.name))

    name = selection.name or root.name
    folder = next((each for each in folders if (each / lockfile.file_name(name)).exists()), folders[0])
    lock = selection.lock or folder / lockfile.file_name(name)
    return name, _known_root(lock, sources, files) or root, folder


def _folders_for_files(files: list[Path], root: Path, is_named: bool) -> list[Path]:
    """Return the folders in which the lock of these files may lie. A new lock goes into the first."""
    if not is_named:
        return [root.parent, root]
    below = sorted({folder for path in files for folder in path.parents if root in folder.parents})
    is_the_project = Path.cwd() not in root.parents  # Then nothing belongs outside it.
    return [root, root.parent, *below] if is_the_project else [root.parent, root, *below]


def _known_root(path: Path, sources: list[Path], files: list[Path]) -> Path | None:
    """Return the root that the lock names: where it was, where it has moved to, or beside a folder that is left."""
    with suppress(InputError):
        if path.exists() and (lock := lockfile.read(path)).source:
            if lock.source.startswith(SOMEWHERE):
                name = lock.source.removeprefix(SOMEWHERE)
                return next((folder for file in files for folder in file.parents if folder.name == name), None)
            root = Path(os.path.abspath(path_in(path, lock.source)))  # noqa: PTH100
            parents = {folder for file in files for folder in file.parents}
            if root in parents:
                return root
            if moved := next((source for source in sources if _is_the_root(source, root, lock, files)), None):
                return moved
            beside = {row.auto.split("/")[1] for row in lock.rows if row.auto.startswith("../")}
            if any(folder.name in beside for folder in parents):
                return root
    return None


def _is_the_root(folder: Path, root: Path, lock: Lock, files: list[Path]) -> bool:
    """Tell whether the folder is the root in a new place: it has its name, and most models that only the root had."""
    rows = [row for row in lock.rows if not row.retired]
    own = {row.name for row in rows if not row.auto.startswith("../")}
    there = {file.name.partition(".")[0] for file in files if folder in file.parents}
    return folder.name == root.name and len(own & there) > min(len(own), len(there)) / 2
