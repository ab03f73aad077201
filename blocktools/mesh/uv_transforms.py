"""Transforms of UVs: as 3 x 3 matrices with V upwards, and as KHR_texture_transform has them, with V downwards."""

from math import atan2, cos, hypot, sin
from typing import Any

import numpy as np

from ..base.arrays import Array

_FLIP = np.array([[1.0, 0, 0], [0, -1, 1], [0, 0, 1]])


def applied(matrix: Array, uvs: Array) -> Array:
    return np.asarray(uvs @ matrix[:2, :2].T + matrix[:2, 2])


def tidied(values: Any, decimals: int) -> Any:
    """Round a number or a row of them. A small one keeps seven digits, since it may scale UVs of up to 65,535."""
    if np.ndim(values):
        return [tidied(value, decimals) for value in values]
    is_small = 1e-9 < abs(values) < 0.01
    return float(f"{values:.7g}") if is_small else round(float(values), decimals) + 0.0


def from_gltf(transform: dict[str, Any]) -> Array:
    (x, y) = transform.get("offset", (0, 0))
    angle = transform.get("rotation", 0)
    scale = transform.get("scale", (1, 1))
    turned = np.array([[cos(angle), sin(angle), x], [-sin(angle), cos(angle), y], [0, 0, 1]], float)
    return np.asarray(_FLIP @ (turned * (*scale, 1)) @ _FLIP)


def as_parts(matrix: Array) -> tuple[tuple[float, float], float, tuple[float, float]]:
    """Return the offset, the clockwise angle and the scale of a matrix. Any shear is lost."""
    (a, b, x), (c, d, y) = matrix[:2].tolist()
    across = hypot(a, c) * (-1 if a < 0 and not c else 1)
    angle = atan2(-c, a) if c else 0.0
    return (x, y), angle, (across, b * sin(angle) + d * cos(angle))


def as_gltf(matrix: Array) -> dict[str, Any]:
    """Return the matrix as a KHR_texture_transform."""
    parts: dict[str, Any] = dict(zip(("offset", "rotation", "scale"), as_parts(_FLIP @ matrix @ _FLIP)))
    return {key: tidied(value, 6) for key, value in parts.items() if key == "scale" or np.any(value)}


def is_sheared(matrix: Array) -> bool:
    return not np.allclose(from_gltf(as_gltf(matrix)), matrix, atol=1e-4)
