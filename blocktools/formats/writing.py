"""Writing files so that they appear whole or not at all."""

import os
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeAlias

from ..kit.findings import refusal

# A file's bytes, in parts, so that large arrays are not copied just to join them.
Content: TypeAlias = Sequence[bytes | memoryview]

# Near the start of a piece's file. One without it is never removed.
SIGNATURE = b"// Exported by blocktools.\n"
STAGING = ".blocktools-staging"
_PATIENCE = 600  # Seconds to wait for another export.


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    """Turns the system's refusal into a finding."""
    try:
        yield
    except OSError as error:
        remedy = "Check that the folder can be written to and that the disk has room."
        raise refusal("cannot-write", place, f"It cannot be written: {error.strerror}.", remedy) from None
    except UnicodeEncodeError as error:
        cause = f"The system's encoding, {error.encoding}, cannot spell {error.object}."
        raise refusal("cannot-write", place, cause, "Use a UTF-8 locale, or set PYTHONUTF8=1.") from None


def write_file(path: Path, data: bytes) -> None:
    """One file that must survive a power cut, such as the lock."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.draft")
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def staged(folder: Path, files: Iterable[tuple[str, Content]]) -> Iterator[list[str]]:
    """Writes the files that differ out of sight, and moves them into place if the body succeeds.

    Yields their names. Hold the folder with `exclusive`.
    """
    stage = folder / STAGING
    shutil.rmtree(stage, ignore_errors=True)  # A killed export leaves one.
    final, draft = f"{folder}{os.sep}", f"{stage}{os.sep}"  # Path objects cost more than writing a small file.
    try:
        with writing_to(folder):
            present = {entry.name: entry for entry in os.scandir(folder)}
            changed: list[str] = []
            for name, content in files:
                if name not in present or not _holds(present[name], content):
                    if not changed:
                        stage.mkdir()
                    with open(draft + name, "wb") as file:  # noqa: PTH123
                        file.writelines(content)
                    changed.append(name)
        yield changed
        with writing_to(folder):
            for name in changed:
                os.replace(draft + name, final + name)  # noqa: PTH105
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _holds(entry: os.DirEntry[str], content: Content) -> bool:
    if entry.is_dir():
        raise refusal("cannot-write", entry.path, "A folder has the name of this file.", "Move the folder away.")
    if not entry.is_file() or entry.stat().st_size != sum(map(len, content)):
        return False
    with Path(entry).open("rb") as file:
        return all(file.read(len(part)) == bytes(part) for part in content)


@contextmanager
def exclusive(*folders: Path) -> Iterator[None]:
    """Makes the folders and keeps other exports out of them. The system lets go if the process dies."""
    with ExitStack() as stack:
        for folder in sorted({folder.resolve() for folder in folders}):  # One order for all, so none deadlock.
            with writing_to(folder):
                missing = [each for each in (folder, *folder.parents) if not each.exists()]
                stack.callback(_remove_if_empty, missing)
                deadline = time.monotonic() + _PATIENCE
                while not _try_to_hold(folder, stack):
                    if time.monotonic() > deadline:
                        raise refusal("busy", folder, "Another export is still writing here.", "Stop it, or wait.")
                    time.sleep(0.05)
        yield


def _try_to_hold(folder: Path, stack: ExitStack) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as attempt:
        if sys.platform == "win32":
            import msvcrt

            token = Path(tempfile.gettempdir(), f"blocktools-{zlib.crc32(bytes(folder).lower()):08x}.busy")
            try:
                msvcrt.locking(attempt.enter_context(token.open("ab")).fileno(), msvcrt.LK_NBLCK, 1)
            except PermissionError:
                return False
        else:
            import fcntl

            try:
                handle = os.open(folder, os.O_RDONLY)
                attempt.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not os.path.samestat(os.fstat(handle), folder.stat()):
                    return False
            except (BlockingIOError, FileNotFoundError):  # An export that fails removes the folder it made.
                return False
        stack.push(attempt.pop_all())
        return True


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        try:
            folder.rmdir()
        except OSError:
            return
