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
    """Return where each run starts, and then the total, for runs of these lengths."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def run_starts(*columns: Array) -> Array:
    """Return where each run of equal rows starts, and then the total."""
    is_new = np.ones(len(columns[0]) + 1, bool)
    is_new[1:-1] = columns[0][1:] != columns[0][:-1]
    for column in columns[1:]:
        is_new[1:-1] |= column[1:] != column[:-1]
    return np.flatnonzero(is_new)


def spread(values: Array, starts: Array) -> Array:
    """Repeat each run's value once for each of its items."""
    return np.repeat(values, np.diff(starts), axis=0)


def shift_runs(values: Array, shifts: Array, starts: Array) -> None:
    """Add each run's shift to its items, in place. Long runs get a call each, which takes no extra memory."""
    if len(values) < _LONG_RUN * len(shifts):
        values += spread(shifts.astype(values.dtype), starts)
        return
    for shift, (start, end) in zip(shifts.tolist(), pairwise(starts.tolist())):
        values[start:end] += shift


def add_up(values: Array, axis: int) -> None:
    """Turn the values into their running sums, in place. On a short axis, this is much faster than `cumsum`."""
    for before, layer in pairwise(np.moveaxis(values, axis, 0)):
        layer += before


def distinct(values: Array) -> Array:
    """Return the different values in order.

    A plain `np.unique` would import `numpy.ma`, which takes a twentieth of a small export's time.
    """
    return np.unique(values, return_counts=True)[0]


def owners(starts: Array) -> Array:
    """Return the run that each item belongs to."""
    return spread(np.arange(len(starts) - 1, dtype=np.int32), starts)


def ranks(starts: Array) -> Array:
    """Return each item's place within its run."""
    return np.arange(starts[-1], dtype=np.int32) - spread(starts[:-1].astype(np.int32), starts)


def pick_runs(starts: Array, runs: Array) -> tuple[Array, Array]:
    """Return the items of the given runs, in that order, and where each of those runs starts among them."""
    picked = starts_of(starts[runs + 1] - starts[runs])
    return np.arange(picked[-1]) + spread(starts[runs] - picked[:-1], picked), picked


def in_batches(items: Array, work: Array, limit: int) -> list[Array]:
    """Cut the items into batches, wherever the sum of their `work` reaches another multiple of `limit`."""
    return np.split(items, np.flatnonzero(np.diff(np.cumsum(work) // limit)) + 1)


def scattered(steps: Array) -> Array:
    """Return a place from 0 to 1 for each step of a sample.

    The places advance by the golden ratio, so they never fall in with the rows of a regular mesh.
    """
    return np.multiply(steps.astype(np.uint32) * np.uint32(0x9E3779B9) >> np.uint32(8), 2.0**-24, dtype=np.float32)


def run_bounds(values: Array, starts: Array) -> tuple[Array, Array]:
    """Return the least and the greatest value of each column in each run. An empty run gets zeros."""
    low, high = np.zeros((2, len(starts) - 1, values.shape[1]), values.dtype)
    filled = np.diff(starts) > 0
    firsts = starts[:-1][filled]
    if len(firsts):
        for axis, column in enumerate(values.T):  # Reducing whole rows is several times slower.
            low[filled, axis] = np.minimum.reduceat(column, firsts)
            high[filled, axis] = np.maximum.reduceat(column, firsts)
    return low, high


def power_of_two(size: int) -> int:
    """Return the least power of two that is not below `size`."""
    return 1 << max(size - 1, 0).bit_length()


def moves(positions: ArrayLike, turns: ArrayLike = ((1, 0, 0), (0, 1, 0), (0, 0, 1))) -> Array:
    """Return a 4 x 4 matrix for a position and a 3 x 3 turn, or one matrix for each row of them."""
    matrices = np.tile(np.eye(4), (*np.shape(positions)[:-1], 1, 1))
    matrices[..., :3, :3] = turns
    matrices[..., :3, 3] = positions
    return matrices


def usual_size(sizes: Array) -> float:
    """Return the size, to two digits, that most pieces share, or the middle one if no two share any.

    Props come in all sizes and modules in one, so a larger size counts for more.
    """
    rounded = [float(f"{size:.2g}") for size in sizes.tolist() if size > 1e-4]
    values, counts = np.unique(rounded or [1], return_counts=True)
    if counts.max() == 1:
        return float(values[len(values) // 2])
    return float(values[np.argmax((counts - 1) * np.sqrt(values))])
