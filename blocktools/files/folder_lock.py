"""Taking turns at a folder, with other exports on this machine or on another.

A turn is the system's lock on a file in the folder, so it ends when its process does. The folder itself cannot be
locked on Windows, or on a network share.
"""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..kit.findings import refusal
from .system_errors import patiently, writing_to

TOKEN = ".blocktools-turn"
_PATIENCE = 600  # Seconds to wait for another export.


@contextmanager
def exclusive(*folders: Path) -> Iterator[None]:
    """Make the folders and keep other exports out of them. A folder that was made here and stays empty is removed."""
    with ExitStack() as stack:
        held: list[Path] = []
        for folder in sorted({folder.resolve() for folder in folders}):  # One order for all, so none deadlock.
            with writing_to(folder):
                if folder.is_file():
                    raise refusal("cannot-write", folder, "This is a file, where a folder is needed.", "Name a folder.")
                if folder.exists() and any(map(folder.samefile, held)):  # In another letter case.
                    continue
                stack.callback(remove_if_empty, [each for each in (folder, *folder.parents) if not each.exists()])
                _wait_for_turn(folder, stack)
                held.append(folder)
        yield


def remove_if_empty(folders: list[Path]) -> None:
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()


def _wait_for_turn(folder: Path, stack: ExitStack) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not _take_turn(folder / TOKEN, stack):
        if time.monotonic() > deadline:
            remedy = f"Stop it, or wait. If none is running, delete {TOKEN} there."
            raise refusal("busy", folder, "Another export is still writing here.", remedy)
        time.sleep(0.05)


def _take_turn(token: Path, stack: ExitStack) -> bool:
    """Try once to lock the token, and tell whether this export may write. The stack ends the turn."""
    token.parent.mkdir(parents=True, exist_ok=True)
    try:
        handle = patiently(os.open, token, os.O_RDWR | os.O_CREAT, 0o666, seconds=0.05)
    except FileNotFoundError:  # An export that fails removes the folder that it made.
        return False
    except OSError:  # The token is another user's, or we cannot write here and so need no turn.
        return not token.exists()
    with ExitStack() as attempt:
        attempt.callback(os.close, handle)
        try:
            _lock(handle)
            if not os.path.samestat(os.fstat(handle), token.stat()):  # The last holder has removed this one.
                return False
        except (BlockingIOError, PermissionError, FileNotFoundError):
            return False
        except OSError as error:
            if error.errno not in (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOLCK):  # A server that has no locks.
                raise
        attempt.pop_all()
    stack.callback(_end_turn, handle, token)
    return True


if sys.platform == "win32":
    import msvcrt

    def _lock(handle: int) -> None:
        msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)

    def _end_turn(handle: int, token: Path) -> None:
        os.close(handle)
        with suppress(OSError):  # The next export has it open, and will remove it.
            token.unlink()
else:
    import fcntl

    def _lock(handle: int) -> None:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _end_turn(handle: int, token: Path) -> None:
        with suppress(OSError):
            token.unlink()
        os.close(handle)
