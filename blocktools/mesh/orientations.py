"""The 24 ways to turn a cube, as matrices in Blender's axes. The first four are a map's turns."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from ..base.arrays import Array


def quarter_turns(axis: int, count: int) -> Array:
    """Return the matrix that turns counter-clockwise, as seen from the axis's positive end."""
    turn = np.eye(3, dtype=int)
    a, b = (axis + 1) % 3, (axis + 2) % 3
    turn[[a, a, b, b], [a, b, a, b]] = 0, -1, 1, 0
    return np.linalg.matrix_power(turn, count % 4)


_TILTS = [*(quarter_turns(0, count) for count in range(4)), quarter_turns(1, 1), quarter_turns(1, 3)]
ORIENTATIONS = np.array([quarter_turns(2, turns) @ tilt for tilt in _TILTS for turns in range(4)], float)


def index_in(matrices: Array, wanted: Array) -> Array:
    """Return the index of the nearest of the `matrices`, for each of the (n, 3, 3) `wanted` rotations."""
    return np.asarray((wanted.reshape(-1, 9) @ matrices.reshape(-1, 9).T).argmax(axis=1))


def from_degrees(angles: Sequence[float]) -> int:
    """Return the orientation after turning about the .glb's X, then its Y, then its Z."""
    x, y, z = (round(angle / 90) for angle in angles)
    return int(index_in(ORIENTATIONS, quarter_turns(1, -z) @ quarter_turns(2, y) @ quarter_turns(0, x))[0])


def in_degrees(orientation: int) -> list[int]:
    """Return the plainest angles that `from_degrees` takes for it."""
    return list(_angles()[orientation])


@cache
def _angles() -> dict[int, tuple[int, ...]]:
    plainest_last = sorted(product((0, 90, -90, 180), repeat=3), key=lambda angles: -np.count_nonzero(angles))
    return {from_degrees(angles): angles for angles in plainest_last}


def turned(orientation: int, turns: int) -> int:
    """Return the orientation after quarter turns about the upright axis, as a map writes them."""
    return orientation // 4 * 4 + (orientation + turns) % 4
