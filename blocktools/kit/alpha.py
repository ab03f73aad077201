"""Opaque, cut-out or blended, from the pixels that a piece uses."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Array, owners
from ..image.textures import Texture
from ..mesh.materials import UNMOVED, Alpha
from .model import Kit

MODES: tuple[Alpha, ...] = ("opaque", "mask", "blend")
# In pixels: UVs that reach less than this over a tile's edge are rounding.
SLACK = 0.02


def settle_alpha(kit: Kit) -> Kit:
    """The kit with no "auto" material. A piece's faces of one material get one mode, so it stays one primitive."""
    if all(material.alpha != "auto" for material in kit.materials):
        return kit
    geometry, materials = kit.geometry, list(kit.materials)
    assigned, piece_of = geometry.materials.copy(), owners(geometry.triangle_starts)
    for index, material in enumerate(kit.materials):
        if material.alpha != "auto":
            continue
        triangles = np.flatnonzero(geometry.materials == index)
        pieces = piece_of[triangles]
        worst = np.zeros(len(geometry), np.uint8)
        if (source := material.color_map) and not source.texture.is_opaque:
            low, high = geometry.uv_bounds(triangles)
            if source.transform != UNMOVED or source.uv_set:
                low[:], high[:] = 0, 1
            modes = _modes_under(source.texture, low, high, source.wrap == ("repeat", "repeat"))
            for mode in (1, 2):
                worst[pieces[modes == mode]] = mode
        used = np.flatnonzero(np.bincount(worst[pieces])).tolist()
        materials[index] = replace(material, alpha=MODES[used[0] if used else 0])
        for mode in used[1:]:
            assigned[triangles[worst[pieces] == mode]] = len(materials)
            materials.append(replace(material, name=f"{material.name}_{MODES[mode]}", alpha=MODES[mode]))
    return replace(kit, materials=materials, geometry=replace(geometry, materials=assigned))


def _modes_under(texture: Texture, low: Array, high: Array, repeats: bool) -> Array:
    """The index in MODES that each rectangle of UVs needs."""
    size = np.array(texture.size)
    first = np.floor(low * size + SLACK).astype(np.int64)
    last = np.maximum(np.ceil(high * size - SLACK).astype(np.int64), first + 1)
    if repeats:
        first, last = first % size, last - first // size * size
    outside = (first < 0) | (last > size)
    first, last = np.where(outside, 0, first), np.where(outside, size, last)

    # The image is cut along the rectangles' edges only, so the summed-area table stays small for an atlas.
    alpha = texture.pixels[..., 3]
    modes = (alpha < 255).view(np.uint8) << (alpha > 0).view(np.uint8)
    for axis in (0, 1):
        is_edge = np.zeros(size[axis] + 1, bool)
        is_edge[first[:, axis]] = is_edge[last[:, axis]] = is_edge[0] = True
        modes = np.maximum.reduceat(modes, np.flatnonzero(is_edge[:-1]), axis=1 - axis)
        rank = np.cumsum(is_edge) - 1
        first[:, axis], last[:, axis] = rank[first[:, axis]], rank[last[:, axis]]
    (left, top), (right, bottom) = first.T, last.T
    result = np.zeros(len(first), np.uint8)
    for mode in (1, 2):
        sums = np.pad((modes == mode).cumsum(0, np.int32).cumsum(1, np.int32), ((1, 0), (1, 0)))
        result[sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] > 0] = mode
    return result
