"""Pieces that are taken out of a level, or are to go into one: a selection, the clipboard, or a stamp."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.distinct_rows import distinct_rows
from ...mesh.orientations import quarter_turns
from ..text.contents import Content
from ..text.props import Prop
from ..text.turning import MIRRORS, Turner

_BODILESS = Content.of_value({"marker": "prop"})


class Place(NamedTuple):
    """Which of a storey's layers a piece lies in. It keeps that, since pieces join only within a layer."""

    name: str = ""
    solid: bool = True
    rank: int = 0  # Among the storey's layers that are alike in those two.


class Kind(NamedTuple):
    content: Content
    place: Place = Place()
    prop: Prop | None = None  # If it is one: as it stands from the middle of its cell.

    @classmethod
    def of_prop(cls, prop: Prop) -> "Kind":
        return cls(Content.of_piece(prop.piece, 0) if prop.piece else _BODILESS, Place(), prop)


@dataclass(frozen=True, eq=False)
class Clip:
    cells: Array  # (n, 3) int: each piece's cell. Several may share one.
    numbers: Array  # (n,): its place in `kinds`.
    kinds: Sequence[Kind]

    @classmethod
    def of(cls, parts: Sequence[tuple[Kind, Array]]) -> "Clip":
        """Return the clip that has each kind in its cells."""
        kinds = list(dict.fromkeys(kind for kind, cells in parts if len(cells)))
        number_of = {kind: number for number, kind in enumerate(kinds)}
        numbers = np.repeat([number_of.get(kind, 0) for kind, _ in parts], [len(cells) for _, cells in parts])
        return cls(np.concatenate([np.zeros((0, 3), int), *(cells for _, cells in parts)]), numbers.astype(int), kinds)

    def __len__(self) -> int:
        return len(self.cells)

    def parts(self) -> Iterator[tuple[Kind, Array]]:
        in_order = self.cells[np.argsort(self.numbers, kind="stable")]
        return zip(self.kinds, np.split(in_order, np.cumsum(np.bincount(self.numbers, minlength=len(self.kinds)))))

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """Its least and its greatest cell."""
        columns = np.ascontiguousarray(self.cells.T) if len(self) else np.zeros((3, 1), int)
        return columns.min(axis=1), columns.max(axis=1)

    @cached_property
    def foot(self) -> Array:
        """The cell by which it is placed: the middle of its lowest storey, as a tree's trunk is."""
        lowest = self.cells[self.cells[:, 2] == self.bounds[0][2]]
        return np.asarray((lowest.min(axis=0) + lowest.max(axis=0)) // 2) if len(self) else np.zeros(3, int)

    def only(self, is_kept: Array) -> "Clip":
        return Clip.of(list(Clip(self.cells[is_kept], self.numbers[is_kept], self.kinds).parts()))

    def split(self) -> tuple["Clip", "Clip"]:
        """Return what is in cells, and the props."""
        is_a_prop = np.array([kind.prop is not None for kind in self.kinds], bool)[self.numbers]
        return (self.only(~is_a_prop), self.only(is_a_prop)) if is_a_prop.any() else (self, NOTHING)

    def with_only(self, content: Content) -> "Clip":
        return Clip.of([(kind, cells) for kind, cells in self.parts() if kind.content == content and not kind.prop])

    def joined(self, other: "Clip") -> "Clip":
        return Clip.of([*self.parts(), *other.without(self).parts()])

    def without(self, other: "Clip") -> "Clip":
        return self.only(~self.are_in(other))

    def are_in(self, other: "Clip") -> Array:
        """Tell for each piece whether the other has it in the same cell, in whatever layer."""
        numbering: dict[object, int] = {}
        rows = []
        for clip in (self, other):
            numbers = [numbering.setdefault(kind._replace(place=Place()), len(numbering)) for kind in clip.kinds]
            rows.append(np.column_stack([clip.cells, np.array(numbers, int)[clip.numbers]]))
        both = np.vstack(rows)
        _, same = distinct_rows(both - both.min(axis=0, initial=0))
        return np.isin(same[: len(self)], same[len(self) :])

    def moved(self, shift: Array) -> "Clip":
        return replace(self, cells=self.cells + shift)

    def turned(self, quarters: int, turner: Turner) -> "Clip":
        """Return it turned counter-clockwise from above, about its middle or as near to that as cells allow."""
        return self._changed(quarter_turns(2, quarters), turner)

    def mirrored(self, axis: str, turner: Turner) -> "Clip":
        return self._changed(MIRRORS[axis], turner)

    def with_kinds(self, change: Callable[[Kind], Kind]) -> "Clip":
        return Clip.of([(change(kind), cells) for kind, cells in self.parts()])

    def _changed(self, matrix: Array, turner: Turner) -> "Clip":
        low, high = self.bounds
        ends = np.sort(np.array([low, high]) @ matrix.T, axis=0)
        # Rounding towards zero makes a second quarter turn undo the first one's half cell.
        shift = low + np.trunc((high - low - (ends[1] - ends[0])) / 2).astype(int) - ends[0]
        turned = replace(self, cells=self.cells @ matrix.T + shift)
        props = [kind.prop for kind in self.kinds if kind.prop]
        changed = dict(zip(props, turner.props_changed(props, matrix)))

        def change(kind: Kind) -> Kind:
            return (
                Kind.of_prop(changed[kind.prop])
                if kind.prop
                else Kind(turner.changed(kind.content, matrix), kind.place)
            )

        return turned.with_kinds(change)

    def outline(self) -> Array:
        """Return the edges of the body that its cells make, as (n * 2, 3) corners of cells."""
        low, high = self.bounds
        filled = np.zeros(high - low + 3, bool)
        filled[tuple((self.cells - low + 1).T)] = True
        lines = []
        for axis in range(3):
            own = np.moveaxis(filled, axis, 0)
            a, b, c, d = own[:, :-1, :-1], own[:, 1:, :-1], own[:, 1:, 1:], own[:, :-1, 1:]
            is_an_edge = ~(((a == b) & (c == d)) | ((a == d) & (b == c)))
            ends = np.argwhere(np.moveaxis(is_an_edge[1:] != is_an_edge[:-1], 0, -1))  # They come in pairs.
            lines.append(np.insert(ends[:, :2], axis, ends[:, 2], axis=1))
        return np.asarray(np.concatenate(lines) + low)


NOTHING = Clip.of([])
