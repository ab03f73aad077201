"""Waiting until files change. It polls, since no system tells of changes on every network share."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from .paths import expanded

Stamps: TypeAlias = dict[str, tuple[int, int, int]]  # By a file's path: its time of change, its size and its number.

_PAUSE = 0.02  # Seconds between two looks, at least.
_IDLE = 20  # Times as long as a look takes, so that a large tree costs a twentieth of a core.


def stamps_of(paths: Iterable[Path], counts: Callable[[str], bool]) -> Stamps:
    """Return the stamps of files, of patterns' matches, and of those files below folders for which `counts` holds."""
    files: list[str] = []
    for path in (each for pattern in paths for each in expanded(pattern)):
        files += filter(counts, _below(path)) if os.path.isdir(path) else [str(path)]  # noqa: PTH112
    return stamps_of_files(files)


def stamps_of_files(files: Iterable[str]) -> Stamps:
    stamps: Stamps = {}
    for file in files:
        with suppress(OSError, ValueError):
            status = os.stat(file)  # noqa: PTH116
            stamps[file] = status.st_mtime_ns, status.st_size, status.st_ino
    return stamps


def _below(top: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (os.path.join(folder, name) for name in names if not name.startswith("."))  # noqa: PTH118


def wait_for_change(look: Callable[[], Stamps], known: Stamps, seconds: float = float("inf")) -> bool:
    """Wait until two looks in a row agree and differ from `known`, so that a save is complete.

    Return False if the time runs out first.
    """
    deadline = time.monotonic() + seconds
    before = known
    while (start := time.monotonic()) < deadline or before != known:
        if (now := look()) != known and now == before:
            return True
        before = now
        time.sleep(max(_PAUSE, _IDLE * (time.monotonic() - start) * (now == known)))
    return False
