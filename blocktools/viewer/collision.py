"""What blocks the way. All of it becomes boxes along the axes, (n, 2, 3): the least corner, then the greatest."""

import re
from typing import Any

import numpy as np

from ..base.arrays import Array

X, Y, Z = range(3)
_TOUCH = 1e-4  # Boxes that overlap by less only touch. The tables' numbers are rounded.


def floor_of(piece: dict[str, Any]) -> float:
    """Return the height that one walks at inside a piece: its custom property `floor`, else its bottom."""
    floor = piece.get("properties", {}).get("floor")
    return float(floor if isinstance(floor, int | float) else piece["min"][Y])


def interior(piece: dict[str, Any]) -> Array:
    """Return the boxes of a row of the tag table, in the piece's own space: its floor, and what its grid blocks."""
    (left, bottom, back) = piece["min"]
    (right, _, front) = piece["max"]
    floor = floor_of(piece)
    return np.concatenate([[[(left, min(bottom, floor), back), (right, floor, front)]], grid_boxes(piece, "#+")])


def grid_boxes(piece: dict[str, Any], pattern: str) -> Array:
    """Return a box for each run of cells that matches. The grid is stretched over the piece's bounds, rows along +Z."""
    grid = piece.get("grid") or ["."]
    runs = [
        ((run.start(), 0, row), (run.end(), 1, row + 1))
        for row, text in enumerate(grid)
        for run in re.finditer(pattern, text)
    ]
    cell = np.subtract(piece["max"], piece["min"]) / (len(grid[0]), 1, len(grid))
    return np.asarray(piece["min"] + np.reshape(runs, (-1, 2, 3)) * cell)


def in_slices(boxes: Array, width: float) -> Array:
    """Halve the boxes across X and Z until they are about that wide. Turned, their bounds then stay close to them."""
    for axis in (X, Z) * 3:
        is_wide = boxes[:, 1, axis] - boxes[:, 0, axis] > 1.5 * width
        first, second = boxes.copy(), boxes[is_wide]
        first[is_wide, 1, axis] = second[:, 0, axis] = second[:, :, axis].mean(axis=1)
        boxes = np.concatenate([first, second])
    return boxes


class Solids:
    """Boxes to collide with. Only those within `reach` of the last question are searched, so size costs nothing."""

    def __init__(self, boxes: Array, reach: float) -> None:
        self.boxes = boxes
        self._reach = np.array([[-reach], [reach]])
        self._region = np.zeros((2, 3))
        self._near = boxes[:0]

    def within(self, box: Array) -> Array:
        """Return the boxes that overlap the given one."""
        if (box[0] < self._region[0]).any() or (box[1] > self._region[1]).any():
            self._region = box + self._reach
            self._near = _overlapping(self.boxes, self._region)
        return _overlapping(self._near, box)

    def sweep(self, body: Array, axis: int, distance: float) -> float:
        """Return how much of the distance the box `body` can move along one axis.

        The whole way is tested, not only its end, so no speed gets past a thin wall.
        """
        front = int(distance > 0)
        way = body.copy()
        way[:, axis] = body[front, axis] + np.sort([0, distance])
        way[front, axis] += np.sign(distance) * _TOUCH  # Or many tiny steps would add up to a way in.
        way[1 - front, axis] -= np.sign(distance) * 2 * _TOUCH  # A floor may have no thickness.
        gaps = (self.within(way)[:, 1 - front, axis] - body[front, axis]) * np.sign(distance)
        return float(np.sign(distance) * max(0, gaps.min(initial=abs(distance))))


def _overlapping(boxes: Array, box: Array) -> Array:
    for axis in (X, Z, Y):  # Each leaves few for the next.
        boxes = boxes[(boxes[:, 0, axis] < box[1, axis] - _TOUCH) & (boxes[:, 1, axis] > box[0, axis] + _TOUCH)]
    return boxes
