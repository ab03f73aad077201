"""Tangents, which a normal map needs. They are averaged by the angle at each vertex, as MikkTSpace does."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.arrays import Array, spread
from .geometry import SECOND_UVS, TANGENTS, Geometry, unit_vectors
from .materials import Material
from .welding import Meshes


def with_hands(geometry: Geometry, materials: Sequence[Material]) -> Geometry:
    """Corners whose UVs mirror each other need tangents of their own, so they are marked to be welded apart."""
    bumpy = np.array([material.needs_tangents for material in materials], bool)
    if not bumpy.any():
        return geometry
    a, b, c = geometry.uvs[geometry.triangles.T]
    hands = geometry.corner_values(np.where(_cross(b - a, c - a) < 0, -1, 1) * bumpy[geometry.materials])
    tangents = geometry.layers.get(TANGENTS, np.zeros((len(hands), 4), np.float32)).copy()
    tangents[:, 3] = np.where(tangents[:, 3] == 0, hands, tangents[:, 3])
    return replace(geometry, layers={**geometry.layers, TANGENTS: tangents})


def tangents_of(meshes: Meshes, materials: Sequence[Material]) -> Array:
    """(V, 4): the way that U grows, and 1 or -1 for the side on which V does. Those of the source are kept."""
    maps = [material.normal_map for material in materials]
    uv_set = np.array([-1 if each is None else each.uv_set for each in maps])[meshes.materials]
    on_second = spread(uv_set == 1, meshes.vertex_starts)[:, None]
    uvs = np.where(on_second, meshes.layers.get(SECOND_UVS, meshes.uvs), meshes.uvs)
    corners = meshes.as_geometry().triangles[spread(uv_set >= 0, meshes.triangle_starts)].T
    points, spots, normals = meshes.positions[corners], uvs[corners], meshes.normals
    hands = np.sign(_cross(spots[1] - spots[0], spots[2] - spots[0]))
    rises = spots[1:, :, 1:] - spots[0, :, 1:]
    along = ((points[1] - points[0]) * rises[1] - (points[2] - points[0]) * rises[0]) * hands[:, None]
    sums = np.zeros((4, len(normals)))
    for corner, vertices in enumerate(corners):
        edges = [unit_vectors(points[(corner + step) % 3] - points[corner]) for step in (1, 2)]
        weights = np.arccos(np.einsum("ij,ij->i", *edges).clip(-1, 1)) * np.abs(hands)
        for total, values in zip(sums, (*unit_vectors(_flattened(along, normals[vertices])).T, hands)):
            total += np.bincount(vertices, values * weights, len(normals))
    given = meshes.layers.get(TANGENTS, np.zeros((len(normals), 4), np.float32))
    tangents = np.where(given[:, :3].any(axis=1, keepdims=True), given, sums.T)
    flat = _flattened(tangents[:, :3], normals)
    # Without UVs to go by, any direction along the surface will do.
    spare = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    directions = unit_vectors(np.where(np.abs(flat).max(axis=1, keepdims=True) > 1e-9, flat, spare))
    return np.column_stack([directions, np.where(tangents[:, 3] < 0, -1, 1)]).astype(np.float32)


def _cross(a: Array, b: Array) -> Array:
    return np.asarray(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])


def _flattened(vectors: Array, normals: Array) -> Array:
    return np.asarray(vectors - normals * np.einsum("ij,ij->i", vectors, normals)[:, None])
