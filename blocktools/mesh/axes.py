"""From Blender's axes to each format's. The .egg keeps Blender's."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array, moves

_FROM_GLTF = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def to_gltf(vectors: Array) -> Array:
    """Turn (x, y, z) into (x, z, -y), so the -Y front becomes +Z. All JSON that we write uses these axes."""
    result = np.empty_like(vectors, order="C")
    result[..., 0] = vectors[..., 0]
    result[..., 1] = vectors[..., 2]
    np.subtract(0, vectors[..., 1], out=result[..., 2])  # Unlike negation, this gives no -0.0.
    return result


def from_gltf(vectors: Array) -> Array:
    return np.stack([vectors[..., 0], 0 - vectors[..., 2], vectors[..., 1]], axis=-1)


def bounds_to_gltf(low: Array, high: Array) -> tuple[Array, Array]:
    low, high = to_gltf(low), to_gltf(high)
    return np.minimum(low, high), np.maximum(low, high)


def to_directx(vectors: Array) -> Array:
    """Turn (x, y, z) into (x, z, y), which is left-handed, so the -Y front becomes -Z."""
    return vectors[..., [0, 2, 1]]


def v_downwards(uvs: Array) -> Array:
    result = uvs.copy()
    np.subtract(1, uvs[:, 1], out=result[:, 1])
    return result


def gltf_quaternions(rotations: Array) -> Array:
    """Turn (n, 3, 3) rotations in Blender's axes into (n, 4) quaternions x, y, z, w in glTF's."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotations.transpose(1, 2, 0)
    # Each row is the quaternion times one of its parts. The row with the largest part is the most exact.
    rows = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    best = rows[np.diagonal(rows).argmax(axis=1), :, np.arange(len(rotations))]
    best /= np.linalg.norm(best, axis=1, keepdims=True)
    return np.column_stack([to_gltf(best[:, :3]), best[:, 3]])


def gltf_poses(poses: Sequence[Array]) -> list[dict[str, list[float]]]:
    """Return the `position` and `rotation` in glTF's axes of each 4 x 4 matrix in Blender's. Scale is left out."""
    if not poses:
        return []
    matrices = np.array(poses, float)
    left, _, right = np.linalg.svd(matrices[:, :3, :3])
    turns = left @ right
    turns[:, :, 0] *= np.sign(np.linalg.det(turns))[:, None]
    columns = ((each.round(6) + 0.0).tolist() for each in (to_gltf(matrices[:, :3, 3]), gltf_quaternions(turns)))
    return [{"position": position, "rotation": rotation} for position, rotation in zip(*columns)]


def placed(positions: ArrayLike, quaternions: ArrayLike) -> Array:
    """Return (n, 4, 4) matrices, in the same axes as the arguments. A quaternion is x, y, z, w, of any length."""
    turns = np.array(quaternions, float).reshape(-1, 4)
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    cross = np.cross(np.eye(3), turns[:, None, :3])  # The matrices that take the cross product with x, y, z.
    return moves(np.reshape(positions, (-1, 3)), np.eye(3) + 2 * turns[:, 3, None, None] * cross + 2 * cross @ cross)


def euler_turn(degrees: Iterable[float], order: str = "xyz") -> Array:
    """Return the 3 x 3 rotation by those angles about x, y and z, which are made in that order."""
    about_each = dict(zip("xyz", euler_turns(np.diag(list(degrees)))))
    first, second, third = (about_each[name] for name in order)
    return np.asarray(third @ second @ first)


def euler_turns(degrees: Array) -> Array:
    """Return the (n, 3, 3) rotations by (n, 3) angles about x, then y, then z."""
    whole = np.tile(np.eye(3), (len(degrees), 1, 1))
    for axis, angles in enumerate(np.radians(degrees).T):
        first, second = axis - 2, axis - 1
        cosines, sines = np.cos(angles).round(15), np.sin(angles).round(15)  # A quarter turn is exact.
        turns = np.tile(np.eye(3), (len(degrees), 1, 1))
        turns[:, first, first] = turns[:, second, second] = cosines
        turns[:, second, first], turns[:, first, second] = sines, -sines
        whole = turns @ whole
    return whole


def euler_angles(turns: Array) -> Array:
    """Return the angles that `euler_turns` takes for them. Of the two sets that serve, it has less about x and z."""
    (xx, xy, _), (yx, yy, _), (zx, zy, zz) = turns.transpose(1, 2, 0)
    level = np.hypot(xx, yx)
    is_locked = level < 1e-5
    x = np.where(is_locked, np.arctan2(-zx * xy, yy), np.arctan2(zy, zz))
    first = np.degrees(np.column_stack([x, np.arctan2(-zx, level), np.where(is_locked, 0, np.arctan2(yx, xx))]))
    second = 180 - (-first * (1, -1, 1)) % 360
    is_plainer = np.abs(second[:, ::2]).sum(axis=1) < np.abs(first[:, ::2]).sum(axis=1) - 1e-3
    return np.asarray(np.where(is_plainer[:, None], second, first))


def without_scale(matrices: Array) -> tuple[Array, Array]:
    """Return the (n, 3, 3) rotations and (n, 3) scales of matrices that do not mirror."""
    scales: Array = np.linalg.norm(matrices[:, :3, :3], axis=1)
    return matrices[:, :3, :3] / scales[:, None], scales


def matrices_to_gltf(matrices: Array) -> Array:
    return np.asarray(_FROM_GLTF.T @ matrices @ _FROM_GLTF)


def matrices_from_gltf(matrices: Array) -> Array:
    return np.asarray(_FROM_GLTF @ matrices @ _FROM_GLTF.T)
