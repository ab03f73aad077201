"""Many of Blender's meshes, straight into one set of arrays.

`foreach_get` is hundreds of times slower, without a word, if a buffer's type is not exactly the property's. So whole
numbers are `intc` and `uintc`: on Windows, NumPy 1 makes `int32` a C long, which Blender does not take for an int.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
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
    """Each part as a piece."""
    geometry, with_several_maps = _copied(parts)
    second_uvs = cache(lambda: np.zeros_like(geometry.uvs))  # Few kits have a second UV map.
    for index in with_several_maps:
        mesh, (own, corner_points) = parts[index].mesh, _corners_of(geometry, index)
        for target, name in zip((geometry.uvs, second_uvs()), _uv_names(mesh)):
            target[own] = _attribute(mesh, name, corner_points)[:, :2]
    special = {index for index, use in enumerate(library.uses) if use.is_special}
    for index, (mesh, _, slots) in enumerate(parts):
        if len(slots) > 1:
            _read_materials(mesh, slots, geometry.materials[slice(*geometry.triangle_starts[index : index + 2])])
        for material in special.intersection(slots) if special else ():
            _read_for(library.uses[material], material, mesh, index, geometry, second_uvs)
    has_colors = any(use.attributes for use in library.uses)
    colors = np.ones((len(geometry.uvs), 4), np.float32) if has_colors else None
    layers = {SECOND_UVS: second_uvs()} if second_uvs.cache_info().currsize else {}
    return _moved(replace(geometry, colors=colors, layers=layers), parts)


def _copied(parts: Sequence[Part]) -> tuple[Geometry, list[int]]:
    """What every mesh has, with its first material. The parts with several UV maps are listed, and get none yet."""
    meshes = [part.mesh for part in parts]
    triangulations = [mesh.loop_triangles for mesh in meshes]
    sizes = [
        (len(m.vertices), len(m.loops), len(t), m.normals_domain == "POINT") for m, t in zip(meshes, triangulations)
    ]
    point_counts, corner_counts, triangle_counts, smooth = np.array(sizes, np.int64).reshape(-1, 4).T
    point_starts, corner_starts, triangle_starts = map(starts_of, (point_counts, corner_counts, triangle_counts))
    # A smooth mesh has a normal for each point, which is a quarter of the work of one for each corner.
    normal_starts = starts_of(np.where(smooth, point_counts, corner_counts))

    points, normals = np.zeros((point_starts[-1], 3), np.float32), np.zeros((normal_starts[-1], 3), np.float32)
    corner_points, uvs = np.empty(corner_starts[-1], np.intc), np.zeros((corner_starts[-1], 2), np.float32)
    triangles, with_several_maps = np.empty((triangle_starts[-1], 3), np.intc), []
    flat = points.ravel(), normals.ravel(), corner_points, uvs.ravel(), triangles.view(np.uintc).ravel()
    at_points, at_normals, at_corners, at_uvs, at_triangles = (array.data for array in flat)
    starts = zip(*(each.tolist() for each in (point_starts, normal_starts, corner_starts, triangle_starts)))
    # p, n, c and t are a part's first point, normal, corner and triangle. ps, cs and ts are how many it has.
    rows = enumerate(zip(meshes, triangulations, sizes, starts))
    for index, (mesh, triangulation, (ps, cs, ts, is_smooth), (p, n, c, t)) in rows:
        if not ts:
            continue
        attributes, maps = mesh.attributes, mesh.uv_layers
        # `vertices` would hand over its `co` one at a time, in twenty times as long.
        items_of(attributes["position"]).foreach_get("vector", at_points[3 * p : 3 * (p + ps)])
        items_of(attributes[".corner_vert"]).foreach_get("value", at_corners[c : c + cs])
        triangulation.foreach_get("loops", at_triangles[3 * t : 3 * (t + ts)])
        if is_smooth:
            mesh.vertex_normals.foreach_get("vector", at_normals[3 * n : 3 * (n + ps)])
        else:
            mesh.corner_normals.foreach_get("vector", at_normals[3 * n : 3 * (n + cs)])
        if len(maps) == 1:
            maps[0].uv.foreach_get("vector", at_uvs[2 * c : 2 * (c + cs)])
        elif maps:
            with_several_maps.append(index)

    corner_normals = _normal_indices(corner_points, smooth.astype(bool), corner_starts, normal_starts)
    if len(parts) > 1:
        shift_runs(corner_points, point_starts[:-1], corner_starts)
        shift_runs(triangles.ravel(), corner_starts[:-1], 3 * triangle_starts)
    geometry = Geometry(
        points=points,
        normals=normals,
        corner_points=corner_points,
        corner_normals=corner_points if corner_normals is None else corner_normals,
        uvs=uvs,
        colors=None,
        triangles=triangles,
        materials=spread(np.array([part.slots[0] for part in parts], np.int32), triangle_starts),
        point_starts=point_starts,
        normal_starts=normal_starts,
        corner_starts=corner_starts,
        triangle_starts=triangle_starts,
    )
    return geometry, with_several_maps


def _corners_of(geometry: Geometry, piece: int) -> tuple[slice, Array]:
    """With their points, as the piece's own mesh numbers them."""
    own = slice(*geometry.corner_starts[piece : piece + 2])
    return own, geometry.corner_points[own] - geometry.point_starts[piece]


def _read_materials(mesh: Mesh, slots: list[int], of_triangles: Array) -> None:
    if len(of_triangles) and (indices := mesh.attributes.get("material_index")):
        faces = values_of(mesh.loop_triangle_polygons, "value", np.intc)
        of_triangles[:] = np.take(slots, values_of(items_of(indices), "value", np.intc)[faces], mode="clip")


def _read_for(
    use: Use, material: int, mesh: Mesh, piece: int, geometry: Geometry, second_uvs: Callable[[], Array]
) -> None:
    """The attributes and UV maps that a material names, at its own corners."""
    (own, corner_points), triangles = _corners_of(geometry, piece), slice(*geometry.triangle_starts[piece : piece + 2])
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
    """None where they are the points' indices."""
    if smooth.all():
        return None
    own = np.where(spread(smooth, corner_starts), own_points, ranks(corner_starts))
    return np.asarray(own + spread(normal_starts[:-1].astype(np.int32), corner_starts))


def _uv_names(mesh: Mesh, wanted: Sequence[str] = ()) -> list[str]:
    """The two UV maps to export: those that are wanted, then the default one, then the first other."""
    own = [layer.name for layer in sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)]
    return list(dict.fromkeys([*(name or next(iter(own), "") for name in wanted), *own]))[:2]


def _default_colors(mesh: Mesh) -> str:
    layers = mesh.color_attributes
    return layers.default_color_name or layers[0].name if layers else ""


def _attribute(mesh: Mesh, name: str, corner_points: Array) -> Array:
    """(corners, 4), as a shader sees it. One that the mesh lacks is white."""
    values, attribute = np.ones((len(corner_points), 4), np.float32), mesh.attributes.get(name)
    if attribute and attribute.data_type in _KINDS and attribute.domain != "EDGE":
        key, width = _KINDS[attribute.data_type]
        own = values_of(items_of(attribute), key, np.float32, width).reshape(-1, width)
        if attribute.domain == "FACE":
            own = own.repeat(values_of(mesh.polygons, "loop_total", np.uintc), axis=0)
        values[:, : 3 if width == 1 else width] = own[corner_points] if attribute.domain == "POINT" else own
    return values


def values_of(collection: Any, key: str, kind: type, width: int = 1) -> Array:
    """`kind` is `np.float32`, `np.intc` or `np.uintc`."""
    values: Array = np.empty(len(collection) * width, kind)
    collection.foreach_get(key, values.data)  # Unlike an array, a memoryview of a wrong type fails and is not slow.
    return values.reshape(-1, width) if width > 1 else values
