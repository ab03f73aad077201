"""From a layer's map to planes that hold one piece in each cell, with the legend's choices made."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...kit.findings import refusal
from ...mesh import orientations
from ..text.legend import Entry
from ..text.maps import Map
from ..text.notation import ENTRY, HELD, check_size
from ..text.palette import Palette

_A_STOREY = 0x3C6EF372  # What it adds to the salt of a choice.


class Plane(NamedTuple):
    tags: Array  # (lines, columns) "S4"
    orientations: Array  # uint8
    may_join: Array  # Switches: no turn was written.


class Mark(NamedTuple):
    entry: Entry
    line: int
    column: int
    orientation: int
    depth: int = 0  # Of a piece: which of its layer's planes it is in.


@dataclass
class Planes:
    """The planes of one layer. There is at least one."""

    palette: Palette
    place: str
    first_cell: Array  # Its first cell's line, column and storey in the world, from which choices follow.
    planes: list[Plane] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)  # Its markers, and its pieces that have details.

    @classmethod
    def of(cls, map_: Map, palette: Palette, place: str, first_cell: Array) -> "Planes":
        result = cls(
            palette, place, first_cell, [Plane(np.array(map_.tags, "S4"), map_.turns % HELD, map_.may_join.copy())]
        )
        written = as_numbers(map_.tags)
        ways = map_.turns % HELD + np.uint8(HELD) * ~map_.may_join
        different_ways = np.flatnonzero(np.bincount(ways.ravel())).tolist() if ways.any() else [0]
        for word, stand_in in map_.notation.stand_ins.items():
            entry = map_.notation.legend[word]
            is_this = written == as_numbers(stand_in)
            assert isinstance(entry, Entry)
            assert stand_in.startswith(ENTRY)
            if not is_this.any():
                continue
            check_size(place, *map_.size, entry.depth)
            np.copyto(as_numbers(result.planes[0].tags), 0, where=is_this)
            for way in different_ways:
                if (cells := is_this & (ways == way)).any():
                    result._place(entry, cells, way, 0, 0)
        return result

    def _place(self, entry: Entry, cells: Array, turns: int, depth: int, salt: int) -> int:
        """Put what the entry means where `cells` is on, from the plane `depth` on. Return the first free plane then.

        `turns` has HELD added if the map has written it. `salt` differs for each choice within one entry, so that
        those do not all choose alike.
        """
        if entry.choices:
            chosen = np.full(cells.shape, -1, np.int32)
            numbers = scattered(np.argwhere(cells) + self.first_cell[:2], salt_of(self.first_cell, salt))
            chosen[cells] = numbers % len(entry.choices)
            choices = enumerate(entry.choices)
            return max(self._place(each, chosen == number, turns, depth, salt * 31 + 7) for number, each in choices)
        for number, each in enumerate(entry.stack):
            depth = self._place(each, cells, turns, depth, salt * 31 + number + 1)
        if entry.marker:
            self._mark(entry, cells, turns)
        if entry.piece:
            self._put(entry, cells, turns, depth)
            if entry.acts or not entry.parts:
                self._mark(entry, cells, turns, depth)
            return depth + 1
        return depth

    def _mark(self, entry: Entry, cells: Array, turns: int, depth: int = 0) -> None:
        check_markers(len(self.marks) + int(np.count_nonzero(cells)), self.place)
        orientation = orientations.turned(entry.orientation or 0, turns)
        self.marks += (Mark(entry, line, column, orientation, depth) for line, column in np.argwhere(cells).tolist())

    def _put(self, entry: Entry, cells: Array, turns: int, depth: int) -> None:
        try:
            tag, own_turn = self.palette.find(entry.piece)
        except LookupError as error:
            raise refusal("unknown-tag", self.place, *error.args) from None
        if depth == len(self.planes):
            self.planes.append(Plane(*map(np.zeros_like, self.planes[0])))
        plane = self.planes[depth]
        orientation = orientations.turned(entry.orientation or 0, turns + (own_turn or 0))
        np.copyto(as_numbers(plane.tags), as_numbers(tag), where=cells)
        np.copyto(plane.orientations, np.uint8(orientation), where=cells)
        np.copyto(plane.may_join, own_turn is None and entry.orientation is None and turns < HELD, where=cells)


def as_numbers(tags: Array | str | list[str]) -> Array:
    """Return a view of each tag's four bytes as one number, which NumPy compares ten times as fast."""
    return np.asarray(tags, "S4").view(np.uint32)


def check_markers(count: int, place: str) -> None:
    if count > limits.MARKERS:
        raise refusal(
            "too-large", place, f"It has over {limits.MARKERS:,} markers and named cells.", "Use plain pieces."
        )


def salt_of(first_cell: Array, salt: int) -> int:
    return salt + _A_STOREY * int(first_cell[2])


def scattered(cells: Array, salt: int) -> Array:
    """Return for each cell a number that looks random, and follows from its place alone."""
    keys = (cells.astype(np.uint64) * np.array([0x9E3779B1, 0x85EBCA6B << 16], np.uint64)).sum(axis=1)
    keys += np.uint64(salt % 2**32)
    for _ in range(2):
        keys = (keys ^ keys >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray((keys >> np.uint64(33)).astype(np.int64))
