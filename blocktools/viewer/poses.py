"""Places and directions, in the .glb's axes: +Y is up, and a front looks along +Z.

A pose is a 4 x 4 matrix from a thing's own space to its parent's. A heading is a turn about +Y in radians:
0 looks along +Z, and turning left makes it larger.
"""

from itertools import product
from math import cos, sin

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array, moves


def pose(position: ArrayLike, heading: float = 0.0, pitch: float = 0.0) -> Array:
    """Return the pose at that position. A pitch above zero looks up."""
    forward = np.array([sin(heading) * cos(pitch), sin(pitch), cos(heading) * cos(pitch)])
    return facing(position, forward, np.array([0, 1, 0]))


def facing(position: ArrayLike, forward: Array, up: Array) -> Array:
    """Return one pose, or one for each row. The directions may have any length, and `up` may lean."""
    left = np.cross(up, forward)
    axes = np.stack([left, np.cross(forward, left), forward], axis=-1)
    return moves(position, axes / np.linalg.norm(axes, axis=-2, keepdims=True))


def apply(matrix: Array, points: Array) -> Array:
    """Move any points by one pose, or (n, m, 3) points by (n, 4, 4) poses."""
    shift = matrix[:3, 3] if matrix.ndim == 2 else matrix[:, None, :3, 3]
    return np.asarray(points @ matrix[..., :3, :3].swapaxes(-1, -2) + shift)


def corners(boxes: Array) -> Array:
    """Return the (..., 8, 3) corners of (..., 2, 3) boxes."""
    return boxes[..., list(product((0, 1), repeat=3)), (0, 1, 2)]


def bounds(points: Array) -> Array:
    """Return the (..., 2, 3) boxes around (..., m, 3) points."""
    return np.stack([points.min(axis=-2), points.max(axis=-2)], axis=-2)
