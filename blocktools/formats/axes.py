"""From Blender's axes to each format's. The .egg keeps Blender's."""

import numpy as np

from ..kit.arrays import Array


def to_gltf(vectors: Array) -> Array:
    """(x, y, z) becomes (x, z, -y), so the -Y front becomes +Z. All JSON that we write uses these axes."""
    result = np.empty_like(vectors, order="C")
    result[..., 0], result[..., 1] = vectors[..., 0], vectors[..., 2]
    np.subtract(0, vectors[..., 1], out=result[..., 2])  # Unlike negation, this gives no -0.0.
    return result


def from_gltf(vectors: Array) -> Array:
    return np.stack([vectors[..., 0], 0 - vectors[..., 2], vectors[..., 1]], axis=-1)


def bounds_to_gltf(low: Array, high: Array) -> tuple[Array, Array]:
    low, high = to_gltf(low), to_gltf(high)
    return np.minimum(low, high), np.maximum(low, high)


def to_directx(vectors: Array) -> Array:
    """(x, y, z) becomes (x, z, y), which is left-handed, so the -Y front becomes -Z."""
    return vectors[..., [0, 2, 1]]


def v_downwards(uvs: Array) -> Array:
    result = uvs.copy()
    np.subtract(1, uvs[:, 1], out=result[:, 1])
    return result


def gltf_quaternions(rotations: Array) -> Array:
    """(n, 3, 3) rotations in Blender's axes as (n, 4) x, y, z, w in glTF's."""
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
