"""Which cells of a drawing the mouse means."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ..text.notation import check_size
from .drawing import Drawing
from .forms import Forms, TurnedTag

_REACH = 2000  # Cells. Towards the horizon, the plane ends there.
_CLEARANCE = 0.7  # Cells. A side with that much room before it takes a piece into its own cell, as a floor does.
_HIGH = 0.9  # Of a cell. A piece that is lower carries no other.
_MOST_TRIED = 64  # Of the filled cells along a ray.


class Aim(NamedTuple):
    free: Array  # The cell that a piece would go into.
    normal: Array  # Of the side that is aimed at.
    depth: float  # Where that side lies on its axis, in cells.
    cell: Array  # Of what is aimed at.
    piece: TurnedTag | None  # None on the plane.


def aim_at(drawing: Drawing, start: Array, direction: Array, storey: int, tag: str = "") -> Aim | None:
    """Aim along a ray at the box of the first piece, or else at the floor of that storey.

    `tag` is what is to be placed.
    """
    start = (start - drawing.corner) / drawing.size
    direction = direction / drawing.size
    cells = _crossed(start, direction, *drawing.extent)
    cells = cells[drawing.are_filled(cells)]
    if storey > 0:  # A raised plane covers what is below it.
        cells = cells[cells[:, 2] >= storey]
    for cell in cells[:_MOST_TRIED]:
        meetings = (_meet(drawing.forms, start, direction, cell, piece, tag) for piece in drawing.pieces_at(cell))
        if met := list(filter(None, meetings)):
            return min(met, key=lambda each: each[0])[1]
    floor = Aim(np.array([0, 0, storey]), np.array([0, 0, 1]), storey, np.zeros(3, int), None)
    cell = _on_plane(start, direction, floor)
    return None if cell is None else floor._replace(free=cell, cell=cell)


def _crossed(start: Array, direction: Array, low: Array, high: Array) -> Array:
    """Return the cells that a ray enters, in order, between the corners `low` and `high`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        times = [(np.arange(low[axis], high[axis] + 1) - start[axis]) / direction[axis] for axis in range(3)]
    axes = np.repeat(np.arange(3), list(map(len, times)))
    when = np.concatenate(times)
    ahead = np.flatnonzero(np.isfinite(when) & (when > 0))
    ahead = ahead[np.argsort(when[ahead])]
    steps = np.eye(3)[axes[ahead]] * np.sign(direction)
    return np.asarray(np.floor(start + when[ahead, None] * direction + steps / 2).astype(int))


def _meet(
    forms: Forms, start: Array, direction: Array, cell: Array, piece: TurnedTag, tag: str
) -> tuple[float, Aim] | None:
    """Return when and where a ray enters the piece's box, if it does."""
    with np.errstate(divide="ignore", invalid="ignore"):
        near, far = np.sort((cell + forms.box(*piece) - start) / direction, axis=0)
    axis = int(np.nanargmax(near))
    if near[axis] > np.nanmin(far):
        return None
    normal = -np.eye(3, dtype=int)[axis] * np.sign(direction).astype(int)
    depth = start[axis] + near[axis] * direction[axis]
    free = np.where(normal, np.floor(depth + normal * _CLEARANCE), cell).astype(int)
    if normal[2] > 0 and depth - cell[2] < _HIGH and {tag, piece[0]} <= forms.grounded:
        free = cell  # On top, it would float.
    return near[axis], Aim(free, normal, float(depth), cell, piece)


def cell_beside(drawing: Drawing, start: Array, direction: Array, aim: Aim) -> Array | None:
    """Return the free cell that a ray meets in the plane of an earlier aim, so that a stroke stays flat."""
    return _on_plane((start - drawing.corner) / drawing.size, direction / drawing.size, aim)


def _on_plane(start: Array, direction: Array, aim: Aim) -> Array | None:
    axis = int(np.abs(aim.normal).argmax())
    time = (aim.depth - start[axis]) / direction[axis] if direction[axis] else -1
    point = start + time * direction
    if time <= 0 or np.abs(point).max() > _REACH:
        return None
    return np.where(aim.normal, aim.free, np.floor(point)).astype(int)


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
