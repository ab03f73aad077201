"""A level as cells that a brush can change.

A cell is (x, y, z) in whole cells along Blender's axes, from the first cell as it was when the drawing began.
"""

import numpy as np

from ...base.arrays import Array, distinct
from ...base.distinct_rows import distinct_rows
from ...kit.findings import refusal
from ...kit.origins import ORIGINS
from ..building.layout import cell_size, layer_shifts
from ..text.level import Layer, Level
from ..text.maps import Map
from ..text.notation import HELD, Notation, check_size
from .forms import Forms, TurnedTag

_NOTATION = Notation((4, 1))


class Drawing:
    """The layers of a level that share the first one's grid, as cells to fill and erase.

    The others stay as they are.
    """

    def __init__(self, level: Level, unit: float, origin: str) -> None:
        if level.track:
            raise refusal("on-a-track", level.name, "The brush cannot draw on a track.", "Edit the map as text.")
        self.level = level
        self.size = cell_size(level, unit)
        self._first = layer_shifts(level, self.size)[0]
        self._first[2] -= round(self._first[2] / self.size[2]) * self.size[2]  # Storey 0 is the ground.
        self.corner = self._first - self.size * ORIGINS[level.origin or origin].in_cell  # Of the cell (0, 0, 0).
        self._grown = np.zeros(2, int)  # The columns and lines that were added to the left and at the top.
        self.forms = Forms()
        self._survey()

    def _survey(self) -> None:
        """Sort the layers into storeys, and note which cells are filled."""
        steps = (layer_shifts(self.level, self.size) - self._first) / self.size + (*self._grown * (1, -1), 0)
        self._storeys: dict[int, list[Layer]] = {}
        for layer, step in zip(self.level.layers, steps):
            if np.allclose(step, (0, 0, round(step[2])), atol=1e-4):
                self._storeys.setdefault(round(step[2]), []).append(layer)
        columns, lines = np.max([layer.map.size for layer in self.level.layers], axis=0).tolist()
        self._lowest = min(self._storeys)
        self._filled = np.zeros((columns, lines, max(self._storeys) - self._lowest + 1), bool)
        for storey, layers in self._storeys.items():
            for layer in layers:
                filled = layer.map.tags.view(np.uint32).T > 0
                self._filled[: len(filled), : filled.shape[1], storey - self._lowest] |= filled

    def _places(self, cells: Array) -> Array:
        """Return the indices of those cells in `_filled`."""
        return np.asarray(cells * (1, -1, 1) + (*self._grown, -self._lowest))

    @property
    def extent(self) -> tuple[Array, Array]:
        """The least and greatest corner of its cells."""
        low = np.array([-self._grown[0], self._grown[1] + 1 - self._filled.shape[1], self._lowest])
        return low, low + self._filled.shape

    def _are_inside(self, places: Array) -> Array:
        return np.asarray(((places >= 0) & (places < self._filled.shape)).all(axis=1))

    def are_filled(self, cells: Array) -> Array:
        places = self._places(cells)
        filled = self._are_inside(places)
        filled[filled] = self._filled[tuple(places[filled].T)]
        return filled

    def pieces_at(self, cell: Array) -> list[TurnedTag]:
        column, line, _ = self._places(cell).tolist()
        maps = (layer.map for layer in self._storeys.get(int(cell[2]), ()))
        inside = (each for each in maps if column < each.size[0] and line < each.size[1] and each.tags[line, column])
        return [(each.tags[line, column].decode(), int(each.turns[line, column]) % HELD) for each in inside]

    def erase(self, cells: Array, like: TurnedTag | None = None) -> None:
        """Empty the (n, 3) cells. With `like`, erase only what would make way for that piece."""
        places = self._places(cells)
        places = places[self._are_inside(places)]
        self._filled[tuple(places.T)] = False
        for storey in distinct(places[:, 2]).tolist():
            for layer in self._storeys.get(storey + self._lowest, ()):
                own = places[(places[:, 2] == storey) & (places[:, :2] < layer.map.size).all(axis=1)]
                stays = self._go_with(like, layer.map, own[:, 1], own[:, 0]) if like else np.zeros(len(own), bool)
                erased = own[~stays, 1], own[~stays, 0]
                layer.map.tags[erased] = ""
                layer.map.turns[erased] = 0
                self._filled[tuple(own[stays].T)] = True

    def _go_with(self, piece: TurnedTag, map_: Map, lines: Array, columns: Array) -> Array:
        """Tell for each of those cells whether what it holds can share it with the piece."""
        tags = map_.tags[lines, columns]
        turns = map_.turns[lines, columns]
        firsts, kinds = distinct_rows(np.column_stack([tags.view(np.uint32), turns]))
        others = zip(tags[firsts].astype(str).tolist(), turns[firsts].tolist())
        return np.asarray(np.array([self.forms.go_together(other, piece) for other in others], bool)[kinds])

    def put(self, cells: Array, tag: str, turn: int = 0) -> None:
        """Put the piece into each of the (n, 3) cells. What goes together with it stays, and they take a layer each."""
        self._make_room(cells)
        self.erase(cells, (tag, turn))
        places = self._places(cells)
        self._filled[tuple(places.T)] = True
        for storey in distinct(cells[:, 2]).tolist():
            columns, lines, _ = places[cells[:, 2] == storey].T
            self._stack(storey, lines, columns, tag, turn)

    def _stack(self, storey: int, lines: Array, columns: Array, tag: str, turn: int) -> None:
        """Put the piece into the storey's first layer that has room, in each of those cells.

        Pieces join within a layer, so one that joins takes the first layer, and what was there moves on instead.
        """
        tags = np.full(len(lines), tag, "S4")
        turns = np.full(len(lines), turn, np.uint8)
        number = 0
        while len(tags):
            map_ = self._layer(storey, number).map
            old_tags = map_.tags[lines, columns]
            old_turns = map_.turns[lines, columns]
            was_filled = old_tags != b""
            lands_here = ~was_filled | (number == 0 and tag in self.forms.palette.joins)
            map_.tags[lines[lands_here], columns[lands_here]] = tags[lands_here]
            map_.turns[lines[lands_here], columns[lands_here]] = turns[lands_here]
            map_.notation = map_.notation.with_room_for(int(np.char.str_len(tags[lands_here]).max(initial=0)))

            tags = np.where(lands_here, old_tags, tags)[was_filled]
            turns = np.where(lands_here, old_turns, turns)[was_filled]
            lines = lines[was_filled]
            columns = columns[was_filled]
            number += 1

    def _layer(self, storey: int, number: int) -> Layer:
        """Return that layer of the storey. If the storey has too few, add one at its height."""
        first = self._storeys[storey][0]
        layers = self.level.layers
        own = [layer for layer in self._storeys[storey] if layer.solid == first.solid]  # No piece loses its collision.
        if number == len(own):
            check_size(self.level.name, *own[0].map.size, len(layers) + 1)
            index = next(n for n, each in enumerate(layers) if each is own[-1])
            height = round(float(layer_shifts(self.level, self.size)[index, 2] - own[-1].offset[1]), 6)
            own.append(Layer(Map.empty(*own[0].map.size, _NOTATION), height, own[-1].offset, solid=first.solid))
            self._storeys[storey].append(own[-1])
            layers.insert(index + 1, own[-1])
        return own[number]

    def _make_room(self, cells: Array) -> None:
        """Grow the maps and add storeys until they hold those cells. Every piece stays where it is in the world."""
        places = self._places(cells)[:, :2]
        added_before = np.maximum(-places.min(axis=0), 0)  # Columns to the left, and lines at the top.
        columns, lines = (np.maximum(places.max(axis=0) + 1, self._filled.shape[:2]) + added_before).tolist()
        new_storeys = sorted(set(np.unique(cells[:, 2]).tolist()) - self._storeys.keys())
        if not new_storeys and all(layer.map.size == (columns, lines) for layer in self.level.layers):
            return
        check_size(self.level.name, columns, lines, len(self.level.layers) + len(new_storeys))

        self._add_storeys(new_storeys)
        left, top = (added_before * self.size[:2]).tolist()
        for layer in self.level.layers:
            grown = Map.empty(columns, lines, layer.map.notation)
            grown.paste((int(added_before[0]), int(added_before[1])), layer.map)
            layer.map = grown
            x, y, z = layer.offset
            layer.offset = round(x - left, 6), y, round(z - top, 6)
        match self.level.properties:
            case {"start": [int(column), int(line)]}:
                self.level.properties["start"] = np.add(added_before, (column, line)).tolist()
        self._grown += added_before
        self._survey()

    def _add_storeys(self, storeys: list[int]) -> None:
        """Insert an empty layer for each.

        A layer keeps a `height` only if it does not lie a cell above the one before.
        """
        layers = self.level.layers
        shifts = layer_shifts(self.level, self.size)[:, 2]
        heights = [shift - layer.offset[1] for layer, shift in zip(layers, shifts)]
        lowest = self._storeys[self._lowest][0]
        lowest_height = next(height for layer, height in zip(layers, heights) if layer is lowest)
        for storey in storeys:
            height = lowest_height + (storey - self._lowest) * self.size[2]
            index = next((index for index, other in enumerate(heights) if other > height), len(layers))
            layers.insert(index, Layer(Map.empty(0, 0, _NOTATION), offset=lowest.offset))
            heights.insert(index, height)
        for layer, below, height in zip(layers, [-self.size[2], *heights], heights):
            layer.height = None if np.isclose(height, below + self.size[2]) else round(float(height), 6)
