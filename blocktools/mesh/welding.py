"""From corners to the indexed vertices that engines draw."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from ..base.arrays import Array, distinct, owners, ranks, run_bounds, spread, starts_of
from ..base.threads import by_slices, for_slices, in_parallel
from .geometry import Geometry, indexed_geometry, picked, unit_vectors


@dataclass(frozen=True)
class Meshes:
    """Meshes made of primitives, each of one material and with vertices of its own. In Blender's axes, V upwards."""

    positions: Array  # (V, 3) float32
    normals: Array  # (V, 3) float32
    uvs: Array  # (V, 2) float32
    colors: Array | None  # (V, 4) float32, linear
    indices: Array  # (T, 3) int32, counted from the primitive's first vertex
    materials: Array  # (primitives,) int32
    vertex_starts: Array  # (primitives + 1,)
    triangle_starts: Array  # (primitives + 1,)
    primitive_starts: Array  # (meshes + 1,)
    layers: Mapping[str, Array] = field(default_factory=dict)  # As a Geometry's, for each vertex.

    @cached_property
    def primitive_bounds(self) -> tuple[Array, Array]:
        return run_bounds(self.positions, self.vertex_starts)

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        low, high = self.primitive_bounds
        return run_bounds(low, self.primitive_starts)[0], run_bounds(high, self.primitive_starts)[1]

    def as_geometry(self) -> Geometry:
        """The same meshes as pieces, to be placed, cut or merged and welded again."""
        triangles = self.indices + spread(self.vertex_starts[:-1].astype(np.int32), self.triangle_starts)[:, None]
        materials = spread(self.materials, self.triangle_starts)
        starts = self.vertex_starts[self.primitive_starts], self.triangle_starts[self.primitive_starts]
        vertices = self.positions, self.normals, self.uvs, self.colors
        return indexed_geometry(*vertices, triangles, materials, starts, self.layers)


def weld(geometry: Geometry) -> Meshes:
    """A mesh for each piece. Corners of one point become one vertex where all else about them is equal too."""
    materials, triangle_starts, primitive_starts, order = _primitives(geometry)
    if order is None and _is_welded(geometry):
        vertex_starts = distinct(geometry.corner_starts)
        indices = geometry.triangles - spread(vertex_starts[:-1].astype(np.int32), triangle_starts)[:, None]
        normals = by_slices(len(geometry.normals), lambda own: _rounded(unit_vectors(geometry.normals[own])))
        vertices = geometry.points, normals, geometry.uvs, geometry.colors
        return Meshes(*vertices, indices, materials, vertex_starts, triangle_starts, primitive_starts, geometry.layers)
    # Which primitive a corner is in matters only where a piece has several.
    primitive_of = None
    if order is not None:
        of_triangles = np.empty(len(order), np.int32)
        of_triangles[order] = owners(triangle_starts)
        primitive_of = geometry.corner_values(of_triangles)

    corners, vertex_starts, numbers = _vertices(geometry, primitive_of)
    triangles = geometry.triangles if order is None else geometry.triangles.take(order, axis=0)
    indices = by_slices(len(triangles), lambda own: _picked(numbers, triangles[own]))

    def at_corners(values: Callable[[Array], Array]) -> Array:
        return by_slices(len(corners), lambda own: values(corners[own]))

    return Meshes(
        at_corners(lambda own: geometry.points.take(geometry.corner_points.take(own), axis=0)),
        at_corners(
            lambda own: _rounded(unit_vectors(geometry.normals.take(geometry.corner_normals.take(own), axis=0)))
        ),
        at_corners(lambda own: geometry.uvs.take(own, axis=0)),
        None if geometry.colors is None else geometry.colors.take(corners, axis=0),
        indices,
        materials,
        vertex_starts,
        triangle_starts,
        primitive_starts,
        picked(geometry.layers, corners),
    )


def joined_meshes(parts: Iterable[Meshes]) -> Meshes:
    """Each part is let go as soon as it is copied, since a baked level's are large."""
    buffers: dict[str, bytearray] = defaultdict(bytearray)
    forms: dict[str, tuple[Any, tuple[int, ...]]] = {}
    for part in parts:
        for name, values in (vars(part) | dict(part.layers)).items():
            if isinstance(values, np.ndarray):
                buffers[name] += (np.diff(values) if name.endswith("_starts") else values).tobytes()
                forms[name] = values.dtype, (-1, *values.shape[1:])
    joined = {name: np.frombuffer(buffers[name], kind).reshape(shape) for name, (kind, shape) in forms.items()}
    fields: dict[str, Any] = {
        name: starts_of(each) if name.endswith("_starts") else each for name, each in joined.items()
    }
    layers = {name: fields.pop(name) for name in part.layers}
    fields.setdefault("colors", None)
    return Meshes(**fields, layers=layers)


def _is_welded(geometry: Geometry) -> bool:
    """Whether each corner is a point and a normal of its own, as in a glTF file."""
    points = geometry.corner_points
    is_alike = len(geometry.points) == len(geometry.normals) == len(points) and geometry.corner_normals is points
    return is_alike and bool((points == np.arange(len(points), dtype=np.int32)).all())


def _primitives(geometry: Geometry) -> tuple[Array, Array, Array, Array | None]:
    """Each primitive's material and first triangle, each mesh's first primitive, and the triangles' new order."""
    materials, starts = geometry.materials, geometry.triangle_starts
    low, high = run_bounds(materials[:, None], starts)
    if (low == high).all():
        filled = np.diff(starts) > 0
        return low[filled, 0], distinct(starts), starts_of(filled), None
    keys = owners(starts).astype(np.int64) << 32 | materials
    order = np.argsort(keys, kind="stable")
    triangle_starts = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1))
    return materials[order[triangle_starts[:-1]]], triangle_starts, np.searchsorted(triangle_starts, starts), order


def _vertices(geometry: Geometry, primitive_of: Array | None) -> tuple[Array, Array, Array]:
    """A corner for each vertex, each primitive's first vertex, and each corner's vertex within its primitive."""
    leaders = _leaders(geometry, primitive_of)
    leads = by_slices(len(leaders), lambda own: leaders[own] == np.arange(own.start, own.stop, dtype=np.int32))
    corners = np.flatnonzero(leads)
    if primitive_of is None:
        starts = distinct(np.searchsorted(corners, geometry.corner_starts))
    else:
        corners = corners[np.argsort(primitive_of[corners], kind="stable")]
        starts = starts_of(np.bincount(primitive_of[corners]))
    numbers = np.empty(len(leaders), np.int32)
    numbers[corners] = ranks(starts)

    def follow_leaders(own: slice) -> None:
        numbers[own] = _picked(numbers, leaders[own])  # A leader keeps its number, so no slice disturbs another.

    for_slices(len(leaders), follow_leaders)
    return corners, starts, numbers


def _leaders(geometry: Geometry, primitive_of: Array | None) -> Array:
    """For each corner, the first corner that is the same vertex."""
    points = geometry.corner_points
    first = np.empty(len(geometry.points), np.int32)

    def note_firsts(bounds: tuple[int, int]) -> None:
        first[points[slice(*bounds)][::-1]] = np.arange(bounds[1] - 1, bounds[0] - 1, -1, dtype=np.int32)

    # Pieces share no points, so runs of them can be done side by side.
    starts = geometry.corner_starts
    in_parallel(
        note_firsts, pairwise([*starts[np.flatnonzero(np.diff(starts >> 17, prepend=-1))].tolist(), len(points)])
    )
    leaders = np.empty(len(points), np.int32)

    # On a smooth surface most corners agree with their point's first. Only the others need a sort, with those firsts.
    columns = [geometry.uvs.view(np.uint64)[:, 0]]
    for values in (geometry.colors, *geometry.layers.values()):
        columns += [] if values is None else list(np.ascontiguousarray(values).view(np.uint64).T)
    if primitive_of is not None:
        columns.append(primitive_of)
    compared = columns if geometry.corner_normals is points else [*columns, geometry.corner_normals]

    def differ(own: slice) -> Array:
        leaders[own] = _picked(first, points[own])
        theirs = leaders[own].astype(np.intp)
        return np.asarray(reduce(np.logical_or, (column[own] != _picked(column, theirs) for column in compared)))

    if (differs := by_slices(len(points), differ)).any():
        differs[leaders[differs]] = True
        corners, their_leaders = _sorted_leaders(geometry, np.flatnonzero(differs), columns)
        leaders[corners] = their_leaders
    return leaders


def _sorted_leaders(geometry: Geometry, corners: Array, columns: list[Array]) -> tuple[Array, Array]:
    """Those corners in another order, and each one's leader. `columns` are the UVs, then what else must be equal."""
    normals = geometry.normals.take(geometry.corner_normals.take(corners), axis=0)
    steps = np.zeros((len(corners), 4), np.int16)
    steps[:, :3] = np.rint(np.nan_to_num(normals, copy=False) * 1e4)
    columns = [column.take(corners) for column in columns]
    # UVs are compared as a .glb stores them, with V flipped, which rounds away some differences. -0.0 becomes 0.0.
    uvs = columns[0].view(np.float32)
    uvs[1::2] = 1 - uvs[1::2]
    uvs += 0
    columns.append(steps.view(np.uint64)[:, 0])
    digest = np.zeros(len(corners), np.uint64)
    for column in columns:
        digest = (digest ^ digest >> np.uint64(29) ^ column.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    keys = geometry.corner_points.take(corners).astype(np.uint64) << np.uint64(32) | digest >> np.uint64(32)
    order = np.argsort(keys, kind="stable")

    # The digest only brings equal corners together. Their values decide.
    is_new = np.zeros(len(corners), bool)
    is_new[0] = True
    for column in (keys, *columns):
        ordered = column.take(order)
        is_new[1:] |= ordered[1:] != ordered[:-1]
    corners = corners.take(order)
    return corners, corners[is_new].take(np.cumsum(is_new) - 1)


def _picked(values: Array, indices: Array) -> Array:
    return values.take(indices, mode="wrap")  # They are in range, and this mode checks least.


def _rounded(normals: Array) -> Array:
    """To four decimals, the precision at which they are welded."""
    np.round(normals, 4, out=normals)
    normals += 0  # -0.0 becomes 0.0.
    return normals
