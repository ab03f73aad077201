"""Giving large faces enough vertices to carry light.

A long edge is cut where it passes from one voxel into the next. That depends on the edge alone, so the two triangles
beside it cut it alike, and no crack opens.
"""

import numpy as np

from ...base.arrays import Array, owners, spread, starts_of
from ...base.distinct_rows import distinct_rows
from ...mesh.geometry import Geometry, unit_vectors

_LONGEST = 1.25  # Voxels, along any axis.
_MOST_CUTS = 64  # Across a piece. One as large as a sky dome gets larger triangles.


def subdivided(pieces: Geometry, origin: Array, voxel: Array) -> Geometry:
    """Return the pieces with short edges. A voxel has a corner at `origin`, and the size `voxel`.

    Triangles share a corner only within one voxel, so the light on a floor can end at a wall that stands on it.
    """
    named = {"uvs": pieces.uvs, **({} if pieces.colors is None else {"colors": pieces.colors}), **pieces.layers}
    columns = [pieces.points[pieces.corner_points], pieces.normals[pieces.corner_normals], *named.values()]
    low, high = pieces.bounds
    coarseness = np.ceil(((high - low) / voxel).max(axis=1, initial=0) / _MOST_CUTS).clip(1)
    sizes = spread(np.outer(coarseness, voxel), pieces.triangle_starts)
    corners, sources = _cut(np.hstack(columns)[pieces.triangles], origin, sizes)

    piece_of = np.repeat(owners(pieces.triangle_starts)[sources], 3)
    normals = unit_vectors(corners[:, :, 3:6].sum(axis=1))
    voxels = np.floor((corners[:, :, :3].mean(axis=1) - origin) / voxel + 0.1 * normals).astype(np.int64)
    of_triangles = np.column_stack([pieces.materials[sources], voxels - voxels.min(axis=0, initial=0)])
    rows = corners.reshape(-1, corners.shape[2]) + np.float32(0)  # -0.0 becomes 0.0.
    bits = rows.view(np.uint32)
    points, point_of = distinct_rows(np.column_stack([piece_of, bits[:, :6]]))
    kept, corner_of = distinct_rows(np.column_stack([point_of, np.repeat(of_triangles, 3, axis=0), bits[:, 6:]]))

    def starts(owned: Array) -> Array:
        return starts_of(np.bincount(owned, minlength=len(pieces)))

    cuts = np.cumsum([each.shape[1] for each in named.values()])[:-1]
    values = dict(zip(named, map(np.ascontiguousarray, np.split(rows[kept, 6:], cuts, axis=1))))
    corner_points = point_of[kept].astype(np.int32)
    return Geometry(
        points=rows[points, :3],
        normals=unit_vectors(rows[points, 3:6]),
        corner_points=corner_points,
        corner_normals=corner_points,
        uvs=values.pop("uvs"),
        colors=values.pop("colors", None),
        triangles=corner_of.reshape(-1, 3).astype(np.int32),
        materials=pieces.materials[sources],
        point_starts=starts(piece_of[points]),
        normal_starts=starts(piece_of[points]),
        corner_starts=starts(piece_of[kept]),
        triangle_starts=starts(piece_of[::3]),
        layers=values,
    )


def _cut(corners: Array, origin: Array, sizes: Array) -> tuple[Array, Array]:
    """Halve each triangle across its longest edge until all are short. Return them, and the one that each came from.

    `corners` are (triangles, 3, values), of which the first three are the point.
    """
    sources = np.arange(len(corners))
    done = [(corners[:0], sources[:0])]
    while len(corners):
        edges = (np.roll(corners[:, :, :3], -1, axis=1) - corners[:, :, :3]) / sizes[sources, None]
        lengths = (edges**2).sum(axis=2) * (np.abs(edges).max(axis=2) > _LONGEST)
        is_short = ~lengths.any(axis=1)
        done.append((corners[is_short], sources[is_short]))
        corners, sources, longest = corners[~is_short], sources[~is_short], lengths[~is_short].argmax(axis=1)
        a, b, c = (corners[np.arange(len(corners)), (longest + turn) % 3] for turn in range(3))
        cut = _on_a_border(a, b, origin, sizes[sources])
        corners = np.concatenate([np.stack([a, cut, c], axis=1), np.stack([cut, b, c], axis=1)])
        sources = np.concatenate([sources, sources])
    corners, sources = map(np.concatenate, zip(*done))
    order = np.argsort(sources, kind="stable")
    return corners[order], sources[order]


def _on_a_border(a: Array, b: Array, origin: Array, sizes: Array) -> Array:
    """Return the corner between each two that lies on the border of voxels nearest to the middle."""
    rows = np.arange(len(a))
    ends = (np.array([a[:, :3], b[:, :3]], np.float64) - origin) / sizes
    one, other = ends[:, rows, np.abs(ends[1] - ends[0]).argmax(axis=1)]
    is_rising = (one < other)[:, None]
    low, high = np.minimum(one, other), np.maximum(one, other)
    shares = (np.floor((low + high) / 2 + 0.501) - low) / (high - low)
    first, second = np.where(is_rising, a, b), np.where(is_rising, b, a)
    return np.asarray(first + (second - first) * shares[:, None], np.float32)
