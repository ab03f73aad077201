"""Rectangles as triangles, with no crack between them.

+---+---+
|   |   |     Where a corner meets the middle of a longer edge, a graphics card rounds the two apart, and pixels of
+---o---+     the background sparkle through. So the longer edge gets a vertex there too.
|       |
+-------+
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import BOX_CORNERS, Array, owners, ranks, spread, starts_of
from ...mesh.materials import Material
from .joining import AXES_WITHIN, Rectangles
from .neighbours import SIDES, steps_to
from .squares import Looks

# For each side: the way along each axis of its faces, and from a cell's first corner to theirs.
WAYS = np.eye(3, dtype=np.int32)[[AXES_WITHIN[axis] for axis, _ in SIDES]]
TO_FIRST_CORNER = np.maximum([steps_to(side) for side in range(len(SIDES))], 0).astype(np.int32)
# Whether its corners run clockwise, seen from outside, as the first axis comes before the second.
_IS_CLOCKWISE = np.array([np.cross(*WAYS[side]) @ steps_to(side) > 0 for side in range(len(SIDES))])


class Outlines(NamedTuple):
    """The vertices around each rectangle, from its first corner along its first axis."""

    starts: Array
    across: Array  # For each vertex, in squares along the first axis.
    along: Array
    opposites: Array  # For each rectangle, the place of the corner opposite its first.


def surface_bits(materials: Sequence[Material]) -> Array:
    """Return a bit for each material. The faces with one bit form a surface, which must be closed by itself.

    Cut-outs have none, since one sees through them anyway.
    """
    return np.array([{"opaque": 1, "blend": 2}.get(material.alpha, 0) for material in materials], np.uint8)


@dataclass(frozen=True)
class Corners:
    """For each corner of the level's cells, the bits of the surfaces that have a vertex there."""

    bits: Array
    strides: Array  # Of a column, a line and a floor.

    @classmethod
    def empty(cls, columns: int, lines: int, floors: int) -> "Corners":
        strides = np.array([1, columns + 1, (columns + 1) * (lines + 1)])
        return cls(np.zeros(strides[2] * (floors + 1), np.uint8), strides)

    def add_cells(self, cells: Array, bits: Array) -> None:
        """Add all eight corners of each cell."""
        self._add(self._index_of(cells)[:, None] + BOX_CORNERS @ self.strides, bits)

    def add_rectangles(self, rectangles: Rectangles, looks: Looks, bits: Array) -> None:
        firsts, (first_steps, second_steps) = self._placed(rectangles, looks)
        across, along = first_steps * rectangles.sizes[:, 0], second_steps * rectangles.sizes[:, 1]
        self._add(np.column_stack([firsts, firsts + across, firsts + along, firsts + across + along]), bits)

    def outlines(self, rectangles: Rectangles, looks: Looks, bits: Array) -> Outlines:
        """Walk around each rectangle, and keep its corners and those of its surface that lie on the way."""
        firsts, (first_steps, second_steps) = self._placed(rectangles, looks)
        widths, heights = rectangles.sizes.T
        none = np.zeros_like(widths)
        lengths = np.column_stack([widths, heights, widths, heights]).ravel()
        across = np.column_stack([none, widths, widths, none]).ravel()
        along = np.column_stack([none, none, heights, heights]).ravel()
        long_edges = np.flatnonzero((lengths > 1) & np.repeat(bits > 0, 4))
        starts = starts_of(lengths[long_edges] - 1)
        edges, walked = spread(long_edges, starts), ranks(starts) + 1
        own, turns = edges >> 2, edges & 3
        on_the_way = across[edges] + walked * _ACROSS[turns], along[edges] + walked * _ALONG[turns]
        spots = firsts[own] + on_the_way[0] * first_steps[own] + on_the_way[1] * second_steps[own]
        met = np.flatnonzero(self.bits[spots] & bits[own])

        edge_starts = starts_of(np.bincount(edges[met], minlength=len(lengths)) + 1)
        across, along = spread(across, edge_starts), spread(along, edge_starts)
        places = edges[met] + 1 + np.arange(len(met))
        across[places], along[places] = on_the_way[0][met], on_the_way[1][met]
        return Outlines(edge_starts[::4], across, along, (edge_starts[2::4] - edge_starts[:-1:4]).astype(np.int32))

    def _placed(self, rectangles: Rectangles, looks: Looks) -> tuple[Array, Array]:
        """Return each one's first corner, and what a step along each of its axes adds."""
        sides = looks.sides.take(rectangles.looks)
        firsts = self._index_of(rectangles.cells) + (TO_FIRST_CORNER @ self.strides).take(sides)
        return firsts, (WAYS @ self.strides).T.take(sides, axis=1)

    def _index_of(self, cells: Array) -> Array:
        return np.asarray(cells[:, 0] + cells[:, 1] * self.strides[1] + cells[:, 2] * self.strides[2])

    def _add(self, spots: Array, bits: Array) -> None:
        for bit in (1, 2):
            self.bits[spots[bits & bit > 0]] |= bit


_ACROSS, _ALONG = np.array([(1, 0, -1, 0), (0, 1, 0, -1)], np.int32)  # The way along each edge of an outline.


def triangles_of(outlines: Outlines, sides: Array, is_turned: Array) -> Array:
    """Return (n, 3) places within their outlines, two fewer for each than it has vertices. None is without area.

    The vertices up to the opposite corner are joined to the last one, and the others to the one before that corner. A
    lone square that `is_turned` gets its other diagonal.
    """
    counts = np.diff(outlines.starts).astype(np.int32)
    starts = starts_of(counts - 2)
    own, numbers = owners(starts), ranks(starts)
    before, last = outlines.opposites.take(own) - 1, counts.take(own) - 1
    is_early = numbers < before
    a = np.where(is_early, numbers, before)
    b = numbers + 1
    c = np.where(is_early, last, numbers + 2)
    is_clockwise = _IS_CLOCKWISE.take(sides).take(own)
    triangles = np.column_stack([a, np.where(is_clockwise, c, b), np.where(is_clockwise, b, c)])
    turned = np.flatnonzero(is_turned.take(own))
    triangles[turned] = (triangles[turned] + 1) & 3
    return triangles
