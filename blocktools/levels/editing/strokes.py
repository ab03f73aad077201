"""The cells of a stroke, and what is put into them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...mesh import orientations
from ...mesh.orientations import ORIENTATIONS
from ..building.planes import scattered
from ..text.contents import Content
from ..text.notation import check_size
from .aiming import Aim
from .drawing import Drawing
from .selecting import flooded


def cells_between(first: Array, last: Array) -> Array:
    """Return a line of cells in which each shares a side with the next."""
    steps = np.abs(last - first)
    axes = np.repeat(np.arange(3), steps)
    order = np.argsort(np.concatenate([(np.arange(count) + 0.5) / max(count, 1) for count in steps]), kind="stable")
    return np.asarray(np.cumsum(np.vstack([first, np.eye(3, dtype=int)[axes[order]] * np.sign(last - first)]), axis=0))


def cells_in_box(first: Array, last: Array, place: str) -> Array:
    sizes = np.abs(last - first) + 1
    check_size(place, *sizes.tolist())
    return np.asarray(np.argwhere(np.ones(sizes, bool)) + np.minimum(first, last))


def cells_in_walls(first: Array, last: Array, axis: int, place: str) -> Array:
    """Return a box that is hollow and open along that axis."""
    cells = cells_in_box(first, last, place)
    return np.asarray(cells[np.delete((cells == first) | (cells == last), axis, axis=1).any(axis=1)])


def thin_walls(drawing: Drawing, cells: Array, tag: str) -> list[tuple[Array, int]]:
    """Return the outermost of those cells for each turn that puts the piece there, if it is a thin wall."""
    sides = [drawing.forms.wall_side(Content(tag, turn)) for turn in range(4)]
    if tag in drawing.forms.palette.joins or not len(cells):
        return []
    outwards = [(cells[:, :2] @ side, turn) for turn, side in enumerate(sides) if side]
    return [(cells[distances == distances.max()], turn) for distances, turn in outwards]


def cells_to_fill(drawing: Drawing, aim: Aim) -> Array:
    """Return the free cells around the aim, up to what stands there. On pieces, it ends where those end."""
    is_on_pieces = aim.content is not None and (aim.free != aim.cell).any()

    def are_free(cells: Array, but_for: str = "") -> Array:
        return ~drawing.hold_any(cells, lambda each: each.what != but_for and not drawing.forms.wall_side(each))

    def is_open(cells: Array) -> Array:
        if (aim.free == aim.cell).all() and (ground := aim.content):
            return np.asarray(drawing.hold(cells, ground) & are_free(cells, ground.what))
        is_free = are_free(cells)
        return np.asarray(is_free & drawing.are_filled(cells + aim.cell - aim.free)) if is_on_pieces else is_free

    return flooded(drawing, aim.free, aim.axis, is_open, walled=True)


def cells_like(drawing: Drawing, aim: Aim) -> Array:
    """Return the cells that hang together with the one that is aimed at, in its plane, and hold the same."""
    content = aim.content
    if content is None:
        return np.zeros((0, 3), int)
    return flooded(drawing, aim.cell, aim.axis, lambda cells: drawing.hold(cells, content), walled=False)


def replace_in(drawing: Drawing, cells: Array, old: Content, tag: str) -> None:
    """Swap that content for the piece. A floor that the piece could stand on stays: the mouse has missed a wall."""
    forms = drawing.forms
    if not (forms.is_a_floor(old) and forms.go_together(old, Content.of_piece(tag, 0))):
        for old_tag in forms.turner.tags_in(old)[-1:]:
            drawing.replace(drawing.take(cells).with_only(old), old_tag, tag)


class Load(NamedTuple):
    """What the brush holds."""

    tags: Sequence[str]  # Each cell gets one of them.
    orientation: int = 0
    density: float = 1.0  # The share of the cells that get any.
    turns_freely: bool = False

    def put(self, drawing: Drawing, cells: Array) -> None:
        """Each choice follows from the cell's place, so that going over it again changes nothing."""
        if len(self.tags) == 1 and self.density == 1 and not self.turns_freely:
            is_ground = self.tags[0] in drawing.forms.palette.terrains  # With a turn, it would get no edges.
            drawing.put(cells, self.tags[0], 0 if is_ground else self.orientation)
            return
        spots = np.column_stack([cells[:, 0], cells[:, 1] + 4099 * cells[:, 2]])
        cells, spots = (each[scattered(spots, 1) % 1000 < 1000 * self.density] for each in (cells, spots))
        numbers = scattered(spots, 2) % len(self.tags)
        turns = scattered(spots, 3) % 4 * self.turns_freely
        for number, turn in sorted(set(zip(numbers.tolist(), turns.tolist()))):
            tag = self.tags[number]
            palette = drawing.forms.palette
            orientation = orientations.turned(self.orientation, 0 if tag in palette.joins else turn)
            drawing.put(
                cells[(numbers == number) & (turns == turn)], tag, 0 if tag in palette.terrains else orientation
            )


def facing(drawing: Drawing, way: str, orientation: int, aim: Aim, view: Array) -> int:
    """Return the orientation of a piece that faces the "VIEWER", has its back to a "WALL" or stands on the "SURFACE".

    `view` is the direction of the ray. Where that way says nothing, the orientation stays.
    """
    fronts, ups = -ORIENTATIONS[:, :, 1], ORIENTATIONS[:, :, 2]
    if way == "SURFACE":
        likeness = (ORIENTATIONS * ORIENTATIONS[orientation]).sum(axis=(1, 2))
        return int(np.argmax(10 * ups @ aim.normal + likeness))
    ahead = -view if way == "VIEWER" else None
    if way == "WALL":
        sides = filter(None, map(drawing.forms.wall_side, drawing.contents_at(aim.free)))
        ahead = aim.normal if aim.axis != 2 else next((-np.array([*side, 0]) for side in sides), None)
    return orientation if ahead is None else orientation // 4 * 4 + int(np.argmax(fronts[:4] @ ahead))
