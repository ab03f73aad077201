"""The room that each piece takes in its cell, so that a brush can aim at it, and put a wall on a floor."""

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from ...base.arrays import Array, owners
from ...kit.model import Kit
from ...kit.origins import ORIGINS
from ...mesh.orientations import ORIENTATIONS
from ..text.notation import HELD
from ..text.palette import Palette

TurnedTag: TypeAlias = tuple[str, int]  # A tag and a turn.
_WHOLE = np.array([(0.0, 0, 0), (1, 1, 1)])
_THIN, _BROAD, _SKIN = 0.3, 0.5, 0.02  # Of a cell.
_ALIKE = 0.3  # Of the room that two pieces take, the part that both do.


@dataclass
class Forms:
    """The box of each tag. One that it does not know, such as a legend's stack of several pieces, fills its cell."""

    boxes: dict[str, Array] = field(default_factory=dict)  # (2, 3), as parts of the cell.
    grounded: set[str] = field(default_factory=set)  # Those that cover the cell's floor, also with something on it.
    palette: Palette = field(default_factory=lambda: Palette({}))

    @classmethod
    def of(cls, kit: Kit, palette: Palette, size: Array, origin: str) -> "Forms":
        bounds = np.nan_to_num(np.stack(kit.geometry.bounds, axis=1), posinf=0, neginf=0)
        boxes = (bounds / size + ORIGINS[origin].in_cell).clip(0, 1)
        return cls({piece.tag: box for piece, box in zip(kit.pieces, boxes)}, _grounded(kit, size, origin), palette)

    def box(self, tag: str, turn: int) -> Array:
        corners = (self.boxes.get(tag, _WHOLE) - 0.5) @ ORIENTATIONS[turn % HELD].T + 0.5
        return np.asarray(np.sort(corners, axis=0) + np.array([[-_SKIN], [_SKIN]])).clip(0, 1)

    def go_together(self, first: TurnedTag, second: TurnedTag) -> bool:
        """Tell whether two pieces can share a cell.

        A floor or a wall shares its cell with anything but a cube, another floor, or a piece like itself.
        """
        one = self.box(*first)
        other = self.box(*second)
        if any(tag in self.palette.cubes or tag not in self.boxes for tag, _ in (first, second)):
            return False
        if {first[0], second[0]} <= self.grounded or (first[0] == second[0] and first[0] in self.palette.joins):
            return False
        common = np.prod((np.minimum(one[1], other[1]) - np.maximum(one[0], other[0])).clip(0))
        both = np.prod(one[1] - one[0]) + np.prod(other[1] - other[0]) - common
        return (_is_flat(one) or _is_flat(other)) and bool(common < _ALIKE * both)


def _is_flat(box: Array) -> bool:
    least, middle, _ = np.sort(box[1] - box[0])
    return bool(least <= _THIN and middle >= _BROAD)


def _grounded(kit: Kit, size: Array, origin: str) -> set[str]:
    """Return the tags of the pieces whose low faces, looking either up or down, cover most of the cell."""
    geometry = kit.geometry
    a, b, c = geometry.points[geometry.corner_points[geometry.triangles.T]] / size + ORIGINS[origin].in_cell
    areas = np.cross(b - a, c - a)[:, 2] / 2 * (np.maximum(np.maximum(a, b), c)[:, 2] <= _THIN)
    up, down = (np.bincount(owners(geometry.triangle_starts), each.clip(0), len(geometry)) for each in (areas, -areas))
    return {piece.tag for piece, covered in zip(kit.pieces, np.maximum(up, down)) if covered > _BROAD}
