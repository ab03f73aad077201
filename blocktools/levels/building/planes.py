"""From a layer's map to planes that hold one piece in each cell, with choices made and families joined."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...kit.findings import refusal
from ...kit.piece_settings import ROLES
from ...mesh import orientations
from ..text.legend import Entry
from ..text.maps import Map
from ..text.notation import ENTRY, HELD, parse_piece
from ..text.palette import Palette

# Lines and columns to the neighbour at the front, the right, the back and the left.
_SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))


class Plane(NamedTuple):
    tags: Array  # (lines, columns) "S4"
    orientations: Array  # uint8
    may_join: Array  # Switches: no turn was written.


class Mark(NamedTuple):
    entry: Entry
    line: int
    column: int
    orientation: int


@dataclass
class Planes:
    """Of one layer. There is at least one."""

    palette: Palette
    place: str
    planes: list[Plane] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    @classmethod
    def of(cls, map_: Map, palette: Palette, place: str) -> "Planes":
        result = cls(palette, place, [Plane(np.array(map_.tags, "S4"), map_.turns % HELD, map_.turns == 0)])
        for word, stand_in in map_.notation.stand_ins.items():
            entry, cells = map_.notation.legend[word], map_.tags == stand_in.encode()
            assert isinstance(entry, Entry) and stand_in.startswith(ENTRY)
            result.planes[0].tags[cells] = b""
            for turns in np.unique(map_.turns[cells]).tolist():
                result._place(entry, np.argwhere(cells & (map_.turns == turns)), turns, 0, 0)
        return result

    def _place(self, entry: Entry, cells: Array, turns: int, depth: int, salt: int) -> int:
        """Returns the first plane that is still free in those cells."""
        for number, each in enumerate(entry.stack):
            depth = self._place(each, cells, turns, depth, salt * 31 + number + 1)
        if entry.choices:
            chosen = _scattered(cells, salt) % len(entry.choices)
            return max(
                self._place(each, cells[chosen == n], turns, depth, salt * 31 + 7)
                for n, each in enumerate(entry.choices)
            )
        if entry.marker:
            if len(self.marks) + len(cells) > limits.MARKERS:
                raise refusal(
                    "too-large", self.place, f"It has over {limits.MARKERS:,} markers.", "Use pieces for them."
                )
            orientation = orientations.turned(entry.orientation or 0, turns)
            self.marks += (Mark(entry, line, column, orientation) for line, column in cells.tolist())
        if not entry.piece:
            return depth
        try:
            tag, own = self.palette.find(entry.piece)
        except LookupError as error:
            raise refusal("unknown-tag", self.place, *error.args) from None
        if depth == len(self.planes):
            self.planes.append(Plane(*map(np.zeros_like, self.planes[0])))
        plane, where = self.planes[depth], tuple(cells.T)
        plane.tags[where], plane.orientations[where] = (
            tag,
            orientations.turned(entry.orientation or 0, turns + (own or 0)),
        )
        plane.may_join[where] = own is None and entry.orientation is None and not turns
        return depth + 1


def _scattered(cells: Array, salt: int) -> Array:
    """A number that looks random, and follows from a cell's place alone."""
    keys = (cells.astype(np.uint64) * np.array([0x9E3779B1, 0x85EBCA6B << 16], np.uint64)).sum(axis=1)
    keys += np.uint64(salt % 2**32)
    for _ in range(2):
        keys = (keys ^ keys >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray((keys >> np.uint64(33)).astype(np.int64))


def join_families(planes: list[Plane], palette: Palette, is_a_loop: bool) -> None:
    """Each piece that may join becomes the one of its family that fits its four neighbours."""
    before = np.array([plane.tags for plane in planes]) if palette.joins else np.zeros(0, "S4")
    for tag, joins in palette.joins.items():
        if not (present := before == tag.encode()).any():
            continue
        family = {role: piece for role in ROLES if (piece := parse_piece(joins.get(role, ""))) and piece[0]}
        friends = {tag, *(member for member, _ in family.values()), *joins.get("with", ())}
        if joins.get("cubes"):  # Then it also meets every other family that does.
            friends |= {*palette.cubes, *(other for other, theirs in palette.joins.items() if theirs.get("cubes"))}
        near = np.isin(before, np.array(sorted(friends), "S4")).any(axis=0)
        near = np.pad(np.pad(near, ((1, 1), (0, 0)), "wrap" if is_a_loop else "constant"), ((0, 0), (1, 1)))
        for plane, own in zip(planes, present):
            lines, columns = np.nonzero(own & plane.may_join)
            sides = sum(
                near[lines + 1 + down, columns + 1 + across].astype(int) << n for n, (down, across) in enumerate(_SIDES)
            )
            tags, turns = _fitting(tag, family)
            plane.tags[lines, columns], plane.orientations[lines, columns] = tags[sides], turns[sides]


def _fitting(tag: str, family: dict[str, tuple[str, int]]) -> tuple[Array, Array]:
    """The tag and turn for each set of sides, as bits. Without an end, a straight piece serves."""
    tags, turns = np.full(16, tag, "S4"), np.zeros(16, np.uint8)
    for role, sides in ROLES.items():
        member, own = family.get(role) or (family.get("straight") if role == "end" else None) or ("", 0)
        for turn in reversed(range(4)) if member else ():
            bits = sum(1 << (side + turn) % 4 for side in sides)
            tags[bits], turns[bits] = member, (turn + own) % 4
    return tags, turns
