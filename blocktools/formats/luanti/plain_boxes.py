"""Seeing a model of Blockbench or a resource pack as boxes with one tile for each side, which is what a node box is."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...collision.exact_boxes import exact_boxes
from ...kit.shapes import Box, tile_axes
from ...mesh.materials import Material, TileImage
from ..common.welded_kit import Entry, WeldedKit

_NORMALS = np.array([(0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)], float)  # As Luanti's tiles.
_MOST_TRIANGLES = 12 * 32
_LONGEST = 1024  # Of a tile.


class PlainBoxes(NamedTuple):
    boxes: tuple[Box, ...]
    tiles: list[TileImage]


def as_plain_boxes(kit: WeldedKit, entry: Entry) -> PlainBoxes | None:
    """Return None if a node box would look different: it lays each tile over the whole side of its node."""
    materials = kit.materials_of(entry)
    if not all(each.color_map and each.color_map.texture.is_loose and min(each.color) == 1 for each in materials):
        return None
    meshes = kit.meshes
    primitives = kit.primitives_of(entry)
    owners = np.repeat(primitives, np.diff(meshes.triangle_starts[primitives.start : primitives.stop + 1]))
    vertices = (
        meshes.indices[slice(*meshes.triangle_starts[[primitives.start, primitives.stop]])]
        + meshes.vertex_starts[owners, None]
    )
    corners = ((meshes.positions[vertices] - kit.to_center) / kit.unit).round(5)
    if len(corners) > _MOST_TRIANGLES or np.abs(corners).max() > 0.5:
        return None
    if (boxes := exact_boxes(np.ascontiguousarray(corners.transpose(1, 2, 0), np.float32))) is None:
        return None
    tiles = []
    for normal in _NORMALS:
        own = meshes.normals[vertices[:, 0]] @ normal > 0.99
        used = set(meshes.materials[owners[own]].tolist())
        spots = corners[own].reshape(-1, 3) @ tile_axes(normal).T
        tile = _tile(spots, meshes.uvs[vertices[own].ravel()], kit.materials[used.pop()]) if len(used) == 1 else None
        if tile is None:
            return None
        tiles.append(tile)
    return PlainBoxes(tuple(map(tuple, (boxes.reshape(-1, 6) + 0.5).round(5).tolist())), tiles)


def _tile(spots: Array, uvs: Array, material: Material) -> TileImage | None:
    """Return the image that gives each spot of a side its UV, if there is one. Spots count from the side's middle."""
    assert material.color_map
    texture = material.color_map.texture
    known = np.column_stack([spots, np.ones(len(spots))])
    pixels = uvs.astype(float) * texture.size
    mapping = np.linalg.lstsq(known, pixels, rcond=None)[0]
    width, height = sizes = np.abs(mapping[:2]).max(axis=1).round().astype(int)
    is_whole = np.abs(mapping - mapping.round())[:2].max() < 0.01 and np.count_nonzero(mapping[:2].round()) == 2
    if not is_whole or np.abs(known @ mapping - pixels).max() > 0.01 or not 0 < sizes.min() <= sizes.max() <= _LONGEST:
        return None
    across, up = np.meshgrid((np.arange(width) + 0.5) / width - 0.5, 0.5 - (np.arange(height) + 0.5) / height)
    offsets, fps = material.animation or (((0.0, 0.0),), 0.0)
    shown = np.dstack([across, up, np.ones_like(up)]) @ mapping + np.multiply(offsets, texture.size)[:, None, None]
    columns, rows = np.moveaxis(np.floor(shown).astype(int).clip(0, np.subtract(texture.size, 1)), -1, 0)
    frames = texture.pixels[::-1][rows, columns]
    frames[..., 3] |= 255 * (material.alpha == "opaque")
    return TileImage(frames, fps)
