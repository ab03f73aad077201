"""Tangents, which a normal map needs. They are averaged by the angle at each vertex, as MikkTSpace does."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.arrays import Array, spread
from .geometry import SECOND_UVS, TANGENTS, Geometry, unit_vectors
from .materials import Material
from .welding import Meshes


def with_hands(geometry: Geometry, materials: Sequence[Material]) -> Geometry:
    """Mark each corner with the handedness of its UVs, so that mirrored corners weld into vertices of their own."""
    bumpy = np.array([material.needs_tangents for material in materials], bool)
    if not bumpy.any():
        return geometry
    a, b, c = geometry.uvs[geometry.triangles.T]
    hands = geometry.corner_values(np.where(_cross(b - a, c - a) < 0, -1, 1) * bumpy[geometry.materials])
    tangents = geometry.layers.get(TANGENTS, np.zeros((len(hands), 4), np.float32)).copy()
    tangents[:, 3] = np.where(tangents[:, 3] == 0, hands, tangents[:, 3])
    return replace(geometry, layers={**geometry.layers, TANGENTS: tangents})


def tangents_of(meshes: Meshes, materials: Sequence[Material]) -> Array:
    """Return (V, 4) tangents: the way that U grows, then 1 or -1 for the side on which V grows.

    Where the source has given a tangent, that one is kept.
    """
    normals = meshes.normals
    given = meshes.layers.get(TANGENTS, np.zeros((len(normals), 4), np.float32))
    tangents = np.where(given[:, :3].any(axis=1, keepdims=True), given, _summed_tangents(meshes, materials))
    along = _flattened(tangents[:, :3], normals)
    # Without UVs to go by, any direction along the surface will do.
    spare = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    directions = unit_vectors(np.where(np.abs(along).max(axis=1, keepdims=True) > 1e-9, along, spare))
    return np.column_stack([directions, np.where(tangents[:, 3] < 0, -1, 1)]).astype(np.float32)


def _summed_tangents(meshes: Meshes, materials: Sequence[Material]) -> Array:
    """Return for each vertex the sum of its triangles' tangents, each weighted by its angle there."""
    uv_sets = [-1 if material.normal_map is None else material.normal_map.uv_set for material in materials]
    uv_set = np.array(uv_sets)[meshes.materials]
    on_second = spread(uv_set == 1, meshes.vertex_starts)[:, None]
    all_uvs = np.where(on_second, meshes.layers.get(SECOND_UVS, meshes.uvs), meshes.uvs)

    corners = meshes.as_geometry().triangles[spread(uv_set >= 0, meshes.triangle_starts)].T
    points = meshes.positions[corners]
    uvs = all_uvs[corners]
    hands = np.sign(_cross(uvs[1] - uvs[0], uvs[2] - uvs[0]))
    rises = uvs[1:, :, 1:] - uvs[0, :, 1:]  # How V changes along the two edges from the first corner.
    along_u = ((points[1] - points[0]) * rises[1] - (points[2] - points[0]) * rises[0]) * hands[:, None]

    sums = np.zeros((4, len(meshes.normals)))
    for corner, vertices in enumerate(corners):
        edges = [unit_vectors(points[(corner + step) % 3] - points[corner]) for step in (1, 2)]
        angles = np.arccos(np.einsum("ij,ij->i", *edges).clip(-1, 1)) * np.abs(hands)
        directions = unit_vectors(_flattened(along_u, meshes.normals[vertices]))
        for total, values in zip(sums, (*directions.T, hands)):
            total += np.bincount(vertices, values * angles, len(total))
    return sums.T


def _cross(a: Array, b: Array) -> Array:
    return np.asarray(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])


def _flattened(vectors: Array, normals: Array) -> Array:
    """Return the part of each vector that lies across its normal."""
    return np.asarray(vectors - normals * np.einsum("ij,ij->i", vectors, normals)[:, None])
