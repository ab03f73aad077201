"""Where light cannot pass.

Probes run through the middles of the voxels, along each axis. Where one meets an opaque triangle, the way between two
voxels is shut. A wall therefore stops light however thin it is.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, in_batches, owners, ranks, starts_of
from ..building.layout import Layout
from .lattice import Lattice

# A voxel's bits. Bit 0, 1 or 2 says that the way on to the next voxel along that axis is shut.
INSIDE = 8  # It lies in something solid. The bits above this one are then a row of WAYS_OUT.
WAYS_OUT = np.array([(0, 0, 0), (-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1)])
SINKING = 0.01  # Of a voxel. A face counts as this much farther back, so that a middle that lies on it is outside.
_PROBES = 4  # Along each side of a block.
_BATCH = 1_000_000  # Pairs of a triangle and a probe.


class _Crossings(NamedTuple):
    """Where the probes along one axis meet triangles."""

    triangles: Array
    spots: Array  # (n, 3) in voxels
    enters: Array  # Whether the probe meets the triangle's front.


class _Spans(NamedTuple):
    """The voxels that a probe passes between a front and a back that are up to a cell apart."""

    voxels: Array
    thickness: Array
    depths: Array  # Below the nearer of the two.
    ways: Array  # To that one.


def open_air(lattice: Lattice) -> Array:
    """Return the bits of an empty lattice, which light cannot leave."""
    walls = np.zeros(lattice.shape, np.uint8)
    for axis in range(3):
        np.moveaxis(walls, 2 - axis, 0)[-1] |= 1 << axis
    return walls


def add_triangles(walls: Array, lattice: Lattice, batches: Iterable[Array]) -> None:
    """Add triangles, each batch of which is (n, 3, 3) points of whole pieces."""
    flat = walls.ravel()
    all_spans = []
    for triangles in batches:
        spots = lattice.spots_of(triangles)
        spans = []
        for axis in range(3):
            crossings = _crossings(spots, axis)
            flat[lattice.index_of(crossings.spots - 0.5 * np.eye(3)[axis])] |= 1 << axis
            spans.append(_within(crossings, axis, lattice))
            flat[spans[-1].voxels[spans[-1].thickness <= lattice.per_cell / 2]] |= INSIDE
        # The walls of a corridor look like a thick solid, but only from one side.
        flat[reduce(np.intersect1d, (each.voxels for each in spans))] |= INSIDE
        all_spans += spans
    if all_spans:
        _add_ways_out(flat, lattice, _Spans(*map(np.concatenate, zip(*all_spans))))


def _within(crossings: _Crossings, axis: int, lattice: Lattice) -> _Spans:
    depths = crossings.spots[:, axis]
    probes = lattice.index_of(crossings.spots * (1 - np.eye(3)[axis]))
    order = np.lexsort([depths, probes])
    depths, probes, enters = depths[order], probes[order], crossings.enters[order]
    is_span = enters[:-1] & ~enters[1:] & (np.diff(probes) == 0) & (np.diff(depths) <= lattice.per_cell)
    near, far = depths[:-1][is_span], depths[1:][is_span]
    first, end = (np.ceil(each - 0.5).clip(0, lattice.counts[axis]).astype(np.int64) for each in (near, far))
    starts = starts_of(end - first)
    spans = owners(starts)
    places = first[spans] + ranks(starts)
    before, after = places + 0.5 - near[spans], far[spans] - places - 0.5
    voxels = probes[:-1][is_span][spans] + places * lattice.strides[axis]
    return _Spans(voxels, before + after, np.minimum(before, after), 1 + 2 * axis + (after < before))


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
    parts = list(_crossings_in_batches(np.roll(triangles, -axis, axis=2)))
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
