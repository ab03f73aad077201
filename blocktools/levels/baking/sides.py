"""The triangles that lie in the sides of their cells, where a neighbour can hide them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, owners
from ...base.distinct_rows import distinct_rows
from ...mesh.geometry import Geometry
from ...mesh.materials import Material
from ..building.layout import Layout
from .neighbours import SIDES, STEPS
from .triangles import areas, covered, unpaired

_WHOLE_SIDE = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]]) * STEPS


class Patterns(NamedTuple):
    """The different sets of triangles that the variants have in one side, from the empty set up by area."""

    triangles: list[Array]
    of_variant: Array  # With a row each for OUTSIDE and EMPTY.

    @property
    def fill_the_side(self) -> Array:
        """For each variant, and OUTSIDE and EMPTY."""
        return np.asarray(np.array([covered(_WHOLE_SIDE, each).all() for each in self.triangles])[self.of_variant])


@dataclass(frozen=True)
class Sides:
    """The triangles of all variants, end to end."""

    variants: Array  # (n,)
    in_cell: Array  # (n, 3, 3) whole steps, from the least corner of the cell.
    sides: Array  # (n,): the side of the cell in which each can be hidden, or -1.
    corners: Array  # (n, 3, 2) whole steps: within that side.
    are_solid: Array  # (n,): whether each belongs to a closed opaque piece, and so hides others.
    bodies: Array  # (variants + 2,): a number from 1 for each tag that is one body with its like, as water is. Else 0.

    @classmethod
    def of(cls, layout: Layout, shapes: Geometry, materials: Sequence[Material], merging: Array) -> "Sides":
        """`shapes` has a piece for each variant, turned. `merging` has a switch for each that hides its like."""
        points = (shapes.points - layout.floor_center) / layout.size + (0.5, 0.5, 0)
        corners = np.rint(points.clip(-1000, 1000) * STEPS).astype(np.int64)[shapes.corner_points[shapes.triangles]]
        variants = owners(shapes.triangle_starts)
        are_opaque = np.array([material.alpha == "opaque" for material in materials])[shapes.materials]
        are_double_sided = np.array([material.double_sided for material in materials])[shapes.materials]
        are_solid = are_opaque & _are_closed(corners[are_opaque], variants[are_opaque], len(shapes))[variants]
        # The back of a double-sided triangle shows through its own piece, unless that is solid or one with its like.
        can_be_hidden = are_solid | ~are_double_sided | merging[variants]

        sides = np.full(len(corners), -1)
        in_their_sides = np.zeros((len(corners), 3, 2), np.int64)
        for side, (axis, end) in enumerate(SIDES):
            there = np.flatnonzero((corners[:, :, axis] == end * STEPS).all(axis=1) & can_be_hidden)
            # Both sides of a pair are seen from the greater end, with what faces outwards running counter-clockwise.
            seen = corners[there][:, :: 1 if end else -1][:, :, [(axis + 1) % 3, (axis + 2) % 3]]
            faces_out = areas(seen) > 0
            sides[there[faces_out]] = side
            in_their_sides[there[faces_out]] = seen[faces_out]
        bodies = np.zeros(len(merging) + 2, np.int32)
        bodies[:-2][merging] = distinct_rows(layout.tags[merging].view(np.uint32)[:, None])[1] + 1
        return cls(variants, corners, sides, in_their_sides, are_solid, bodies)

    def own(self, side: int, chosen: Array) -> Patterns:
        """Return what each variant has of the chosen triangles in that side."""
        return self._patterns((self.sides == side) & chosen, b"")

    def solid_cover(self, side: int) -> Patterns:
        """Return what each variant hides of any piece that it lies past that side of."""
        return self._patterns((self.sides == side ^ 1) & self.are_solid, _WHOLE_SIDE.astype(np.int64).tobytes())

    def like_cover(self, side: int) -> Patterns:
        """Return the same for a piece that it is one body with."""
        return self._patterns((self.sides == side ^ 1) & (self.bodies[self.variants] > 0), b"")

    def _patterns(self, chosen: Array, outside: bytes) -> Patterns:
        cuts = np.searchsorted(self.variants[chosen], np.arange(1, len(self.bodies) - 2))
        keys = [*(own.tobytes() for own in np.split(self.corners[chosen], cuts)), outside, b""]
        patterns = {key: np.frombuffer(key, np.int64).reshape(-1, 3, 2) for key in (b"", *keys)}
        by_area = sorted(patterns, key=lambda key: areas(patterns[key]).sum())
        numbers = {key: number for number, key in enumerate(by_area)}
        return Patterns([patterns[key] for key in by_area], np.array([numbers[key] for key in keys], np.int32))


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
