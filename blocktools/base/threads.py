"""Work on several cores: NumPy on large arrays and zlib run without the interpreter's lock. No thread may call bpy.

`concurrent.futures` is imported only once there is work to share, since a small export would spend a twentieth of its
time on that.
"""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from .arrays import Array

if TYPE_CHECKING:
    from concurrent.futures import Future

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_SLICE = 2**15
CORES = min(os.cpu_count() or 1, 8)  # More would only wait for memory.


def in_background(work: Callable[[], _Result]) -> "Future[_Result]":
    """Start the work at once, in a thread of its own."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future


def in_parallel(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """Return what `work` gives for each item, in the order of the items."""
    items = list(items)
    if len(items) < 2:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(CORES) as pool:  # One for each call, so that `work` may share its own work out too.
        return list(pool.map(work, items))


def for_slices(count: int, work: Callable[[slice], _Result], start: int = 0) -> list[_Result]:
    """Return what `work` gives for each slice of `count` rows. A slice is small enough for the processor's cache."""
    return in_parallel(work, (slice(first, min(first + _SLICE, count)) for first in range(start, count, _SLICE)))


def by_slices(count: int, work: Callable[[slice], Array]) -> Array:
    """Return the same as one array, where `work` gives a row for each row."""
    first = work(slice(0, min(_SLICE, count)))
    if count <= _SLICE:
        return first
    result = np.empty((count, *first.shape[1:]), first.dtype)
    result[:_SLICE] = first

    def fill(rows: slice) -> None:
        result[rows] = work(rows)

    for_slices(count, fill, start=_SLICE)
    return result
