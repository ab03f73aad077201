"""From corners to the indexed vertices that engines draw."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, distinct, owners, ranks, run_bounds, spread, starts_of
from ..base.threads import by_slices, for_slices, in_parallel
from .geometry import Geometry, indexed_geometry, picked, unit_vectors

_CORNERS_A_THREAD = 2**16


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
        """Return the same meshes as pieces, to be placed, cut or merged and then welded again."""
        triangles = self.indices + spread(self.vertex_starts[:-1].astype(np.int32), self.triangle_starts)[:, None]
        materials = spread(self.materials, self.triangle_starts)
        starts = self.vertex_starts[self.primitive_starts], self.triangle_starts[self.primitive_starts]
        vertices = self.positions, self.normals, self.uvs, self.colors
        return indexed_geometry(*vertices, triangles, materials, starts, self.layers)


class _Primitives(NamedTuple):
    """How the triangles fall into primitives: one for each material of each piece."""

    materials: Array  # (primitives,)
    triangle_starts: Array  # (primitives + 1,), in the new order
    primitive_starts: Array  # (meshes + 1,)
    order: Array | None  # The triangles in their new order. None if no piece has two materials, so none moves.


def weld(geometry: Geometry) -> Meshes:
    """Return a mesh for each piece. Corners of one point become one vertex where all else about them is equal too."""
    primitives = _primitives(geometry)
    if primitives.order is None and _is_welded(geometry):
        return _as_meshes(geometry, primitives)

    corners, vertex_starts, vertex_of_corner = _vertices(geometry, _primitive_of_corners(geometry, primitives))
    triangles = geometry.triangles
    if primitives.order is not None:
        triangles = triangles.take(primitives.order, axis=0)

    def positions(rows: slice) -> Array:
        return geometry.points.take(geometry.corner_points.take(corners[rows]), axis=0)

    def normals(rows: slice) -> Array:
        return _rounded(unit_vectors(geometry.normals.take(geometry.corner_normals.take(corners[rows]), axis=0)))

    return Meshes(
        indices=by_slices(len(triangles), lambda rows: _picked(vertex_of_corner, triangles[rows])),
        positions=by_slices(len(corners), positions),
        normals=by_slices(len(corners), normals),
        uvs=by_slices(len(corners), lambda rows: geometry.uvs.take(corners[rows], axis=0)),
        colors=None if geometry.colors is None else geometry.colors.take(corners, axis=0),
        materials=primitives.materials,
        vertex_starts=vertex_starts,
        triangle_starts=primitives.triangle_starts,
        primitive_starts=primitives.primitive_starts,
        layers=picked(geometry.layers, corners),
    )


def joined_meshes(parts: Iterable[Meshes]) -> Meshes:
    """Return all the parts' meshes as one set. Each part is let go once it is copied: a baked level's are large."""
    buffers: dict[str, bytearray] = defaultdict(bytearray)
    forms: dict[str, tuple[Any, tuple[int, ...]]] = {}
    for part in parts:
        for name, values in (vars(part) | dict(part.layers)).items():
            if isinstance(values, np.ndarray):
                # Starts are kept as the lengths of their runs, which need no shifting.
                buffers[name] += (np.diff(values) if name.endswith("_starts") else values).tobytes()
                forms[name] = values.dtype, (-1, *values.shape[1:])

    fields: dict[str, Any] = {"colors": None}
    for name, (dtype, shape) in forms.items():
        values = np.frombuffer(buffers[name], dtype).reshape(shape)
        fields[name] = starts_of(values) if name.endswith("_starts") else values
    layers = {name: fields.pop(name) for name in part.layers}
    return Meshes(**fields, layers=layers)


def with_equal_layers(parts: Sequence[Meshes]) -> Iterator[Meshes]:
    """Yield each part with zeros for the layers that only others have, so that they can be joined."""
    widths = {name: values.shape[1] for part in parts for name, values in part.layers.items()}
    for part in parts:
        empty = {name: np.zeros((len(part.uvs), width), np.float32) for name, width in widths.items()}
        yield replace(part, layers=empty | dict(part.layers))


def _is_welded(geometry: Geometry) -> bool:
    """Tell whether each corner is a point and a normal of its own, as in a glTF file."""
    points = geometry.corner_points
    is_alike = len(geometry.points) == len(geometry.normals) == len(points) and geometry.corner_normals is points
    return is_alike and bool((points == np.arange(len(points), dtype=np.int32)).all())


def _as_meshes(geometry: Geometry, primitives: _Primitives) -> Meshes:
    """Return geometry that is welded already as meshes, which share its arrays."""
    vertex_starts = distinct(geometry.corner_starts)
    first_vertices = spread(vertex_starts[:-1].astype(np.int32), primitives.triangle_starts)
    return Meshes(
        positions=geometry.points,
        normals=by_slices(len(geometry.normals), lambda rows: _rounded(unit_vectors(geometry.normals[rows]))),
        uvs=geometry.uvs,
        colors=geometry.colors,
        indices=geometry.triangles - first_vertices[:, None],
        materials=primitives.materials,
        vertex_starts=vertex_starts,
        triangle_starts=primitives.triangle_starts,
        primitive_starts=primitives.primitive_starts,
        layers=geometry.layers,
    )


def _primitives(geometry: Geometry) -> _Primitives:
    piece_starts = geometry.triangle_starts
    least, greatest = run_bounds(geometry.materials[:, None], piece_starts)
    if (least == greatest).all():
        has_faces = np.diff(piece_starts) > 0
        return _Primitives(least[has_faces, 0], distinct(piece_starts), starts_of(has_faces), None)

    piece_and_material = owners(piece_starts).astype(np.int64) << 32 | geometry.materials
    order = np.argsort(piece_and_material, kind="stable")
    triangle_starts = np.flatnonzero(np.diff(piece_and_material[order], prepend=-1, append=-1))
    materials = geometry.materials[order[triangle_starts[:-1]]]
    return _Primitives(materials, triangle_starts, np.searchsorted(triangle_starts, piece_starts), order)


def _primitive_of_corners(geometry: Geometry, primitives: _Primitives) -> Array | None:
    """Return the primitive that each corner is in, or None if every piece is a single primitive."""
    if primitives.order is None:
        return None
    of_triangles = np.empty(len(primitives.order), np.int32)
    of_triangles[primitives.order] = owners(primitives.triangle_starts)
    return geometry.corner_values(of_triangles)


def _vertices(geometry: Geometry, primitive_of: Array | None) -> tuple[Array, Array, Array]:
    """Return a corner for each vertex, each primitive's first vertex, and each corner's vertex within its primitive."""
    leaders = _leaders(geometry, primitive_of)
    leads = by_slices(len(leaders), lambda rows: leaders[rows] == np.arange(rows.start, rows.stop, dtype=np.int32))
    corners = np.flatnonzero(leads)
    if primitive_of is None:
        starts = distinct(np.searchsorted(corners, geometry.corner_starts))
    else:
        corners = corners[np.argsort(primitive_of[corners], kind="stable")]
        starts = starts_of(np.bincount(primitive_of[corners]))

    numbers = np.empty(len(leaders), np.int32)
    numbers[corners] = ranks(starts)

    def follow_leaders(rows: slice) -> None:
        numbers[rows] = _picked(numbers, leaders[rows])  # A leader keeps its number, so no slice disturbs another.

    for_slices(len(leaders), follow_leaders)
    return corners, starts, numbers


def _leaders(geometry: Geometry, primitive_of: Array | None) -> Array:
    """Return each corner's leader: the first corner that is the same vertex.

    On a smooth surface most corners equal the first corner of their point. Only the others need a sort.
    """
    points = geometry.corner_points
    first_corners = _first_corners(geometry)
    columns = _vertex_columns(geometry, primitive_of)
    compared = columns if geometry.corner_normals is points else [*columns, geometry.corner_normals]
    leaders = np.empty(len(points), np.int32)

    def follow_first_corners(rows: slice) -> Array:
        """Take each point's first corner as the leader, and return where that is wrong."""
        leaders[rows] = _picked(first_corners, points[rows])
        theirs = leaders[rows].astype(np.intp)
        return np.asarray(reduce(np.logical_or, (column[rows] != _picked(column, theirs) for column in compared)))

    to_sort = by_slices(len(points), follow_first_corners)
    if to_sort.any():
        to_sort[leaders[to_sort]] = True  # Normals that differ may still be equal once they are rounded.

        def sort(run: slice) -> None:
            if len(corners := np.flatnonzero(to_sort[run]) + run.start):
                corners, their_leaders = _sorted_leaders(geometry, corners, columns)
                leaders[corners] = their_leaders

        in_parallel(sort, _runs_of_pieces(geometry))
    return leaders


def _first_corners(geometry: Geometry) -> Array:
    """Return the first corner of each point."""
    points = geometry.corner_points
    first_corners = np.empty(len(geometry.points), np.int32)

    def note(run: slice) -> None:
        first_corners[points[run][::-1]] = np.arange(run.stop - 1, run.start - 1, -1, dtype=np.int32)  # The last wins.

    in_parallel(note, _runs_of_pieces(geometry))
    return first_corners


def _runs_of_pieces(geometry: Geometry) -> list[slice]:
    """Return the corners in runs of whole pieces. Pieces share no points, so the runs can be done side by side."""
    starts = geometry.corner_starts
    run_starts = starts[np.flatnonzero(np.diff(starts // _CORNERS_A_THREAD, prepend=-1))]
    return [slice(*ends) for ends in pairwise([*run_starts.tolist(), len(geometry.corner_points)])]


def _vertex_columns(geometry: Geometry, primitive_of: Array | None) -> list[Array]:
    """Return what must be equal in the corners of a vertex, beside point and normal. The first column is the UVs.

    Two floats are viewed as one integer, which halves the comparisons.
    """
    columns = [geometry.uvs.view(np.uint64)[:, 0]]
    for values in (geometry.colors, *geometry.layers.values()):
        if values is not None:
            columns.extend(np.ascontiguousarray(values).view(np.uint64).T)
    if primitive_of is not None:
        columns.append(primitive_of)
    return columns


def _sorted_leaders(geometry: Geometry, corners: Array, columns: list[Array]) -> tuple[Array, Array]:
    """Return those corners in another order, and each one's leader. `columns` are those of `_vertex_columns`."""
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
    """Round the normals in place to four decimals, the precision at which they are welded."""
    np.round(normals, 4, out=normals)
    normals += 0  # -0.0 becomes 0.0.
    return normals
