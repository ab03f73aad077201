"""A small picture of each piece, seen from the front, the right and above."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, owners, starts_of
from ...image import images
from .welded_kit import Entry, WeldedKit

_VIEW = np.array([(0.8, 0.6, 0), (0.3, -0.4, -0.866), (0.52, -0.693, 0.5)])  # Right, down, and towards the eye.
_LIGHT = np.array([0.15, -0.5, 0.85])
_MOST_FRAGMENTS = 2**21  # The nearest are kept.


class _Fragments(NamedTuple):
    """Where triangles cover pixels, from far to near."""

    pixels: Array
    triangles: Array
    weights: Array  # (n, 3), of the triangle's corners.
    shades: Array


def previews(kit: WeldedKit, entries: Sequence[Entry], side: int) -> Array:
    """(entries, side, side, 4) uint8. Pieces that differ only in UVs and colours, as blocks do, are drawn together."""
    meshes, alike = kit.meshes, defaultdict(list)
    vertex_starts, triangle_starts = meshes.vertex_starts.tolist(), meshes.triangle_starts.tolist()
    for number, entry in enumerate(entries):
        own = kit.primitives_of(entry)
        points = meshes.positions[vertex_starts[own.start] : vertex_starts[own.stop]]
        indices = meshes.indices[triangle_starts[own.start] : triangle_starts[own.stop]]
        key = points.tobytes(), indices.tobytes(), meshes.materials[own.start : own.stop].tobytes()
        alike[key].append((number, own))
    pictures = np.zeros((len(entries), side * side), np.uint32)
    for members in alike.values():
        numbers, own = np.array([number for number, _ in members]), members[0][1]
        primitives = own.start + owners(meshes.triangle_starts[own.start : own.stop + 1] - triangle_starts[own.start])
        corners = meshes.indices[triangle_starts[own.start] : triangle_starts[own.stop]]
        corners, materials = corners + meshes.vertex_starts[primitives, None], meshes.materials[primitives]
        two_sided = np.array([material.double_sided for material in kit.materials])[materials]
        found = _fragments(meshes.positions[corners], two_sided, side)
        shifts = np.array([vertex_starts[each.start] for _, each in members]) - vertex_starts[own.start]
        colors = _colors(kit, found, corners, materials, shifts)
        member, fragment = np.nonzero(colors[..., 3] > 32)
        pictures[numbers[member], found.pixels[fragment]] = colors.view(np.uint32)[member, fragment, 0]
    return pictures.view(np.uint8).reshape(-1, side, side, 4)


def _fragments(corners: Array, two_sided: Array, side: int) -> _Fragments:
    seen = corners @ _VIEW.T
    low, high = seen.min(axis=(0, 1)), seen.max(axis=(0, 1))
    seen = (seen - (low + high) / 2) * (side - 2) / max((high - low)[:2].max(), 1e-30) + side / 2 - 0.5
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).astype(float)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    facing = normals @ _VIEW[2]
    first = np.ceil(seen[..., :2].min(axis=1)).astype(int)
    sizes = np.floor(seen[..., :2].max(axis=1)).astype(int) + 1 - first
    counts = sizes.prod(axis=1) * (np.where(two_sided, np.abs(facing), facing) > 1e-4)
    nearest = np.argsort(-seen[..., 2].sum(axis=1), kind="stable")
    counts[nearest[np.cumsum(counts[nearest]) > _MOST_FRAGMENTS]] = 0
    triangles = owners(starts := starts_of(counts))
    down, across = np.divmod(np.arange(len(triangles)) - starts[triangles], sizes[triangles, 0])
    spots = first[triangles] + np.column_stack([across, down])
    a, b = (np.roll(seen[triangles, :, :2], -step, axis=1) - spots[:, None] for step in (1, 2))
    weights = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    with np.errstate(all="ignore"):
        weights /= weights.sum(axis=1, keepdims=True)
    inside = np.flatnonzero((weights >= -1e-6).all(axis=1))
    order = inside[np.argsort((weights[inside] * seen[triangles[inside], :, 2]).sum(axis=1), kind="stable")]
    shades = 0.6 + 0.45 * (np.sign(facing) * (normals @ _LIGHT)).clip(0, 0.88)
    return _Fragments(
        spots[order] @ (1, side), triangles[order], weights[order].astype(np.float32), shades[triangles[order]]
    )


def _colors(kit: WeldedKit, found: _Fragments, corners: Array, materials: Array, shifts: Array) -> Array:
    """(pieces, fragments, 4) uint8. `shifts` lead from the first piece's vertices to each piece's."""
    colors = np.empty((len(shifts), len(found.pixels), 4), np.uint8)
    for index in np.unique(materials[found.triangles]).tolist():
        material, own = kit.materials[index], materials[found.triangles] == index
        vertices, weights = corners[found.triangles[own]], found.weights[own]

        def blended(values: Array, vertices: Array = vertices, weights: Array = weights) -> Array:
            return np.asarray(sum(values.take(vertices[:, k] + shifts[:, None]) * weights[:, k] for k in range(3)))

        tint = np.array(material.color, np.float32)
        if material.vertex_colors and kit.meshes.colors is not None:
            tint = tint * np.dstack([blended(channel) for channel in kit.meshes.colors.T])
        lit = images.to_srgb(tint[..., :3]) * found.shades[own, None].astype(np.float32)
        texels: Array = np.full(4, 255, np.uint8)
        if material.color_map:
            pixels, (u, v) = np.ascontiguousarray(material.color_map.texture.pixels), kit.meshes.uvs.T
            height, width = pixels.shape[:2]
            rows, columns = (np.floor(blended(each)).astype(np.int32) for each in ((1 - v) * height, u * width))
            texels = pixels.view(np.uint32).take(rows % height * width + columns % width)[..., None].view(np.uint8)
        colors[:, own, :3] = texels[..., :3] * lit
        colors[:, own, 3] = 255 if material.alpha == "opaque" else texels[..., 3] * tint[..., 3].clip(0, 1)
    return colors
