"""The real surfaces of a level, for a prop to stand on or hang from."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, moves
from ...kit.model import Kit
from ..building.furnishing import furnish
from ..building.layout import Layout
from ..text.props import Prop
from .forms import triangle_hit

_MOST_TRIED = 200  # Pieces along a ray, or around a place.


class Spot(NamedTuple):
    point: Array
    normal: Array
    turn: Array | None = None  # Of the piece that it is on, if any.
    prop: Prop | None = None  # That piece or what brings it, if it is one.


class Surfaces:
    def __init__(self, layout: Layout | None, kit: Kit) -> None:
        self._geometry = kit.geometry
        self._triangles = cache(self._read_triangles)
        indices = {piece.tag: index for index, piece in enumerate(kit.pieces)}
        self._pieces, self._poses, self._props = (
            _standing(layout, indices) if layout else (np.zeros(0, int), moves(np.zeros((0, 3))), {})
        )
        low, high = np.nan_to_num(kit.geometry.bounds, posinf=0, neginf=0)[:, self._pieces]
        linear = self._poses[:, :3, :3]
        self._centers = self._poses[:, :3, 3] + np.einsum("nij,nj->ni", linear, (low + high) / 2)
        self._radii = np.linalg.norm(np.linalg.norm(linear, axis=1) * (high - low), axis=1) / 2
        self._squares = (self._centers**2).sum(axis=1) - self._radii**2

    def _read_triangles(self, piece: int) -> Array:
        """Return them as (corner, triangle, axis)."""
        shape = self._geometry.take(np.array([piece]))
        return np.asarray(shape.points[shape.corner_points[shape.triangles.T]], float)

    def hit(self, start: Array, direction: Array) -> Spot | None:
        direction = direction / np.linalg.norm(direction)
        along = self._centers @ direction - start @ direction
        chosen = np.flatnonzero(self._beyond_their_radii(start) <= along**2)
        chosen = chosen[along[chosen] + self._radii[chosen] > 0]
        entries = along[chosen] - self._radii[chosen]
        nearest = np.inf
        spot = None
        for entry, number in sorted(zip(entries.tolist(), chosen.tolist()))[:_MOST_TRIED]:
            if entry > nearest:
                break
            back = np.linalg.inv(self._poses[number])[:3]
            met = triangle_hit(self._triangles(int(self._pieces[number])), back @ (*start, 1), back[:, :3] @ direction)
            if met and met.time < nearest:
                nearest = met.time
                normal = met.normal @ back[:, :3]
                turn = self._poses[number, :3, :3]
                spot = Spot(start + nearest * direction, normal / np.linalg.norm(normal), turn, self._props.get(number))
        return spot

    def _beyond_their_radii(self, point: Array) -> Array:
        """Return each piece's squared distance from the point, less its squared radius."""
        return np.asarray(self._squares - 2 * (self._centers @ point) + point @ point)

    def around(self, point: Array, radius: float) -> Array:
        """Return the triangles of the pieces that may come that near to the point, as (corner, triangle, axis)."""
        chosen = np.flatnonzero(self._beyond_their_radii(point) <= radius * (radius + 2 * self._radii))[:_MOST_TRIED]
        rows = zip(self._pieces[chosen].tolist(), self._poses[chosen])
        placed = (self._triangles(piece) @ pose[:3, :3].T + pose[:3, 3] for piece, pose in rows)
        return np.concatenate([np.zeros((3, 0, 3)), *placed], axis=1)


def _standing(layout: Layout, indices: dict[str, int]) -> tuple[Array, Array, dict[int, Prop]]:
    """Return each placed piece's index in the kit and its pose, and the props among them by their numbers."""
    others = [each for each in furnish(layout)[0].pieces if each.tag in indices]
    of_variants = np.array([indices.get(tag, -1) for tag in layout.tags.astype(str).tolist()], int)
    pieces = np.concatenate([np.array([indices[each.tag] for each in others], int), of_variants[layout.variants]])
    poses = np.concatenate([np.reshape([each.pose for each in others], (-1, 4, 4)), moves(*layout.poses())])
    props = {number: layout.level.props[each.row] for number, each in enumerate(others) if each.row >= 0}
    return pieces[pieces >= 0], poses[pieces >= 0], props
