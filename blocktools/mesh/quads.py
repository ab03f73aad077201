"""Finding the pairs of triangles that a format with polygons can write as one."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, spread, starts_of
from .welding import Meshes


class Polygons(NamedTuple):
    indices: Array  # (n, corners), counted from the primitive's first vertex.
    starts: Array  # (primitives + 1,)


def triangles_and_quads(meshes: Meshes) -> tuple[Polygons, Polygons]:
    """Join each triangle with the next where the two are a parallelogram that looks the same on either diagonal."""
    firsts = spread(meshes.vertex_starts[:-1], meshes.triangle_starts)
    a, b, c = (meshes.indices[:-1] + firsts[:-1, None]).T
    following = meshes.indices[1:] + firsts[1:, None]
    shares_an_edge = ((following == c[:, None]) & (np.roll(following, -1, axis=1) == b[:, None])).any(axis=1)
    pairs = np.flatnonzero(shares_an_edge)
    corners = np.array([a[pairs], b[pairs], following[pairs].sum(axis=1) - b[pairs] - c[pairs], c[pairs]])
    is_even = np.ones(len(pairs), bool)
    for values in (meshes.positions, meshes.normals, meshes.uvs, meshes.colors):
        if values is not None:
            first, second, third, fourth = values.take(corners, axis=0)
            is_even &= (np.abs(first - second + third - fourth) < 1e-6).all(axis=1)
    pairs, corners = pairs[is_even], corners[:, is_even]
    is_free = np.diff(pairs, prepend=-2) > 1
    pairs, corners = pairs[is_free], corners[:, is_free]

    is_alone = np.ones(len(firsts), bool)
    is_alone[pairs] = is_alone[pairs + 1] = False
    triangles = Polygons(meshes.indices[is_alone], starts_of(is_alone)[meshes.triangle_starts])
    return triangles, Polygons((corners - firsts[pairs]).T, np.searchsorted(pairs, meshes.triangle_starts))
