"""Many of Blender's meshes, straight into one set of arrays.

`foreach_get` is hundreds of times slower, without a word, if a buffer's type is not exactly the property's. So whole
numbers are `intc` and `uintc`: on Windows, NumPy 1 makes `int32` a C long, which Blender does not take for an int.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Mesh
from mathutils import Matrix

from ...base.arrays import Array, ranks, shift_runs, spread, starts_of
from ...mesh.geometry import SECOND_UVS, Geometry
from ..data.stubs import items_of
from ..materials.library import Library, Use

# The property and the width of each type of attribute.
_KINDS = {"FLOAT": ("value", 1), "FLOAT2": ("vector", 2), "FLOAT_VECTOR": ("vector", 3)}
_KINDS |= dict.fromkeys(("FLOAT_COLOR", "BYTE_COLOR"), ("color", 4))


class Part(NamedTuple):
    """A mesh of a piece."""

    mesh: Mesh
    matrix: Matrix | None  # Into the piece's space. None leaves it as it is.
    slots: list[int]  # Indices in the library, at least one.


def read_parts(parts: Sequence[Part], library: Library) -> Geometry:
    """Return a geometry with each part as a piece."""
    geometry, with_several_maps = _copied(parts)
    second_uvs = cache(lambda: np.zeros_like(geometry.uvs))  # Few kits have a second UV map.
    for index in with_several_maps:
        mesh = parts[index].mesh
        (own, corner_points) = _corners_of(geometry, index)
        for target, name in zip((geometry.uvs, second_uvs()), _uv_names(mesh)):
            target[own] = _attribute(mesh, name, corner_points)[:, :2]
    special = {index for index, use in enumerate(library.uses) if use.is_special}
    for index, (mesh, _, slots) in enumerate(parts):
        if len(slots) > 1:
            _read_materials(mesh, slots, geometry.materials[slice(*geometry.triangle_starts[index : index + 2])])
        for material in special.intersection(slots):
            _read_for(library.uses[material], material, mesh, index, geometry, second_uvs)
    has_colors = any(use.attributes for use in library.uses)
    colors = np.ones((len(geometry.uvs), 4), np.float32) if has_colors else None
    layers = {SECOND_UVS: second_uvs()} if second_uvs.cache_info().currsize else {}
    return _moved(replace(geometry, colors=colors, layers=layers), parts)


def _copied(parts: Sequence[Part]) -> tuple[Geometry, list[int]]:
    """Return what every mesh has, with its first material. Also list the parts with several UV maps, which get none."""
    meshes = [part.mesh for part in parts]
    triangulations = [mesh.loop_triangles for mesh in meshes]
    sizes = [
        (len(mesh.vertices), len(mesh.loops), len(triangulation), mesh.normals_domain == "POINT")
        for mesh, triangulation in zip(meshes, triangulations)
    ]
    point_counts, corner_counts, triangle_counts, are_smooth = np.array(sizes, np.int64).reshape(-1, 4).T
    # A smooth mesh has a normal for each point, which is a quarter of the work of one for each corner.
    normal_counts = np.where(are_smooth, point_counts, corner_counts)
    geometry = _blank(point_counts, normal_counts, corner_counts, triangle_counts, [part.slots[0] for part in parts])
    with_several_maps = _fill(geometry, meshes, triangulations, are_smooth.tolist())

    corner_starts = geometry.corner_starts
    normals = _normal_indices(geometry.corner_points, are_smooth.astype(bool), corner_starts, geometry.normal_starts)
    if len(parts) > 1:
        shift_runs(geometry.corner_points, geometry.point_starts[:-1], corner_starts)
        shift_runs(geometry.triangles.ravel(), corner_starts[:-1], 3 * geometry.triangle_starts)
    return (geometry if normals is None else replace(geometry, corner_normals=normals)), with_several_maps


def _blank(points: Array, normals: Array, corners: Array, triangles: Array, materials: list[int]) -> Geometry:
    """Return a geometry with room for that many of each in each piece."""
    corner_points = np.empty(corners.sum(), np.intc)
    return Geometry(
        points=np.zeros((points.sum(), 3), np.float32),
        normals=np.zeros((normals.sum(), 3), np.float32),
        corner_points=corner_points,
        corner_normals=corner_points,
        uvs=np.zeros((corners.sum(), 2), np.float32),
        colors=None,
        triangles=np.empty((triangles.sum(), 3), np.intc),
        materials=np.repeat(np.array(materials, np.int32), triangles),
        point_starts=starts_of(points),
        normal_starts=starts_of(normals),
        corner_starts=starts_of(corners),
        triangle_starts=starts_of(triangles),
    )


def _fill(geometry: Geometry, meshes: list[Mesh], triangulations: list[Any], are_smooth: list[int]) -> list[int]:
    """Have Blender write each mesh into its place, with its own indices. Return those that have several UV maps."""

    def places(values: Array, starts: Array, width: int) -> Iterator[memoryview]:
        flat = values.ravel().data
        return (flat[start:end] for start, end in pairwise((starts * width).tolist()))

    rows = zip(
        meshes,
        triangulations,
        are_smooth,
        places(geometry.points, geometry.point_starts, 3),
        places(geometry.normals, geometry.normal_starts, 3),
        places(geometry.corner_points, geometry.corner_starts, 1),
        places(geometry.uvs, geometry.corner_starts, 2),
        places(geometry.triangles.view(np.uintc), geometry.triangle_starts, 3),
    )
    with_several_maps = []
    for index, (mesh, triangulation, is_smooth, points, normals, corner_points, uvs, triangles) in enumerate(rows):
        if not triangles:
            continue
        attributes = mesh.attributes
        # `vertices` would hand over its `co` one at a time, in twenty times as long.
        items_of(attributes["position"]).foreach_get("vector", points)
        items_of(attributes[".corner_vert"]).foreach_get("value", corner_points)
        triangulation.foreach_get("loops", triangles)
        (mesh.vertex_normals if is_smooth else mesh.corner_normals).foreach_get("vector", normals)
        uv_maps = mesh.uv_layers
        if len(uv_maps) == 1:
            uv_maps[0].uv.foreach_get("vector", uvs)
        elif uv_maps:
            with_several_maps.append(index)
    return with_several_maps


def _corners_of(geometry: Geometry, piece: int) -> tuple[slice, Array]:
    """Return a piece's corners, and their points as the piece's own mesh numbers them."""
    own = slice(*geometry.corner_starts[piece : piece + 2])
    return own, geometry.corner_points[own] - geometry.point_starts[piece]


def _read_materials(mesh: Mesh, slots: list[int], of_triangles: Array) -> None:
    if len(of_triangles) and (indices := mesh.attributes.get("material_index")):
        faces = values_of(mesh.loop_triangle_polygons, "value", np.intc)
        of_triangles[:] = np.take(slots, values_of(items_of(indices), "value", np.intc)[faces], mode="clip")


def _read_for(
    use: Use, material: int, mesh: Mesh, piece: int, geometry: Geometry, second_uvs: Callable[[], Array]
) -> None:
    """Read the attributes and UV maps that a material names, at its own corners."""
    (own, corner_points) = _corners_of(geometry, piece)
    triangles = slice(*geometry.triangle_starts[piece : piece + 2])
    if not len(corner_points):
        return
    corners = np.zeros(len(corner_points), bool)
    corners[geometry.triangles[triangles][geometry.materials[triangles] == material] - own.start] = True
    names = [name or _default_colors(mesh) for name in use.attributes]
    use.values.append([_attribute(mesh, name, corner_points)[corners] for name in names])
    for number, name in enumerate(_uv_names(mesh, use.uv_maps) if any(use.uv_maps) else ()):
        target = second_uvs() if number else geometry.uvs
        target[own][corners] = _attribute(mesh, name, corner_points)[corners, :2]


def _moved(geometry: Geometry, parts: Sequence[Part]) -> Geometry:
    moved = {index: part.matrix for index, part in enumerate(parts) if part.matrix is not None}
    if not moved:
        return geometry
    matrices = np.tile(np.eye(4), (len(parts), 1, 1))
    matrices[list(moved)] = [[row[:] for row in matrix.row] for matrix in moved.values()]
    with np.errstate(all="ignore"):  # The checks name a piece with numbers that are not finite.
        return geometry.transformed(matrices)


def _normal_indices(own_points: Array, smooth: Array, corner_starts: Array, normal_starts: Array) -> Array | None:
    """Return each corner's normal, or None if those are the indices of the points."""
    if smooth.all():
        return None
    own = np.where(spread(smooth, corner_starts), own_points, ranks(corner_starts))
    return np.asarray(own + spread(normal_starts[:-1].astype(np.int32), corner_starts))


def _uv_names(mesh: Mesh, wanted: Sequence[str] = ()) -> list[str]:
    """Return the two UV maps to export: those that are wanted, then the default one, then the first other."""
    own = [layer.name for layer in sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)]
    return list(dict.fromkeys([*(name or next(iter(own), "") for name in wanted), *own]))[:2]


def _default_colors(mesh: Mesh) -> str:
    layers = mesh.color_attributes
    return layers.default_color_name or layers[0].name if layers else ""


def _attribute(mesh: Mesh, name: str, corner_points: Array) -> Array:
    """Return the attribute as (corners, 4), as a shader sees it. One that the mesh lacks is white."""
    values = np.ones((len(corner_points), 4), np.float32)
    attribute = mesh.attributes.get(name)
    if attribute and attribute.data_type in _KINDS and attribute.domain != "EDGE":
        key, width = _KINDS[attribute.data_type]
        own = values_of(items_of(attribute), key, np.float32, width).reshape(-1, width)
        if attribute.domain == "FACE":
            own = own.repeat(values_of(mesh.polygons, "loop_total", np.uintc), axis=0)
        values[:, : 3 if width == 1 else width] = own[corner_points] if attribute.domain == "POINT" else own
    return values


def values_of(collection: Any, key: str, kind: type, width: int = 1) -> Array:
    """Return a property of every item of a collection. `kind` is `np.float32`, `np.intc` or `np.uintc`."""
    values: Array = np.empty(len(collection) * width, kind)
    collection.foreach_get(key, values.data)  # Unlike an array, a memoryview of a wrong type fails and is not slow.
    return values.reshape(-1, width) if width > 1 else values
