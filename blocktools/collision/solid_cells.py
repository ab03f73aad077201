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
    """(count, z, y, x) switches, and the (count, 3, 9) places of the cuts.

    `corners` are (corner, axis, triangle), from 0 to 1. `weights` say for how many triangles each one stands.
    """
    (ax, ay, az), (bx, by, bz) = corners[1:] - corners[0]
    normals = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    areas = np.sqrt((normals * normals).sum(axis=0))
    normals /= areas + 1e-20
    bins = np.rint(corners * _BINS).astype(np.intp)
    bins += (owner * 3 + np.arange(3)[:, None]) * (_BINS + 1)
    is_cut, cuts = _cuts(corners[0], bins, normals, areas * weights, owner, count)

    places = np.arange(_BINS + 1, dtype=np.float32)
    before = np.maximum.accumulate(np.where(is_cut, places, 0), axis=2)
    after = np.minimum.accumulate(np.where(is_cut, places, _BINS)[..., ::-1], axis=2)[..., ::-1]
    in_cells = is_cut.cumsum(axis=2, dtype=np.float32) - 1 + (places - before) / np.maximum(after - before, 1)
    last = (is_cut.sum(axis=2, dtype=np.int32) - 2).T
    sides, tops, bottoms = _touched(in_cells.take(bins), normals, owner, last)
    return _trimmed(_filled(tops, bottoms), sides | tops | bottoms, last), cuts


def _cuts(points: Array, bins: Array, normals: Array, areas: Array, owner: Array, count: int) -> tuple[Array, Array]:
    """Which bins are cuts, and where exactly those lie."""
    axes, triangles = np.nonzero(np.abs(normals) > 0.999)
    shape, flat = (count, 3, _BINS + 1), bins[0, axes, triangles]

    def total(of_bins: Array, values: Array) -> Array:
        return np.bincount(of_bins, values, count * 3 * (_BINS + 1)).reshape(shape)

    sides, sums = total(flat, areas[triangles]), total(flat, areas[triangles] * points[axes, triangles])
    places = np.where(sides > 0, sums / np.maximum(sides, 1e-30), np.arange(_BINS + 1) / _BINS)
    places[..., 0], places[..., -1] = 0, 1
    scores = np.where(sides > _LEAST_SIDE, sides, 0.0)
    share = scores.sum(axis=(1, 2)) / np.maximum(np.bincount(owner, areas, count), 1e-30)
    if sides.max() > _LARGE_SIDE:
        onwards = total(flat, areas[triangles] * (normals[axes, triangles] > 0))
        middles = (bins[0] + bins[1] + bins[2]) // 3
        scores += _skins(onwards, sides - onwards, total(middles.ravel(), (normals * areas).ravel()))
    # Anything else needs even slices, or the least lamp would fill a room. A round thing does with half as many.
    scores[share < 1 - 1e-6, :, :: _BINS // 4] += 0.02
    scores[(share < 1 - 1e-6) & (share > 0.2), :, :: _BINS // 8] += 0.01
    scores[..., [0, -1]] = np.inf
    best = np.argpartition(-scores, SLICES, axis=2)[..., : SLICES + 1]
    best = np.sort(np.where(np.take_along_axis(scores, best, 2) > 0, best, _BINS), axis=2)
    is_cut = np.zeros(shape, bool)
    np.put_along_axis(is_cut, best, True, 2)
    return is_cut, np.take_along_axis(places, best, 2)


def _skins(onwards: Array, backwards: Array, net: Array) -> Array:
    """Scores for a cut just behind each large side that has no bulk there, such as a wall of one face.

    For each bin, these are the flat areas that face along its axis and against it, and all area as it faces along it.
    """
    bulk_before, bulk_after = net - net.cumsum(axis=2), net.sum(axis=2, keepdims=True) - net.cumsum(axis=2)
    scores, places = np.zeros_like(net), np.arange(_BINS + 1)
    for area, bulk, behind in ((onwards, bulk_before, places - 1), (backwards, bulk_after, places + 1)):
        meshes, axes, bins = np.nonzero((area > _LARGE_SIDE) & (bulk < area / 2))
        within = _BINS - np.abs(_BINS - np.abs(behind[bins]))  # At the bounds, it lies before the side.
        scores[meshes, axes, within] = 0.04
    return scores


def _touched(corners: Array, normals: Array, owner: Array, last: Array) -> Array:
    """The cells with a side, a top and a bottom in them. `corners` are in cells, and `last` is each mesh's last one."""
    count, spans = last.shape[1], np.ptp(corners, axis=0)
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
    """What lies under a top, down to a bottom."""
    filled, inside, is_plate = np.zeros_like(tops), np.zeros_like(tops[:, 0]), np.zeros_like(tops[:, 0])
    for height in reversed(range(SLICES)):
        filled[:, height] = inside
        inside |= tops[:, height] & ~is_plate
        is_plate = bottoms[:, height] & ~inside  # One that is thinner than a bin marks its bottom above its top.
        inside &= ~bottoms[:, height]
    return filled


def _trimmed(filled: Array, surface: Array, last: Array) -> Array:
    """Both, less what is filled beside open air. That hangs from a bottom which the sample has missed."""
    in_x, in_y = (np.arange(SLICES) <= each[:, None] for each in last[:2])
    air = ~(filled | surface) & (in_y[:, :, None] & in_x[:, None])[:, None]
    for own, beside in ((filled, air), (filled.swapaxes(2, 3), air.swapaxes(2, 3))):
        own[..., 1:] &= ~beside[..., :-1]
        own[..., :-1] &= ~beside[..., 1:]
    return np.asarray(surface | filled)


@cache
def _spread_evenly(steps: int) -> Array:
    """The weights of a triangle's corners, for points inside it."""
    rows = [(a, b, steps - 1 - a - b) for a in range(steps) for b in range(steps - a)]
    return np.asarray((np.array(rows, np.float32) + 1 / 3) / steps)
