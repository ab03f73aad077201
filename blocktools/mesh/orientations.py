"""The 24 ways to turn a cube, as matrices in Blender's axes. The first four are a map's turns."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array


def quarter_turns(axis: int, count: int) -> Array:
    """Counter-clockwise, as seen from the axis's positive end."""
    turn = np.eye(3, dtype=int)
    a, b = (axis + 1) % 3, (axis + 2) % 3
    turn[[a, a, b, b], [a, b, a, b]] = 0, -1, 1, 0
    return np.linalg.matrix_power(turn, count % 4)


_TILTS = [*(quarter_turns(0, count) for count in range(4)), quarter_turns(1, 1), quarter_turns(1, 3)]
ORIENTATIONS = np.array([quarter_turns(2, turns) @ tilt for tilt in _TILTS for turns in range(4)], float)


def index_in(matrices: Array, wanted: Array) -> Array:
    """For each of (n, 3, 3) rotations, the nearest of the matrices."""
    return np.asarray((wanted.reshape(-1, 9) @ matrices.reshape(-1, 9).T).argmax(axis=1))


def from_degrees(angles: Sequence[float]) -> int:
    """About the .glb's X, then its Y, then its Z."""
    x, y, z = (round(angle / 90) for angle in angles)
    return int(index_in(ORIENTATIONS, quarter_turns(1, -z) @ quarter_turns(2, y) @ quarter_turns(0, x))[0])


def turned(orientation: int, turns: int) -> int:
    """After a map's turn."""
    return orientation // 4 * 4 + (orientation + turns) % 4
