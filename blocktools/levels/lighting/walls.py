"""Where light cannot pass.

Probes run through the middles of the voxels, along each axis. Where one meets an opaque triangle, the way between two
voxels is shut. A wall therefore stops light however thin it is.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, distinct, in_batches, owners, ranks, run_starts, spread, starts_of
from ..building.layout import Layout
from .lattice import Lattice

# A voxel's bits. Bit 0, 1 or 2 says that the way on to the next voxel along that axis is shut.
INSIDE = 8  # It lies in something solid. The bits above this one are then a row of WAYS_OUT.
WAYS_OUT = np.array([(0, 0, 0), (-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1)])
SINKING = 0.01  # Of a voxel. A face counts as this much farther back, so that a middle that lies on it is outside.
_FAR = 1e9
_ASIDE = (0, 0.000131, 0.000217)  # Probes pass a little beside the middles, and so meet no edge of a regular mesh.
_PROBES = 4  # Along each side of a block.
_BATCH = 1_000_000  # Pairs of a triangle and a probe.


class _Crossings(NamedTuple):
    """Where the probes along one axis meet triangles."""

    triangles: Array
    spots: Array  # (n, 3) in voxels
    enters: Array  # Whether the probe meets the triangle's front.


class _Spans(NamedTuple):
    """The voxels that a probe passes behind a face."""

    voxels: Array
    is_thin: Array  # It lies between a front and a back that are up to half a cell apart.
    depths: Array  # Behind the nearest face.
    ways: Array  # To that one.


def open_air(lattice: Lattice) -> Array:
    """Return the bits of an empty lattice, which light cannot leave."""
    walls = np.zeros(lattice.shape, np.uint8)
    for axis in range(3):
        np.moveaxis(walls, 2 - axis, 0)[-1] |= 1 << axis
    return walls


def add_triangles(walls: Array, lattice: Lattice, batches: Iterable[Array]) -> Array | None:
    """Add triangles, each batch of which is (n, 3, 3) points of whole pieces.

    Return the divides, if there are triangles: for each axis and voxel, where on the way to the next one the wall
    stands, from 1 to 255.
    """
    flat = walls.ravel()
    from_the_ends = np.zeros((2, 3, len(flat)), np.uint8)  # How far the last face lies from each end of the way.
    all_spans: list[_Spans] = []
    for triangles in batches:
        spots = lattice.spots_of(triangles)
        spans = []
        for axis in range(3):
            crossings = _crossings(spots, axis)
            before = lattice.index_of(crossings.spots - 0.5 * np.eye(3)[axis])
            flat[before] |= 1 << axis
            places = ((crossings.spots[:, axis] - 0.5) % 1 * 254).astype(np.uint8) + np.uint8(1)
            np.maximum.at(from_the_ends[0, axis], before, places)
            np.maximum.at(from_the_ends[1, axis], before, ~places)
            spans.append(_within(crossings, axis, lattice))
            flat[spans[-1].voxels[spans[-1].is_thin]] |= INSIDE
        # The walls of a corridor look like a thick solid, but only from one side.
        flat[reduce(np.intersect1d, (each.voxels for each in spans))] |= INSIDE
        all_spans += (_Spans(*(values[each.depths < lattice.per_cell] for values in each)) for each in spans)
    if not all_spans:
        return None
    _add_ways_out(flat, lattice, _Spans(*map(np.concatenate, zip(*all_spans))))
    last, first = from_the_ends[0], ~from_the_ends[1]
    return np.asarray((first + (last - first) // 2) * (last > 0))


def _within(crossings: _Crossings, axis: int, lattice: Lattice) -> _Spans:
    """Count the fronts and backs along each probe, from both its ends, since a house may be open below."""
    probes = lattice.index_of(crossings.spots * (1 - np.eye(3)[axis]))
    each_once = distinct(probes)
    # Each probe starts with a crossing far outside that counts for nothing.
    probes = np.concatenate([each_once, probes])
    depths = np.concatenate([np.full(len(each_once), -_FAR), crossings.spots[:, axis]])
    changes = np.concatenate([np.zeros(len(each_once), int), np.where(crossings.enters, 1, -1)])
    order = np.lexsort([depths, probes])
    order = order[~_are_joints(depths[order], changes[order])]
    probes, near, changes = probes[order], depths[order], changes[order]
    runs = run_starts(probes) if len(probes) else np.zeros(1, int)
    far = np.roll(near, -1)
    far[runs[1:] - 1] = _FAR
    sums = np.cumsum(changes)
    is_within = (sums > spread(sums[runs[:-1]], runs)) | (sums > spread(sums[runs[1:] - 1], runs))
    # A face without a back, such as a brick on a wall, spoils the count. What sees only fronts is in the open.
    is_within &= (changes > 0) | (np.roll(changes, -1) < 0)
    is_closed = (changes > 0) & (np.roll(changes, -1) < 0)

    chosen = np.flatnonzero(is_within | is_closed)
    first, end = (np.ceil(each[chosen] - 0.5).clip(0, lattice.counts[axis]).astype(np.int64) for each in (near, far))
    starts = starts_of(end - first)
    spans = spread(chosen, starts)
    places = spread(first, starts) + ranks(starts)
    before, after = places + 0.5 - near[spans], far[spans] - places - 0.5
    is_thin = is_closed[spans] & (before + after <= lattice.per_cell / 2)
    voxels = probes[spans] + places * lattice.strides[axis]
    if axis == 2:
        before = before + (before + after > 1.1)  # What is higher than a slab stands on the ground, where it is dark.
    return _Spans(voxels, is_thin, np.minimum(before, after), 1 + 2 * axis + (after < before))


def _are_joints(depths: Array, changes: Array) -> Array:
    """Tell which crossings, in the order of their probes, leave one solid where they enter the next."""
    leaves = (changes < 0) & (np.roll(changes, -1) > 0) & (np.roll(depths, -1) - depths < 3 * SINKING)
    return np.asarray(leaves | np.roll(leaves, 1))


def _add_ways_out(walls: Array, lattice: Lattice, spans: _Spans) -> None:
    """Note for each voxel in a solid the way to the nearest open air. A face that pokes into it takes that light."""
    targets = (spans.voxels + (WAYS_OUT @ lattice.strides)[spans.ways]) % len(walls)
    order = np.argsort(spans.depths + (walls[targets] & INSIDE > 0) * 0.4, kind="stable")
    voxels, nearest = np.unique(spans.voxels[order], return_index=True)
    walls[voxels] |= (spans.ways[order[nearest]] * (walls[voxels] & INSIDE > 0) << 4).astype(np.uint8)


def add_blocks(walls: Array, lattice: Lattice, layout: Layout, triangles: Array, variants: Array) -> None:
    """Add the level's cells to a lattice with one voxel for each. `triangles` are those of the `variants`.

    The way through a side is shut only if all of it is, so light passes a fence or the top half of a slab.
    """
    spots = ((triangles - layout.floor_center) / lattice.step + (0.5, 0.5, 0)) * _PROBES
    is_met = np.zeros((len(layout.tags) + 1, 3, 2, _PROBES, _PROBES), bool)  # The last serves an empty cell.
    for axis in range(3):
        met, where, _ = _crossings(spots, axis)
        is_in_the_cell = ((where >= 0) & (where < _PROBES)).all(axis=1)
        along, one, other = np.roll(where[is_in_the_cell].astype(int), -axis, axis=1).T
        is_met[variants[met[is_in_the_cell]], axis, along * 2 // _PROBES, one, other] = True
    is_shut = np.asarray(is_met.all(axis=(3, 4)))  # For each variant, axis and end.
    own_bits = (is_shut[..., 1] @ (1, 2, 4) + INSIDE * is_shut.all(axis=(1, 2))).astype(np.uint8)
    bits_before = (is_shut[..., 0] @ (1, 2, 4)).astype(np.uint8)

    _, lines, columns = layout.grid.shape
    for plane, (x, y, z) in zip(layout.grid, lattice.first_voxels(layout).tolist()):
        bits = (own_bits | bits_before << 4).take(plane)
        walls[z, y : y + lines, x : x + columns] |= bits & 15
        walls[z, y : y + lines, x - 1 : x - 1 + columns] |= bits >> 4 & 1
        walls[z, y - 1 : y - 1 + lines, x : x + columns] |= bits >> 4 & 2
        walls[z - 1, y : y + lines, x : x + columns] |= bits >> 4 & 4


def _crossings(triangles: Array, axis: int) -> _Crossings:
    parts = list(_crossings_in_batches(np.roll(triangles, -axis, axis=2) + _ASIDE))
    met, spots, enters = map(np.concatenate, zip(*parts))
    return _Crossings(met, np.roll(spots, axis, axis=1), enters)


def _crossings_in_batches(triangles: Array) -> Iterator[_Crossings]:
    """Yield the crossings along the first axis. Each triangle is tried with the probes within its bounds."""
    a, b, c = triangles.transpose(1, 0, 2)
    first = np.ceil(np.minimum(np.minimum(a, b), c)[:, 1:] - 0.5).astype(np.int64)
    counts = np.floor(np.maximum(np.maximum(a, b), c)[:, 1:] + 0.5).astype(np.int64) - first
    areas = _cross((b - a)[:, 1:], (c - a)[:, 1:])
    tries = counts[:, 0] * counts[:, 1] * (np.abs(areas) > 1e-9)
    tried = np.flatnonzero(tries)
    for batch in in_batches(tried, tries[tried], _BATCH):
        starts = starts_of(tries[batch])
        own = batch[owners(starts)]
        probes = first[own] + np.column_stack(np.divmod(ranks(starts), counts[own, 1])) + 0.5
        to_corners = triangles[own, :, 1:] - probes[:, None]
        shares = _cross(np.roll(to_corners, -1, axis=1), np.roll(to_corners, -2, axis=1)) / areas[own, None]
        is_met = (shares >= -1e-6).all(axis=1)
        own = own[is_met]
        enters = areas[own] > 0  # The lattice is left-handed.
        depths = (shares[is_met] * triangles[own, :, 0]).sum(axis=1) + np.where(enters, SINKING, -SINKING)
        yield _Crossings(own, np.column_stack([depths, probes[is_met]]), enters)


def _cross(one: Array, other: Array) -> Array:
    return np.asarray(one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0])
