"""The geometry of many pieces, as one set of arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Array, pick_runs, run_bounds, shift_runs, spread, starts_of

SECOND_UVS, TANGENTS = "second_uvs", "tangents"


@dataclass(frozen=True)
class Geometry:
    """The triangles of many pieces, in Blender's axes, with V upwards.

    Indices count through the whole of an array, not from the piece's start. Every corner is used by a triangle, and the
    triangles that share a corner have one material.
    """

    points: Array  # (N, 3) float32
    normals: Array  # (M, 3) float32
    corner_points: Array  # (C,) int32
    corner_normals: Array  # (C,) int32
    uvs: Array  # (C, 2) float32
    colors: Array | None  # (C, 4) float32, linear
    triangles: Array  # (T, 3) int32 corners, counter-clockwise from outside
    materials: Array  # (T,) int32
    point_starts: Array  # (pieces + 1,) int64, like the next three
    normal_starts: Array
    corner_starts: Array
    triangle_starts: Array
    # What few kits have, for each corner, as float32. Zeros stand for none. SECOND_UVS are (C, 2), and TANGENTS (C, 4).
    layers: Mapping[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.point_starts) - 1

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """Each piece's least and greatest corner."""
        return run_bounds(self.points, self.point_starts)

    def take(self, pieces: Array) -> "Geometry":
        """Return the given pieces, in that order. A piece may be given many times."""
        points, point_starts = pick_runs(self.point_starts, pieces)
        normals, normal_starts = pick_runs(self.normal_starts, pieces)
        corners, corner_starts = pick_runs(self.corner_starts, pieces)
        triangles, triangle_starts = pick_runs(self.triangle_starts, pieces)

        def shift(old: Array, new: Array, users: Array) -> Array:
            return spread((new[:-1] - old[pieces]).astype(np.int32), users)

        return Geometry(
            self.points.take(points, axis=0),
            self.normals.take(normals, axis=0),
            self.corner_points[corners] + shift(self.point_starts, point_starts, corner_starts),
            self.corner_normals[corners] + shift(self.normal_starts, normal_starts, corner_starts),
            self.uvs.take(corners, axis=0),
            None if self.colors is None else self.colors.take(corners, axis=0),
            self.triangles.take(triangles, axis=0) + shift(self.corner_starts, corner_starts, triangle_starts)[:, None],
            self.materials[triangles],
            point_starts,
            normal_starts,
            corner_starts,
            triangle_starts,
            picked(self.layers, corners),
        )

    def merged(self, starts: Array) -> "Geometry":
        """Make one piece of each run of neighbouring pieces."""
        return replace(
            self,
            point_starts=self.point_starts[starts],
            normal_starts=self.normal_starts[starts],
            corner_starts=self.corner_starts[starts],
            triangle_starts=self.triangle_starts[starts],
        )

    def transformed(self, matrices: Array) -> "Geometry":
        """Move each piece by its own matrix of (pieces, 4, 4). A mirrored piece stays right side out."""
        if (matrices == np.eye(4)).all():
            return self
        linear = matrices[:, :3, :3].astype(np.float64)
        # The cofactors are the inverse transpose up to a factor, and exist for a flattened piece too.
        cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
        mirrored = (cofactors[:, 0] * linear[:, 0]).sum(axis=1) < 0
        cofactors[mirrored] *= -1
        cofactors /= np.abs(cofactors).max(axis=(1, 2), keepdims=True) + 1e-30
        points = _multiplied(linear, self.points, self.point_starts)
        points += spread(matrices[:, :3, 3].astype(np.float32), self.point_starts)
        triangles = self.triangles
        if mirrored.any():
            triangles = np.where(spread(mirrored, self.triangle_starts)[:, None], triangles[:, ::-1], triangles)
        normals = unit_vectors(_multiplied(cofactors, self.normals, self.normal_starts))
        layers = dict(self.layers)
        if TANGENTS in layers:
            along = _multiplied(linear, layers[TANGENTS][:, :3], self.corner_starts)
            hands = layers[TANGENTS][:, 3] * spread(np.where(mirrored, -1, 1), self.corner_starts)
            layers[TANGENTS] = np.column_stack([along, hands]).astype(np.float32)
        return replace(self, points=points, normals=normals, triangles=triangles, layers=layers)

    def turned_inside_out(self) -> "Geometry":
        return replace(self, triangles=np.ascontiguousarray(self.triangles[:, ::-1]))

    def unshared(self) -> "Geometry":
        """Give each triangle three corners of its own, so that triangles can be changed one by one."""
        corners = self.triangles.ravel()
        return replace(
            self,
            corner_points=self.corner_points[corners],
            corner_normals=self.corner_normals[corners],
            uvs=self.uvs.take(corners, axis=0),
            colors=None if self.colors is None else self.colors.take(corners, axis=0),
            triangles=np.arange(len(corners), dtype=np.int32).reshape(-1, 3),
            corner_starts=self.triangle_starts * 3,
            layers=picked(self.layers, corners),
        )

    def without_loose_vertices(self) -> "Geometry":
        """Drop the vertices that no triangle uses. Each corner must be a point and a normal of its own."""
        used = np.zeros(len(self.points), bool)
        used[self.triangles] = True
        if used.all():
            return self
        numbers = starts_of(used)
        return indexed_geometry(
            points=self.points[used],
            normals=self.normals[used],
            uvs=self.uvs[used],
            colors=None if self.colors is None else self.colors[used],
            triangles=numbers[self.triangles].astype(np.int32),
            materials=self.materials,
            starts=(numbers[self.point_starts], self.triangle_starts),
            layers=picked(self.layers, used),
        )

    def corner_values(self, values: Array) -> Array:
        """Given a value for each triangle, return that value for each corner."""
        result = np.empty(len(self.uvs), values.dtype)
        for corners in self.triangles.T:
            result[corners] = values
        return result

    def uv_bounds(self, triangles: Array) -> tuple[Array, Array]:
        """Return the least and greatest UV of each of the given triangles, with V downwards as in an image."""
        a, b, c = (self.uvs.take(corners, axis=0) for corners in self.triangles.take(triangles, axis=0).T)
        low = np.minimum(np.minimum(a, b), c)
        high = np.maximum(np.maximum(a, b), c)
        low[:, 1], high[:, 1] = 1 - high[:, 1], 1 - low[:, 1]
        return low, high


def picked(layers: Mapping[str, Array], chosen: Array) -> dict[str, Array]:
    return {name: values[chosen] for name, values in layers.items()}


def concatenate(parts: Sequence[Geometry]) -> Geometry:
    if len(parts) == 1:
        return parts[0]

    def joined(name: str) -> Array:
        return np.concatenate([getattr(part, name) for part in parts])

    def indices(name: str, target: str) -> Array:
        whole = np.ascontiguousarray(joined(name))  # Shifted in place, since here the memory of many model files peaks.
        shifts = starts_of([len(getattr(part, target)) for part in parts])[:-1]
        shift_runs(whole.ravel(), shifts, starts_of([getattr(part, name).size for part in parts]))
        return whole

    def starts(name: str) -> Array:
        return starts_of(np.concatenate([np.diff(getattr(part, name)) for part in parts]))

    def layer(name: str, width: int) -> Array:
        return np.concatenate([p.layers.get(name, np.zeros((len(p.uvs), width), np.float32)) for p in parts])

    colors = None
    if any(part.colors is not None for part in parts):
        colors = np.concatenate([np.ones((len(p.uvs), 4), np.float32) if p.colors is None else p.colors for p in parts])
    corner_points = indices("corner_points", "points")
    normals_follow_points = all(part.corner_normals is part.corner_points for part in parts)
    layer_widths = {name: values.shape[1] for part in reversed(parts) for name, values in part.layers.items()}
    return Geometry(
        points=joined("points"),
        normals=joined("normals"),
        corner_points=corner_points,
        corner_normals=corner_points if normals_follow_points else indices("corner_normals", "normals"),
        uvs=joined("uvs"),
        colors=colors,
        triangles=indices("triangles", "uvs"),
        materials=joined("materials"),
        point_starts=starts("point_starts"),
        normal_starts=starts("normal_starts"),
        corner_starts=starts("corner_starts"),
        triangle_starts=starts("triangle_starts"),
        layers={name: layer(name, width) for name, width in layer_widths.items()},
    )


def indexed_geometry(
    points: Array,
    normals: Array,
    uvs: Array,
    colors: Array | None,
    triangles: Array,
    materials: Array,
    starts: tuple[Array, Array],
    layers: Mapping[str, Array],
) -> Geometry:
    """Return the geometry of vertices, each of which is a point, a normal and a corner at once.

    `starts` holds where each piece's vertices start, and where its triangles do.
    """
    own = np.arange(len(points), dtype=np.int32)
    (vertices, faces) = starts
    runs = vertices, vertices, vertices, faces
    return Geometry(points, normals, own, own, uvs, colors, triangles, materials, *runs, layers)


def unit_vectors(vectors: Array) -> Array:
    """Scale the vectors to length 1. One with no direction points up, since readers refuse a zero normal."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    lost = np.flatnonzero(~((lengths > 1e-12) & (lengths < np.inf)))
    lengths[lost] = 1
    result: Array = vectors / lengths[:, None]
    result[lost] = (0, 0, 1)
    return result


def _multiplied(matrices: Array, vectors: Array, starts: Array) -> Array:
    """Multiply each run of vectors by its own 3 x 3 matrix. Entries that are zero in every matrix cost nothing."""
    result = np.zeros_like(vectors)
    for row, column in np.argwhere((matrices != 0).any(axis=0)):
        result[:, row] += spread(matrices[:, row, column].astype(np.float32), starts) * vectors[:, column]
    return result


def empty_geometry() -> Geometry:
    vectors = np.zeros((0, 3), np.float32)
    triangles = np.zeros((0, 3), np.int32)
    starts = np.zeros(1, np.int64)
    return indexed_geometry(vectors, vectors, vectors[:, :2], None, triangles, triangles[:, 0], (starts, starts), {})
