"""A map: the view from above, with a tag and a turn in each cell."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ...base.arrays import Array
from ...files.reading import read_text
from ...kit import naming
from ...kit.piece_references import TURNS
from .map_reader import read_cells
from .notation import Notation, check_size, parse_piece, piece_text

Cell: TypeAlias = tuple[int, int]  # Column and line, from 0 at the top left.
_PLAIN = Notation()


@dataclass(eq=False)
class Map:
    """A grid of cells. Its methods take and give a piece as a map writes it: `"A1"`, `"A1>"`, or `""` for none."""

    tags: Array  # (lines, columns) "S4", empty where there is no piece
    turns: Array  # (lines, columns) uint8: quarter turns, counter-clockwise
    notation: Notation = field(default_factory=Notation)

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
        return cls.parse(read_text(Path(path)), notation, known, str(path))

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
        return int(cells.sum())

    def fill(self, corner: Cell, size: Cell, piece: str) -> None:
        box = self._box(corner, size)
        self.tags[box], self.turns[box] = _parsed(piece)

    def copy(self, corner: Cell = (0, 0), size: Cell | None = None) -> "Map":
        """Return a box of cells as a map of its own. Without a size, it reaches from the corner to the end."""
        box = self._box(corner, size or (self.size[0] - corner[0], self.size[1] - corner[1]))
        return Map(self.tags[box].copy(), self.turns[box].copy(), self.notation)

    def paste(self, corner: Cell, other: "Map", clear: bool = True) -> None:
        """Put another map into this one, which grows to hold it.

        With `clear` off, its empty cells leave what is there.
        """
        other = other.copy()  # It may be this map.
        columns, lines = np.maximum(self.size, np.add(corner, other.size)).tolist()
        if min(corner) >= 0 and (columns, lines) != self.size:
            grown = Map.empty(columns, lines)
            grown.paste((0, 0), self)
            self.tags = grown.tags
            self.turns = grown.turns
        box = self._box(corner, other.size)
        cells = (other.tags != b"") | clear
        self.tags[box][cells] = other.tags[cells]
        self.turns[box][cells] = other.turns[cells]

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
