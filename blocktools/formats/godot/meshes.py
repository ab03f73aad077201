"""Meshes and collision shapes as Godot's resources."""

from base64 import b64encode
from dataclasses import replace

import numpy as np

from ...base.arrays import Array
from ...image import images
from ...image.textures import encode_together
from ...mesh import axes
from ...mesh.geometry import SECOND_UVS, Geometry
from ...mesh.tangents import tangents_of
from ..common.numbers import Rows
from ..common.side_textures import image_files, with_plain_uvs
from ..common.welded_kit import Entry, WeldedKit
from .materials import add_material
from .text import Code, Document, fields

# The bits of a surface's format: its version, then position, normal, UV and index. The others are optional.
_USUAL, _TANGENT, _COLOR, _SECOND_UV = 2**35 + 1 + 2 + 16 + 4096, 4, 8, 32


class MeshWriter:
    """Converts a kit's arrays once, then cuts meshes from them."""

    def __init__(self, document: Document, kit: WeldedKit, *marks: str, stem: str) -> None:
        self.document = document
        meshes = with_plain_uvs(kit.meshes, kit.materials)
        self.kit = replace(kit, meshes=meshes)
        names = image_files(kit.materials, stem, *marks)
        encode_together(names)
        self.materials = [add_material(document, material, names) for material in kit.materials]
        self.positions = axes.to_gltf(meshes.positions)
        self.uvs = axes.v_downwards(meshes.uvs)
        self.normals = _in_16_bits(_octahedral(axes.to_gltf(meshes.normals)))
        self.clockwise = meshes.indices[:, ::-1]
        low, high = axes.bounds_to_gltf(*meshes.primitive_bounds)
        self.boxes = np.hstack([low, high - low]).tolist()
        self.vertex_starts = meshes.vertex_starts.tolist()
        self.triangle_starts = meshes.triangle_starts.tolist()
        if any(material.normal_map for material in kit.materials):
            self.tangents = _packed_tangents(tangents_of(kit.meshes, kit.materials))

    def mesh(self, entry: Entry) -> Code:
        surfaces = Code(f"[{', '.join(map(self._surface, self.kit.primitives_of(entry)))}]")
        facts = {"metadata/tag": entry.tag or None, "metadata/properties": entry.fact("properties")}
        facts["metadata/sockets"] = entry.fact("sockets")
        return self.document.resource(
            "ArrayMesh", fields({"resource_name": entry.label, "_surfaces": surfaces} | facts)
        )

    def _surface(self, primitive: int) -> str:
        own = slice(*self.vertex_starts[primitive : primitive + 2])
        index = self.kit.meshes.materials[primitive]
        material = self.kit.materials[index]
        bits = _USUAL
        normals = self.normals[own]
        attributes = self.uvs[own]
        second_uvs = self.kit.meshes.layers.get(SECOND_UVS)
        if second_uvs is not None and second_uvs[own].any():
            attributes = np.hstack([attributes, axes.v_downwards(second_uvs[own])])
            bits = bits | _SECOND_UV
        if material.normal_map:
            normals = np.hstack([normals, self.tangents[own]])
            bits = bits | _TANGENT
        if material.vertex_colors and self.kit.meshes.colors is not None:
            linear = self.kit.meshes.colors[own].clip(0, 1)
            colors = np.rint(np.hstack([images.to_srgb(linear[:, :3]), linear[:, 3:]]) * 255).astype(np.uint8)
            attributes = np.hstack([colors, attributes.view(np.uint8)])
            bits = bits | _COLOR
        indices = self.clockwise[self.triangle_starts[primitive] : self.triangle_starts[primitive + 1]]
        indices = indices.astype("<u2" if len(normals) <= 2**16 else "<u4")
        return (
            f'{{"format": {bits}, "primitive": 3, "material": {self.materials[index]}, '
            f'"aabb": AABB({", ".join(map(repr, self.boxes[primitive]))}), "vertex_count": {len(normals)}, '
            f'"vertex_data": {_bytes(self.positions[own], normals)}, "attribute_data": {_bytes(attributes)}, '
            f'"index_count": {indices.size}, "index_data": {_bytes(indices)}}}'
        )


def concave_shapes(document: Document, geometry: Geometry) -> list[Code]:
    """Add a collision shape of triangles for each piece."""
    corners = axes.to_gltf(geometry.points[geometry.corner_points[geometry.triangles[:, ::-1].ravel()]])
    rows = Rows("%f,%f,%f,", geometry.triangle_starts * 3, *corners.T)
    bodies = (
        f"data = PackedVector3Array({bytes(rows[n][:-1]).decode()})\nbackface_collision = true\n"
        for n in range(len(geometry))
    )
    return [document.resource("ConcavePolygonShape3D", body) for body in bodies]


def _bytes(*arrays: Array) -> str:
    return f'PackedByteArray("{b64encode(b"".join([each.tobytes() for each in arrays])).decode()}")'


def _octahedral(directions: Array) -> Array:
    """Return unit vectors as (n, 2) places on an unfolded octahedron, from 0 to 1."""
    flat = directions / np.maximum(np.abs(directions).sum(axis=1, keepdims=True), 1e-30)
    folded = (1 - np.abs(flat[:, 1::-1])) * np.where(flat[:, :2] >= 0, 1, -1)
    return np.asarray(np.where(flat[:, 2:] >= 0, flat[:, :2], folded) / 2 + 0.5)


def _in_16_bits(values: Array) -> Array:
    return np.asarray(np.rint(values.clip(0, 1) * 65535).astype("<u2"))


def _packed_tangents(tangents: Array) -> Array:
    """Return tangents as two 16-bit numbers each. The half of its range that the second lies in holds the sign."""
    spots = _octahedral(axes.to_gltf(tangents[:, :3]))
    spots[:, 1] = 0.5 + np.maximum(spots[:, 1], 1 / 32767) / 2 * np.sign(tangents[:, 3])
    packed = _in_16_bits(spots)
    packed[(packed == (0, 65535)).all(axis=1), 0] = 65535  # Godot takes that pair for a compressed vertex.
    return packed
