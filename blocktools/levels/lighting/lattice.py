"""The voxels that light spreads through."""

from dataclasses import dataclass

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...kit.findings import refusal
from ..building.layout import Layout

_FINE_VOXELS = 2**24  # Past this, a level gets coarser voxels.


@dataclass(frozen=True)
class Lattice:
    """A box of voxels around a level, as it would lie if its track were straight.

    Its axes run along the columns, down the lines and up. A voxel is known by its index in the flattened box.
    """

    origin: Array  # (3,): the outer corner of voxel 0.
    step: Array  # (3,): the way across a voxel, in Blender's axes. Its y is negative.
    counts: tuple[int, int, int]
    per_cell: int

    @classmethod
    def around(cls, layout: Layout, points: Array, finest: int) -> "Lattice":
        """Return one that holds the level's cells and those points, with a voxel of open air on every side."""
        cell = layout.size * (1, -1, 1)
        first = first_corners(layout)
        _, lines, columns = layout.grid.shape
        anchor = first[layout.plane_counts.argmax()]
        spots = (np.vstack([first, first + cell * (columns, lines, 1), points]) - anchor) / cell
        low = np.floor(spots.min(axis=0) + 1e-3)
        cells = np.ceil(spots.max(axis=0) - 1e-3) - low
        if (cells + 2).prod() > limits.LIT_CELLS:
            size = "{:,.0f} x {:,.0f} x {:,.0f}".format(*cells)
            cause = f"With its props and lights it spans {size} cells; the limit for light is {limits.LIT_CELLS:,}."
            raise refusal("too-large", layout.level.name, cause, "Remove what stands far out, or split it.")
        per_cell = finest
        while per_cell > 1 and (cells * per_cell + 2).prod() > _FINE_VOXELS:
            per_cell //= 2
        across, down, up = (cells * per_cell + 2).astype(int).tolist()
        return cls(anchor + cell * (low - 1 / per_cell), cell / per_cell, (across, down, up), per_cell)

    @property
    def strides(self) -> tuple[int, int, int]:
        """What a step along each axis adds to a voxel's index."""
        return 1, self.counts[0], self.counts[0] * self.counts[1]

    @property
    def shape(self) -> tuple[int, int, int]:
        """That of an array with an item for each voxel."""
        return self.counts[::-1]

    def spots_of(self, points: Array) -> Array:
        """Return where the points lie, counted in voxels."""
        return np.asarray((points - self.origin) / self.step)

    def index_of(self, spots: Array) -> Array:
        """Return the voxel at each spot, or the nearest one."""
        return np.asarray(np.floor(spots).clip(0, np.subtract(self.counts, 1)).astype(np.int64) @ self.strides)

    def first_voxels(self, layout: Layout) -> Array:
        """Return, for each plane, the place of the voxel in which its first cell begins."""
        return np.asarray(np.rint(self.spots_of(first_corners(layout))).astype(int))


def first_corners(layout: Layout) -> Array:
    """Return, for each plane, the bottom corner at the left and the back of its first cell."""
    return np.asarray(layout.shifts + layout.start + layout.floor_center + layout.size * (-0.5, 0.5, 0))
