"""Telling a block's mesh as it was generated from one that was edited by hand."""

import zlib
from typing import Any

import bpy
import numpy as np

from ...kit.arrays import Array
from ..properties import BlockItem


def is_edited(item: BlockItem) -> bool:
    return item.object is not None and item.object.type == "MESH" and stamp_of(item.object) != item.stamp


def stamp_of(obj: Any) -> str:
    if obj.data.is_editmode:
        obj.update_from_editmode()
        mesh = obj.data.copy()  # A mesh in edit mode hides its arrays.
        try:
            return _mesh_stamp(mesh)
        finally:
            bpy.data.meshes.remove(mesh)
    return _mesh_stamp(obj.data)


def _mesh_stamp(mesh: Any) -> str:
    if not mesh.loops or not mesh.uv_layers:
        return "bare"
    points, uvs = np.empty(3 * len(mesh.vertices), np.float32), np.empty(2 * len(mesh.loops), np.float32)
    corners = np.empty(len(mesh.loops), np.int32)
    mesh.attributes["position"].data.foreach_get("vector", points)
    mesh.attributes[".corner_vert"].data.foreach_get("value", corners)
    mesh.uv_layers[0].uv.foreach_get("vector", uvs)
    # More materials, UV maps or colours are edits too, which rebuilding the mesh would lose.
    additions = len(mesh.materials[1:]) + len(mesh.uv_layers) - 1 + len(mesh.color_attributes)
    return checksum(points, corners, uvs) + "+" * additions


def checksum(*arrays: Array) -> str:
    return f"{zlib.crc32(b''.join(array.tobytes() for array in arrays)):08x}"
