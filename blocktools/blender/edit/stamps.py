"""Telling a block's mesh as it was generated from one that was edited by hand."""

import zlib
from typing import Any

import bpy
import numpy as np

from ...kit.arrays import Array
from ..properties import BlockItem
from ..read.meshes import values_of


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
    points = values_of(mesh.attributes["position"].data, "vector", np.float32, 3)
    corners = values_of(mesh.attributes[".corner_vert"].data, "value", np.intc)
    uvs = values_of(mesh.uv_layers[0].uv, "vector", np.float32, 2)
    # More materials, UV maps or colours are edits too, which rebuilding the mesh would lose.
    additions = len(mesh.materials[1:]) + len(mesh.uv_layers) - 1 + len(mesh.color_attributes)
    return checksum(points, corners, uvs) + "+" * additions


def checksum(*arrays: Array) -> str:
    return f"{zlib.crc32(b''.join(array.tobytes() for array in arrays)):08x}"
