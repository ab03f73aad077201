"""The room that each piece takes in its cell, so that a brush can aim at it, and put a wall on a floor."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, product
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, owners
from ...kit.model import Kit
from ...kit.origins import ORIGINS
from ...mesh.orientations import ORIENTATIONS
from ..text.contents import Content
from ..text.palette import Palette
from ..text.turning import Turner

_WHOLE = np.array([(0.0, 0, 0), (1, 1, 1)])
_OF_A_MARKER = np.array([(0.35, 0.35, 0), (0.65, 0.65, 0.8)])
_THIN, _BROAD, _SKIN = 0.3, 0.5, 0.02  # Of a cell.
_ALIKE = 0.3  # Of the room that two pieces take, the part that both do.
_MOST_TRIANGLES = 20_000  # Of a piece that is aimed at by its form.


class Hit(NamedTuple):
    time: float
    normal: Array  # Towards where the ray comes from.


@dataclass
class Forms:
    """The form of each tag. What it does not know, such as a legend's stack of several pieces, fills its cell."""

    boxes: dict[str, Array] = field(default_factory=dict)  # (2, 3), as parts of the cell. They may reach beyond it.
    grounded: set[str] = field(default_factory=set)  # Those that cover the cell's floor, also with something on it.
    palette: Palette = field(default_factory=lambda: Palette({}))
    triangles: dict[str, Array] = field(default_factory=dict)  # (corner, triangle, axis), from the cell's middle.
    turner: Turner = field(default_factory=Turner)

    @classmethod
    def of(cls, kit: Kit, palette: Palette, size: Array, origin: str) -> "Forms":
        geometry = kit.geometry
        in_cell = ORIGINS[origin].in_cell
        bounds = np.nan_to_num(np.stack(geometry.bounds, axis=1), posinf=0, neginf=0) / size + in_cell
        corners = geometry.points[geometry.corner_points[geometry.triangles.T]] / size + in_cell
        tags = [piece.tag for piece in kit.pieces]
        return cls(
            boxes=dict(zip(tags, bounds)),
            grounded=set(compress(tags, _are_grounded(bounds, _low_areas(corners, geometry.triangle_starts)))),
            palette=palette,
            triangles=dict(
                zip(tags, np.split((corners - 0.5).astype(np.float32), geometry.triangle_starts[1:-1], axis=1))
            ),
            turner=Turner(palette, palette.turn_themselves, kit),
        )

    @cached_property
    def reaches(self) -> Array:
        """The steps from a piece's cell to those that it may reach into, its own first."""
        boxes = np.array([_WHOLE, *self.boxes.values()])
        is_wide = (np.abs(boxes[..., :2] - 0.5) > 0.5 + _THIN).any()
        upwards = (0, 1) if (boxes[..., 2] > 1 + _THIN).any() else (0,)
        return np.array(list(product((0, -1, 1) if is_wide else (0,), (0, -1, 1) if is_wide else (0,), upwards)))

    def tag_of(self, content: Content) -> str:
        piece = self.turner.piece_in(content)
        return piece[0] if piece else ""

    def box(self, content: Content) -> Array:
        """Return its box, as far as that lies in its cell."""
        if content.entry.marker:
            return _OF_A_MARKER
        tag, orientation = self.turner.piece_in(content) or ("", 0)
        corners = (self.boxes.get(tag, _WHOLE).clip(0, 1) - 0.5) @ ORIENTATIONS[orientation].T + 0.5
        return np.asarray(np.sort(corners, axis=0) + np.array([[-_SKIN], [_SKIN]])).clip(0, 1)

    def hit(self, content: Content, start: Array, direction: Array) -> Hit | None:
        """Return where a ray, from the corner of the content's cell, meets its form.

        A piece that joins is met by its box, since the one that is shown depends on its neighbours.
        """
        tag, orientation = self.turner.piece_in(content) or ("", 0)
        corners = self.triangles.get(tag)
        if corners is None or tag in self.palette.joins or not 0 < corners.shape[1] <= _MOST_TRIANGLES:
            return box_hit(self.box(content), start, direction)
        turn = ORIENTATIONS[orientation]
        start, direction = (start - 0.5) @ turn, direction @ turn
        hit = box_hit(self.boxes[tag] - 0.5, start, direction) and triangle_hit(corners, start, direction)
        return hit and Hit(hit.time, turn @ hit.normal)

    def is_a_floor(self, content: Content) -> bool:
        return self.tag_of(content) in self.grounded and bool(self.box(content)[1, 2] <= _THIN)

    def wall_side(self, content: Content) -> tuple[int, int] | None:
        """Return the way from the middle of its cell to a thin wall that closes one side of it, as x and y."""
        low, high = self.box(content)
        for axis in (0, 1):
            if high[axis] - low[axis] <= _THIN and np.delete(high - low, axis).min() > _BROAD:
                sign = int(low[axis] > 0.5) - int(high[axis] < 0.5)
                return ((0, sign) if axis else (sign, 0)) if sign else None
        return None

    def go_together(self, first: Content, second: Content) -> bool:
        """Tell whether two contents can share a cell.

        A floor or a wall shares its cell with anything but a cube, another floor, or a piece like itself. So do
        pieces that do not touch.
        """
        if first.entry.marker or second.entry.marker:
            return first.what != second.what
        tags = self.tag_of(first), self.tag_of(second)
        if any(tag in self.palette.cubes or tag not in self.boxes for tag in tags):
            return False
        if set(tags) <= self.grounded or (tags[0] == tags[1] and tags[0] in self.palette.joins):
            return False
        one = self.box(first)
        other = self.box(second)
        if (self.is_a_floor(first) or self.is_a_floor(second)) and abs(one[1, 2] - other[1, 2]) > _SKIN:
            return True
        common = np.prod((np.minimum(one[1], other[1]) - np.maximum(one[0], other[0])).clip(0))
        both = np.prod(one[1] - one[0]) + np.prod(other[1] - other[0]) - common
        return not common or ((_is_flat(one) or _is_flat(other)) and bool(common < _ALIKE * both))


def are_furniture(sizes: Array) -> Array:
    """Tell from their (n, 3) sizes in cells which pieces are low, and neither way a whole number of cells long."""
    widths = sizes[:, :2]
    is_a_module = (np.abs(widths - np.rint(widths).clip(1)) < 0.1).any(axis=1)
    return np.asarray((sizes[:, 2] < 0.9) & ~is_a_module)


def box_hit(box: Array, start: Array, direction: Array) -> Hit | None:
    with np.errstate(divide="ignore", invalid="ignore"):
        near, far = np.sort((box - start) / direction, axis=0)
    axis = int(np.nanargmax(near))
    if near[axis] > np.nanmin(far) + 1e-9:
        return None
    return Hit(float(near[axis]), -np.eye(3)[axis] * np.sign(direction))


def triangle_hit(corners: Array, start: Array, direction: Array) -> Hit | None:
    """Return where a ray first meets one of the (corner, triangle, axis) triangles, from either side."""
    along = direction / np.linalg.norm(direction)
    across = np.cross(np.eye(3)[np.abs(along).argmin()], along)
    x, y, z = np.moveaxis((corners - start) @ np.column_stack([across, np.cross(along, across), along]), 2, 0)
    weights = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
    totals = weights.sum(axis=0)
    met = np.flatnonzero((weights * totals >= 0).all(axis=0) & (np.abs(totals) > 1e-12))
    depths = (weights[:, met] * z[:, met]).sum(axis=0) / totals[met]
    if not (depths > 0).any():
        return None
    first = int(np.where(depths > 0, depths, np.inf).argmin())
    a, b, c = corners[:, met[first]]
    normal = np.cross(b - a, c - a).astype(float)
    normal *= -np.sign(normal @ along) / np.linalg.norm(normal)
    return Hit(float(depths[first] / np.linalg.norm(direction)), normal)


def _are_grounded(boxes: Array, low_areas: Array) -> Array:
    """Tell which pieces are a cell's ground. A table is too narrow for that, and a barn too wide."""
    sizes = boxes[:, 1] - boxes[:, 0]
    is_a_tile = (sizes[:, :2].max(axis=1) < 1 + _THIN) | (boxes[:, 1, 2] <= _THIN)
    return np.asarray((low_areas > _BROAD) & (sizes[:, :2].min(axis=1) > 0.9) & is_a_tile)


def _is_flat(box: Array) -> bool:
    least, middle, _ = np.sort(box[1] - box[0])
    return bool(least <= _THIN and middle >= _BROAD)


def _low_areas(corners: Array, starts: Array) -> Array:
    """Return how much of its cell each piece's low faces cover, looking either up or down."""
    a, b, c = corners
    areas = np.cross(b - a, c - a)[:, 2] / 2 * (np.maximum(np.maximum(a, b), c)[:, 2] <= _THIN)
    up, down = (np.bincount(owners(starts), each.clip(0), len(starts) - 1) for each in (areas, -areas))
    return np.asarray(np.maximum(up, down))
