"""What gives light in a level: its lights, and its pieces that glow."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, moves
from ...formats.common.scene import Furniture, Light
from ...formats.common.welded_kit import WeldedKit
from ...image import images
from ...mesh.geometry import Geometry
from ...mesh.materials import Material
from ..building.layout import Layout

_REACH_OF_A_BLOCK, _REACH_OF_A_MODEL = 8, 2  # Cells, at a glow of 1. A model's cell is a room, as a rule.
# Points at which a triangle's colour is looked up, as shares of its corners.
_SAMPLES = np.array([(a + 1 / 3, b + 1 / 3, 7 - a - b + 1 / 3) for a in range(8) for b in range(8 - a)]) / 8


class Lamps(NamedTuple):
    """Lamps of one kind."""

    color: Array  # (3,) sRGB
    range: float
    points: Array  # (n, 3), as if the level were straight.


def from_lights(layout: Layout, lights: list[Light]) -> Iterator[Lamps]:
    kinds = defaultdict(list)
    for light in lights:
        kinds[light.color, light.range].append(light)
    for own in kinds.values():
        poses = layout.unrolled(moves([each.position for each in own]), np.array([each.line for each in own]))
        yield Lamps(own[0].srgb, own[0].range, poses[:, :3, 3])


def from_glow(layout: Layout, kit: WeldedKit, furniture: Furniture) -> Iterator[Lamps]:
    """Yield a kind for each piece that glows and has no `light`."""
    for tag, index in kit.ids.items():
        entry = kit.entries[index]
        if entry.fact("light") or not any(map(_glows_all_over, kit.materials_of(entry))):
            continue
        color, middle, area = _glow_of(kit.meshes.as_geometry().take(np.array([entry.mesh])), kit.materials)
        if color.max() > 0:
            strength = max(max(each.emission) for each in kit.materials_of(entry) if _glows_all_over(each))
            if np.abs(middle - kit.to_center).max() < 0.1 * kit.unit:  # Then it shines from all its sides alike.
                middle = kit.to_center
            points = (_poses_of(tag, layout, furniture) @ np.append(middle, 1))[:, :3]
            share = 1 if kit.is_blocky(entry) else min(area / kit.unit**2, 1)  # A glowing keyhole lights no room.
            reach = layout.size.max() * (_REACH_OF_A_BLOCK if kit.is_blocky(entry) else _REACH_OF_A_MODEL)
            yield Lamps(color / color.max(), reach * (min(strength, 4) * share) ** 0.5 + 1e-9, points)


def _glows_all_over(material: Material) -> bool:
    return any(material.emission) and material.emission_map in (None, material.color_map)


def _glow_of(piece: Geometry, materials: list[Material]) -> tuple[Array, Array, float]:
    """Return the colour of a piece's glow, the point that it comes from, and its area. Bright pixels count most."""
    area = 0.0
    colors, spots, weights = [], [], []
    for index, material in enumerate(materials):
        triangles = piece.triangles[piece.materials == index]
        if len(triangles) and _glows_all_over(material):
            corners = piece.points[piece.corner_points[triangles]]
            areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
            area += areas.sum() / 2
            shown = _glow_at(material, (_SAMPLES @ piece.uvs[triangles]).reshape(-1, 2))
            colors.append(shown[:, :3])
            spots.append((_SAMPLES @ corners).reshape(-1, 3))
            weights.append(np.repeat(areas, len(_SAMPLES)) * shown[:, 3] * shown[:, :3].max(axis=1) ** 4 + 1e-12)
    weight = np.concatenate(weights)
    return np.average(np.vstack(colors), 0, weight), np.average(np.vstack(spots), 0, weight), area


def _glow_at(material: Material, uvs: Array) -> Array:
    """Return sRGB and alpha."""
    tint = np.append(images.to_srgb(np.divide(material.emission, max(material.emission))), 1)
    if not material.emission_map:
        return np.tile(tint, (len(uvs), 1))
    pixels = material.emission_map.texture.pixels
    height, width, _ = pixels.shape
    rows, columns = np.floor((1 - uvs[:, 1]) * height).astype(int), np.floor(uvs[:, 0] * width).astype(int)
    return np.asarray(pixels[rows % height, columns % width] / 255 * tint)


def _poses_of(tag: str, layout: Layout, furniture: Furniture) -> Array:
    variants = np.flatnonzero(layout.tags == tag.encode())
    cells = layout.cells_of(variants)
    in_cells = moves(layout.unrolled_cells(*cells)) @ layout.variant_matrices[layout.grid[cells]]
    props = [each for each in furniture.pieces if each.tag == tag]
    return np.concatenate([in_cells, layout.unrolled_props(props)])
