"""Opaque, cut-out or blended, from the pixels that a piece uses."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Array, owners
from ..image.textures import Texture
from ..mesh.geometry import Geometry
from ..mesh.materials import UNMOVED, Alpha, Material
from .model import Kit
from .tile_lookup import SLACK, tiles_under

MODES: tuple[Alpha, ...] = ("opaque", "mask", "blend")


def settle_alpha(kit: Kit) -> Kit:
    """Return the kit with no "auto" material. One that is needed in several modes gets a copy for each further mode."""
    if all(material.alpha != "auto" for material in kit.materials):
        return kit
    geometry = kit.geometry
    materials = list(kit.materials)
    assigned = geometry.materials.copy()
    piece_of = owners(geometry.triangle_starts)
    for index, material in enumerate(kit.materials):
        if material.alpha != "auto":
            continue
        triangles = np.flatnonzero(geometry.materials == index)
        modes = _modes_of(triangles, piece_of[triangles], material, geometry)
        first_mode, *further_modes = np.flatnonzero(np.bincount(modes)).tolist() or [0]
        materials[index] = replace(material, alpha=MODES[first_mode])
        for mode in further_modes:
            assigned[triangles[modes == mode]] = len(materials)
            materials.append(replace(material, name=f"{material.name}_{MODES[mode]}", alpha=MODES[mode]))
    return replace(kit, materials=materials, geometry=replace(geometry, materials=assigned))


def _modes_of(triangles: Array, pieces: Array, material: Material, geometry: Geometry) -> Array:
    """Return the index in MODES for each of a material's triangles.

    All those of one piece get the same, the clearest that any of them needs, so that they stay one primitive.
    """
    color_map = material.color_map
    if not color_map or color_map.texture.is_opaque:
        return np.zeros(len(triangles), np.uint8)
    low, high = geometry.uv_bounds(triangles)
    if color_map.transform != UNMOVED or color_map.uv_set:  # Then any pixel may show.
        low[:] = 0
        high[:] = 1
    elif color_map.texture.animations:
        high[:, 0] += _widths_of_later_frames(color_map.texture, low, high)
    needed = _modes_under(color_map.texture, low, high, color_map.wrap == ("repeat", "repeat"))
    of_pieces = np.zeros(len(geometry), np.uint8)
    for mode in (1, 2):
        of_pieces[pieces[needed == mode]] = mode
    return np.asarray(of_pieces[pieces])


def _widths_of_later_frames(atlas: Texture, low: Array, high: Array) -> Array:
    """Return how far each rectangle of UVs moves as its tile plays. The frames lie side by side."""
    assert atlas.tiles is not None
    widths = np.zeros(len(atlas.tiles) + 1)  # The last is for a rectangle on no tile.
    for tile, (count, _) in atlas.animations.items():
        widths[tile] = (count - 1) * atlas.tiles[tile, 2] / atlas.size[0]
    return np.asarray(widths[tiles_under(atlas.tiles, np.array(atlas.size), low, high)])


def _modes_under(texture: Texture, low: Array, high: Array, repeats: bool) -> Array:
    """Return the index in MODES that each rectangle of UVs needs."""
    size = np.array(texture.size)
    first = np.floor(low * size + SLACK).astype(np.int64)
    last = np.maximum(np.ceil(high * size - SLACK).astype(np.int64), first + 1)
    if repeats:
        first, last = first % size, last - first // size * size
    outside = (first < 0) | (last > size)
    first = np.where(outside, 0, first)
    last = np.where(outside, size, last)

    # The image is cut along the rectangles' edges only, so the summed-area table stays small for an atlas.
    alpha = texture.pixels[..., 3]
    modes = (alpha < 255).view(np.uint8) << (alpha > 0).view(np.uint8)  # 0 if opaque, 1 if clear, else 2.
    for axis in (0, 1):
        is_edge = np.zeros(size[axis] + 1, bool)
        is_edge[first[:, axis]] = is_edge[last[:, axis]] = is_edge[0] = True
        modes = np.maximum.reduceat(modes, np.flatnonzero(is_edge[:-1]), axis=1 - axis)
        rank = np.cumsum(is_edge) - 1
        first[:, axis] = rank[first[:, axis]]
        last[:, axis] = rank[last[:, axis]]
    (left, top) = first.T
    (right, bottom) = last.T
    result = np.zeros(len(first), np.uint8)
    for mode in (1, 2):
        sums = np.pad((modes == mode).cumsum(0, np.int32).cumsum(1, np.int32), ((1, 0), (1, 0)))
        result[sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] > 0] = mode
    return result
