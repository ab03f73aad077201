"""Telling a block's mesh as it was generated from one that was edited by hand."""

import bpy
import numpy as np
from bpy.types import Attribute, Mesh, Object

from ...blocks.scene_plan import checksum
from ..data.properties import BlockItem
from ..data.stubs import items_of, mesh_of
from .meshes import values_of

FRAMES = "blocktools_frames"  # An attribute of the faces of animated blocks.
_GENERATED = (FRAMES, "position", "sharp_face", "material_index")


def is_edited(item: BlockItem) -> bool:
    return item.object is not None and item.object.type == "MESH" and stamp_of(item.object) != item.stamp


def stamp_of(obj: Object) -> str:
    additions = "+" if obj.vertex_groups or mesh_of(obj).shape_keys else ""
    if mesh_of(obj).is_editmode:
        obj.update_from_editmode()
        mesh = mesh_of(obj).copy()  # A mesh in edit mode hides its arrays.
        try:
            return _mesh_stamp(mesh) + additions
        finally:
            bpy.data.meshes.remove(mesh)
    return _mesh_stamp(mesh_of(obj)) + additions


def _mesh_stamp(mesh: Mesh) -> str:
    if not mesh.loops or not mesh.uv_layers:
        return "bare"
    points = values_of(items_of(mesh.attributes["position"]), "vector", np.float32, 3)
    corners = values_of(items_of(mesh.attributes[".corner_vert"]), "value", np.intc)
    uvs = values_of(mesh.uv_layers[0].uv, "vector", np.float32, 2)
    # Rebuilding the mesh would also lose shading, more materials, and any other layer that holds something.
    layers = (
        each
        for each in mesh.attributes
        if each.name not in (*_GENERATED, mesh.uv_layers[0].name) and (each.name[0] != "." or "seam" in each.name)
    )
    has_more = len(mesh.materials) > 1 or mesh.normals_domain != "FACE" or any(map(_holds_something, layers))
    return checksum(points, corners, uvs) + ("+" if has_more else "")


def _holds_something(layer: Attribute) -> bool:
    """Tell whether the layer is more than the switches, all off, that Edit Mode leaves behind."""
    return layer.data_type != "BOOLEAN" or any(item.value for item in items_of(layer))
