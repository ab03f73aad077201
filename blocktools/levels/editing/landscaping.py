"""Strokes that build in three dimensions from a flat gesture: roofs, and hills."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Array
from ...families.roles import member_of
from ..building.choosing import own_turn
from .drawing import Drawing
from .strokes import cells_in_box


def put_roof(drawing: Drawing, first: Array, last: Array, tag: str, filler: str, is_hipped: bool) -> None:
    """Cover the rectangle with a piece that rises to the back. The ridge runs along its longer side.

    The `filler` closes the gables, and a ridge that is one cell wide. Without one, the piece itself is that ridge.
    """
    parts = list(_roof_parts(cells_in_box(first, np.append(last[:2], first[2]), drawing.level.name), is_hipped))
    own = own_turn(tag, drawing.forms.palette)
    for cells, turn, is_a_gable in parts:
        if turn is not None and not is_a_gable:
            drawing.put(cells, tag, (turn + own) % 4)
        elif filler:
            drawing.put(cells, filler)
        elif not is_a_gable:
            drawing.put(cells + np.array([0, 0, 1]), tag, own)


def _roof_parts(ground: Array, is_hipped: bool) -> Iterator[tuple[Array, int | None, bool]]:
    """Yield cells with the turn of their slope, or None for the ridge, and whether they are a gable."""
    low, high = ground[:, :2].min(axis=0), ground[:, :2].max(axis=0)
    # How far each cell is from the eaves whose slope has the turn 0, 1, 2 and 3.
    ways = np.column_stack(
        [ground[:, 1] - low[1], high[0] - ground[:, 0], high[1] - ground[:, 1], ground[:, 0] - low[0]]
    )
    long_eaves = [0, 2] if high[0] - low[0] >= high[1] - low[1] else [1, 3]
    eaves = [*long_eaves, *(1 - each % 2 + each // 2 * 2 for each in long_eaves)] if is_hipped else long_eaves
    heights = ways[:, eaves].min(axis=1)
    turns = np.array(eaves)[ways[:, eaves].argmin(axis=1)]
    is_ridge = (ways[:, long_eaves] == heights[:, None]).all(axis=1) & (heights > 0)
    cells = ground + np.outer(heights - is_ridge, (0, 0, 1))
    for turn in eaves:
        if (own := (turns == turn) & ~is_ridge).any():
            yield cells[own], turn, False
    if is_ridge.any():
        yield cells[is_ridge], None, False
    is_at_an_end = (np.delete(ways, long_eaves, axis=1) == 0).any(axis=1) & (not is_hipped)
    gables = [ground[is_at_an_end & (heights > rise)] + np.array([0, 0, rise]) for rise in range(heights.max())]
    if sum(map(len, gables)):
        yield np.vstack(gables), None, True


@dataclass
class Mound:
    """Ground that one stroke raises or lowers. Going over a place again changes nothing."""

    drawing: Drawing
    tag: str
    floor: int  # The storey in which ground starts where there is none.
    radius: int
    rise: int  # In its middle. Negative for a hollow.
    done: dict[tuple[int, int], int] = field(default_factory=dict)  # By column: how far it has moved.

    def reach(self, middle: Array) -> None:
        side = np.arange(-self.radius, self.radius + 1)
        steps = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
        shares = np.cos(np.minimum(np.hypot(*steps.T) / (self.radius + 1), 1) * np.pi / 2) ** 2
        columns = middle[:2] + steps
        before = np.array([self.done.get((x, y), 0) for x, y in columns.tolist()])
        more = np.rint(shares * abs(self.rise) + 0.2).astype(int) - before
        columns, before, more = columns[more > 0], before[more > 0], more[more > 0]
        if len(columns):
            self.done.update(zip(map(tuple, columns.tolist()), (before + more).tolist()))
            (self._raise if self.rise > 0 else self._lower)(columns, more)

    def _ground(self, columns: Array) -> tuple[Array, Array]:
        """Return the top and the bottom storey of each column's ground. With none, both lie under the floor."""
        low, high = (end[2] for end in self.drawing.extent)
        storeys = np.arange(low, high)
        cells = np.column_stack([np.repeat(columns, len(storeys), axis=0), np.tile(storeys, len(columns))])
        forms = self.drawing.forms
        earth = {self.tag, *(tag for tag, _ in member_of(forms.palette.covered.get(self.tag, self.tag)))}
        is_ground = self.drawing.hold_any(cells, lambda each: earth.intersection(forms.turner.tags_in(each)))
        is_ground, is_filled = (each.reshape(len(columns), -1) for each in (is_ground, self.drawing.are_filled(cells)))
        has_any = is_ground.any(axis=1)
        tops = np.where(has_any, high - 1 - is_ground[:, ::-1].argmax(axis=1), self.floor - 1)
        return tops, np.where(has_any, low + is_filled.argmax(axis=1), tops)

    def _raise(self, columns: Array, more: Array) -> None:
        tops, _ = self._ground(columns)
        cells = [np.column_stack([columns, tops + 1 + step])[more > step] for step in range(more.max())]
        self.drawing.put(np.vstack(cells), self.tag)

    def _lower(self, columns: Array, more: Array) -> None:
        """The lowest cell of a column stays, and the one that comes to light becomes the ground's own piece."""
        tops, bottoms = self._ground(columns)
        more = np.minimum(more, tops - bottoms)
        if more.any():
            cells = [np.column_stack([columns, tops - step])[more > step] for step in range(more.max())]
            self.drawing.erase(np.vstack(cells))
            self.drawing.put(np.column_stack([columns, tops - more])[more > 0], self.tag)
