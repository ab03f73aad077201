"""A level as cells that a brush can change.

A cell is (x, y, z) in whole cells along Blender's axes, from the first cell as it was when the drawing began.
"""

import numpy as np

from ...base.arrays import Array, distinct
from ...base.distinct_rows import distinct_rows
from ...kit.findings import refusal
from ...kit.origins import ORIGINS
from ..building.layout import layer_shifts
from ..text.level import Layer, Level
from ..text.maps import Map
from ..text.notation import HELD, Notation, check_size
from .forms import Forms, Placed

_NOTATION = Notation((4, 1))


class Drawing:
    """It works on the layers that share the first one's grid. The others stay as they are."""

    def __init__(self, level: Level, unit: float, origin: str) -> None:
        if level.track:
            raise refusal("on-a-track", level.name, "The brush cannot draw on a track.", "Edit the map as text.")
        self.level, self.size = level, np.array(level.cell_size or (unit,) * 3, float)[[0, 2, 1]]
        self._first = layer_shifts(level, self.size)[0]
        self._first[2] -= round(self._first[2] / self.size[2]) * self.size[2]  # Storey 0 is the ground.
        self.corner = self._first - self.size * ORIGINS[level.origin or origin].in_cell  # Of the cell (0, 0, 0).
        self._grown = np.zeros(2, int)  # The columns and lines that were added to the left and at the top.
        self.forms = Forms()
        self._survey()

    def _survey(self) -> None:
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
        """In `_filled`."""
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

    def pieces_at(self, cell: Array) -> list[Placed]:
        column, line, _ = self._places(cell).tolist()
        maps = (layer.map for layer in self._storeys.get(int(cell[2]), ()))
        inside = (each for each in maps if column < each.size[0] and line < each.size[1] and each.tags[line, column])
        return [(each.tags[line, column].decode(), int(each.turns[line, column]) % HELD) for each in inside]

    def erase(self, cells: Array, like: Placed | None = None) -> None:
        """All in (n, 3) cells, or only what would make way for a piece."""
        places = self._places(cells)
        places = places[self._are_inside(places)]
        self._filled[tuple(places.T)] = False
        for storey in distinct(places[:, 2]).tolist():
            for layer in self._storeys.get(storey + self._lowest, ()):
                own = places[(places[:, 2] == storey) & (places[:, :2] < layer.map.size).all(axis=1)]
                tags, turns = layer.map.tags[own[:, 1], own[:, 0]], layer.map.turns[own[:, 1], own[:, 0]]
                firsts, kinds = distinct_rows(np.column_stack([tags.view(np.uint32), turns]))
                pieces = zip(tags[firsts].astype(str).tolist(), turns[firsts].tolist())
                stays = np.array([bool(like and self.forms.go_together(each, like)) for each in pieces], bool)[kinds]
                where = own[~stays, 1], own[~stays, 0]
                layer.map.tags[where], layer.map.turns[where] = "", 0
                self._filled[tuple(own[stays].T)] = True

    def put(self, cells: Array, tag: str, turn: int = 0) -> None:
        """In each of (n, 3) cells. What goes together with the piece stays, and they take a layer each."""
        self._make_room(cells)
        self.erase(cells, (tag, turn))
        places = self._places(cells)
        self._filled[tuple(places.T)] = True
        for storey in distinct(cells[:, 2]).tolist():
            columns, lines, _ = places[cells[:, 2] == storey].T
            tags, turns, number = np.full(len(lines), tag, "S4"), np.full(len(lines), turn, np.uint8), 0
            while len(tags):
                map_ = self._layer(storey, number).map
                old_tags, old_turns = map_.tags[lines, columns], map_.turns[lines, columns]
                # Pieces join within a layer, so those that do take the first, and what was there moves on.
                takes = (old_tags == b"") | (not number and tag in self.forms.palette.joins)
                where = lines[takes], columns[takes]
                map_.tags[where], map_.turns[where] = tags[takes], turns[takes]
                map_.notation = map_.notation.with_room_for(int(np.char.str_len(tags[takes]).max(initial=0)))
                tags, turns, rest = np.where(takes, old_tags, tags), np.where(takes, old_turns, turns), old_tags != b""
                tags, turns, lines, columns, number = tags[rest], turns[rest], lines[rest], columns[rest], number + 1

    def _layer(self, storey: int, number: int) -> Layer:
        """One more is made at the storey's height if it has too few."""
        first, layers = self._storeys[storey][0], self.level.layers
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
        """Maps grow each way. To the left and the top, offsets keep every piece where it is in the world."""
        places, layers = self._places(cells)[:, :2], self.level.layers
        before = np.maximum(-places.min(axis=0), 0)
        columns, lines = (np.maximum(places.max(axis=0) + 1, self._filled.shape[:2]) + before).tolist()
        new = sorted(set(np.unique(cells[:, 2]).tolist()) - self._storeys.keys())
        if not new and all(layer.map.size == (columns, lines) for layer in layers):
            return
        check_size(self.level.name, columns, lines, len(layers) + len(new))
        model = self._storeys[self._lowest][0]
        heights = {
            id(layer): shift - layer.offset[1]
            for layer, shift in zip(layers, layer_shifts(self.level, self.size)[:, 2])
        }
        for storey in new:
            layer = Layer(Map.empty(0, 0, _NOTATION), offset=model.offset)
            heights[id(layer)] = heights[id(model)] + (storey - self._lowest) * self.size[2]
            layers.insert(
                next((n for n, each in enumerate(layers) if heights[id(each)] > heights[id(layer)]), len(layers)), layer
            )
        below, (left, top) = -self.size[2], (before * self.size[:2]).tolist()
        for layer in layers:
            height, (x, y, z) = heights[id(layer)], layer.offset
            layer.height, below = None if np.isclose(height, below + self.size[2]) else round(float(height), 6), height
            grown = Map.empty(columns, lines, layer.map.notation)
            grown.paste((int(before[0]), int(before[1])), layer.map)
            layer.map, layer.offset = grown, (round(x - left, 6), y, round(z - top, 6))
        match self.level.properties:
            case {"start": [int(column), int(line)]}:
                self.level.properties["start"] = np.add(before, (column, line)).tolist()
        self._grown += before
        self._survey()
