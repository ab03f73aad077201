"""A small picture of each piece, seen from the front, the right and above."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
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
    """Return the pictures as (entries, side, side, 4) uint8."""
    meshes = kit.meshes
    is_two_sided = np.array([material.double_sided for material in kit.materials])
    pictures = np.zeros((len(entries), side * side), np.uint32)
    for numbers in _of_equal_shape(kit, entries):
        own = kit.primitives_of(entries[numbers[0]])
        triangle_starts = meshes.triangle_starts[own.start : own.stop + 1]
        primitives = own.start + owners(triangle_starts)
        corners = meshes.indices[triangle_starts[0] : triangle_starts[-1]] + meshes.vertex_starts[primitives, None]
        materials = meshes.materials[primitives]
        fragments = _fragments(meshes.positions[corners], is_two_sided[materials], side)

        first_vertices = meshes.vertex_starts[[kit.primitives_of(entries[number]).start for number in numbers]]
        colors = _colors(kit, fragments, corners, materials, first_vertices - first_vertices[0])
        piece, fragment = np.nonzero(colors[..., 3] > 32)
        pictures[np.array(numbers)[piece], fragments.pixels[fragment]] = colors.view(np.uint32)[piece, fragment, 0]
    return pictures.view(np.uint8).reshape(-1, side, side, 4)


def _of_equal_shape(kit: WeldedKit, entries: Sequence[Entry]) -> list[list[int]]:
    """Group the numbers of the entries that differ only in UVs and colours, as blocks do. Those are drawn together."""
    meshes = kit.meshes
    vertex_starts = meshes.vertex_starts.tolist()
    triangle_starts = meshes.triangle_starts.tolist()
    groups = defaultdict(list)
    for number, entry in enumerate(entries):
        own = kit.primitives_of(entry)
        points = meshes.positions[vertex_starts[own.start] : vertex_starts[own.stop]]
        indices = meshes.indices[triangle_starts[own.start] : triangle_starts[own.stop]]
        materials = meshes.materials[own.start : own.stop]
        groups[points.tobytes(), indices.tobytes(), materials.tobytes()].append(number)
    return list(groups.values())


def _fragments(corners: Array, is_two_sided: Array, side: int) -> _Fragments:
    """Rasterise (n, 3, 3) triangles so that they fill a square picture."""
    seen = corners @ _VIEW.T
    low = seen.min(axis=(0, 1))
    high = seen.max(axis=(0, 1))
    seen = (seen - (low + high) / 2) * (side - 2) / max((high - low)[:2].max(), 1e-30) + side / 2 - 0.5
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).astype(float)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    facing = normals @ _VIEW[2]

    triangles, spots = _pixels_in_bounds(seen, np.where(is_two_sided, np.abs(facing), facing) > 1e-4)
    a, b = (np.roll(seen[triangles, :, :2], -step, axis=1) - spots[:, None] for step in (1, 2))
    weights = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    with np.errstate(all="ignore"):
        weights /= weights.sum(axis=1, keepdims=True)

    inside = np.flatnonzero((weights >= -1e-6).all(axis=1))
    nearness = (weights[inside] * seen[triangles[inside], :, 2]).sum(axis=1)
    order = inside[np.argsort(nearness, kind="stable")]
    shades = 0.6 + 0.45 * (np.sign(facing) * (normals @ _LIGHT)).clip(0, 0.88)
    return _Fragments(
        pixels=spots[order] @ (1, side),
        triangles=triangles[order],
        weights=weights[order].astype(np.float32),
        shades=shades[triangles[order]],
    )


def _pixels_in_bounds(seen: Array, is_visible: Array) -> tuple[Array, Array]:
    """Return a row for each pixel in the bounds of each visible triangle: the triangle, and the pixel's x and y."""
    first = np.ceil(seen[..., :2].min(axis=1)).astype(int)
    sizes = np.floor(seen[..., :2].max(axis=1)).astype(int) + 1 - first
    counts = sizes.prod(axis=1) * is_visible
    nearest_first = np.argsort(-seen[..., 2].sum(axis=1), kind="stable")
    counts[nearest_first[np.cumsum(counts[nearest_first]) > _MOST_FRAGMENTS]] = 0

    starts = starts_of(counts)
    triangles = owners(starts)
    down, across = np.divmod(np.arange(len(triangles)) - starts[triangles], sizes[triangles, 0])
    return triangles, first[triangles] + np.column_stack([across, down])


def _colors(kit: WeldedKit, fragments: _Fragments, corners: Array, materials: Array, shifts: Array) -> Array:
    """Return (pieces, fragments, 4) uint8. `shifts` lead from the first piece's vertices to each piece's."""
    colors = np.empty((len(shifts), len(fragments.pixels), 4), np.uint8)
    for index in np.unique(materials[fragments.triangles]).tolist():
        material = kit.materials[index]
        own = materials[fragments.triangles] == index
        blended = partial(_blended, corners[fragments.triangles[own]], fragments.weights[own], shifts)

        tint = np.array(material.color, np.float32)
        if material.vertex_colors and kit.meshes.colors is not None:
            tint = tint * np.dstack([blended(channel) for channel in kit.meshes.colors.T])
        texels: Array = np.full(4, 255, np.uint8)
        if material.color_map:
            pixels = np.ascontiguousarray(material.color_map.texture.pixels)
            height, width = pixels.shape[:2]
            u, v = kit.meshes.uvs.T
            rows = np.floor(blended((1 - v) * height)).astype(np.int32) % height
            columns = np.floor(blended(u * width)).astype(np.int32) % width
            texels = pixels.view(np.uint32).take(rows * width + columns)[..., None].view(np.uint8)

        lit = images.to_srgb(tint[..., :3]) * fragments.shades[own, None].astype(np.float32)
        colors[:, own, :3] = texels[..., :3] * lit
        colors[:, own, 3] = 255 if material.alpha == "opaque" else texels[..., 3] * tint[..., 3].clip(0, 1)
    return colors


def _blended(vertices: Array, weights: Array, shifts: Array, values: Array) -> Array:
    """Return a value of each vertex as it is at each fragment, for each piece."""
    return np.asarray(sum(values.take(vertices[:, k] + shifts[:, None]) * weights[:, k] for k in range(3)))
