"""The layers of a level that share the first one's grid, by their height in cells. The others stay as they are.

A cell is (x, y, z) in whole cells along Blender's axes. Growing and cropping the maps moves no cell.
"""

import numpy as np

from ...base.arrays import Array, distinct
from ..building.layout import layer_shifts
from ..text.level import Layer, Level
from ..text.maps import Map
from ..text.notation import Notation, check_size
from .clips import Place

NOTATION = Notation((4, 1))


class Storeys:
    def __init__(self, level: Level, size: Array) -> None:
        self.level = level
        self.size = size
        first = layer_shifts(level, size)[0]
        steps = np.rint(first / size).astype(int)
        self.origin = first - steps * size  # Where a piece in the cell (0, 0, 0) has its own.
        self.first_cell = steps[:2] * (1, -1)  # The column and line of the world at which the maps start.
        self._survey()

    def _survey(self) -> None:
        steps = (layer_shifts(self.level, self.size) - self.origin) / self.size - (*self.first_cell * (1, -1), 0)
        self.layers: dict[int, list[Layer]] = {}
        for layer, step in zip(self.level.layers, steps):
            if np.allclose(step, (0, 0, round(step[2])), atol=1e-4):
                self.layers.setdefault(round(step[2]), []).append(layer)
        self.map_size = np.max([layer.map.size for layer in self.level.layers], axis=0)

    @property
    def extent(self) -> tuple[Array, Array]:
        """The least and greatest corner of its cells."""
        low = np.array([self.first_cell[0], 1 - self.first_cell[1] - self.map_size[1], min(self.layers)])
        return low, np.array([*low[:2] + self.map_size, max(self.layers) + 1])

    def spots(self, cells: Array) -> Array:
        """Return the column and line of each cell in the maps."""
        return np.asarray(cells[..., :2] * (1, -1) - self.first_cell)

    def cells(self, spots: Array, storey: int) -> Array:
        return np.column_stack([(spots + self.first_cell) * (1, -1), np.full(len(spots), storey)])

    def place_of(self, layer: Layer, storey: int) -> Place:
        alike = self._alike(storey, layer.name, layer.solid)
        return Place(layer.name, layer.solid, next(rank for rank, each in enumerate(alike) if each is layer))

    def _alike(self, storey: int, name: str | None, solid: bool) -> list[Layer]:
        return [each for each in self.layers[storey] if name in (None, each.name) and each.solid == solid]

    def layer(self, storey: int, rank: int, like: Place | None) -> Layer:
        """Return that layer among those of the storey that are like that, or as solid as its first.

        If the storey has too few, add some at its height.
        """
        layers = self.level.layers
        name, solid = (like.name, like.solid) if like else (None, self.layers[storey][0].solid)
        while rank >= len(alike := self._alike(storey, name, solid)):
            columns, lines = self.map_size.tolist()
            check_size(self.level.name, columns, lines, len(layers) + 1)
            last = self.layers[storey][-1]
            index = next(number for number, each in enumerate(layers) if each is last)
            height = round(float(self._heights()[index]), 6)
            added = Layer(Map.empty(columns, lines, NOTATION), height, last.offset, name or "", solid)
            self.layers[storey].append(added)
            layers.insert(index + 1, added)
        return alike[rank]

    def make_room(self, cells: Array) -> bool:
        """Grow the maps and add storeys until they hold those cells. Return whether anything has changed."""
        spots = np.ascontiguousarray(self.spots(cells).T)
        low = np.minimum(spots.min(axis=1), 0)
        size = np.maximum(spots.max(axis=1) + 1, self.map_size) - low
        new_storeys = sorted(set(distinct(cells[:, 2]).tolist()) - self.layers.keys())
        if not new_storeys and all(layer.map.size == tuple(size) for layer in self.level.layers):
            return False
        check_size(self.level.name, int(size[0]), int(size[1]), len(self.level.layers) + len(new_storeys))
        self._add_storeys(new_storeys)
        self._reframe(low, size)
        return True

    def tidy(self) -> None:
        """Take away the empty layers and margins, and the legend's own entries, that nothing needs any more."""
        layers = self.level.layers
        on_the_grid = {id(layer) for own in self.layers.values() for layer in own}
        filled = [layer.map.tags.view(np.uint32) > 0 for layer in layers]
        is_kept = [
            bool(each.any() or layer.name) or id(layer) not in on_the_grid for layer, each in zip(layers, filled)
        ]
        if not any(is_kept) or id(layers[is_kept.index(True)]) not in on_the_grid:
            is_kept[0] = True  # The first layer gives the grid.
        heights = [height for height, stays in zip(self._heights(), is_kept) if stays]
        layers[:] = [layer for layer, stays in zip(layers, is_kept) if stays]
        self._set_heights(heights)
        for layer in layers:
            layer.map.drop_unused_entries()

        used = [np.concatenate([np.flatnonzero(each.any(axis=axis)) for each in filled]) for axis in (0, 1)]
        ends = np.array([(each.min(), each.max()) if len(each) else (0, 0) for each in used])
        low = np.minimum(ends[:, 0], np.maximum(-self.first_cell, 0))  # A margin from the origin on is meant.
        self._reframe(low, ends[:, 1] + 1 - low)

    def _reframe(self, low: Array, size: Array) -> None:
        """Let all maps start at that column and line of theirs, and have that size."""
        right, down = (low * self.size[:2]).tolist()
        for layer in self.level.layers:
            if low.any() or layer.map.size != tuple(size):
                layer.map = layer.map.framed((int(low[0]), int(low[1])), (int(size[0]), int(size[1])))
                x, y, z = layer.offset
                layer.offset = round(x + right, 6) + 0, y, round(z + down, 6) + 0
        match self.level.properties:
            case {"start": [int(column), int(line)]}:
                self.level.properties["start"] = ((column, line) - low).tolist()
        self.first_cell = self.first_cell + low
        self._survey()

    def _heights(self) -> list[float]:
        shifts = layer_shifts(self.level, self.size)[:, 2].tolist()
        return [shift - layer.offset[1] for layer, shift in zip(self.level.layers, shifts)]

    def _set_heights(self, heights: list[float]) -> None:
        """A layer keeps a `height` only if it does not lie a cell above the one before."""
        for layer, below, height in zip(self.level.layers, [-self.size[2], *heights], heights):
            layer.height = None if np.isclose(height, below + self.size[2]) else round(float(height), 6)

    def _add_storeys(self, storeys: list[int]) -> None:
        layers = self.level.layers
        heights = self._heights()
        lowest = self.layers[min(self.layers)][0]
        lowest_height = next(height for layer, height in zip(layers, heights) if layer is lowest)
        for storey in storeys:
            height = lowest_height + (storey - min(self.layers)) * self.size[2]
            index = next((index for index, other in enumerate(heights) if other > height), len(layers))
            layers.insert(index, Layer(Map.empty(0, 0, NOTATION), offset=lowest.offset))
            heights.insert(index, height)
        self._set_heights(heights)
