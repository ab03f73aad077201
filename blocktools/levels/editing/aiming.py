"""Which cells of a drawing the mouse means."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ..text.contents import Content
from .drawing import Drawing
from .forms import Forms

_REACH = 2000  # Cells. Towards the horizon, the plane ends there.
_CLEARANCE = 0.7  # Cells. A side with that much room before it takes a piece into its own cell, as a floor does.
_HIGH = 0.9  # Of a cell. A piece that is lower carries no other.
_MOST_TRIED = 64  # Of the filled cells along a ray.


class Plane(NamedTuple):
    """The cells in which the brush draws where there is no piece."""

    position: int = 0
    axis: int = 2
    side: int = 1  # Along its axis, towards the viewer.
    slices: bool = False  # All on that side of it is hidden.

    def hides(self, cells: Array) -> Array:
        return np.asarray(self.slices & ((cells[..., self.axis] - self.position) * self.side > 0))


class Aim(NamedTuple):
    free: Array  # The cell that a piece would go into.
    normal: Array  # Of the side that is aimed at.
    point: Array  # In cells.
    cell: Array  # Of what is aimed at.
    content: Content | None  # None on the plane.

    @property
    def axis(self) -> int:
        return int(np.abs(self.normal).argmax())

    def from_above(self) -> "Aim":
        """Return the aim at the top of the same cell."""
        up = np.array([0, 0, 1])
        return Aim(self.cell + up, up, self.cell + np.array([0.5, 0.5, 1]), self.cell, self.content)


class _Meeting(NamedTuple):
    time: float
    aim: Aim


def aim_at(drawing: Drawing, start: Array, direction: Array, plane: Plane, tag: str = "") -> Aim | None:
    """Aim along a ray at the first piece, or else at the plane. `tag` is what is to be placed."""
    start = (start - drawing.corner) / drawing.size
    direction = direction / drawing.size
    nearest = None
    for entry, cell in _candidates(drawing, start, direction, plane):
        if nearest and nearest.time <= entry:
            break
        for content in drawing.contents_at(cell):
            met = _meet(drawing.forms, start, direction, cell, content, tag)
            if met and (nearest is None or met.time < nearest.time):
                nearest = met
    if nearest:
        return nearest.aim
    return _on_the_plane(start, direction, plane)


def plane_met(drawing: Drawing, start: Array, direction: Array, plane: Plane) -> Aim | None:
    return _on_the_plane((start - drawing.corner) / drawing.size, direction / drawing.size, plane)


def _on_the_plane(start: Array, direction: Array, plane: Plane) -> Aim | None:
    along = np.eye(3, dtype=int)[plane.axis]
    free = along * plane.position
    return aim_beside(start, direction, Aim(free, along * plane.side, free + along * (plane.side < 0), free, None))


def _candidates(drawing: Drawing, start: Array, direction: Array, plane: Plane) -> list[tuple[float, Array]]:
    """Return the filled cells whose pieces the ray may meet, each with the time from which it could."""
    low, high = drawing.extent
    times, crossed = _crossed(start, direction, low - 1, high + 1)
    reaches = drawing.forms.reaches
    cells = (crossed[:, None] - reaches).reshape(-1, 3)
    is_wanted = drawing.are_filled(cells) & ~plane.hides(cells)
    if plane.axis == 2 and plane.position > 0:  # A raised plane covers what is below it.
        is_wanted &= cells[:, 2] >= plane.position
    firsts: dict[bytes, int] = {}
    for number in np.flatnonzero(is_wanted)[: _MOST_TRIED * len(reaches)].tolist():
        firsts.setdefault(cells[number].tobytes(), number)
    return [(times[number // len(reaches)], cells[number]) for number in firsts.values()][:_MOST_TRIED]


def _crossed(start: Array, direction: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """Return when a ray enters which cells, in order, between the corners `low` and `high`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        times = [(np.arange(low[axis], high[axis] + 1) - start[axis]) / direction[axis] for axis in range(3)]
    axes = np.repeat(np.arange(3), list(map(len, times)))
    when = np.concatenate(times)
    ahead = np.flatnonzero(np.isfinite(when) & (when > 0))
    ahead = ahead[np.argsort(when[ahead])]
    steps = np.eye(3)[axes[ahead]] * np.sign(direction)
    cells = np.floor(start + when[ahead, None] * direction + steps / 2)
    is_inside = ((cells >= low) & (cells < high)).all(axis=1)
    return when[ahead][is_inside], cells[is_inside].astype(int)


def _meet(forms: Forms, start: Array, direction: Array, cell: Array, content: Content, tag: str) -> _Meeting | None:
    hit = forms.hit(content, start - cell, direction)
    if hit is None:
        return None
    axis = int(np.argmax(np.abs(hit.normal) * (1, 1, 1.01)))  # A slope of 45 degrees is a top.
    normal = np.eye(3, dtype=int)[axis] * int(np.sign(hit.normal[axis]))
    point = start + hit.time * direction
    side = cell[axis] + forms.box(content)[int(normal[axis] > 0), axis]
    within = np.where(np.abs(point - cell - 0.5) > 0.8, np.floor(point), cell)  # It may reach beyond its cell.
    free = np.where(normal, np.floor(side + normal * _CLEARANCE), within).astype(int)
    if normal[2] > 0 and side - cell[2] < _HIGH and tag in forms.grounded and forms.tag_of(content) in forms.grounded:
        free = cell  # On top, it would float.
    return _Meeting(hit.time, Aim(free, normal, point, cell, content))


def aim_beside(start: Array, direction: Array, aim: Aim) -> Aim | None:
    """Return where a ray, in cells, meets the plane of an earlier aim, so that a stroke stays flat."""
    axis = aim.axis
    time = (aim.point[axis] - start[axis]) / direction[axis] if abs(direction[axis]) > 1e-9 else -1
    point = start + time * direction
    if time <= 0 or np.abs(point).max() > _REACH:
        return None
    free = np.where(aim.normal, aim.free, np.floor(point)).astype(int)
    return Aim(free, aim.normal, point, free, None)


def cell_beside(drawing: Drawing, start: Array, direction: Array, aim: Aim) -> Array | None:
    beside = aim_beside((start - drawing.corner) / drawing.size, direction / drawing.size, aim)
    return None if beside is None else beside.free
