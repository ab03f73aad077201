"""Helpers for arrays that hold many runs end to end. `starts` has each run's first index, then the total."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Shapes and dtypes are stated on the dataclass that holds the array.
Array: TypeAlias = NDArray[Any]
BOX_CORNERS = (np.arange(8)[:, None] >> np.arange(3)) & 1  # Of the box from 0 to 1. X changes fastest.
_LONG_RUN = 1000


def starts_of(counts: ArrayLike) -> Array:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def spread(values: Array, starts: Array) -> Array:
    """Each run's value, once for each of its items."""
    return np.repeat(values, np.diff(starts), axis=0)


def shift_runs(values: Array, shifts: Array, starts: Array) -> None:
    """Adds each run's shift to its items, in place. Long runs are worth a call each, which takes no memory."""
    if len(values) < _LONG_RUN * len(shifts):
        values += spread(shifts.astype(values.dtype), starts)
        return
    for shift, (start, end) in zip(shifts.tolist(), pairwise(starts.tolist())):
        values[start:end] += shift


def distinct(values: Array) -> Array:
    """In order. A plain `np.unique` would import `numpy.ma`, which takes a twentieth of a small export's time."""
    return np.unique(values, return_counts=True)[0]


def owners(starts: Array) -> Array:
    """The run that each item belongs to."""
    return spread(np.arange(len(starts) - 1, dtype=np.int32), starts)


def ranks(starts: Array) -> Array:
    """Each item's place within its run."""
    return np.arange(starts[-1], dtype=np.int32) - spread(starts[:-1].astype(np.int32), starts)


def pick_runs(starts: Array, runs: Array) -> tuple[Array, Array]:
    """The items of the given runs, in that order, and the starts of those runs among them."""
    picked = starts_of(starts[runs + 1] - starts[runs])
    return np.arange(picked[-1]) + spread(starts[runs] - picked[:-1], picked), picked


def in_batches(items: Array, work: Array, limit: int) -> list[Array]:
    """The items in order, cut wherever the sum of their `work` reaches another multiple of `limit`."""
    return np.split(items, np.flatnonzero(np.diff(np.cumsum(work) // limit)) + 1)


def scattered(steps: Array) -> Array:
    """Places from 0 to 1 for a sample. Steps of the golden ratio never fall in with the rows of a regular mesh."""
    return np.multiply(steps.astype(np.uint32) * np.uint32(0x9E3779B9) >> np.uint32(8), 2.0**-24, dtype=np.float32)


def run_bounds(values: Array, starts: Array) -> tuple[Array, Array]:
    """The least and greatest of each column in each run; zeros for an empty run."""
    low, high = np.zeros((2, len(starts) - 1, values.shape[1]), values.dtype)
    filled = np.diff(starts) > 0
    firsts = starts[:-1][filled]
    if len(firsts):
        for axis, column in enumerate(values.T):  # Reducing whole rows is several times slower.
            low[filled, axis] = np.minimum.reduceat(column, firsts)
            high[filled, axis] = np.maximum.reduceat(column, firsts)
    return low, high


def power_of_two(size: int) -> int:
    """The least power of two that is not below `size`."""
    return 1 << max(size - 1, 0).bit_length()


def moves(positions: ArrayLike, turns: ArrayLike = ((1, 0, 0), (0, 1, 0), (0, 0, 1))) -> Array:
    """A 4 x 4 matrix, or one for each row. `turns` are 3 x 3 matrices."""
    matrices = np.tile(np.eye(4), (*np.shape(positions)[:-1], 1, 1))
    matrices[..., :3, :3], matrices[..., :3, 3] = turns, positions
    return matrices


def usual_size(sizes: Array) -> float:
    """The one that most share, to two digits. Props come in all sizes and modules in one, so larger ones count more."""
    rounded, counts = np.unique(
        [float(f"{size:.2g}") for size in sizes.tolist() if size > 1e-4] or [1], return_counts=True
    )
    return float(rounded[np.argmax((counts - 1) * np.sqrt(rounded)) if counts.max() > 1 else len(rounded) // 2])
