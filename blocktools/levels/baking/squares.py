"""Faces that span their whole cell both ways, as those of a cube and the top of a slab do.

Most faces of a block world are such squares. They are found on the whole grid at once, and only they are joined.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.distinct_rows import distinct_rows
from ...base.threads import in_parallel
from ...mesh.geometry import SECOND_UVS, Geometry
from ...mesh.materials import Material
from .neighbours import SIDES, STEPS, Neighbours, steps_to
from .sides import Sides
from .triangles import areas

_SOLID, _UNBURIED = 254, 255  # Beside the numbers of bodies.


class Looks(NamedTuple):
    """The different squares. Their axes are the two others of columns, lines and floors, in that order."""

    sides: Array  # (looks,): the side of the cell that each looks to.
    depths: Array  # How far it lies behind that side, in cells.
    materials: Array
    uvs: Array  # (looks, 3, 2): the UV of its first corner, and what a step along each of its axes adds.
    colors: Array  # (looks, 4)


class Faces(NamedTuple):
    """The squares that show on one side of their cells."""

    side: int
    planes: Array
    lines: Array
    columns: Array
    looks: Array


@dataclass(frozen=True)
class Squares:
    looks: Looks
    look_of: Array  # (sides, variants): or -1.
    can_be_hidden: Array  # (sides, variants)
    is_other: Array  # For each triangle of the variants: whether it belongs to no square.

    @classmethod
    def of(cls, shapes: Geometry, sides: Sides, materials: Sequence[Material], chosen: Array) -> "Squares":
        """Find them among the chosen triangles. A variant has at most one that looks to each side."""
        halves, looks, corner_sums = _halves(shapes, sides, materials, chosen)
        numbers = np.column_stack([looks.uvs.reshape(-1, 6), looks.colors, looks.depths]).astype(np.float64)
        numbers = np.rint(np.nan_to_num(numbers).clip(-1e9, 1e9) * 2**20).astype(np.int64)
        rows = np.column_stack([looks.sides, looks.materials, numbers - numbers.min(initial=0)])
        _, look_of_half = distinct_rows(rows)
        firsts, pair_of = distinct_rows(np.column_stack([sides.variants[halves], look_of_half]))
        is_square = np.bincount(pair_of) == 2
        for sums in corner_sums.T:  # Two halves that complete each other have opposite corners.
            is_square &= np.bincount(pair_of, sums) == 3
        pairs = np.flatnonzero(is_square)
        variants, looks_to = sides.variants[halves[firsts[pairs]]], looks.sides[firsts[pairs]]
        kept, _ = distinct_rows(np.column_stack([variants, looks_to]))
        pairs, variants, looks_to = pairs[kept], variants[kept], looks_to[kept]

        examples, numbers = distinct_rows(look_of_half[firsts[pairs], None])
        look_of = np.full((len(SIDES), len(shapes)), -1, np.int32)
        look_of[looks_to, variants] = numbers
        can_be_hidden = np.zeros(look_of.shape, bool)
        can_be_hidden[looks_to, variants] = sides.sides[halves[firsts[pairs]]] >= 0
        is_other = np.ones(len(sides.sides), bool)
        is_other[halves[np.isin(pair_of, pairs)]] = False
        return cls(Looks(*(each[firsts[pairs][examples]] for each in looks)), look_of, can_be_hidden, is_other)

    def shown(self, neighbours: Neighbours, sides: Sides) -> list[Faces]:
        """Return those that no neighbour hides, for each side that has any."""
        grid = neighbours.layout.grid
        bodies = self._bodies(sides)
        own = np.empty(grid.shape, np.uint8)
        for plane, variants in zip(own, grid):
            bodies.take(variants, out=plane, mode="wrap")
        theirs = own * (own != _UNBURIED)
        has_squares = own > 0

        def on_side(side: int) -> Faces:
            cells = neighbours.layout.cells_at(_unlike_their_neighbours(own, theirs, side, neighbours) & has_squares)
            variants = grid[cells]
            fills, fills_for_its_like = sides.solid_cover(side).fill_the_side, sides.like_cover(side).fill_the_side
            covers = np.where(fills, -1, sides.bodies * fills_for_its_like)
            body = np.where(sides.bodies > 0, sides.bodies, -1).take(variants)
            is_covered = np.zeros(len(variants), bool)
            for others in neighbours.past(side, cells):
                cover = covers.take(others)
                is_covered |= (cover < 0) | (cover == body)
            looks = self.look_of[side].take(variants)
            shows = np.flatnonzero((looks >= 0) & ~(is_covered & self.can_be_hidden[side].take(variants)))
            return Faces(side, *(each.take(shows) for each in (*cells, looks)))

        every_side = range(len(SIDES))
        found = in_parallel(on_side, every_side) if grid.size > 2**18 else map(on_side, every_side)
        return [faces for faces in found if len(faces.looks)]

    def _bodies(self, sides: Sides) -> Array:
        """Return a byte for each variant, and 0 for an empty cell. Two cubes with the same one hide each other."""
        is_a_cube = np.asarray(self.can_be_hidden.all(axis=0))
        is_solid = np.bincount(sides.variants[~sides.are_solid], minlength=len(is_a_cube)) == 0
        bodies = sides.bodies[:-2]
        choices = {
            0: (self.look_of < 0).all(axis=0),
            _SOLID: is_a_cube & is_solid,
            _UNBURIED: ~is_a_cube | (bodies == 0) | (bodies >= _SOLID),
        }
        return np.append(np.select(list(choices.values()), list(choices), bodies), 0).astype(np.uint8)


def _unlike_their_neighbours(own: Array, theirs: Array, side: int, neighbours: Neighbours) -> Array:
    """Compare each cell with the one past that side. This leaves few for the closer look that `past` takes."""
    across, down, up = steps_to(side)
    is_unlike = np.ones(own.shape, bool)
    if up:
        for plane, other in enumerate(neighbours.planes_on[neighbours.floors + up, 0].tolist()):
            if other >= 0:
                np.not_equal(own[plane], theirs[other], out=is_unlike[plane])
    else:
        parts = {-1: slice(None, -1), 0: slice(None), 1: slice(1, None)}
        here, there = (np.s_[:, parts[sign * down], parts[sign * across]] for sign in (-1, 1))
        np.not_equal(own[here], theirs[there], out=is_unlike[here])
    return is_unlike


def _halves(shapes: Geometry, sides: Sides, materials: Sequence[Material], chosen: Array) -> tuple[Array, Looks, Array]:
    """Return the triangles that are half of a flat square, the look of each, and the sum of its corners."""
    is_plain = np.array([not any(each.uv_set for each in material.all_maps) for material in materials])
    is_flat = (sides.in_cell == sides.in_cell[:, :1]).all(axis=1)
    is_on_corners = ((sides.in_cell == 0) | (sides.in_cell == STEPS)).all(axis=1)
    is_half = chosen & is_plain[shapes.materials] & (is_flat.sum(axis=1) == 1) & (is_flat | is_on_corners).all(axis=1)
    halves = np.flatnonzero(is_half)
    axes = is_flat[halves].argmax(axis=1)
    in_cell = sides.in_cell[halves] / STEPS
    normals = np.cross(in_cell[:, 1] - in_cell[:, 0], in_cell[:, 2] - in_cell[:, 0])
    ends = normals.sum(axis=1) > 0
    places = in_cell[np.arange(len(halves)), 0, axes]
    depths = np.where(ends, 1 - places, places)
    in_cell[:, :, 1] = 1 - in_cell[:, :, 1]  # Lines run against y.
    spots = np.take_along_axis(in_cell, np.array([(1, 2), (0, 2), (0, 1)])[axes, None], axis=2)

    corners = shapes.triangles[halves]
    colors = np.ones((*corners.shape, 4), np.float32) if shapes.colors is None else shapes.colors[corners]
    is_even = (np.abs(shapes.normals[shapes.corner_normals[corners]] - normals[:, None]) < 1e-3).all(axis=(1, 2))
    is_even &= (colors == colors[:, :1]).all(axis=(1, 2)) & (areas(spots) != 0) & (depths >= 0) & (depths < 1)
    if SECOND_UVS in shapes.layers:
        is_even &= ~shapes.layers[SECOND_UVS][corners].any(axis=(1, 2))
    spots, corners = spots[is_even], corners[is_even]
    uvs = np.linalg.inv(np.dstack([np.ones(corners.shape), spots])) @ shapes.uvs[corners]
    looks = Looks(
        (2 * axes + ends)[is_even], depths[is_even], shapes.materials[halves[is_even]], uvs, colors[is_even, 0]
    )
    return halves[is_even], looks, spots.sum(axis=1)
