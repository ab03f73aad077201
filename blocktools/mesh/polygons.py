"""Meshes of polygons, as .obj and .fbx files hold them, and the triangles that they become."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..base.arrays import Array, owners, ranks, spread, starts_of
from ..base.distinct_rows import distinct_rows
from .geometry import SECOND_UVS, Geometry, empty_geometry, unit_vectors

_Spot: TypeAlias = list[float]  # x and y in a polygon's plane.


@dataclass(frozen=True)
class Polygons:
    points: Array  # (N, 3). Not all need be used.
    corner_points: Array  # (C,)
    starts: Array  # (P + 1,): where each polygon's corners start. Each has three or more.
    materials: Array  # (P,)
    smoothing: Array  # (P,): polygons with the same number shade as one surface, and those with 0 are flat.
    normals: Array | None = None  # (C, 3). One that is zero or missing follows from `smoothing`.
    uvs: Array | None = None  # (C, 2)
    second_uvs: Array | None = None
    colors: Array | None = None  # (C, 4), linear


def as_piece(polygons: Polygons) -> Geometry:
    """Return the polygons as one piece of triangles, in the axes that they have."""
    if len(polygons.starts) < 2:
        return empty_geometry().merged(np.zeros(2, int))
    first = polygons.corner_points.min()
    is_used = np.bincount(polygons.corner_points - first) > 0
    points = polygons.points[first : first + len(is_used)][is_used].astype(np.float32)
    corner_points = (np.cumsum(is_used, dtype=np.int32) - 1)[polygons.corner_points - first]
    count = len(corner_points)

    corners = points.take(corner_points, axis=0)
    triangles, polygon_of = _triangles(corners, polygons.starts)
    return Geometry(
        points=points,
        normals=_corner_normals(polygons, corners).astype(np.float32),
        corner_points=corner_points,
        corner_normals=np.arange(count, dtype=np.int32),
        uvs=np.zeros((count, 2), np.float32) if polygons.uvs is None else polygons.uvs.astype(np.float32),
        colors=None if polygons.colors is None else polygons.colors.astype(np.float32),
        triangles=triangles,
        materials=polygons.materials.astype(np.int32)[polygon_of],
        point_starts=np.array([0, len(points)]),
        normal_starts=np.array([0, count]),
        corner_starts=np.array([0, count]),
        triangle_starts=np.array([0, len(triangles)]),
        layers={} if polygons.second_uvs is None else {SECOND_UVS: polygons.second_uvs.astype(np.float32)},
    )


def _sides(corners: Array, starts: Array) -> tuple[Array, Array]:
    """Return the side that arrives at each corner, and the side that leaves it."""
    leaving = np.roll(corners, -1, axis=0) - corners
    leaving[starts[1:] - 1] = corners[starts[:-1]] - corners[starts[1:] - 1]
    arriving = np.roll(leaving, 1, axis=0)
    arriving[starts[:-1]] = leaving[starts[1:] - 1]
    return arriving, leaving


def _areas(corners: Array, leaving: Array, starts: Array) -> Array:
    """Return each polygon's normal, as long as twice its area."""
    from_first = corners - spread(corners[starts[:-1]], starts)
    return np.add.reduceat(np.cross(from_first, leaving), starts[:-1])


def _corner_normals(polygons: Polygons, corners: Array) -> Array:
    given = np.zeros_like(corners) if polygons.normals is None else polygons.normals
    is_given = np.einsum("ij,ij->i", given, given) > 1e-12
    if is_given.all():
        return unit_vectors(given)

    starts = polygons.starts
    arriving, leaving = _sides(corners.astype(float), starts)
    areas = _areas(corners, leaving, starts)
    normals = spread(areas / (np.linalg.norm(areas, axis=1, keepdims=True) + 1e-300), starts)
    groups = spread(polygons.smoothing, starts)
    if (is_smooth := groups > 0).any():
        # Each polygon counts by its angle, so that it does not matter how a surface is cut.
        angles = np.arctan2(np.linalg.norm(np.cross(arriving, leaving), axis=1), -(arriving * leaving).sum(axis=1))
        _, vertices = distinct_rows(np.column_stack([polygons.corner_points, groups]))
        sums = np.column_stack([np.bincount(vertices, part * angles) for part in normals.T])[vertices]
        is_smooth &= np.linalg.norm(sums, axis=1) > 1e-6  # The two sides of a leaf cancel out.
        normals[is_smooth] = sums[is_smooth]
    return unit_vectors(np.where(is_given[:, None], given, normals))


def _triangles(corners: Array, starts: Array) -> tuple[Array, Array]:
    """Return the triangles, two fewer for each polygon than it has corners, and the polygon of each."""
    sizes = np.diff(starts)
    runs = starts_of(sizes - 2)
    polygon_of = owners(runs)
    firsts = starts[polygon_of]
    seconds = firsts + ranks(runs) + 1
    triangles = np.column_stack([firsts, seconds, seconds + 1]).astype(np.int32)
    if sizes.max() == 3:
        return triangles, polygon_of

    quads = np.flatnonzero(sizes == 4)
    a, b, c, d = corners.take(starts[quads] + np.arange(4)[:, None], axis=0).transpose(0, 2, 1)
    turned = quads[~_lie_on_both_sides(b - a, d - a, c - a)]  # The cut must start at the dent.
    triangles[runs[turned]] = starts[turned, None] + (1, 2, 3)
    triangles[runs[turned] + 1] = starts[turned, None] + (1, 3, 0)

    if sizes.max() == 4:
        return triangles, polygon_of

    arriving, leaving = _sides(corners, starts)
    areas = _areas(corners, leaving, starts)
    turns = np.einsum("ij,ij->i", np.cross(arriving, leaving), spread(areas, starts))
    is_dent = turns <= 1e-6 * spread(np.einsum("ij,ij->i", areas, areas), starts)
    for polygon in np.flatnonzero((sizes > 4) & np.logical_or.reduceat(is_dent, starts[:-1])).tolist():
        outline = _in_its_plane(corners[starts[polygon] : starts[polygon + 1]], areas[polygon])
        triangles[runs[polygon] : runs[polygon + 1]] = starts[polygon] + np.array(_clipped_ears(outline))
    return triangles, polygon_of


def _lie_on_both_sides(first: Array, second: Array, cut: Array) -> Array:
    """Tell whether the cut runs between the two. All are (axis, quad), from the same corner."""
    across = (first * second).sum(axis=0) * (cut * cut).sum(axis=0)
    return np.asarray(across < (first * cut).sum(axis=0) * (second * cut).sum(axis=0))


def _in_its_plane(corners: Array, normal: Array) -> list[_Spot]:
    """Return the corners as they are seen along the axis nearest to the normal, so that they run counter-clockwise."""
    axis = int(np.abs(normal).argmax())
    plane = [axis - 2, axis - 1] if normal[axis] > 0 else [axis - 1, axis - 2]
    return list(corners[:, plane].tolist())


def _clipped_ears(outline: list[_Spot]) -> list[tuple[int, int, int]]:
    """Cut a concave outline into triangles. It may touch itself, as one does that runs out to a hole and back."""
    left = list(range(len(outline)))
    dents = [spot for at, spot in enumerate(outline) if _turn(outline[at - 1], spot, outline[at + 1 - len(left)]) <= 0]
    triangles = []
    at = 0
    misses = 0
    while len(left) > 2:
        at %= len(left)
        ear = left[at - 1], left[at], left[at + 1 - len(left)]
        has_no_ear = misses > len(left)  # It crosses itself, or what is left has no area.
        if has_no_ear or _is_ear(outline[ear[0]], outline[ear[1]], outline[ear[2]], dents):
            triangles.append(ear)
            del left[at]
            misses = misses if has_no_ear else 0
        else:
            misses += 1
        at += 1
    return triangles


def _is_ear(a: _Spot, b: _Spot, c: _Spot, dents: list[_Spot]) -> bool:
    if _turn(a, b, c) <= 0:
        return a == b or b == c
    inside = (spot for spot in dents if _turn(c, a, spot) >= 0 and _turn(a, b, spot) >= 0 and _turn(b, c, spot) >= 0)
    return all(spot in (a, b, c) for spot in inside)


def _turn(a: _Spot, b: _Spot, c: _Spot) -> float:
    """Return a number that is above zero if the way from a over b to c turns left."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
