"""A few boxes that follow each mesh's form, so that a doorway is open and stairs have steps."""

from functools import lru_cache

import numpy as np

from ..base.arrays import BOX_CORNERS, Array, in_batches, owners, pick_runs, spread, starts_of
from ..base.threads import in_parallel
from ..mesh.welding import Meshes
from .sampling import Sampler
from .solid_cells import SLICES, solid_cells

# About this many triangles of a dense mesh are looked at: first, and again if it has more cells than a round thing.
_GLANCE, _CLOSE_LOOK = 600, 6000
_CELLS_AT_A_GLANCE = 100
_MOST_BOXES = 24
_BATCH = 6000  # Triangles, or a small part of a large kit's. The work takes 30 times their memory.


def fit_boxes(meshes: Meshes, wanted: Array) -> dict[int, Array]:
    """(n, 2, 3) least and greatest corners for each of the wanted meshes, but for those that their bounds fit."""
    counts = np.diff(meshes.triangle_starts[meshes.primitive_starts])
    wanted = wanted[(counts[wanted] > 0) & ~_are_boxes(meshes, wanted)]
    if not len(wanted):
        return {}
    sampler = Sampler(meshes)
    solids, cuts = _cells(sampler, wanted, _GLANCE)
    is_fine = (np.diff(cuts) > 0).sum(axis=2).prod(axis=1) > _CELLS_AT_A_GLANCE
    if (again := is_fine & (counts[wanted] > 2 * _GLANCE)).any():
        solids[again], cuts[again] = _cells(sampler, wanted[again], _CLOSE_LOOK)
    low, high = (bound[wanted, :, None] for bound in meshes.bounds)
    return dict(zip(wanted.tolist(), map(_boxes, solids, low + cuts * (high - low))))


def _cells(sampler: Sampler, wanted: Array, budget: int) -> tuple[Array, Array]:
    """What `solid_cells` gives for those meshes."""
    sample, weights, starts = sampler.sample(wanted, budget)
    low, high = (bound[wanted] for bound in sampler.meshes.bounds)

    def cells_of(batch: Array) -> tuple[Array, Array]:
        runs = starts[batch[0] : batch[-1] + 2]
        own, owner = slice(runs[0], runs[-1]), owners(runs)
        corners = sampler.corners(sample[own])
        corners -= low[batch].T.take(owner, axis=1)
        corners /= np.maximum(high[batch] - low[batch], 1e-9).T.take(owner, axis=1)
        return solid_cells(corners, weights[own], owner, len(batch))

    most = max(_BATCH, len(sampler.meshes.indices) // 60)
    solids, cuts = zip(*in_parallel(cells_of, in_batches(np.arange(len(wanted)), np.diff(starts) + SLICES**2, most)))
    return np.concatenate(solids), np.concatenate(cuts)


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


def _boxes(solid: Array, cuts: Array) -> Array:
    """While there are too many, two slices become one: those that gain the least volume by it."""
    while len(ends := _joined(solid.tobytes())) > _MOST_BOXES:
        axis, first = _cheapest_merge(solid, np.diff(cuts))
        slices = np.moveaxis(solid, 2 - axis, 0)
        slices[first] |= slices[first + 1]
        slices[first + 1 : -1], cuts[axis, first + 1 : -1] = slices[first + 2 :], cuts[axis, first + 2 :]
        slices[-1] = False
    return np.asarray(cuts[np.arange(3), ends])


def _cheapest_merge(solid: Array, widths: Array) -> tuple[int, int]:
    """The axis and the first of two slices."""
    x, y, z = widths
    volumes, choices = z[:, None, None] * y[:, None] * x, []
    for axis in range(3):
        slices, room = (np.moveaxis(each, 2 - axis, 0).reshape(SLICES, -1) for each in (solid, volumes))
        added = (room[1:] * (slices[:-1] > slices[1:]) + room[:-1] * (slices[1:] > slices[:-1])).sum(axis=1)
        choices += [(added[first], axis, first) for first in np.flatnonzero(widths[axis, 1:] > 0).tolist()]
    return min(choices)[1:]


@lru_cache(maxsize=256)
def _joined(switches: bytes) -> Array:
    """(n, 2, 3) cuts, as x, y and z. Each box grows along x, then y, then z. The cells are the bits of one number."""
    solid = np.frombuffer(switches, bool)
    left, boxes = int.from_bytes(np.packbits(solid, bitorder="little").tobytes(), "little"), []
    while left:
        first = (left & -left).bit_length() - 1
        taken, start, end = 1 << first, [], []
        for stride in (1, SLICES, SLICES**2):
            place, edge = first // stride % SLICES, taken
            start.append(place)
            while (place := place + 1) < SLICES and left & (edge := edge << stride) == edge:
                taken |= edge
            end.append(place)
        left &= ~taken
        boxes.append((start, end))
    return np.array(boxes or [([0] * 3, [SLICES] * 3)])


def box_triangles(low: Array, high: Array) -> tuple[Array, Array]:
    """The (n * 8, 3) points and (n * 12, 3) triangles of n boxes."""
    quads = np.array([(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)])
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3) + starts_of([8] * len(low))[:-1, None, None]
    return np.where(BOX_CORNERS, high[:, None], low[:, None]).reshape(-1, 3), triangles.reshape(-1, 3).astype(np.int32)
