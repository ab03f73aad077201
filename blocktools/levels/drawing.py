"""A level as cells that a brush can aim at and change.

A cell is (x, y, z) in whole cells along Blender's axes, from the first cell as it was when the drawing began.
"""

import re
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from ..kit.arrays import Array, distinct
from ..kit.findings import refusal
from ..kit.grids import FILLER
from ..kit.origins import ORIGINS
from .forms import Forms
from .layout import layer_shifts
from .legend import Entry
from .level import Layer, Level
from .maps import Map
from .notation import HELD, Notation, check_size
from .rows import distinct_rows

_NOTATION = Notation((4, 1))
_REACH = 2000  # Cells. Towards the horizon, the plane ends there.
_CLEARANCE = 0.7  # Cells. A side with that much room before it takes a piece into its own cell, as a floor does.
_HIGH = 0.9  # Of a cell. A piece that is lower carries no other.
_MOST_TRIED = 64  # Of the filled cells along a ray.


Piece: TypeAlias = tuple[str, int]  # A tag and a turn.


class Aim(NamedTuple):
    free: Array  # The cell that a piece would go into.
    normal: Array  # Of the side that is aimed at.
    depth: float  # Where that side lies on its axis, in cells.
    cell: Array  # Of what is aimed at.
    piece: Piece | None  # None on the plane.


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

    def aim(self, start: Array, direction: Array, storey: int, tag: str = "") -> Aim | None:
        """Along a ray: at the first piece's box, or else at the floor of that storey. `tag` is what is to be placed."""
        start, direction = (start - self.corner) / self.size, direction / self.size
        with np.errstate(divide="ignore", invalid="ignore"):
            firsts = np.array([-self._grown[0], self._grown[1] + 1 - self._filled.shape[1], self._lowest])
            times = [(firsts[a] + np.arange(self._filled.shape[a] + 1) - start[a]) / direction[a] for a in range(3)]
            axes, when = np.repeat(np.arange(3), list(map(len, times))), np.concatenate(times)
            ahead = np.flatnonzero(np.isfinite(when) & (when > 0))
        steps = np.eye(3, dtype=int)[axes[ahead]] * np.sign(direction).astype(int)
        cells = np.floor(start + when[ahead, None] * direction + steps / 2).astype(int)
        places = self._places(cells)
        inside = np.flatnonzero(((places >= 0) & (places < self._filled.shape)).all(axis=1))
        hits = inside[self._filled[tuple(places[inside].T)]]
        hits = hits[cells[hits, 2] >= storey] if storey > 0 else hits  # A raised plane covers what is below it.
        for cell in cells[hits[np.argsort(when[ahead][hits])[:_MOST_TRIED]]]:
            if met := list(
                filter(None, (self._meet(start, direction, cell, each, tag) for each in self._pieces_at(cell)))
            ):
                return min(met, key=lambda each: each[0])[1]
        floor = Aim(np.array([0, 0, storey]), np.array([0, 0, 1]), storey, np.zeros(3, int), None)
        cell = self._on_plane(start, direction, floor)
        return None if cell is None else floor._replace(free=cell, cell=cell)

    def _meet(self, start: Array, direction: Array, cell: Array, piece: Piece, tag: str) -> tuple[float, Aim] | None:
        """When and where a ray enters the piece's box."""
        with np.errstate(divide="ignore", invalid="ignore"):
            near, far = np.sort((cell + self.forms.box(*piece) - start) / direction, axis=0)
        axis = int(np.nanargmax(near))
        if near[axis] > np.nanmin(far):
            return None
        normal, depth = (
            -np.eye(3, dtype=int)[axis] * np.sign(direction).astype(int),
            (start + near[axis] * direction)[axis],
        )
        free = np.where(normal, np.floor(depth + normal * _CLEARANCE), cell).astype(int)
        if normal[2] > 0 and depth - cell[2] < _HIGH and {tag, piece[0]} <= self.forms.grounded:
            free = cell  # On top, it would float.
        return near[axis], Aim(free, normal, float(depth), cell, piece)

    def beside(self, start: Array, direction: Array, aim: Aim) -> Array | None:
        """The free cell that a ray meets in the plane of an earlier aim, so that a stroke stays flat."""
        return self._on_plane((start - self.corner) / self.size, direction / self.size, aim)

    @staticmethod
    def _on_plane(start: Array, direction: Array, aim: Aim) -> Array | None:
        axis = int(np.abs(aim.normal).argmax())
        time = (aim.depth - start[axis]) / direction[axis] if direction[axis] else -1
        point = start + time * direction
        if time <= 0 or np.abs(point).max() > _REACH:
            return None
        return np.where(aim.normal, aim.free, np.floor(point)).astype(int)

    def _pieces_at(self, cell: Array) -> list[Piece]:
        column, line, _ = self._places(cell).tolist()
        maps = (layer.map for layer in self._storeys.get(int(cell[2]), ()))
        inside = (each for each in maps if column < each.size[0] and line < each.size[1] and each.tags[line, column])
        return [(each.tags[line, column].decode(), int(each.turns[line, column]) % HELD) for each in inside]

    def erase(self, cells: Array, like: Piece | None = None) -> None:
        """All in (n, 3) cells, or only what would make way for a piece."""
        places = self._places(cells)
        places = places[((places >= 0) & (places < self._filled.shape)).all(axis=1)]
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
                if map_.notation.cell_chars[0] <= (longest := int(np.char.str_len(tags[takes]).max(initial=0))):
                    map_.notation = _widened(map_.notation, longest + 1)
                tags, turns, rest = np.where(takes, old_tags, tags), np.where(takes, old_turns, turns), old_tags != b""
                tags, turns, lines, columns, number = tags[rest], turns[rest], lines[rest], columns[rest], number + 1

    def _layer(self, storey: int, number: int) -> Layer:
        """One more is made at the storey's height if it has too few."""
        own, layers = self._storeys[storey], self.level.layers
        if number == len(own):
            check_size(self.level.name, *own[0].map.size, len(layers) + 1)
            index = next(n for n, each in enumerate(layers) if each is own[-1])
            height = round(float(layer_shifts(self.level, self.size)[index, 2] - own[-1].offset[1]), 6)
            own.append(Layer(Map.empty(*own[0].map.size, _NOTATION), height, own[-1].offset))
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


def _widened(notation: Notation, width: int) -> Notation:
    """Tags are then written as they are. The rest of the legend keeps its order, by which maps hold it."""
    entries = [(word, each) for word, each in notation.legend.items() if isinstance(each, Entry)]
    legend = {f"e{n}" if set(word) & set(FILLER) else word: each for n, (word, each) in enumerate(entries)}
    return replace(notation, cell_chars=(max(width, 5), 1), legend=legend)


def cells_between(first: Array, last: Array) -> Array:
    """A line in which each cell shares a side with the next."""
    steps = np.abs(last - first)
    axes = np.repeat(np.arange(3), steps)
    order = np.argsort(np.concatenate([(np.arange(count) + 0.5) / max(count, 1) for count in steps]), kind="stable")
    return np.asarray(np.cumsum(np.vstack([first, np.eye(3, dtype=int)[axes[order]] * np.sign(last - first)]), axis=0))


def cells_in_box(first: Array, last: Array, place: str) -> Array:
    sizes = np.abs(last - first) + 1
    check_size(place, *sizes.tolist())
    return np.asarray(np.argwhere(np.ones(sizes, bool)) + np.minimum(first, last))


def survives_rewriting(text: str, level: Level) -> bool:
    """Whether `level_text` says all that this level file does: it has no comments, and its maps are in it."""
    bare = re.sub(r"""(?s)'{3}(?:[^']++|'(?!''))*+'{3}|"{3}.*?"{3}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'""", "", text)
    return "#" not in bare and not level.inputs and bool(re.search(r"\bmap\s*=", bare))
