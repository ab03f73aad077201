"""Finding faces that point inwards."""

from functools import partial

import numpy as np

from ..base.arrays import Array, in_batches, owners, pick_runs, ranks, scattered, spread, starts_of
from ..base.threads import in_parallel
from .geometry import Geometry

# Up to this many triangles, a piece is searched for single faces. A larger one is judged whole, by a sample.
SEARCHED = 1000
_SAMPLE = 200
_BATCH = 16_000  # Triangles that are searched at a time, since that takes ten times their memory.


def inward_triangles(geometry: Geometry, pieces: Array) -> Array:
    """Return the triangles of those pieces that disagree with their neighbours, or that close a shell inside out."""
    counts = np.diff(geometry.triangle_starts)
    batches = in_batches(pieces, np.where(counts <= SEARCHED, counts, _SAMPLE)[pieces], _BATCH)
    suspects = np.concatenate(in_parallel(partial(_suspects, geometry), batches))
    return np.concatenate(in_parallel(partial(_search, geometry), in_batches(suspects, counts[suspects], _BATCH)))


def _search(geometry: Geometry, suspects: Array) -> Array:
    """Return the inward triangles of those pieces.

    A closed shell faces the way that gives it a positive volume, and an open one as most of its area does.
    """
    triangles, starts = pick_runs(geometry.triangle_starts, suspects)
    if not len(triangles):
        return triangles
    points = geometry.corner_points[geometry.triangles[triangles]].astype(np.int64)
    shell, side, at_border = _shells(points)
    piece = spread(suspects, starts)
    areas, volumes = _measure(geometry, triangles, piece)

    def shell_total(values: Array) -> Array:
        return np.bincount(shell, values)[shell]

    is_closed = shell_total(at_border) == 0
    outer_side = np.where(is_closed, shell_total(side * volumes), shell_total(side * np.linalg.norm(areas, axis=1)))
    is_inward = outer_side * side < -1e-12

    # A shell that faces one way as a whole and is clear of the piece's bounds may be a cavity, as in a hollow box.
    low, high = (bound[piece, None] for bound in geometry.bounds)
    corners = geometry.points[points]
    is_inside = shell_total(((corners <= low) | (corners >= high)).sum(axis=(1, 2))) == 0
    faces_one_way = np.abs(shell_total(side)) == shell_total(np.abs(side))
    return np.asarray(triangles[is_inward & ~(is_closed & is_inside & faces_one_way)])


def _shells(points: Array) -> tuple[Array, Array, Array]:
    """Return each triangle's shell of connected triangles, the side of it that it faces, and whether it is at a border.

    The side is 1 or -1, and 0 on a one-sided surface such as a Moebius strip.
    """
    first, second, clash, at_border = _neighbours(points)
    # Node 2t is triangle t as it is, and 2t + 1 is t reversed. Nodes are linked where they agree.
    roots = _components(
        2 * len(points),
        np.concatenate([2 * first, 2 * first + 1]),
        np.concatenate([2 * second + clash, 2 * second + 1 - clash]),
    )
    as_is = roots[::2]
    as_reversed = roots[1::2]
    return np.minimum(as_is, as_reversed), np.sign(as_reversed - as_is), at_border


def _suspects(geometry: Geometry, pieces: Array) -> Array:
    """Return the pieces that are worth the search. One whose faces all look away from its middle is not."""
    counts = np.diff(geometry.triangle_starts)[pieces]
    small = counts <= SEARCHED
    starts = starts_of(np.where(small, counts, _SAMPLE))
    owner = owners(starts)
    step = ranks(starts)
    step = np.where(small[owner], step, (scattered(step) * counts[owner]).astype(np.int64))
    areas, volumes = _measure(geometry, geometry.triangle_starts[pieces][owner] + step, pieces[owner])

    def total(values: Array) -> Array:
        return np.bincount(owner, values, len(pieces))

    suspect = small & (total(volumes <= 0) > 0)
    if not small.all():
        lean = np.linalg.norm([total(column) for column in areas.T], axis=0)
        suspect |= (total(volumes) < 0) & (lean < 0.4 * total(np.linalg.norm(areas, axis=1)))
    return np.asarray(pieces[suspect])


def _measure(geometry: Geometry, triangles: Array, pieces: Array) -> tuple[Array, Array]:
    """Return each triangle's area as a vector, and the signed volume between it and the middle of its piece."""
    corners = geometry.corner_points.take(geometry.triangles.take(triangles, axis=0).T)
    a, b, c = geometry.points.take(corners, axis=0)
    areas = np.cross(b - a, c - a)
    low, high = geometry.bounds
    return areas, np.einsum("ij,ij->i", areas, a - ((low + high) / 2).take(pieces, axis=0))


def _neighbours(points: Array) -> tuple[Array, Array, Array, Array]:
    """Return the pairs of triangles that alone share an edge, as two arrays, and two more facts.

    One is whether each pair runs along its edge the same way, and so disagrees. The other is whether each triangle has
    an edge without such a neighbour.
    """
    start = points.ravel()
    end = points[:, [1, 2, 0]].ravel()
    keys = np.minimum(start, end) << 32 | np.maximum(start, end)
    order = np.argsort(keys)
    runs = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1))
    pairs = runs[:-1][np.diff(runs) == 2]
    first = order[pairs]
    second = order[pairs + 1]
    paired = np.zeros(len(keys), bool)
    paired[first] = paired[second] = True
    return first // 3, second // 3, start[first] == start[second], paired.reshape(-1, 3).sum(axis=1) < 3


def _components(count: int, a: Array, b: Array) -> Array:
    """Return the least node of each node's connected component, given the links from `a` to `b`."""
    roots = np.arange(count)
    while len(a):
        roots[np.maximum(a, b)] = np.minimum(a, b)
        while ((above := roots[roots]) != roots).any():
            roots = above
        a, b = roots[a], roots[b]
        a, b = a[a != b], b[a != b]
    return roots
