"""A level's props as pieces of the cells that they stand in, so that they go along with a selection."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Array
from ...mesh.axes import from_gltf, to_gltf
from ..text.level import Level
from ..text.props import with_added
from .clips import Clip, Kind

_LIFT = np.array([0, 0, 0.02])  # Cells. A prop that stands on a cube is in the cell above it.


@dataclass(frozen=True)
class PropsInCells:
    level: Level
    corner: Array  # Of the cell (0, 0, 0).
    size: Array

    def take(self, *corners: Array) -> Clip:
        """Return those in the box between two cells, or all."""
        return Clip.of([(kind, cell[None]) for _, kind, cell in self._within(*corners)])

    def paste(self, props: Clip) -> None:
        kinds = (props.kinds[number] for number in props.numbers.tolist())
        added = (kind.prop.moved(middle) for kind, middle in zip(kinds, self._middles(props.cells)) if kind.prop)
        self.level.props = with_added(self.level.props, added) if len(props) else self.level.props

    def change(self, props: Clip, change: Callable[[Kind], Kind | None]) -> None:
        """Change what those are, but not where. For None, remove them."""
        if not len(props):
            return
        chosen = {(kind, *cell) for kind, cells in props.parts() for cell in cells.tolist()}
        changed = {n: change(kind) for n, kind, cell in self._within(*props.bounds) if (kind, *cell.tolist()) in chosen}
        rows = []
        for number, prop in enumerate(self.level.props):
            if number not in changed:
                rows.append(prop)
            elif (kind := changed[number]) and kind.prop:
                rows.append(replace(kind.prop, at=prop.at))
        self.level.props = rows

    def _within(self, *corners: Array) -> Iterator[tuple[int, Kind, Array]]:
        """Yield the number, the kind and the cell of each."""
        props = self.level.props
        places = from_gltf(np.reshape([prop.at for prop in props], (-1, 3)))
        cells = np.floor((places - self.corner) / self.size + _LIFT).astype(int)
        numbers = np.arange(len(props))
        if corners:
            numbers = np.flatnonzero(((cells >= np.minimum(*corners)) & (cells <= np.maximum(*corners))).all(axis=1))
        for number, middle in zip(numbers.tolist(), self._middles(cells[numbers])):
            yield number, Kind.of_prop(props[number].moved(-part for part in middle)), cells[number]

    def _middles(self, cells: Array) -> list[list[float]]:
        return list(to_gltf(self.corner + (cells + 0.5) * self.size).round(4).tolist())
