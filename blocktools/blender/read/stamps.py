"""Telling a block's mesh as it was generated from one that was edited by hand."""

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...blocks.scene_plan import checksum
from ..properties import BlockItem
from ..stubs import items_of, mesh_of
from .meshes import values_of


def is_edited(item: BlockItem) -> bool:
    return item.object is not None and item.object.type == "MESH" and stamp_of(item.object) != item.stamp


def stamp_of(obj: Object) -> str:
    if mesh_of(obj).is_editmode:
        obj.update_from_editmode()
        mesh = mesh_of(obj).copy()  # A mesh in edit mode hides its arrays.
        try:
            return _mesh_stamp(mesh)
        finally:
            bpy.data.meshes.remove(mesh)
    return _mesh_stamp(mesh_of(obj))


def _mesh_stamp(mesh: Mesh) -> str:
    if not mesh.loops or not mesh.uv_layers:
        return "bare"
    points = values_of(items_of(mesh.attributes["position"]), "vector", np.float32, 3)
    corners = values_of(items_of(mesh.attributes[".corner_vert"]), "value", np.intc)
    uvs = values_of(mesh.uv_layers[0].uv, "vector", np.float32, 2)
    # More materials, UV maps or colours are edits too, which rebuilding the mesh would lose.
    additions = len(mesh.materials[1:]) + len(mesh.uv_layers) - 1 + len(mesh.color_attributes)
    return checksum(points, corners, uvs) + "+" * additions
