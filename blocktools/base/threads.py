"""Work on several cores: NumPy on large arrays and zlib run without the interpreter's lock. No thread may call bpy."""

import os
from collections.abc import Callable, Iterable
from threading import Thread
from typing import Generic, TypeVar

import numpy as np

from .arrays import Array

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_SLICE = 2**15
CORES = min(os.cpu_count() or 1, 8)  # More would only wait for memory.


class Task(Thread, Generic[_Result]):
    """It starts at once. `concurrent.futures` would take longer to import than a small export takes."""

    def __init__(self, work: Callable[[], _Result]) -> None:
        super().__init__(daemon=True)
        self._work: Callable[[], _Result] | None = work
        self._error: BaseException | None = None
        self.start()

    def run(self) -> None:
        work, self._work = self._work, None  # What it holds is let go when it is done.
        assert work
        try:
            self._result = work()
        except BaseException as error:
            self._error = error

    def result(self) -> _Result:
        self.join()
        if self._error:
            raise self._error
        return self._result


def for_slices(count: int, work: Callable[[slice], _Result], start: int = 0) -> list[_Result]:
    """What `work` gives for each slice of `count` rows. Each one's steps stay in the processor's cache."""
    return in_parallel(work, (slice(first, min(first + _SLICE, count)) for first in range(start, count, _SLICE)))


def by_slices(count: int, work: Callable[[slice], Array]) -> Array:
    """The same as one array, where `work` gives a row for each row."""
    first = work(slice(0, min(_SLICE, count)))
    if count <= _SLICE:
        return first
    result = np.empty((count, *first.shape[1:]), first.dtype)
    result[:_SLICE] = first

    def fill(rows: slice) -> None:
        result[rows] = work(rows)

    for_slices(count, fill, start=_SLICE)
    return result


def in_parallel(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """The results, in the order of the items."""
    waiting = list(enumerate(items))[::-1]
    results: dict[int, _Result] = {}

    def serve() -> None:
        while True:
            try:
                index, item = waiting.pop()
            except IndexError:
                return
            results[index] = work(item)

    helpers = [Task(serve) for _ in range(min(CORES, len(waiting)) - 1)]
    try:
        serve()
    finally:
        waiting.clear()
        for helper in helpers:
            helper.result()
    return [results[index] for index in range(len(results))]
