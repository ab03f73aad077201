"""Pieces that choose themselves.

Every kind works alike: a cell's neighbours give it a code, and a table says which member stands there for each code,
and how it is turned. Only the codes differ.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np

from ...base.arrays import Array
from ...families.roles import Family, Member, fitting, member_of, members_of, pattern_of
from ..text.palette import Palette
from .planes import Plane, as_numbers, salt_of, scattered

# Lines and columns to the neighbour at the front, the right, the back and the left.
_SIDES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
# From a cell's corner point at the back left to the cells at its front right, back right, back left and front left.
_QUARTERS = ((0, 0), (-1, 0), (-1, -1), (0, -1))
_Table: TypeAlias = Mapping[int, tuple[Member, int]]


class Storey(NamedTuple):
    """The planes of a layer."""

    planes: list[Plane]
    first_cell: Array  # Its line, column and storey in the world.
    is_a_loop: bool  # Its last line meets its first.

    def holds(self, tags: Collection[str]) -> Array:
        """Tell for each cell whether one of those pieces stands in it."""
        wanted = as_numbers(sorted(tags))
        return np.asarray(np.any([np.isin(as_numbers(plane.tags), wanted) for plane in self.planes], axis=0))

    def padded(self, values: Array) -> Array:
        """Return the values with one more cell all around."""
        return np.pad(np.pad(values, ((1, 1), (0, 0)), "wrap" if self.is_a_loop else "constant"), ((0, 0), (1, 1)))

    def placed(self, owners: Collection[str]) -> Iterator[tuple[str, Plane, Array]]:
        """Yield each of those pieces with each plane that has it, and its cells there, all as they are now."""
        cells = ((tag, plane, as_numbers(plane.tags) == as_numbers(tag)) for tag in owners for plane in self.planes)
        yield from [each for each in cells if each[2].any()]

    def put(self, plane: Plane, cells: tuple[Array, ...], codes: Array, table: _Table) -> None:
        """Put into each cell what the table has for its code. A cell with another code stays as it is."""
        counts = np.zeros(max([int(codes.max(initial=0)), *table]) + 1, int)
        counts[list(table)] = [len(member) for member, _ in table.values()]
        rows = [(tag, (own + table[code][1]) % 4) for code in sorted(table) for tag, own in table[code][0]]
        found = np.flatnonzero(counts.take(codes))
        if len(found):
            cells, codes = tuple(each[found] for each in cells), codes[found]
            numbers = (np.cumsum(counts) - counts).take(codes)
            if counts.max() > 1:
                spots = np.column_stack(cells) + self.first_cell[:2]
                numbers += scattered(spots, salt_of(self.first_cell, 11)) % counts.take(codes)
            as_numbers(plane.tags)[cells] = as_numbers([tag for tag, _ in rows]).take(numbers)
            plane.orientations[cells] = np.array([turn for _, turn in rows], np.uint8).take(numbers)


def cover(storeys: Sequence[Storey], shifts: Array, palette: Palette) -> None:
    """Change each piece that has a cube or its like on top. `shifts` has each storey's place, in cells."""
    changes = []
    for storey, shift in zip(storeys, shifts):
        above = list(compress(storeys, np.abs(shifts - shift - (0, 0, 1)).max(axis=1) < 1e-4))
        for tag, plane, is_this in storey.placed(palette.covered) if above else ():
            member = member_of(palette.covered[tag])
            covers = {tag, *palette.cubes, *(own for own, _ in member)}
            cells = np.nonzero(is_this & np.any([each.holds(covers) for each in above], axis=0))
            changes.append((storey, plane, cells, member))
    for storey, plane, cells, member in changes:
        before = plane.orientations[cells]
        storey.put(plane, cells, np.zeros_like(before), {0: (member, 0)})
        plane.orientations[cells] = before // 4 * 4 + (before + plane.orientations[cells]) % 4


def join(storey: Storey, palette: Palette) -> None:
    """Give each piece that may join the member that reaches to its neighbours. Its code is their sides."""
    changes = []
    for tag, plane, is_this in storey.placed(palette.joins):
        is_met = storey.padded(storey.holds(_tags_met(tag, palette)))
        lines, columns = cells = np.nonzero(is_this & plane.may_join)
        codes = np.zeros(len(lines), np.uint8)
        for bit, (down, across) in enumerate(_SIDES.tolist()):
            codes |= is_met[lines + 1 + down, columns + 1 + across].astype(np.uint8) << bit
        changes.append((plane, cells, codes, _by_pattern("joins", palette.joins[tag])))
    for change in changes:
        storey.put(*change)


def _tags_met(tag: str, palette: Palette) -> set[str]:
    """Return the tags of the neighbours that the piece reaches out to."""
    joins = palette.joins[tag]
    met = {tag, *(own for _, member in members_of("joins", joins) for own, _ in member), *joins.get("with", ())}
    if joins.get("cubes"):  # Then it also meets every other family that meets cubes.
        met.update(palette.cubes, (other for other, theirs in palette.joins.items() if theirs.get("cubes")))
    return met


def _by_pattern(kind: str, family: Family) -> dict[int, tuple[Member, int]]:
    members = dict(members_of(kind, family))
    if kind == "joins" and "straight" in members:  # It can serve as an end.
        members.setdefault("end", members["straight"])
    fits = {pattern: fitting(kind, pattern) for pattern in range(1, 16)}
    return {pattern: (members[fit[0]], fit[1]) for pattern, fit in fits.items() if fit and fit[0] in members}


def turn_corners(storey: Storey, palette: Palette) -> None:
    """Give upright stairs that meet others across them a corner. The code is the quarters in which a cell is high."""
    changes = []
    for tag, plane, is_this in storey.placed(palette.corners):
        family = palette.corners[tag]
        rises = np.zeros(plane.tags.shape, np.uint8)  # 1 more than the side to which each of the family rises.
        for other, their_plane, is_that in storey.placed(palette.corners.keys() & {tag, *family.get("with", ())}):
            sides = ((their_plane.orientations + np.uint8(6 - own_turn(other, palette))) & 3) + np.uint8(1)
            rises += (sides - rises) * (is_that & (their_plane.orientations < 4))  # A masked copy is much slower.
        cells = np.divmod(np.flatnonzero(is_this & (plane.orientations < 4)), plane.tags.shape[1])
        own = (plane.orientations[cells].astype(int) + 2 - own_turn(tag, palette)) & 3
        changes.append((plane, cells, _high_quarters(storey.padded(rises), cells, own), _by_pattern("corners", family)))
    for change in changes:
        storey.put(*change)


def own_turn(tag: str, palette: Palette) -> int:
    """Return the turn with which the piece itself rises to the back."""
    return dict(member_of(palette.corners.get(tag, {}).get("straight", tag))).get(tag, 0)


def _high_quarters(rises: Array, cells: tuple[Array, ...], own: Array) -> Array:
    """A piece stays straight where the one beside it goes on straight, or the row would get a notch."""
    firsts = (cells[0] + 1) * rises.shape[1] + cells[1] + 1
    steps = _SIDES @ (rises.shape[1], 1)

    def at(side: Array) -> Array:
        return np.asarray(rises.take(firsts + steps.take(side & 3)).astype(int) - 1)

    halves = np.array([pattern_of("corners", "straight", side + 2) for side in range(4)])
    behind, in_front = at(own), at(own + 2)
    is_outer = (behind >= 0) & ((behind - own) & 1 > 0) & (at(behind + 2) != own)
    is_inner = (in_front >= 0) & ((in_front - own) & 1 > 0) & (at(in_front) != own)
    corners = halves[own] & halves[behind], halves[own] | halves[in_front]
    return np.asarray(np.select([is_outer, is_inner], corners, halves[own]))


def terrains(storey: Storey, palette: Palette) -> Iterator[tuple[Plane, Array, list[Plane]]]:
    """Yield, for each terrain: a plane that it is painted in, its cells there, and the planes that stand for them.

    Those lie half a cell to the left and the back, and so the storey must have a spare line and column. The code of a
    corner point is the quarters around it that are painted.
    """
    for tag, plane, is_this in storey.placed(palette.terrains):
        family = {"ground": tag, **palette.terrains[tag]}
        is_painted = is_this & plane.may_join
        codes = _painted_quarters(storey.padded(is_painted))
        if "with" in family:
            codes |= _painted_quarters(storey.padded(storey.holds(family["with"]))) * (codes > 0)
        table = _by_pattern("terrain", family)
        parts = [codes]
        if "diagonal" not in family and (is_split := (codes == 0b0101) | (codes == 0b1010)).any():
            parts = [np.where(is_split, codes & 0b0011, codes), (codes & 0b1100) * is_split]
        planes = [Plane(*map(np.zeros_like, plane)) for _ in parts]
        for own, part in zip(planes, parts):
            cells = np.nonzero(part)
            storey.put(own, cells, part[cells], table)
        yield plane, is_painted, planes


def _painted_quarters(is_painted: Array) -> Array:
    lines, columns = np.subtract(is_painted.shape, 2)
    codes = np.zeros((lines, columns), np.uint8)
    for bit, (down, across) in enumerate(_QUARTERS):
        codes |= is_painted[1 + down :, 1 + across :][:lines, :columns].astype(np.uint8) << bit
    return codes
