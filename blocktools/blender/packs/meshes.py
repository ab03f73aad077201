"""A piece of a pack as a mesh."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh

from ...mesh.geometry import SECOND_UVS, Geometry, unit_vectors
from .materials import COLORS, UV_MAPS


def mesh_for(name: str, piece: Geometry, material_at: Callable[[int], Material]) -> Mesh:
    """Return a new mesh. Its points that lie in one place are joined, so that it can be edited as a whole."""
    points, joined = np.unique(piece.points, axis=0, return_inverse=True)
    triangles = joined.ravel()[piece.corner_points[piece.triangles]]
    is_whole = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    corners = piece.triangles[is_whole].ravel()

    mesh: Any = bpy.data.meshes.new(name)
    mesh.vertices.add(len(points))
    mesh.attributes["position"].data.foreach_set("vector", points.ravel())
    mesh.loops.add(len(corners))
    mesh.loops.foreach_set("vertex_index", triangles[is_whole].astype(np.intc).ravel())
    mesh.polygons.add(len(corners) // 3)
    mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), 3, dtype=np.intc))
    mesh.update(calc_edges=True)

    used, slots = np.unique(piece.materials[is_whole], return_inverse=True)
    for index in used.tolist():
        mesh.materials.append(material_at(index))
    mesh.polygons.foreach_set("material_index", slots.astype(np.intc))

    for uv_map, uvs in zip(UV_MAPS, (piece.uvs, piece.layers.get(SECOND_UVS))):
        if uvs is piece.uvs or (uvs is not None and uvs.any()):
            mesh.uv_layers.new(name=uv_map, do_init=False).uv.foreach_set("vector", uvs[corners].ravel())
    if piece.colors is not None and any(_shows_colors(each) for each in mesh.materials):
        mesh.color_attributes.new(COLORS, "FLOAT_COLOR", "CORNER").data.foreach_set(
            "color", piece.colors[corners].ravel()
        )

    normals = piece.normals[piece.corner_normals[corners]]
    a, b, c = points[triangles[is_whole].T].astype(float)
    if np.allclose(normals, unit_vectors(np.cross(b - a, c - a) * 1e6).repeat(3, axis=0), atol=1e-3):
        mesh.shade_flat()
    else:
        mesh.normals_split_custom_set(normals.tolist())
    return mesh  # type: ignore[no-any-return]


def _shows_colors(material: Any) -> bool:
    return any(node.type == "VERTEX_COLOR" for node in material.node_tree.nodes)
