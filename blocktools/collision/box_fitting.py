"""A few boxes that follow each mesh's form, so that a doorway is open and stairs have steps.

A sample of the mesh's triangles (sampling.py) marks the solid cells of a coarse grid over its bounds (solid_cells.py).
Those cells are then joined into boxes here.
"""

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
    """Return each wanted mesh's boxes, as (n, 2, 3) least and greatest corners. A mesh that is a box is left out."""
    counts = np.diff(meshes.triangle_starts[meshes.primitive_starts])
    wanted = wanted[(counts[wanted] > 0) & ~_are_boxes(meshes, wanted)]
    if not len(wanted):
        return {}
    sampler = Sampler(meshes)
    solids, cuts = _cells(sampler, wanted, _GLANCE)

    cell_counts = (np.diff(cuts) > 0).sum(axis=2).prod(axis=1)
    was_sampled = counts[wanted] > 2 * _GLANCE
    needs_close_look = was_sampled & (cell_counts > _CELLS_AT_A_GLANCE)
    if needs_close_look.any():
        solids[needs_close_look], cuts[needs_close_look] = _cells(sampler, wanted[needs_close_look], _CLOSE_LOOK)

    low, high = (bound[wanted, :, None] for bound in meshes.bounds)
    places = low + cuts * (high - low)
    return {mesh: _boxes(solid, own_places) for mesh, solid, own_places in zip(wanted.tolist(), solids, places)}


def _cells(sampler: Sampler, wanted: Array, budget: int) -> tuple[Array, Array]:
    """Return what `solid_cells` gives for those meshes, from about `budget` triangles of each."""
    sample, weights, starts = sampler.sample(wanted, budget)
    low, high = (bound[wanted] for bound in sampler.meshes.bounds)

    def cells_of(batch: Array) -> tuple[Array, Array]:
        runs = starts[batch[0] : batch[-1] + 2]
        own = slice(runs[0], runs[-1])
        owner = owners(runs)
        corners = sampler.corners(sample[own])
        corners -= low[batch].T.take(owner, axis=1)
        corners /= np.maximum(high[batch] - low[batch], 1e-9).T.take(owner, axis=1)
        return solid_cells(corners, weights[own], owner, len(batch))

    most = max(_BATCH, len(sampler.meshes.indices) // 60)
    solids, cuts = zip(*in_parallel(cells_of, in_batches(np.arange(len(wanted)), np.diff(starts) + SLICES**2, most)))
    return np.concatenate(solids), np.concatenate(cuts)


def _are_boxes(meshes: Meshes, wanted: Array) -> Array:
    """Tell which meshes are boxes already: twelve triangles, with every vertex near a corner of the bounds."""
    result = np.diff(meshes.triangle_starts[meshes.primitive_starts])[wanted] == 12
    if result.any():
        vertices, starts = pick_runs(meshes.vertex_starts[meshes.primitive_starts], wanted[result])
        low, high = (spread(bound[wanted[result]], starts) for bound in meshes.bounds)
        points = meshes.positions.take(vertices, axis=0)
        inside = np.minimum(points - low, high - points) > 0.15 * (high - low)
        result[result] = ~np.logical_or.reduceat(inside.ravel(), 3 * starts[:-1])
    return np.asarray(result)


def _boxes(solid: Array, cuts: Array) -> Array:
    """Join one mesh's solid cells into boxes. While those are too many, make the grid coarser."""
    while len(boxes := _joined(solid.tobytes())) > _MOST_BOXES:
        axis, first = _cheapest_merge(solid, np.diff(cuts))
        _merge_slices(solid, cuts, axis, first)
    return np.asarray(cuts[np.arange(3), boxes])


def _cheapest_merge(solid: Array, widths: Array) -> tuple[int, int]:
    """Return the axis and the first of the two neighbouring slices whose merging fills the least air."""
    x, y, z = widths
    volumes = z[:, None, None] * y[:, None] * x
    choices = []
    for axis in range(3):
        slices, room = (np.moveaxis(each, 2 - axis, 0).reshape(SLICES, -1) for each in (solid, volumes))
        filled_in_second = room[1:] * (slices[:-1] > slices[1:])
        filled_in_first = room[:-1] * (slices[1:] > slices[:-1])
        filled = (filled_in_second + filled_in_first).sum(axis=1)
        choices += [(filled[first], axis, first) for first in np.flatnonzero(widths[axis, 1:] > 0).tolist()]
    _, axis, first = min(choices)
    return axis, first


def _merge_slices(solid: Array, cuts: Array, axis: int, first: int) -> None:
    """Make one slice of `first` and the next, in place. The later slices move down by one."""
    slices = np.moveaxis(solid, 2 - axis, 0)
    slices[first] |= slices[first + 1]
    slices[first + 1 : -1] = slices[first + 2 :]
    slices[-1] = False
    cuts[axis, first + 1 : -1] = cuts[axis, first + 2 :]


@lru_cache(maxsize=256)
def _joined(switches: bytes) -> Array:
    """Return boxes that cover the solid cells, as (n, 2, 3) numbers of cuts along x, y and z.

    The cells are the bits of one integer, so a shift moves a whole set of them by one cell.
    """
    bits = np.packbits(np.frombuffer(switches, bool), bitorder="little")
    uncovered = int.from_bytes(bits.tobytes(), "little")
    boxes = []
    while uncovered:
        cells, start, end = _grown_box(uncovered)
        uncovered &= ~cells
        boxes.append((start, end))
    return np.array(boxes or [([0] * 3, [SLICES] * 3)])


def _grown_box(uncovered: int) -> tuple[int, list[int], list[int]]:
    """Grow a box from the first uncovered cell along x, then y, then z. Return its cells and its two corners."""
    first = (uncovered & -uncovered).bit_length() - 1
    cells = 1 << first
    start = []
    end = []
    for stride in (1, SLICES, SLICES**2):
        place = first // stride % SLICES
        start.append(place)
        next_layer = cells << stride
        while place + 1 < SLICES and uncovered & next_layer == next_layer:
            cells |= next_layer
            next_layer <<= stride
            place += 1
        end.append(place + 1)
    return cells, start, end


def box_triangles(low: Array, high: Array) -> tuple[Array, Array]:
    """Return the (n * 8, 3) points and (n * 12, 3) triangles of n boxes."""
    quads = np.array([(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)])
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3) + starts_of([8] * len(low))[:-1, None, None]
    return np.where(BOX_CORNERS, high[:, None], low[:, None]).reshape(-1, 3), triangles.reshape(-1, 3).astype(np.int32)
