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
    """The triangles of the given pieces that disagree with their neighbours, or that close a shell inside out."""
    counts = np.diff(geometry.triangle_starts)
    batches = in_batches(pieces, np.where(counts <= SEARCHED, counts, _SAMPLE)[pieces], _BATCH)
    suspects = np.concatenate(in_parallel(partial(_suspects, geometry), batches))
    return np.concatenate(in_parallel(partial(_search, geometry), in_batches(suspects, counts[suspects], _BATCH)))


def _search(geometry: Geometry, suspects: Array) -> Array:
    triangles, starts = pick_runs(geometry.triangle_starts, suspects)
    if not len(triangles):
        return triangles
    points = geometry.corner_points[geometry.triangles[triangles]].astype(np.int64)
    first, second, clash, at_border = _neighbours(points)

    # Node 2t is triangle t as it is, and 2t + 1 is t reversed. Nodes are linked where they agree.
    roots = _components(
        2 * len(points),
        np.concatenate([2 * first, 2 * first + 1]),
        np.concatenate([2 * second + clash, 2 * second + 1 - clash]),
    )
    as_is, turned = roots[::2], roots[1::2]
    shell, sign = np.minimum(as_is, turned), np.sign(turned - as_is)  # The sign is 0 on a one-sided surface.
    piece = spread(suspects, starts)
    areas, volumes = _measure(geometry, triangles, piece)

    def total(values: Array) -> Array:
        return np.bincount(shell, values)[shell]

    closed = total(at_border) == 0
    vote = np.where(closed, total(sign * volumes), total(sign * np.linalg.norm(areas, axis=1)))
    # A shell that faces inwards as a whole and is clear of the piece's bounds is a cavity, as in a hollow box.
    low, high = (bound[piece, None] for bound in geometry.bounds)
    corners = geometry.points[points]
    cavity = closed & (total(((corners <= low) | (corners >= high)).sum(axis=(1, 2))) == 0)
    cavity &= np.abs(total(sign)) == total(np.abs(sign))
    return np.asarray(triangles[(vote * sign < -1e-12) & ~cavity])


def _suspects(geometry: Geometry, pieces: Array) -> Array:
    """The pieces worth the search. One whose faces all look away from its middle is not."""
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
    """Each triangle's area as a vector, and the signed volume between it and the middle of its piece."""
    corners = geometry.corner_points.take(geometry.triangles.take(triangles, axis=0).T)
    a, b, c = geometry.points.take(corners, axis=0)
    areas = np.cross(b - a, c - a)
    low, high = geometry.bounds
    return areas, np.einsum("ij,ij->i", areas, a - ((low + high) / 2).take(pieces, axis=0))


def _neighbours(points: Array) -> tuple[Array, Array, Array, Array]:
    """Pairs of triangles that alone share an edge, whether they run along it alike, and triangles with other edges."""
    start, end = points.ravel(), points[:, [1, 2, 0]].ravel()
    keys = np.minimum(start, end) << 32 | np.maximum(start, end)
    order = np.argsort(keys)
    runs = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1))
    pairs = runs[:-1][np.diff(runs) == 2]
    first, second = order[pairs], order[pairs + 1]
    paired = np.zeros(len(keys), bool)
    paired[first] = paired[second] = True
    return first // 3, second // 3, start[first] == start[second], paired.reshape(-1, 3).sum(axis=1) < 3


def _components(count: int, a: Array, b: Array) -> Array:
    """The least node of each node's component, given the links from `a` to `b`."""
    roots = np.arange(count)
    while len(a):
        roots[np.maximum(a, b)] = np.minimum(a, b)
        while ((above := roots[roots]) != roots).any():
            roots = above
        a, b = roots[a], roots[b]
        a, b = a[a != b], b[a != b]
    return roots
