"""Which cells of a mesh's bounds are solid.

The bounds are cut into up to eight slices each way, along the largest flat sides where there are such. A cell is solid
if the surface passes through it, or if it lies under a top. Arrays have the triangles last, since NumPy is slow on rows
of three.
"""

from functools import cache

import numpy as np

from ..base.arrays import Array

SLICES = 8
_BINS = 64  # The places each way where a cut may lie.
# The doubled areas of flat sides that are worth a cut, and a second one behind it. A side of the bounds has 2.
_LEAST_SIDE, _LARGE_SIDE = 0.002, 0.1


def solid_cells(corners: Array, weights: Array, owner: Array, count: int) -> tuple[Array, Array]:
    """Return which cells are solid, as (count, z, y, x), and the (count, 3, 9) places of the cuts between them.

    `corners` are (corner, axis, triangle), from 0 to 1 within their mesh's bounds. For each triangle, `weights` says
    how many it stands for, and `owner` which of the `count` meshes it belongs to.
    """
    normals, areas = _normals_and_areas(corners)
    bins = np.rint(corners * _BINS).astype(np.intp)
    bins += (owner * 3 + np.arange(3)[:, None]) * (_BINS + 1)  # They count through all meshes and axes.
    is_cut, cuts = _cuts(corners[0], bins, normals, areas * weights, owner, count)

    last_cells = (is_cut.sum(axis=2, dtype=np.int32) - 2).T
    sides, tops, bottoms = _touched(_bins_in_cells(is_cut).take(bins), normals, owner, last_cells)
    return _trimmed(_filled(tops, bottoms), sides | tops | bottoms, last_cells), cuts


def _normals_and_areas(corners: Array) -> tuple[Array, Array]:
    """Return the (axis, triangle) unit normals, and each triangle's doubled area."""
    (ax, ay, az), (bx, by, bz) = corners[1:] - corners[0]
    normals = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    areas = np.sqrt((normals * normals).sum(axis=0))
    normals /= areas + 1e-20
    return normals, areas


def _bins_in_cells(is_cut: Array) -> Array:
    """Return where each bin lies, measured in cells: 2.5 is half way through the third cell."""
    places = np.arange(_BINS + 1, dtype=np.float32)
    cut_before = np.maximum.accumulate(np.where(is_cut, places, 0), axis=2)
    cut_after = np.minimum.accumulate(np.where(is_cut, places, _BINS)[..., ::-1], axis=2)[..., ::-1]
    cell = is_cut.cumsum(axis=2, dtype=np.float32) - 1
    return np.asarray(cell + (places - cut_before) / np.maximum(cut_after - cut_before, 1))


def _cuts(points: Array, bins: Array, normals: Array, areas: Array, owner: Array, count: int) -> tuple[Array, Array]:
    """Return which bins are cuts, and where exactly those lie. A bin scores by the area of the flat sides in it."""
    shape = (count, 3, _BINS + 1)
    axes, triangles = np.nonzero(np.abs(normals) > 0.999)  # The flat sides, and the axis that each faces along.
    flat_bins = bins[0, axes, triangles]
    flat_areas = areas[triangles]

    def total(of_bins: Array, values: Array) -> Array:
        return np.bincount(of_bins, values, count * 3 * (_BINS + 1)).reshape(shape)

    sides = total(flat_bins, flat_areas)
    mean_places = total(flat_bins, flat_areas * points[axes, triangles]) / np.maximum(sides, 1e-30)
    places = np.where(sides > 0, mean_places, np.arange(_BINS + 1) / _BINS)
    places[..., 0] = 0
    places[..., -1] = 1

    scores = np.where(sides > _LEAST_SIDE, sides, 0.0)
    flat_share = scores.sum(axis=(1, 2)) / np.maximum(np.bincount(owner, areas, count), 1e-30)
    if sides.max() > _LARGE_SIDE:
        onwards = total(flat_bins, flat_areas * (normals[axes, triangles] > 0))
        middles = (bins[0] + bins[1] + bins[2]) // 3
        scores += _skins(onwards, sides - onwards, total(middles.ravel(), (normals * areas).ravel()))
    # What is not flat needs even slices, or the least lamp would fill a room. A round thing does with half as many.
    has_slants = flat_share < 1 - 1e-6
    scores[has_slants, :, :: _BINS // 4] += 0.02
    scores[has_slants & (flat_share > 0.2), :, :: _BINS // 8] += 0.01
    scores[..., [0, -1]] = np.inf

    best = np.argpartition(-scores, SLICES, axis=2)[..., : SLICES + 1]
    best = np.sort(np.where(np.take_along_axis(scores, best, 2) > 0, best, _BINS), axis=2)
    is_cut = np.zeros(shape, bool)
    np.put_along_axis(is_cut, best, True, 2)
    return is_cut, np.take_along_axis(places, best, 2)


def _skins(onwards: Array, backwards: Array, net: Array) -> Array:
    """Return scores for a cut just behind each large side that has no bulk there, such as a wall of one face.

    For each bin, `onwards` and `backwards` are the flat areas that face along its axis and against it. `net` is all
    area in the bin that faces along the axis, less all that faces against it.
    """
    bulk_before = net - net.cumsum(axis=2)
    bulk_after = net.sum(axis=2, keepdims=True) - net.cumsum(axis=2)
    scores = np.zeros_like(net)
    for area, bulk, step_behind in ((onwards, bulk_before, -1), (backwards, bulk_after, 1)):
        meshes, axes, bins = np.nonzero((area > _LARGE_SIDE) & (bulk < area / 2))
        behind = _BINS - np.abs(_BINS - np.abs(bins + step_behind))  # At the bounds, the cut lies before the side.
        scores[meshes, axes, behind] = 0.04
    return scores


def _touched(corners: Array, normals: Array, owner: Array, last: Array) -> Array:
    """Return the cells that hold a side, those that hold a top, and those that hold a bottom.

    `corners` are measured in cells, and `last` is each mesh's last cell on each axis.
    """
    count = last.shape[1]
    spans = np.ptp(corners, axis=0)
    # A sliver that rounding has pressed into a cut, and that does not face it, belongs to neither side.
    is_pressed = ((spans == 0) & (corners[0] == np.floor(corners[0])) & (np.abs(normals) < 0.5)).any(axis=0)
    steps = np.ceil(1.5 * spans.max(axis=0) + 1e-3).astype(int) * (normals.any(axis=0) & ~is_pressed)
    facing = (normals[2] > 0.1) + 2 * (normals[2] < -0.1)
    marks = np.zeros((3, count, SLICES, SLICES, SLICES), bool)
    for step in np.flatnonzero(np.bincount(steps)[1:]).tolist():
        own = np.flatnonzero(steps == step + 1)
        samples = np.einsum("sc,cat->sat", _spread_evenly(step + 1), corners.take(own, axis=2))
        samples -= 0.02 * normals.take(own, axis=1)  # Just inside the surface.
        x, y, z = np.minimum(samples.astype(np.int32), last.take(owner[own], axis=1)).transpose(1, 0, 2)
        marks.ravel()[x + SLICES * (y + SLICES * z) + (facing[own] * count + owner[own]) * SLICES**3] = True
    return marks


def _filled(tops: Array, bottoms: Array) -> Array:
    """Return the cells that lie under a top, down to the next bottom."""
    filled = np.zeros_like(tops)
    inside = np.zeros_like(tops[:, 0])
    is_plate = np.zeros_like(tops[:, 0])
    for height in reversed(range(SLICES)):
        filled[:, height] = inside
        inside |= tops[:, height] & ~is_plate
        is_plate = bottoms[:, height] & ~inside  # One that is thinner than a bin marks its bottom above its top.
        inside &= ~bottoms[:, height]
    return filled


def _trimmed(filled: Array, surface: Array, last: Array) -> Array:
    """Return surface and filled cells together.

    Filled cells that touch air sideways are dropped: they appear when the sample misses a bottom face.
    """
    in_x, in_y = (np.arange(SLICES) <= each[:, None] for each in last[:2])
    air = ~(filled | surface) & (in_y[:, :, None] & in_x[:, None])[:, None]
    for own, beside in ((filled, air), (filled.swapaxes(2, 3), air.swapaxes(2, 3))):
        own[..., 1:] &= ~beside[..., :-1]
        own[..., :-1] &= ~beside[..., 1:]
    return np.asarray(surface | filled)


@cache
def _spread_evenly(steps: int) -> Array:
    """Return the weights of a triangle's three corners, for points that are spread evenly inside it."""
    rows = [(a, b, steps - 1 - a - b) for a in range(steps) for b in range(steps - a)]
    return np.asarray((np.array(rows, np.float32) + 1 / 3) / steps)
