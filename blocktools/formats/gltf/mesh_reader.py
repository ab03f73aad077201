"""A glTF file's meshes as geometry."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...base.arrays import Array
from ...mesh import axes
from ...mesh.geometry import SECOND_UVS, TANGENTS, Geometry, concatenate, empty_geometry, indexed_geometry, unit_vectors
from ...mesh.materials import DEFAULT, VERTEX_COLORS
from .material_reader import MaterialReader

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


@dataclass
class MeshReader:
    materials: MaterialReader
    _known: dict[tuple[int | None, bool], tuple[int, list[int]]] = field(default_factory=dict)

    def mesh(self, index: int, weights: Sequence[float] | None = None, joints: Array | None = None) -> Geometry:
        """Return a mesh as one piece, in the shape that the weights and the joints' matrices give it.

        Lines are left out.
        """
        mesh = self.materials.document.item("meshes", index)
        weights = mesh.get("weights", ()) if weights is None else weights
        drawn = (each for each in mesh["primitives"] if each.get("mode", _TRIANGLES) >= _TRIANGLES)
        parts = [self._primitive(each, weights, joints) for each in drawn if "POSITION" in each["attributes"]]
        return concatenate(parts or [empty_geometry()]).merged(np.array([0, len(parts)]))

    def _primitive(self, primitive: dict[str, Any], weights: Sequence[float], joints: Array | None) -> Geometry:
        document = self.materials.document
        attributes = primitive["attributes"]
        count = document.item("accessors", attributes["POSITION"])["count"]

        def read(name: str, *widths: int) -> Array:
            values = document.values(attributes[name])
            if len(values) != count or values.shape[1] not in widths:
                raise ValueError(f"its {name} does not fit its positions")
            for target, weight in zip(primitive.get("targets", ()), weights):
                if weight and name in target and name != "TANGENT":
                    values = values + weight * document.values(target[name])
            return values.astype(np.float32, copy=False)

        points = read("POSITION", 3)
        normals = read("NORMAL", 3) if "NORMAL" in attributes else points
        is_mirrored = False
        if joints is not None and "JOINTS_0" in attributes:
            sets = [name.removeprefix("JOINTS") for name in attributes if name.startswith("JOINTS_")]
            bones, shares = (np.hstack([read(kind + each, 4) for each in sets]) for kind in ("JOINTS", "WEIGHTS"))
            blends = _blends(joints, bones.astype(int), shares)
            points, normals = _posed(points, normals, blends)
            is_mirrored = np.median(np.linalg.det(blends[:, :3, :3])) < 0

        material, uv_sets = self._material(primitive.get("material"), "COLOR_0" in attributes)
        first_uvs, second_uvs = (f"TEXCOORD_{number}" for number in uv_sets)
        uvs = axes.v_downwards(read(first_uvs, 2)) if first_uvs in attributes else np.zeros((count, 2), np.float32)
        layers = {}
        if second_uvs in attributes:
            layers[SECOND_UVS] = axes.v_downwards(read(second_uvs, 2))
        has_tangents = {"TANGENT", "NORMAL"} <= attributes.keys() and joints is None
        if has_tangents and self.materials.shared.materials[material].needs_tangents:
            tangents = read("TANGENT", 4)
            layers[TANGENTS] = np.column_stack([axes.from_gltf(tangents), tangents[:, 3]])
        colors = None
        if "COLOR_0" in attributes:
            given = read("COLOR_0", 3, 4)
            colors = np.pad(given, ((0, 0), (0, 4 - given.shape[1])), constant_values=1)

        indices = document.values(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(count)
        triangles = _triangles(indices, primitive.get("mode", _TRIANGLES), count)
        geometry = indexed_geometry(
            points=axes.from_gltf(points),
            normals=axes.from_gltf(normals),
            uvs=uvs,
            colors=colors,
            triangles=triangles,
            materials=np.full(len(triangles), material, np.int32),
            starts=(np.array([0, count]), np.array([0, len(triangles)])),
            layers=layers,
        ).without_loose_vertices()
        geometry = geometry.turned_inside_out() if is_mirrored else geometry
        return geometry if "NORMAL" in attributes else _flat_shaded(geometry)

    def _material(self, index: int | None, has_colors: bool) -> tuple[int, list[int]]:
        """Return the material's index in the kit, and the two UV sets to keep. Those that it uses come first."""
        if (index, has_colors) not in self._known:
            plain = VERTEX_COLORS if has_colors else DEFAULT
            material = plain if index is None else self.materials.material(index, has_colors)
            used = {each.uv_set for each in material.all_maps}
            if len(used) > 2:
                raise ValueError(f'its material "{material.name}" uses more than the two UV maps that engines have')
            kept = sorted(list(dict.fromkeys([*used, 0, 1]))[:2])
            material = material.with_maps(lambda each: replace(each, uv_set=kept.index(each.uv_set)))
            self._known[index, has_colors] = self.materials.shared.add(material), kept
        return self._known[index, has_colors]


def _blends(joints: Array, bones: Array, shares: Array) -> Array:
    """Return each vertex's matrix, from those of its joints. Quantised weights need not add up to 1."""
    blends = np.einsum("vj,vjab->vab", shares, joints[bones])
    totals = blends[:, 3:, 3:]
    return np.where(totals > 1e-6, blends / totals, np.eye(4))


def _posed(points: Array, normals: Array, blends: Array) -> tuple[Array, Array]:
    points = np.einsum("vab,vb->va", blends[:, :3, :3], points) + blends[:, :3, 3]
    normals = np.einsum("vab,vb->va", blends[:, :3, :3], normals)
    return points.astype(np.float32), normals.astype(np.float32)


def _triangles(indices: Array, mode: int, vertices: int) -> Array:
    """Return the triangles of a list, strip or fan, without those that use a vertex twice."""
    are_in_range = indices.dtype.kind != "f" and indices.min() >= 0 and indices.max() < vertices
    if not are_in_range or (mode == _TRIANGLES and len(indices) % 3):
        raise ValueError("a triangle lacks a vertex")
    indices = indices.astype(np.int32)
    if mode == _TRIANGLES:
        a, b, c = indices.reshape(-1, 3).T
    else:
        a = np.full_like(indices[2:], indices[0]) if mode == _FAN else indices[:-2]
        b = indices[1:-1]
        c = indices[2:]
    triangles = np.column_stack([a, b, c])
    if mode == _STRIP:
        triangles[1::2] = triangles[1::2, ::-1]
    is_whole = (a != b) & (b != c) & (a != c)
    return triangles if is_whole.all() else np.asarray(triangles[is_whole])


def _flat_shaded(geometry: Geometry) -> Geometry:
    geometry = geometry.unshared()
    a, b, c = geometry.points[geometry.corner_points[geometry.triangles.T]]
    normals = unit_vectors(np.cross(b - a, c - a))
    own = np.arange(len(a), dtype=np.int32).repeat(3)
    return replace(geometry, normals=normals, corner_normals=own, normal_starts=geometry.triangle_starts)
