"""Which cells of a level lie side by side."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ...base.arrays import Array
from ..building.layout import Layout

STEPS = 2**13 * 3  # Of a cell: points that round to the same one are the same.
SIDES = [(axis, end) for axis in range(3) for end in (0, 1)]  # Side n ^ 1 is opposite side n.
EMPTY, OUTSIDE = -1, -2  # In place of a variant. So a table by variant needs two more rows at its end.
Cells: TypeAlias = tuple[Array, ...]  # Planes, lines and columns.


@dataclass(frozen=True)
class Neighbours:
    layout: Layout
    has_an_outside: bool  # If so, OUTSIDE lies below the level and around it.

    @cached_property
    def floors(self) -> Array:
        """For each plane, a number that is one more than that of the planes that it stands on, and at least 1.

        Planes at one height and offset share their cells, and their number.
        """
        x, y, z = np.rint(self.layout.shifts / self.layout.size * STEPS).astype(np.int64).T
        places, place_of = np.unique(np.column_stack([x, y, z % STEPS, z // STEPS]), axis=0, return_inverse=True)
        is_stacked = (np.diff(places, axis=0) == (0, 0, 0, 1)).all(axis=1)
        return np.asarray(np.cumsum([1, *(2 - is_stacked)], dtype=np.int32)[place_of.ravel()])

    @cached_property
    def planes_on(self) -> Array:
        """(floors, depths): the planes on each floor, and then -1."""
        counts = np.bincount(self.floors, minlength=self.floors.max() + 2)
        planes = np.full((len(counts), counts.max()), -1, np.int32)
        for floor in np.flatnonzero(counts).tolist():
            planes[floor, : counts[floor]] = np.flatnonzero(self.floors == floor)
        return planes

    def past(self, side: int, cells: Cells) -> Iterator[Array]:
        """Yield the variant past that side of each cell, once for each plane that may share a cell."""
        axis, end = SIDES[side]
        frames = self.layout.frames
        grid = self.layout.grid
        planes, lines, columns = cells
        if axis == 1 and frames and not self.layout.bent:  # Rigid lines part on a curve.
            yield np.full(len(planes), EMPTY)
            return
        across, down, up = steps_to(side)
        lines, columns = lines + down, columns + across
        is_a_loop = bool(frames and frames.closed)
        if is_a_loop:
            lines %= grid.shape[1]
        moved = (columns, lines, planes)[axis]
        is_in_the_grid = (moved >= 0) & (moved < grid.shape[2 - axis])
        in_a_plane = lines * np.int32(grid.shape[2]) + columns
        for next_planes in self.planes_on[self.floors + up].T:
            theirs = next_planes.take(planes)
            found = grid.ravel().take(theirs * np.int32(grid[0].size) + in_a_plane, mode="wrap")
            yield np.where(is_in_the_grid & (theirs >= 0), found, EMPTY)
        if self.has_an_outside and (axis, end) != (2, 1) and not (axis == 1 and is_a_loop):
            yield np.where(self._is_at_the_rim(side, cells), OUTSIDE, EMPTY)

    def _is_at_the_rim(self, side: int, cells: Cells) -> Array:
        """Tell for each cell whether no piece of the level lies farther that way."""
        axis, _ = SIDES[side]
        ends = self._ends[side]
        planes = cells[0]
        return np.asarray(ends[planes] == (cells[2 - axis] if axis < 2 else 0))

    @cached_property
    def _ends(self) -> list[Array]:
        """For each side and plane, the column or line at which the level ends. For the underside, 0 if it does."""
        is_filled = self.layout.grid >= 0
        shifts = self.layout.shifts / self.layout.size * (1, -1, 1)
        ends = []
        for axis, others in enumerate([(1,), (2,), (1, 2)]):
            planes, places = np.nonzero(np.reshape(is_filled.any(axis=others), (len(shifts), -1)))
            spots = places + shifts[planes, axis]
            pair = [np.round(end - shifts[:, axis], 4) for end in (spots.min(), spots.max())]
            ends += pair[::-1] if axis == 1 else pair
        return ends


def steps_to(side: int) -> tuple[int, int, int]:
    """Return the columns, lines and floors to the cell past that side."""
    axis, end = SIDES[side]
    sign = 1 if end else -1
    return sign * (axis == 0), -sign * (axis == 1), sign * (axis == 2)
