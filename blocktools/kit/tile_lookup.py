"""Which tile of an atlas a face shows."""

import numpy as np

from ..base.arrays import Array, distinct

SLACK = 0.02  # In pixels: UVs that reach less than this over a tile's edge are rounding.


def tiles_under(tiles: Array, size: Array, low: Array, high: Array) -> Array:
    """Return the tile that holds each rectangle of UVs, or -1. Where tiles overlap, it is the largest."""
    low, high = low * size, high * size
    first = tiles[:, :2]
    last = tiles[:, :2] + tiles[:, 2:]
    xs, ys = (distinct(np.array([first[:, axis], last[:, axis]])) for axis in (0, 1))
    spans = [np.searchsorted(edges, ends[:, axis]) + 1 for axis, edges in enumerate((xs, ys)) for ends in (first, last)]
    left, right, top, bottom = spans
    grid = np.full((len(ys) + 1, len(xs) + 1), -1, np.int32)  # The image, cut along every tile's edges.
    grid[top, left] = np.arange(len(tiles))
    wide = np.flatnonzero((right - left > 1) | (bottom - top > 1))
    for tile in wide[np.argsort(tiles[wide, 2] * tiles[wide, 3], kind="stable")]:
        grid[top[tile] : bottom[tile], left[tile] : right[tile]] = tile
    middle = (low + high) / 2
    found = grid[np.searchsorted(ys, middle[:, 1], "right"), np.searchsorted(xs, middle[:, 0], "right")]
    inside = (low >= first.take(found, axis=0) - SLACK) & (high <= last.take(found, axis=0) + SLACK)
    return np.where(inside[:, 0] & inside[:, 1], found, -1)
