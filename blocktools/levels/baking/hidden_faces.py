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

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ...base.arrays import Array, pick_runs, spread, starts_of
from ...base.distinct_rows import distinct_rows
from .neighbours import SIDES, Cells, Neighbours
from .sides import Sides
from .triangles import covered

_BATCH = 100_000  # Placements.


@dataclass(frozen=True)
class Remnants:
    """What is left of the placements. Those that are alike share a remnant."""

    cells: Cells  # Of those of which anything is left.
    remnant_of: Array  # For each of those.
    variants: Array  # (remnants,)
    kept: Array  # For each triangle of those variants, end to end.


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


def find_remnants(neighbours: Neighbours, sides: Sides, chosen: Array) -> Remnants | None:
    """Return what is left of the chosen triangles in each placement, if anything is."""
    layout = neighbours.layout
    sizes = np.bincount(sides.variants[chosen], minlength=len(layout.tags))
    cells = layout.cells_of(np.flatnonzero(sizes))
    variants = layout.grid[cells]
    if not len(variants):
        return None
    masks = _Masks()
    mask_of = np.zeros((len(variants), len(SIDES)), np.uint8)  # For each placement and side.
    for side in range(len(SIDES)):
        for batch, numbers in _masks_of_side(neighbours, cells, variants, sides, chosen, side, masks):
            mask_of = mask_of.astype(np.min_scalar_type(len(masks)), copy=False)
            mask_of[batch, side] = numbers

    hidden = masks.hidden_counts()
    shows = [hidden[mask_of[batch]].sum(axis=1) < sizes[variants[batch]] for batch in _batches(len(variants))]
    left = np.flatnonzero(np.concatenate(shows))
    if not len(left):
        return None
    firsts, remnant_of = distinct_rows(np.column_stack([variants[left], mask_of[left]]))
    examples = left[firsts]  # One placement for each remnant.
    own, starts = pick_runs(starts_of(np.bincount(sides.variants, minlength=len(sizes))), variants[examples])
    own_sides = np.where(chosen, sides.sides, -1)
    numbers = mask_of[spread(examples, starts), own_sides[own]] * (own_sides[own] >= 0)
    is_hidden = masks.hide(numbers, _ranks_in_their_sides(sides.variants, own_sides)[own])
    return Remnants(tuple(each[left] for each in cells), remnant_of, variants[examples], chosen[own] & ~is_hidden)


def _batches(count: int) -> list[slice]:
    return [slice(first, first + _BATCH) for first in range(0, count, _BATCH)]


def _masks_of_side(
    neighbours: Neighbours, cells: Cells, variants: Array, sides: Sides, chosen: Array, side: int, masks: _Masks
) -> Iterator[tuple[slice, Array]]:
    """Yield each batch of placements with the numbers of their masks for that side."""
    own, solid, alike = sides.own(side, chosen), sides.solid_cover(side), sides.like_cover(side)
    number_of_meeting: dict[tuple[int, ...], int] = {}

    def number_of(meeting: tuple[int, ...]) -> int:
        if meeting not in number_of_meeting:
            faces = own.triangles[meeting[0]]
            is_hidden = covered(faces, solid.triangles[meeting[1]]) | covered(faces, alike.triangles[meeting[2]])
            number_of_meeting[meeting] = masks.number_of(is_hidden)
        return number_of_meeting[meeting]

    for batch in _batches(len(variants)):
        others = list(neighbours.past(side, tuple(each[batch] for each in cells)))
        bodies = sides.bodies[variants[batch]]
        solids = (solid.of_variant[each] for each in others)
        likes = (alike.of_variant[each] * (sides.bodies[each] == bodies) for each in others)
        covers = reduce(np.maximum, solids), reduce(np.maximum, likes)
        meetings = np.column_stack([own.of_variant[variants[batch]], *covers])
        firsts, kinds = distinct_rows(meetings)
        yield batch, np.array([number_of(tuple(meeting)) for meeting in meetings[firsts].tolist()])[kinds]


def _ranks_in_their_sides(variants: Array, sides: Array) -> Array:
    """Return each triangle's place among those of its variant that lie in the same side."""
    ranks = np.zeros(len(sides), np.int64)
    for side in range(len(SIDES)):
        own = np.flatnonzero(sides == side)
        ranks[own] = np.arange(len(own)) - np.searchsorted(variants[own], variants[own])
    return ranks
