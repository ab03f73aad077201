"""What blocks the way in a level."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array, owners, pick_runs, spread
from ...formats.common.welded_kit import WeldedKit
from .layout import Layout

_STEPS = 2**4 * 5**4  # Of a cell: sides that are nearer than one of these touch.
_BATCH = 25_000  # Rows of equal pieces.


@dataclass(frozen=True)
class Collision:
    """A level's boxes, in Blender's axes, as if the level were straight."""

    low: Array  # (boxes, 3) float64
    high: Array
    lines: Array  # (boxes,): on a track, the line in whose space the box lies
    by_grid: Array  # The placements that collide by their piece's grid instead.


def find_collision(layout: Layout, kit: WeldedKit, ids: Array) -> Collision:
    """Return the boxes of all placements, joined where they touch. `ids` holds each variant's id."""
    collides = kit.solids.forms[ids] >= 0
    has_grid = np.array([bool(kit.entries[index].fact("grid")) for index in ids.tolist()], bool)
    by_grid = np.zeros(0, int)
    if has_grid.any():
        by_grid = np.flatnonzero(layout.solid[layout.cells[0]] & (collides & has_grid)[layout.variants])

    step = layout.size / _STEPS
    boxes = np.hstack(list(_placed_boxes(layout, kit, ids, collides & ~has_grid, step)))
    for axis in (0, 1, 2):
        in_rows = np.lexsort([boxes[axis], *boxes[_others(axis)]])
        boxes = _joined(boxes[:, in_rows], axis)

    low = boxes[:3].T * step
    high = boxes[3:6].T * step
    if layout.frames and layout.bent:
        stretch = (1, layout.frames.step / layout.size[1], 1)
        low *= stretch
        high *= stretch
    return Collision(low, high, boxes[6], by_grid)


def _placed_boxes(layout: Layout, kit: WeldedKit, ids: Array, chosen: Array, step: Array) -> Iterator[Array]:
    """Yield the boxes of the chosen variants, a batch at a time, in whole steps and as `_joined` takes them."""
    corners, starts = kit.solids.boxes
    picked, starts = pick_runs(starts, ids)
    matrices = spread(layout.variant_matrices, starts)
    ends = np.einsum("bij,bej->ebi", matrices[:, :3, :3], corners[picked]) + matrices[:, :3, 3]
    low, high = ends.min(axis=0), ends.max(axis=0)

    # A row of equal pieces that span their cells from left to right has the boxes of one, drawn out.
    is_short = np.bincount(owners(starts), np.abs(high - low - layout.size)[:, 0] > step[0] / 2, len(ids)) > 0
    is_first = layout.grid >= 0
    is_first[..., 1:] &= layout.grid[..., 1:] != layout.grid[..., :-1]
    is_first[layout.cells_of(np.flatnonzero(is_short & chosen))] = True
    is_last = layout.grid >= 0
    is_last[..., :-1] &= is_first[..., 1:] | ~is_last[..., 1:]
    firsts = layout.cells_at(is_first)
    more = layout.cells_at(is_last)[2] - firsts[2]
    variants = layout.grid[firsts]
    rows = np.flatnonzero(chosen[variants] & layout.solid[firsts[0]])

    for batch in np.array_split(rows, len(rows) // _BATCH + 1):
        own, runs = pick_runs(starts, variants[batch])
        row_of = spread(batch, runs)
        places = layout.straight(tuple(each[row_of] for each in firsts))
        sides = low[own] + places, high[own] + places + np.outer(more[row_of], layout.size * (1, 0, 0))
        lines = firsts[1][row_of] if layout.frames else np.zeros_like(own)
        yield _joined(np.vstack([*(np.rint(each / step).T.astype(np.int64) for each in sides), lines]), 0)


def _others(axis: int) -> list[int]:
    return [row for row in range(7) if row not in (axis, axis + 3)]


def _joined(boxes: Array, axis: int) -> Array:
    """Join each box that continues the one before it along the axis.

    A box is a column of seven numbers: its least x, y and z, its greatest, and its line.
    """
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
