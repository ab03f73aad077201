"""A few boxes that follow each mesh's form, so that a doorway is open and stairs have steps.

A mesh's bounds are cut into up to eight slices each way, along its largest flat sides where it has such. A cell is
solid if the surface passes through it, or if it lies under a top. Solid cells are then joined.
"""

from functools import cache, lru_cache

import numpy as np

from .arrays import BOX_CORNERS, Array, in_batches, owners, pick_runs, scattered, spread, starts_of
from .threads import by_slices, in_parallel
from .welding import Meshes

_SLICES, _BINS = 8, 64
_DENSE = 600  # Of a mesh with more triangles, about this many small ones are looked at, and all large ones.
_SLANT = np.array([0.7, 0.58, 0.41], np.float32)
_MOST_BOXES = 24
_BATCH = 6000  # Triangles, or a small part of a large kit's. The work takes 30 times their memory.


def fit_boxes(meshes: Meshes, wanted: Array) -> dict[int, Array]:
    """(n, 2, 3) least and greatest corners for each of the wanted meshes, but for those that their bounds fit."""
    starts, (low, high) = meshes.triangle_starts[meshes.primitive_starts], meshes.bounds
    wanted = wanted[(np.diff(starts)[wanted] > 0) & ~_are_boxes(meshes, wanted)]

    if not len(wanted):
        return {}
    first_vertices = spread(meshes.vertex_starts[:-1].astype(np.int32), meshes.triangle_starts)
    sample = _sample(meshes, first_vertices)
    sample_starts = np.searchsorted(sample, starts)

    def cells_of(batch: Array) -> tuple[Array, Array]:
        picks, runs = pick_runs(sample_starts, batch)
        triangles, owner = sample.take(picks), owners(runs)
        vertices = meshes.indices.take(triangles, axis=0).T + first_vertices.take(triangles)
        # As (corner, axis, triangle), since NumPy is slow on rows of three.
        corners = np.ascontiguousarray(meshes.positions.take(vertices, axis=0).transpose(0, 2, 1))
        corners -= low[batch].T.take(owner, axis=1)
        corners /= np.maximum(high[batch] - low[batch], 1e-9).T.take(owner, axis=1)
        return _solid_cells(corners, owner, len(batch))

    batches = in_batches(wanted, np.diff(sample_starts)[wanted] + _SLICES**2, max(_BATCH, len(meshes.indices) // 60))
    boxes = {}
    for batch, cells in zip(batches, in_parallel(cells_of, batches)):
        for mesh, solid, cuts in zip(batch.tolist(), *cells):
            ends = cuts[np.arange(3), _joined(solid.tobytes())]
            boxes[mesh] = low[mesh] + ends * (high[mesh] - low[mesh])
    return boxes


def _are_boxes(meshes: Meshes, wanted: Array) -> Array:
    """Twelve triangles, with every vertex near a corner of the bounds."""
    result = np.diff(meshes.triangle_starts[meshes.primitive_starts])[wanted] == 12
    if result.any():
        vertices, starts = pick_runs(meshes.vertex_starts[meshes.primitive_starts], wanted[result])
        low, high = (spread(bound[wanted[result]], starts) for bound in meshes.bounds)
        points = meshes.positions.take(vertices, axis=0)
        inside = np.minimum(points - low, high - points) > 0.15 * (high - low)
        result[result] = ~np.logical_or.reduceat(inside.ravel(), 3 * starts[:-1])
    return np.asarray(result)


def _sample(meshes: Meshes, first_vertices: Array) -> Array:
    """The triangles to look at: all of a plain mesh, and of a dense one the large ones and a scattering of the rest."""
    starts = meshes.triangle_starts[meshes.primitive_starts]
    counts = np.diff(starts)
    is_dense = counts > 2 * _DENSE
    if not is_dense.any():
        return np.arange(starts[-1])
    # How far a triangle reaches along one slanted line tells the large ones, for a third of the work.
    along = by_slices(len(meshes.positions), lambda own: meshes.positions[own] @ _SLANT)
    sizes = np.linalg.norm(np.subtract(*meshes.bounds), axis=1)
    least = spread(np.where(is_dense, sizes / 12, -1).astype(np.float32), starts)

    def is_large(own: slice) -> Array:
        firsts = first_vertices[own].astype(np.intp)
        a, b, c = (along.take(column + firsts, mode="wrap") for column in meshes.indices[own].T)
        return np.asarray(np.abs(a - b) + np.abs(a - c) > least[own])

    chosen = by_slices(len(least), is_large)
    chosen[starts[:-1][is_dense, None] + (counts[is_dense, None] * scattered(np.arange(_DENSE + 1))).astype(int)] = True
    return np.flatnonzero(chosen)


def _solid_cells(corners: Array, owner: Array, count: int) -> tuple[Array, Array]:
    """For corners from 0 to 1: (count, z, y, x) switches, and the (count, 3, 9) places of the cuts."""
    (ax, ay, az), (bx, by, bz) = corners[1:] - corners[0]
    normals = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    areas = np.sqrt((normals * normals).sum(axis=0))
    normals /= areas + 1e-20
    bins = np.rint(corners * _BINS).astype(np.intp)
    bins += (owner * 3 + np.arange(3)[:, None]) * (_BINS + 1)
    is_cut, cuts = _cuts(corners[0], bins[0], normals, areas, owner, count)
    # From here on, lengths are in cells.
    places = np.arange(_BINS + 1, dtype=np.float32)
    before = np.maximum.accumulate(np.where(is_cut, places, 0), axis=2)
    after = np.minimum.accumulate(np.where(is_cut, places, _BINS)[..., ::-1], axis=2)[..., ::-1]
    in_cells = is_cut.cumsum(axis=2, dtype=np.float32) - 1 + (places - before) / np.maximum(after - before, 1)
    corners = in_cells.take(bins)
    last = (is_cut.sum(axis=2, dtype=np.int32) - 2).T
    steps = np.ceil(1.5 * np.ptp(corners, axis=0).max(axis=0) + 1e-3).astype(int) * (areas > 0)
    facing = (normals[2] > 0.1) + 2 * (normals[2] < -0.1)
    marks = np.zeros((3, count * _SLICES**3), bool)  # By `facing`: sideways, up and down.
    for step in np.flatnonzero(np.bincount(steps)[1:]).tolist():
        own = np.flatnonzero(steps == step + 1)
        samples = np.einsum("sc,cat->sat", _weights(step + 1), corners.take(own, axis=2))
        samples -= 0.02 * normals.take(own, axis=1)  # Just inside the surface.
        x, y, z = np.minimum(samples.astype(np.int32), last.take(owner[own], axis=1)).transpose(1, 0, 2)
        marks.ravel()[x + _SLICES * (y + _SLICES * z) + (facing[own] * count + owner[own]) * _SLICES**3] = True
    sides, tops, bottoms = marks.reshape(3, count, _SLICES, _SLICES, _SLICES)
    solid = sides | tops | bottoms
    inside = np.zeros_like(solid[:, 0])
    for height in reversed(range(_SLICES)):
        solid[:, height] |= inside
        inside = (inside | tops[:, height]) & ~bottoms[:, height]
    return solid, cuts


def _cuts(points: Array, bins: Array, normals: Array, areas: Array, owner: Array, count: int) -> tuple[Array, Array]:
    axes, triangles = np.nonzero(np.abs(normals) > 0.999)
    shape, flat = (count, 3, _BINS + 1), bins[axes, triangles]
    weights, sums = (
        np.bincount(flat, areas[triangles] * values, np.prod(shape)).reshape(shape)
        for values in (1, points[axes, triangles])
    )
    places = np.where(weights > 0, sums / np.maximum(weights, 1e-30), np.arange(_BINS + 1) / _BINS)
    places[..., 0], places[..., -1] = 0, 1
    # Slopes need even slices too. A round thing does with half as many.
    share = weights.sum(axis=(1, 2)) / np.maximum(np.bincount(owner, areas, count), 1e-30)
    scores = np.where(weights > 0.002, weights, 0.0)
    scores[share < 0.98, :, :: _BINS // 4] += 0.02
    scores[(share < 0.98) & (share > 0.2), :, :: _BINS // 8] += 0.01
    scores[..., [0, -1]] = np.inf
    best = np.argpartition(-scores, _SLICES, axis=2)[..., : _SLICES + 1]
    best = np.sort(np.where(np.take_along_axis(scores, best, 2) > 0, best, _BINS), axis=2)
    is_cut = np.zeros(shape, bool)
    np.put_along_axis(is_cut, best, True, 2)
    return is_cut, np.take_along_axis(places, best, 2)


@cache
def _weights(steps: int) -> Array:
    """Of a triangle's corners, for points that are spread evenly inside it."""
    rows = [(a, b, steps - 1 - a - b) for a in range(steps) for b in range(steps - a)]
    return np.asarray((np.array(rows, np.float32) + 1 / 3) / steps)


@lru_cache(maxsize=256)
def _joined(switches: bytes) -> Array:
    """(n, 2, 3) cuts, as x, y and z. Each box grows along x, then y, then z. The cells are the bits of one number."""
    solid = np.frombuffer(switches, bool)
    left, boxes = int.from_bytes(np.packbits(solid, bitorder="little").tobytes(), "little"), []
    while left:
        first = (left & -left).bit_length() - 1
        taken, start, end = 1 << first, [], []
        for stride in (1, _SLICES, _SLICES**2):
            place, edge = first // stride % _SLICES, taken
            start.append(place)
            while (place := place + 1) < _SLICES and left & (edge := edge << stride) == edge:
                taken |= edge
            end.append(place)
        left &= ~taken
        boxes.append((start, end))
    if len(boxes) > _MOST_BOXES:
        coarse = solid.reshape(4, 2, 4, 2, 4, 2).any(axis=(1, 3, 5)).repeat(2, 0).repeat(2, 1).repeat(2, 2)
        if coarse.tobytes() != switches:
            return _joined(coarse.tobytes())
    return np.array(boxes or [([0] * 3, [_SLICES] * 3)])


def box_triangles(low: Array, high: Array) -> tuple[Array, Array]:
    """The (n * 8, 3) points and (n * 12, 3) triangles of n boxes."""
    quads = np.array([(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)])
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3) + starts_of([8] * len(low))[:-1, None, None]
    return np.where(BOX_CORNERS, high[:, None], low[:, None]).reshape(-1, 3), triangles.reshape(-1, 3).astype(np.int32)
