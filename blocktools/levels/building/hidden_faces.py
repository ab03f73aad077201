"""The triangles that neighbours hide.

    +-------+-------+
    | stone | slab  |     The slab covers only half of the stone's side, so the stone's two triangles there stay.
    |      >|<------+     The stone covers all of the slab's side, so the slab's two go.
    +-------+-------+

A triangle is hidden if it lies in a side of its cell, facing out, and a closed opaque piece in the next cell covers all
of it. A piece such as water also hides the faces of its like.

Triangles are compared once for each pair of different sides that meet, of which a level has few. Each outcome is a
mask: which of that side's triangles are hidden. A placement has six masks, and those with the same six share a remnant.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, owners, pick_runs, spread, starts_of
from ...base.distinct_rows import distinct_rows
from ...mesh.geometry import Geometry
from ...mesh.materials import Material
from .layout import Layout
from .triangles import areas, covered, unpaired

_STEPS = 2**13 * 3  # Of a cell: points that round to the same one are the same.
_BATCH = 100_000  # Placements.
_SIDES = [(axis, end) for axis in range(3) for end in (0, 1)]  # Side n ^ 1 is opposite side n.


@dataclass(frozen=True)
class Remnants:
    """What is left of the placements. Those that are alike share a remnant."""

    placements: Array  # Those of which anything is left.
    remnant_of: Array  # For each of those.
    variants: Array  # (remnants,)
    kept: Array  # For each triangle of those variants, end to end.


@dataclass(frozen=True)
class _Triangles:
    """The triangles of all variants, end to end."""

    variants: Array  # (n,)
    sides: Array  # (n,): the side of the cell in which each can be hidden, or -1.
    corners: Array  # (n, 3, 2) whole numbers: within that side.
    are_solid: Array  # (n,): whether each belongs to a closed opaque piece, and so hides others.


class _Patterns(NamedTuple):
    """The different sets of triangles that the variants have in one side, from the empty set up by area."""

    triangles: list[Array]
    of_variant: Array


class _Masks:
    """Each different outcome for a side, by a number. Mask 0 hides nothing."""

    def __init__(self) -> None:
        self._numbers = {b"": 0}

    def __len__(self) -> int:
        return len(self._numbers)

    def number_of(self, is_hidden: Array) -> int:
        return self._numbers.setdefault(is_hidden.tobytes() if is_hidden.any() else b"", len(self._numbers))

    def hidden_counts(self) -> Array:
        return np.array([sum(mask) for mask in self._numbers], np.int32)

    def hide(self, numbers: Array, ranks: Array) -> Array:
        """Return whether each of those masks hides the triangle that has that place in its side."""
        switches = np.frombuffer(b"".join(self._numbers) + b"\0", bool)  # The last one serves mask 0.
        starts = starts_of([len(mask) for mask in self._numbers])
        return np.asarray(switches[np.where(numbers > 0, starts[numbers] + ranks, -1)])


def find_remnants(layout: Layout, shapes: Geometry, materials: Sequence[Material], merging: Array) -> Remnants:
    """Return what is left of each placement.

    `shapes` has a piece for each variant, turned. `merging` has a switch for each variant that hides its like.
    """
    triangles = _classify(layout, shapes, materials, merging)
    masks = _Masks()
    mask_of = np.zeros((len(layout.variants), len(_SIDES)), np.uint8)  # For each placement and side.
    for side in range(len(_SIDES)):
        for batch, numbers in _masks_of_side(layout, triangles, merging, side, masks):
            mask_of = mask_of.astype(np.min_scalar_type(len(masks)), copy=False)
            mask_of[batch, side] = numbers

    placements = _not_wholly_hidden(layout, shapes, masks, mask_of)
    firsts, remnant_of = distinct_rows(np.column_stack([layout.variants[placements], mask_of[placements]]))
    examples = placements[firsts]  # One placement for each remnant.
    own, starts = pick_runs(shapes.triangle_starts, layout.variants[examples])
    sides = triangles.sides[own]
    numbers = mask_of[spread(examples, starts), sides] * (sides >= 0)
    is_hidden = masks.hide(numbers, _ranks_in_their_sides(triangles)[own])
    return Remnants(placements, remnant_of, layout.variants[examples], ~is_hidden)


def _batches(layout: Layout) -> list[slice]:
    return [slice(first, first + _BATCH) for first in range(0, len(layout.variants), _BATCH)]


def _masks_of_side(
    layout: Layout, triangles: _Triangles, merging: Array, side: int, masks: _Masks
) -> Iterator[tuple[slice, Array]]:
    """Yield each batch of placements with the numbers of their masks for that side."""
    faces_this_way = triangles.sides == side
    faces_back = triangles.sides == side ^ 1
    own = _patterns(triangles, faces_this_way, len(merging))
    solid = _patterns(triangles, faces_back & triangles.are_solid, len(merging))
    alike = _patterns(triangles, faces_back & merging[triangles.variants], len(merging))
    solid_next_to = _greatest_next_to(layout, side, solid.of_variant)
    alike_next_to = _like_next_to(layout, side, merging, alike.of_variant)

    number_of_meeting: dict[tuple[int, ...], int] = {}

    def number_of(meeting: tuple[int, ...]) -> int:
        if meeting not in number_of_meeting:
            faces = own.triangles[meeting[0]]
            is_hidden = covered(faces, solid.triangles[meeting[1]]) | covered(faces, alike.triangles[meeting[2]])
            number_of_meeting[meeting] = masks.number_of(is_hidden)
        return number_of_meeting[meeting]

    for batch in _batches(layout):
        meetings = np.column_stack([own.of_variant[layout.variants[batch]], solid_next_to(batch), alike_next_to(batch)])
        firsts, kinds = distinct_rows(meetings)
        yield batch, np.array([number_of(tuple(meeting)) for meeting in meetings[firsts].tolist()])[kinds]


def _not_wholly_hidden(layout: Layout, shapes: Geometry, masks: _Masks, mask_of: Array) -> Array:
    """Return the placements that have more triangles than their masks hide."""
    hidden = masks.hidden_counts()
    sizes = np.diff(shapes.triangle_starts)
    shows = [hidden[mask_of[batch]].sum(axis=1) < sizes[layout.variants[batch]] for batch in _batches(layout)]
    return np.flatnonzero(np.concatenate(shows))


def _ranks_in_their_sides(triangles: _Triangles) -> Array:
    """Return each triangle's place among those of its variant that lie in the same side."""
    ranks = np.zeros(len(triangles.sides), np.int64)
    for side in range(len(_SIDES)):
        own = np.flatnonzero(triangles.sides == side)
        variants = triangles.variants[own]
        ranks[own] = np.arange(len(own)) - np.searchsorted(variants, variants)
    return ranks


def _classify(layout: Layout, shapes: Geometry, materials: Sequence[Material], merging: Array) -> _Triangles:
    in_cell = (shapes.points - layout.floor_center) / layout.size + (0.5, 0.5, 0)
    corners = np.rint(in_cell.clip(-1000, 1000) * _STEPS).astype(np.int64)[shapes.corner_points[shapes.triangles]]
    variants = owners(shapes.triangle_starts)
    are_opaque = np.array([material.alpha == "opaque" for material in materials])[shapes.materials]
    are_double_sided = np.array([material.double_sided for material in materials])[shapes.materials]
    are_solid = are_opaque & _are_closed(corners[are_opaque], variants[are_opaque], len(shapes))[variants]
    # The back of a double-sided triangle shows through its own piece, unless that is solid or one with its like.
    can_be_hidden = are_solid | ~are_double_sided | merging[variants]

    sides = np.full(len(corners), -1)
    in_their_sides = np.zeros((len(corners), 3, 2), np.int64)
    for side, (axis, end) in enumerate(_SIDES):
        there = np.flatnonzero((corners[:, :, axis] == end * _STEPS).all(axis=1) & can_be_hidden)
        # Both sides of a pair are seen from the greater end, with what faces outwards running counter-clockwise.
        seen = corners[there][:, :: 1 if end else -1][:, :, [(axis + 1) % 3, (axis + 2) % 3]]
        faces_out = areas(seen) > 0
        sides[there[faces_out]] = side
        in_their_sides[there[faces_out]] = seen[faces_out]
    return _Triangles(variants, sides, in_their_sides, are_solid)


def _are_closed(corners: Array, variants: Array, count: int) -> Array:
    """Return for each variant whether these triangles enclose a volume.

    Through an open piece, such as a wall of one face, one would look at its neighbour from behind that face.
    """
    ends = np.dstack([corners, np.repeat(variants[:, None], 3, axis=1)])  # With its variant, a point is no other's.
    edges = np.stack([ends, np.roll(ends, -1, axis=1)], axis=2).reshape(-1, 2, 4)
    has_a_rim = np.bincount(edges[unpaired(edges), 0, 3], minlength=count) > 0
    a, b, c = corners.astype(np.float64).transpose(1, 0, 2)
    volumes = np.bincount(variants, (np.cross(a, b) * c).sum(axis=1), count)
    return np.asarray(~has_a_rim & (volumes > 0))


def _patterns(triangles: _Triangles, chosen: Array, variant_count: int) -> _Patterns:
    cuts = np.searchsorted(triangles.variants[chosen], np.arange(1, variant_count))
    keys = [own.tobytes() for own in np.split(triangles.corners[chosen], cuts)]
    patterns = {key: np.frombuffer(key, np.int64).reshape(-1, 3, 2) for key in (b"", *keys)}
    by_area = sorted(patterns, key=lambda key: areas(patterns[key]).sum())
    numbers = {key: number for number, key in enumerate(by_area)}
    return _Patterns([patterns[key] for key in by_area], np.array([numbers[key] for key in keys], np.int32))


def _like_next_to(layout: Layout, side: int, merging: Array, patterns: Array) -> Callable[[slice], Array]:
    """Return a function that gives, for some placements, the pattern of a merging neighbour with their tag, or 0."""
    if not merging.any():
        return lambda batch: np.zeros_like(layout.variants[batch])
    tag_of = np.append(np.unique(layout.tags, return_inverse=True)[1], -1)  # The last is that of no neighbour.
    merging_next_to = _greatest_next_to(layout, side, np.arange(1, len(merging) + 1) * merging)

    def like_next_to(batch: slice) -> Array:
        neighbours = merging_next_to(batch).astype(int) - 1
        return np.where(tag_of[neighbours] == tag_of[layout.variants[batch]], patterns[neighbours], 0)

    return like_next_to


def _greatest_next_to(layout: Layout, side: int, values: Array) -> Callable[[slice], Array]:
    """Return a function that gives, for some placements, the greatest value of the variants past that side, or 0."""
    axis, end = _SIDES[side]
    frames = layout.frames
    planes, lines, columns = layout.cells
    if axis == 1 and frames and not layout.bent:  # Rigid lines part on a curve.
        return lambda batch: np.zeros_like(planes[batch])

    # Planes at one height and offset share their cells, in a slot. An empty last slot, line and column lie all around.
    shifts = np.rint(layout.shifts / layout.size * _STEPS).astype(np.int64)
    slots = {shift: slot for slot, shift in enumerate(dict.fromkeys(map(tuple, shifts.tolist())))}
    values = np.append(values, values.dtype.type(0)).astype(np.min_scalar_type(values.max()))
    greatest = np.zeros(np.add((len(slots), *layout.grid.shape[1:]), 1), values.dtype)
    for shift, variants in zip(shifts.tolist(), layout.grid):
        cells = greatest[slots[tuple(shift)], :-1, :-1]
        np.maximum(cells, values[variants], out=cells)

    across, back, up = np.eye(3, dtype=int)[axis] * (1 if end else -1)
    next_shifts = shifts + np.array([0, 0, up * _STEPS])
    next_slot = np.array([slots.get(tuple(shift), -1) for shift in next_shifts.tolist()])
    around = frames.lines if frames and frames.closed else greatest.shape[1]
    return lambda batch: greatest[next_slot[planes[batch]], (lines[batch] - back) % around, columns[batch] + across]
