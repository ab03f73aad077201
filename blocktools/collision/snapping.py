"""Moving the sides of boxes in onto flat faces, so that one stands on a floor and not a little above it."""

import numpy as np

from ..base.arrays import Array, owners, pick_runs, ranks, scattered, starts_of
from .covering import Cover
from .surfaces import TOLERANCE, Patches, Surfaces

_REACH = 1.25  # Steps. A box has grown no farther than this beyond a face.
_PLANES_A_STEP = 32  # Faces that lie nearer together count as one plane.
_MOST_FACES = 5000
_LEAST_SHARE = 0.04  # Of a box's side: what the faces in a plane must make up.


def snapped(cover: Cover, surfaces: Surfaces, patches: Patches) -> Array:
    """Return the boxes, each side in the plane that has the most faces near it, unless a patch needs it farther out."""
    boxes = cover.boxes.copy()
    least = np.float32(0.999) * surfaces.double_areas
    for axis in range(3):
        for end, outwards in enumerate((-1, 1)):
            flat = np.flatnonzero(surfaces.normals[axis] * outwards > least)
            moved, places = _planes(cover, surfaces, flat, end, axis)
            boxes[end, axis, moved] = places
    boxes[1] = np.maximum(*boxes)

    moved = np.flatnonzero((boxes != cover.boxes).any(axis=(0, 1)).take(cover.box_of_patches))
    own = cover.box_of_patches.take(moved)
    patches = patches.take(moved)
    low, high = patches.middles - patches.reaches, patches.middles + patches.reaches
    lost = np.flatnonzero(~_are_near(low, high, boxes.take(own, axis=2)))
    others, starts = pick_runs(starts_of(np.bincount(cover.owners)), patches.owners[lost])
    pairs = lost.take(owners(starts))
    lost = lost[~np.isin(lost, pairs[_are_near(low[:, pairs], high[:, pairs], boxes.take(others, axis=2))])]
    for axis in range(3):
        np.minimum.at(boxes[0, axis], own[lost], np.maximum(low[axis, lost], cover.boxes[0, axis, own[lost]]))
        np.maximum.at(boxes[1, axis], own[lost], np.minimum(high[axis, lost], cover.boxes[1, axis, own[lost]]))
    return boxes


def _are_near(low: Array, high: Array, boxes: Array) -> Array:
    overhangs = np.maximum(boxes[0] - low, high - boxes[1]).clip(0)
    return np.asarray((overhangs * overhangs).sum(axis=0) <= TOLERANCE**2)


def _planes(cover: Cover, surfaces: Surfaces, flat: Array, end: int, axis: int) -> tuple[Array, Array]:
    """Return the boxes that have enough of those triangles just within one side, and where the most of them lie."""
    counts = np.bincount(surfaces.owners[flat], minlength=surfaces.last_nodes.shape[1])
    skips = counts // _MOST_FACES + 1
    if skips.max() > 1:  # Of a dense mesh, a sample tells as much.
        flat = flat[scattered(ranks(starts_of(counts))) * skips.repeat(counts) < 1]
        counts = np.bincount(surfaces.owners[flat], minlength=len(counts))
    picked, pair_starts = pick_runs(starts_of(counts), cover.owners)
    boxes, triangles = owners(pair_starts), flat[picked]
    places = surfaces.corners[0, axis].take(triangles)
    depths = (cover.boxes[end, axis].take(boxes) - places) * (1 if end else -1)
    reaches = np.minimum(np.ptp(cover.boxes[:, axis], axis=0) + 1e-3, _REACH)
    near = np.flatnonzero((depths > -1e-3) & (depths < reaches.take(boxes)))
    boxes, triangles, places, depths = boxes[near], triangles[near], places[near], depths[near]

    shares = np.abs(surfaces.normals[axis, triangles]) / 2 * skips.take(cover.owners).take(boxes)
    for other in (axis - 2, axis - 1):
        low, high = (bound[other].take(triangles) for bound in surfaces.bounds)
        box_low, box_high = cover.boxes[:, other].take(boxes, axis=1)
        overlap = (np.minimum(high, box_high) - np.maximum(low, box_low)).clip(0)
        shares *= overlap / np.maximum((high - low) * (box_high - box_low), 1e-9)

    planes = int(_REACH * _PLANES_A_STEP) + 1
    keys = boxes * planes + np.rint(depths * _PLANES_A_STEP).astype(int)
    totals = np.bincount(keys, shares, len(cover.owners) * planes).reshape(-1, planes)
    moved = np.flatnonzero(totals.max(axis=1) >= _LEAST_SHARE)
    is_good = totals[moved] >= 0.8 * totals[moved].max(axis=1, keepdims=True)  # Of equal steps, take the outermost.
    place_of_keys = np.zeros(totals.size, np.float32)
    by_share = np.argsort(shares, kind="stable")
    place_of_keys[keys[by_share]] = places[by_share]
    return moved, place_of_keys[moved * planes + is_good.argmax(axis=1)]
