"""Where a prop comes to rest: standing on a floor, with its back against a wall, or hanging from a ceiling."""

import numpy as np

from ...base.arrays import Array, moves
from ...mesh.axes import euler_turn
from .surfaces import Spot, Surfaces

_LEVEL = 0.7  # The upward part of a normal, from which its face is a floor.
_UNEVEN = 0.15  # Of a prop's height. What is lower than that is the floor's relief, and pushes nothing aside.
_SKIN = 1e-3  # Of its size.
_SIDEWAYS = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
_OUT = np.array([(0, -1, 0)])
_UP = np.array([(0, 0, 1)])


def is_on_a_wall(spot: Spot) -> bool:
    return bool(abs(spot.normal[2]) < _LEVEL)


def snapped(spot: Spot, corner: Array, step: Array) -> Spot:
    """Return the spot at the nearest point of a grid that is still in its face's plane."""
    is_free = np.abs(spot.normal) < 0.1 if is_on_a_wall(spot) else np.array([True, True, False])
    return spot._replace(point=np.where(is_free, corner + np.rint((spot.point - corner) / step) * step, spot.point))


def seated(spot: Spot, bounds: Array, degrees: float, scale: float, surfaces: Surfaces) -> Array:
    """Return the pose of a piece with those (2, 3) bounds. On a wall, that decides its turn."""
    low, high = bounds * scale
    anchor = (low + high) / 2
    if is_on_a_wall(spot):
        degrees = _facing_away(spot)
        anchor[1] = high[1]
    else:
        anchor[2] = low[2] if spot.normal[2] > 0 else high[2]
    turn = euler_turn((0, 0, degrees))
    low, high = low - anchor, high - anchor
    size = float(np.linalg.norm(high - low))

    triangles = (surfaces.around(spot.point, 1.5 * size) - spot.point) @ turn
    if is_on_a_wall(spot):
        floor = triangles[
            :, (triangles[..., 2].max(axis=0) < 0) & (triangles[..., 1].min(axis=0) < low[1] - 0.2 * size)
        ]
        lift = _way_out(floor, low, high, _UP)
        push = lift + _way_out(triangles, low + lift, high + lift, _OUT)
    else:
        relief = np.array([0, 0, _UNEVEN * (high[2] - low[2]) + 0.02 * size])
        push = _way_out(triangles, low + relief * (spot.normal[2] > 0), high - relief * (spot.normal[2] < 0), _SIDEWAYS)
        if push.any() and spot.turn is not None and not _has_a_floor(spot, turn @ push, size, surfaces):
            away = turn @ push / np.linalg.norm(push)  # It is a ledge of a wall, such as the top of a stone in it.
            return seated(spot._replace(normal=away), bounds, degrees, scale, surfaces)
    return moves(spot.point + turn @ (push - anchor), turn * scale)


def _has_a_floor(spot: Spot, shift: Array, size: float, surfaces: Surfaces) -> bool:
    """Tell whether the spot's floor or ceiling goes on that far."""
    way = np.array([0, 0, np.sign(spot.normal[2])])
    there = surfaces.hit(spot.point + shift + way * _UNEVEN * size, -way)
    return there is not None and bool(abs(there.point[2] - spot.point[2]) < _UNEVEN * size)


def _facing_away(spot: Spot) -> float:
    """Return the turn that looks along the normal. A stone's bevel counts as the wall that it is part of."""
    own = 0 if spot.turn is None else np.degrees(np.arctan2(spot.turn[1, 0], spot.turn[0, 0]))
    aside = np.degrees(np.arctan2(spot.normal[0], -spot.normal[1])) - own
    square = 90 * np.rint(aside / 90)
    return float(own + (square if abs(aside - square) < 40 else aside))


def _way_out(triangles: Array, low: Array, high: Array, ways: Array) -> Array:
    """Return the shift along those ways that takes a box clear of the triangles, or none if there is no room near."""
    least, greatest = triangles.min(axis=0), triangles.max(axis=0)
    skin = _SKIN * np.linalg.norm(high - low)
    shift = np.zeros(3)
    for _ in range(4):
        is_inside = ((least < high + shift - skin) & (greatest > low + shift + skin)).all(axis=1)
        if not is_inside.any() or (high <= low).any():
            return shift if (np.abs(shift) <= (high - low).max()).all() else np.zeros(3)
        forwards, backwards = greatest[is_inside] - low - shift, high + shift - least[is_inside]
        depths = forwards @ (ways > 0).T + backwards @ (ways < 0).T
        hardest = depths.min(axis=1).argmax()
        shift = shift + ways[depths[hardest].argmin()] * depths[hardest].min()
    return np.zeros(3)
