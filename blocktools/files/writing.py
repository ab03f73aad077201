"""Changing files so that they are all old or all new.

Paths are text here, since a Path costs more to make than a small file does to write.
"""

import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeAlias

from ..kit.findings import InputError, listing, refusal
from .folder_lock import exclusive, remove_if_empty
from .system_errors import patiently, reason_for, writing_to

# A file's bytes, in parts, so that large arrays are not copied just to join them.
Content: TypeAlias = Iterable[bytes | memoryview]  # It is read several times, so it is no generator.

STAGING = ".blocktools-staging"
PARTLY_WRITTEN = "partly-written"


def checksum_of(content: Content) -> str:
    checksum = 0
    for part in content:
        checksum = zlib.crc32(part, checksum)
    return f"{checksum:08x}"


def write_file(path: Path, data: bytes) -> None:
    """Write one file so that it survives a power cut."""
    path = path.resolve()
    with transaction(path.parent) as files:
        files.write(path.parent, [(path.name, [data])], durable=True)


@contextmanager
def transaction(*folders: Path) -> Iterator["Transaction"]:
    """Keep other exports out of the folders, and make the collected changes, in order, once the body has succeeded."""
    files = Transaction()
    with exclusive(*folders):
        _remove_stages(folders)  # A killed export leaves them.
        try:
            yield files
            files.commit()
        finally:
            _remove_stages(folders)


def _remove_stages(folders: Iterable[Path]) -> None:
    for folder in folders:
        if os.path.lexists(stage := f"{folder}{os.sep}{STAGING}"):
            shutil.rmtree(stage, ignore_errors=True)


class _Step(NamedTuple):
    path: str
    draft: str  # The new file, out of sight. Empty for a removal.
    backup: str  # Where the old file is kept until all is done. Empty if there is none.


@lru_cache(maxsize=16)
def _down_to(folder: Path, inner: str) -> frozenset[Path]:
    """Return the subfolders that lead from the folder down to `inner`."""
    return frozenset(folder / each for each in (Path(inner), *Path(inner).parents[:-1]))


class Transaction:
    def __init__(self) -> None:
        self._stages: dict[Path, str] = {}
        self._steps: list[_Step] = []
        self._subfolders: set[Path] = set()

    def write(self, folder: Path, files: Iterable[tuple[str, Content]], durable: bool = False) -> list[str]:
        """Draft the files that differ from what the folder holds, and return their names. The others are left alone."""
        changed = []
        prefix = f"{folder}{os.sep}"
        with writing_to(folder):
            entries = cache(partial(_entries, folder))
            for name, content in files:
                inner, _, own_name = name.rpartition("/")
                present = entries(inner).get(own_name)
                if present and _holds(present, content):
                    continue
                draft = self._spare_path(folder)
                with open(draft, "wb") as file:
                    file.writelines(content)
                    if durable:
                        file.flush()
                        os.fsync(file.fileno())
                self._note_subfolders(folder, name)
                self._steps.append(_Step(prefix + name, draft, f"{draft}.old" if present else ""))
                changed.append(name)
        return changed

    def enclose(self, folder: Path, name: str, note: bytes) -> None:
        """Write a note before all changes so far and remove it after them, so that only a killed export leaves it."""
        count = len(self._steps)
        self.write(folder, [(name, [note])])
        self._steps = self._steps[count:] + self._steps[:count]
        self.remove(folder, [name])

    def remove(self, folder: Path, names: Iterable[str]) -> None:
        with writing_to(folder):
            for name in names:
                self._note_subfolders(folder, name)
                self._steps.append(_Step(str(folder / name), "", self._spare_path(folder)))

    def commit(self) -> None:
        """Make every change. If one fails, take back those before it."""
        done: list[_Step] = []
        try:
            for step in self._steps:
                if step.backup and os.path.exists(step.path):
                    patiently(_probe, step.path)
            for subfolder in self._subfolders:
                with writing_to(subfolder):
                    subfolder.mkdir(parents=True, exist_ok=True)
            for step in self._steps:
                _take(step)
                done.append(step)
        except OSError as error:
            raise _in_the_way(step.path, error, _take_back(done)) from None
        except BaseException:
            _take_back(done)
            raise
        finally:
            for subfolder in sorted(self._subfolders, reverse=True):
                remove_if_empty([subfolder])

    def _note_subfolders(self, folder: Path, name: str) -> None:
        if inner := name.rpartition("/")[0]:
            self._subfolders.update(_down_to(folder, inner))

    def _spare_path(self, folder: Path) -> str:
        """Return a path for a draft or backup in the folder's own file system.

        It is short, since Windows may limit a path to 260 characters.
        """
        if folder not in self._stages:
            self._stages[folder] = str(folder / STAGING)
            os.makedirs(self._stages[folder], exist_ok=True)
        return f"{self._stages[folder]}{os.sep}{len(self._steps)}"


def _entries(folder: Path, inner: str) -> dict[str, os.DirEntry[str]]:
    return {entry.name: entry for entry in os.scandir(folder / inner)} if (folder / inner).is_dir() else {}


def _holds(entry: os.DirEntry[str], content: Content) -> bool:
    """Tell whether the file has this content already."""
    if entry.is_dir(follow_symlinks=False):
        raise refusal("cannot-write", entry.path, "A folder has the name of this file.", "Move the folder away.")
    if not entry.is_file() or (surplus := entry.stat().st_size - sum(map(len, content))) < 0:
        return False
    try:
        with patiently(lambda: open(entry, "rb")) as file:
            if surplus:
                return _is_text_with_crlf(file, content)
            return all(file.read(len(part)) == bytes(part) for part in content)
    except OSError as error:
        raise _in_the_way(entry.path, error, []) from None


def _is_text_with_crlf(file: BinaryIO, content: Content) -> bool:
    """Tell whether the file is the content as git may check it out. Writing it again would count as a change there."""
    start = file.readline()
    if not start.endswith(b"\r\n") or b"\0" in (data := start + file.read()):
        return False
    return data.replace(b"\r\n", b"\n") == b"".join(content)


def _probe(path: str) -> None:
    """Raise OSError if the file cannot be replaced, so that a watching game sees no change come and go."""
    if sys.platform == "win32":
        os.rename(path, path)
        os.close(os.open(path, os.O_RDWR))
    if not os.access(path, os.W_OK):
        raise PermissionError("It is read-only")


def _take(step: _Step) -> None:
    if not step.draft:
        patiently(os.replace, step.path, step.backup)
        return
    if step.backup:  # The old file stays in place until the new one takes it, so that a kill leaves one of them.
        try:
            os.link(step.path, step.backup, follow_symlinks=False)
        except (OSError, NotImplementedError):  # FAT and many shares have no links.
            patiently(partial(shutil.copy2, follow_symlinks=False), step.path, step.backup)
    patiently(os.replace, step.draft, step.path)


def _take_back(steps: list[_Step]) -> list[str]:
    """Undo the steps, the last first, and return the names of the files that stay new.

    It stops at the first step that cannot be undone, so that a new file never goes with an old lock.
    """
    for count, step in reversed(list(enumerate(steps, 1))):
        try:
            if step.backup:
                patiently(os.replace, step.backup, step.path)
            else:
                patiently(os.unlink, step.path)
        except OSError:
            names = [os.path.basename(each.path) for each in steps[:count]]
            return [name for name in names if not name.startswith(".")]
    return []


def _in_the_way(path: str, error: OSError, stuck: list[str]) -> InputError:
    cause = f"It cannot be changed: {reason_for(error)}."
    remedy = "Close the program that has it open, or make it writable, and try again."
    if stuck:
        return refusal(
            PARTLY_WRITTEN, Path(path), f"{cause} These are new, and all others old: {listing(stuck)}.", remedy
        )
    return refusal("cannot-write", Path(path), cause, remedy)
