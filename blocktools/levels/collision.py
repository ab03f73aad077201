"""What blocks the way in a level."""

from dataclasses import dataclass

import numpy as np

from ..kit.arrays import Array
from ..kit.welded_kit import WeldedKit
from .layout import Layout

_STEPS = 2**4 * 5**4  # Of a cell: sides that are nearer than one of these touch.


@dataclass(frozen=True)
class Collision:
    """In Blender's axes, straight."""

    low: Array  # (boxes, 3) float64
    high: Array
    lines: Array  # (boxes,): on a track, the line in whose space the box lies
    by_grid: Array  # The placements that collide by their piece's grid instead.


def find_collision(layout: Layout, kit: WeldedKit, ids: Array) -> Collision:
    """`ids` has each variant's."""
    by_tag = {entry.tag: entry for entry in kit.entries}
    entries = [kit.entries[index] for index in ids.tolist()]
    meshes = np.array([by_tag[entry.fact("collider") or entry.tag].mesh for entry in entries])
    matrices = layout.variant_matrices
    ends = np.einsum("vij,evj->evi", matrices[:, :3, :3], np.array(kit.meshes.bounds)[:, meshes]) + matrices[:, :3, 3]

    layers, lines, _ = layout.cells
    solid = np.array([layer.solid for layer in layout.level.layers])[layers]
    has_grid = np.array([bool(entry.fact("grid")) for entry in entries])[layout.variants]
    boxed = np.flatnonzero(solid & ~has_grid)
    step = layout.size / _STEPS
    boxes = np.zeros((7, len(boxed)), np.int64)
    for row, end in zip((0, 3), (ends.min(axis=0), ends.max(axis=0))):
        boxes[row : row + 3] = np.rint((end[layout.variants[boxed]] + layout.straight[boxed]) / step).T
    if layout.frames:
        boxes[6] = lines[boxed]
    boxes = _joined(boxes, 0)  # Placements come in rows, so most join before anything is sorted.
    for axis in (0, 1, 2):
        boxes = _joined(boxes[:, np.lexsort([boxes[axis], *boxes[_others(axis)]])], axis)
    low, high = boxes[:3].T * step, boxes[3:6].T * step
    if layout.frames and layout.bent:
        stretch = (1, layout.frames.step / layout.size[1], 1)
        low, high = low * stretch, high * stretch
    return Collision(low, high, boxes[6], np.flatnonzero(solid & has_grid))


def _others(axis: int) -> list[int]:
    return [row for row in range(7) if row not in (axis, axis + 3)]


def _joined(boxes: Array, axis: int) -> Array:
    """Boxes are columns of least x, y, z, greatest x, y, z, and line. One that continues the last joins it."""
    if not boxes.size:
        return boxes
    low, high = boxes[axis], boxes[axis + 3]
    apart = (low[1:] > high[:-1] + 1) | (low[1:] < low[:-1])
    for row in _others(axis):
        apart |= boxes[row, 1:] != boxes[row, :-1]
    firsts = np.flatnonzero(np.concatenate([[True], apart]))
    joined = boxes[:, firsts]
    joined[axis + 3] = np.maximum.reduceat(high, firsts)
    return joined
