"""Whether triangles in a plane lie wholly under others."""

import numpy as np

from ...base.arrays import Array
from ...base.distinct_rows import distinct_rows

_MOST_PAIRS = 500_000  # Past this, two sides are too detailed to be worth comparing.


def covered(faces: Array, cover: Array) -> Array:
    """Tell for each of `faces` whether `cover` hides all of it. Both are (n, 3, 2) whole numbers, counter-clockwise.

    A face is covered if its middle is, and no outline of the cover runs through it.
    """
    if not len(cover) or len(faces) * len(cover) > _MOST_PAIRS:
        return np.zeros(len(faces), bool)
    middles = faces.sum(axis=1)[:, None, None]
    inside = (_side(3 * cover, 3 * np.roll(cover, -1, axis=1), middles).min(axis=2) >= 0).any(axis=1)
    edges = np.stack([cover, np.roll(cover, -1, axis=1)], axis=2).reshape(-1, 2, 2)
    a, b = edges[unpaired(edges)].transpose(1, 0, 2)[:, None, :, None]
    corners = faces[:, None]
    following = np.roll(faces, -1, axis=1)[:, None]
    beyond_an_edge = ((_side(corners, following, a) <= 0) & (_side(corners, following, b) <= 0)).any(axis=2)
    sides = _side(a, b, corners)
    clear: Array = beyond_an_edge | (sides.min(axis=2) >= 0) | (sides.max(axis=2) <= 0)
    return np.asarray(inside & clear.all(axis=1))


def unpaired(edges: Array) -> Array:
    """Tell which of the (n, 2, width) edges are not matched by as many that run the other way."""
    points = edges.reshape(-1, edges.shape[2])
    ends = distinct_rows(points - points.min(initial=0))[1].reshape(-1, 2)
    kinds = distinct_rows(np.sort(ends, axis=1))[1]
    return np.asarray(np.bincount(kinds, np.sign(ends[:, 0] - ends[:, 1]))[kinds] != 0)


def areas(triangles: Array) -> Array:
    """Return twice the area of each triangle. It is negative where the triangle runs clockwise."""
    return _side(triangles[:, 0], triangles[:, 1], triangles[:, 2])


def _side(a: Array, b: Array, point: Array) -> Array:
    """Return a number that is positive where the point lies left of the line from a to b."""
    along = b - a
    to = point - a
    return np.asarray(along[..., 0] * to[..., 1] - along[..., 1] * to[..., 0])
