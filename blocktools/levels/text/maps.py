"""A map: the view from above, with a tag and a turn in each cell."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ...base.arrays import Array
from ...base.distinct_rows import distinct_rows
from ...base.shown_paths import shown_path
from ...files.reading import read_text
from ...kit import naming
from ...kit.model import Kit
from ...kit.piece_references import TURNS
from ...mesh.orientations import quarter_turns
from .contents import Content
from .map_reader import read_cells
from .notation import OWN_KEY, Notation, check_size, parse_piece, piece_text
from .turning import MIRRORS, Turner

Cell: TypeAlias = tuple[int, int]  # Column and line, from 0 at the top left.
_PLAIN = Notation()


@dataclass(eq=False)
class Map:
    """A grid of cells. Its methods take and give a piece as a map writes it: `"A1"`, `"A1>"`, or `""` for none."""

    tags: Array  # (lines, columns) "S4", empty where there is no piece
    turns: Array  # (lines, columns) uint8: quarter turns, counter-clockwise
    notation: Notation = field(default_factory=Notation)
    # Of a map that was turned with no kit to tell which pieces join: where no turn was written before that.
    unwritten: Array | None = None

    @classmethod
    def empty(cls, columns: int, lines: int, notation: Notation = _PLAIN) -> "Map":
        check_size("map", columns, lines)
        return cls(np.zeros((lines, columns), "S4"), np.zeros((lines, columns), np.uint8), notation)

    @classmethod
    def parse(
        cls,
        text: str,
        notation: Notation = _PLAIN,
        known: Collection[str] | None = None,
        name: str = "map",
        first_line: int = 1,
    ) -> "Map":
        """Read a map. Raise InputError for each mistake, and for each tag that is not `known`.

        `name` and `first_line` say where the text is, for the findings.
        """
        return cls(*read_cells(text, notation, known, name, first_line), notation)

    @classmethod
    def read(cls, path: Path | str, notation: Notation = _PLAIN, known: Collection[str] | None = None) -> "Map":
        return cls.parse(read_text(Path(path)), notation, known, shown_path(Path(path)))

    def text(self, notation: Notation | None = None) -> str:
        return (notation or self.notation).encode(self.tags, self.turns)

    @property
    def size(self) -> Cell:
        return self.tags.shape[1], self.tags.shape[0]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Map) and np.array_equal(self.tags, other.tags) and np.array_equal(self.turns, other.turns)
        )

    def __getitem__(self, cell: Cell) -> str:
        box = self._box(cell, (1, 1))
        return piece_text(self.tags[box].item().decode(), self.turns[box].item())

    def __setitem__(self, cell: Cell, piece: str) -> None:
        self.fill(cell, (1, 1), piece)

    def find(self, piece: str) -> list[Cell]:
        """Return the piece's cells, in reading order. A tag without a turn matches every turn."""
        lines, columns = np.nonzero(self._matching(piece))
        return list(zip(columns.tolist(), lines.tolist()))

    def replace(self, old: str, new: str) -> int:
        """Replace a piece everywhere, and return the number of cells. Each keeps its turn, unless `new` gives one."""
        cells = self._matching(old)
        (tag, turn) = _parsed(new)
        self.tags[cells] = tag
        if new != tag or not tag:
            self.turns[cells] = turn
            self._note_turns(cells)
        return int(cells.sum())

    def fill(self, corner: Cell, size: Cell, piece: str) -> None:
        box = self._box(corner, size)
        self.tags[box], self.turns[box] = _parsed(piece)
        self._note_turns(box)

    def copy(self, corner: Cell = (0, 0), size: Cell | None = None) -> "Map":
        """Return a box of cells as a map of its own. Without a size, it reaches from the corner to the end."""
        box = self._box(corner, size or (self.size[0] - corner[0], self.size[1] - corner[1]))
        unwritten = None if self.unwritten is None else self.unwritten[box].copy()
        return Map(self.tags[box].copy(), self.turns[box].copy(), self.notation, unwritten)

    def framed(self, corner: Cell, size: Cell) -> "Map":
        """Return the same for a box that may reach beyond the map, where it is empty."""
        result = Map.empty(*size, self.notation)
        low = np.maximum(corner, 0)
        common = np.minimum(np.add(corner, size), self.size) - low
        if common.min() > 0:
            result.paste(tuple((low - corner).tolist()), self.copy(tuple(low.tolist()), tuple(common.tolist())))
        return result

    def paste(self, corner: Cell, other: "Map", clear: bool = True) -> None:
        """Put another map into this one, which grows to hold it.

        With `clear` off, its empty cells leave what is there.
        """
        other = other.copy()  # It may be this map.
        columns, lines = np.maximum(self.size, np.add(corner, other.size)).tolist()
        if min(corner) >= 0 and (columns, lines) != self.size:
            vars(self).update(vars(self.framed((0, 0), (columns, lines))))
        box = self._box(corner, other.size)
        cells = (other.tags != b"") | clear
        if self.unwritten is not None or other.unwritten is not None:
            self.unwritten = self.may_join.copy()
            self.unwritten[box][cells] = other.may_join[cells]
        self.tags[box][cells] = other.tags[cells]
        self.turns[box][cells] = other.turns[cells]
        for stand_in, what in other.notation.values.items() if other.notation != self.notation else ():
            for turn in np.unique(other.turns[other.tags == stand_in.encode()]).tolist():
                self.notation, own = self.notation.holding(Content(what, turn))
                self.tags[box][other.tags == stand_in.encode()] = own

    def turned(self, quarters: int, kit: Kit | None = None) -> "Map":
        """Return the map turned counter-clockwise from above, with its pieces' turns to match."""
        return self._changed(lambda cells: np.rot90(cells, quarters), quarter_turns(2, quarters), Turner.of(kit))

    def mirrored(self, axis: str, kit: Kit | None = None) -> "Map":
        """Return the map with left and right swapped for "x", and top and bottom for "z".

        With the kit, a piece such as a corner, which is not symmetric from left to right, gets the right turn too.
        """
        if axis not in MIRRORS:
            raise ValueError(f'The axis cannot be "{axis}". Use "x" or "z".')
        return self._changed(lambda cells: np.flip(cells, int(axis == "x")), MIRRORS[axis], Turner.of(kit))

    def _changed(self, move: Callable[[Array], Array], matrix: Array, turner: Turner) -> "Map":
        result = Map(move(self.tags).copy(), move(self.turns).copy(), self.notation)
        spots = np.argwhere(result.tags != b"")[:, ::-1]
        kinds, contents = result.contents_at(spots)
        for number, content in enumerate(contents):
            result.put(spots[kinds == number], turner.changed(content, matrix))
        if turner.kit is None:
            result.unwritten = move(self.may_join).copy()
        return result

    @property
    def may_join(self) -> Array:
        return self.turns == 0 if self.unwritten is None else self.unwritten

    def _note_turns(self, where: Any) -> None:
        if self.unwritten is not None:
            self.unwritten[where] = self.turns[where] == 0

    def content_at(self, cell: Cell) -> Content:
        tag = self.tags[cell[1], cell[0]].decode()
        return Content(self.notation.values.get(tag, tag), int(self.turns[cell[1], cell[0]]))

    def contents_at(self, spots: Array) -> tuple[Array, list[Content]]:
        """Return the different contents of those filled cells, and for each cell its place among them."""
        where = spots[:, 1], spots[:, 0]
        firsts, kinds = distinct_rows(np.column_stack([self.tags.view(np.uint32)[where], self.turns[where]]))
        return kinds, [self.content_at((column, line)) for column, line in spots[firsts].tolist()]

    def put(self, spots: Array, content: Content | None) -> None:
        """Fill or empty the (n, 2) cells. The notation grows until it can write the content."""
        tag = ""
        if content and len(spots):
            self.notation, tag = self.notation.holding(content)
        where = spots[:, 1], spots[:, 0]
        self.tags[where] = tag
        self.turns[where] = content.turn if content else 0
        self._note_turns(where)

    def drop_unused_entries(self) -> None:
        """Take out of the legend what `put` has added and no cell holds any more."""
        old = self.notation
        own = (word for word in old.stand_ins if OWN_KEY.fullmatch(word))
        if unused := {word for word in own if not (self.tags == old.stand_ins[word].encode()).any()}:
            self.notation = replace(old, legend={word: each for word, each in old.legend.items() if word not in unused})
            for word, stand_in in self.notation.stand_ins.items():  # Their numbers only fall, so none is hit twice.
                self.tags[self.tags == old.stand_ins[word].encode()] = stand_in

    def _matching(self, piece: str) -> Array:
        tag, turn = _parsed(piece)
        cells: Array = self.tags == tag.encode()
        return cells if piece == tag else cells & (self.turns == turn)

    def _box(self, corner: Cell, size: Cell) -> tuple[slice, slice]:
        (column, line) = corner
        (columns, lines) = size
        if min(*corner, *size) < 0 or column + columns > self.size[0] or line + lines > self.size[1]:
            raise IndexError(f"{columns} x {lines} cells at {corner} leave the map of {self.size[0]} x {self.size[1]}.")
        return slice(line, line + lines), slice(column, column + columns)


def _parsed(piece: str) -> tuple[str, int]:
    if (parsed := parse_piece(piece)) is None:
        raise ValueError(f'"{piece}" is no tag. {naming.TAG_RULE} One of {" ".join(TURNS)} may follow it.')
    return parsed
