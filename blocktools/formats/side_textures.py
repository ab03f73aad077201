"""The image files that lie beside .egg and .x files."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ..files.names import ascii_name, distinct_stems
from ..kit import images
from ..kit.arrays import Array, power_of_two, run_bounds, spread
from ..kit.materials import Texture, TextureMap
from ..kit.welded_kit import WeldedKit


@dataclass(frozen=True)
class Textured:
    """A kit as those formats see it: with colour maps alone, each in a file."""

    kit: WeldedKit
    file_names: dict[TextureMap, str]


def with_side_textures(kit: WeldedKit, prefix: str, ascii_only: bool) -> Textured:
    """The sheet's file is named `prefix`, and the others start with it."""
    kit = _padded(kit)
    # Panda3D keeps one filter for each file, so an image that is sampled in two ways is written twice.
    maps = list(dict.fromkeys(material.color_map for material in kit.materials if material.color_map))
    names = (prefix if each.texture.name == kit.name else f"{prefix}_{each.texture.name}" for each in maps)
    names = (re.sub(r"[^\w-]", "_", name) for name in names)
    stems = distinct_stems(map(ascii_name, names) if ascii_only else names, (f"_{n}" for n in range(len(maps))))
    return Textured(kit, {each: stem + (".jpg" if each.texture.is_jpeg else ".png") for each, stem in zip(maps, stems)})


def _padded(kit: WeldedKit) -> WeldedKit:
    """Panda3D rescales an image whose sides are no powers of two. One that does not repeat is padded instead."""
    meshes, materials = kit.meshes, list(kit.materials)
    scales = np.ones((len(materials), 2), np.float32)
    odd = [m.color_map for m in materials if m.color_map and any(n & (n - 1) for n in m.color_map.texture.size)]
    if not odd:
        return kit
    low, high = run_bounds(meshes.uvs, meshes.vertex_starts)
    repeating = meshes.materials[((low < -1e-4) | (high > 1 + 1e-4)).any(axis=1)].tolist()
    padded = {}
    for source in set(odd) - {materials[index].color_map for index in repeating}:
        width, height = source.texture.size
        above, beside = power_of_two(height) - height, power_of_two(width) - width
        pixels = np.pad(source.texture.pixels, ((above, 0), (0, beside), (0, 0)), "edge")
        padded[source] = TextureMap(Texture(source.texture.name, pixels.view), source.nearest, "clamp")
    for index, material in enumerate(materials):
        if material.color_map in padded:
            materials[index] = replace(material, color_map=padded[material.color_map])
            scales[index] = np.divide(material.color_map.texture.size, padded[material.color_map].texture.size)
    uvs = meshes.uvs * spread(scales[meshes.materials], meshes.vertex_starts)
    return replace(kit, materials=materials, meshes=replace(meshes, uvs=uvs))


def display_colors(kit: WeldedKit) -> Array | None:
    """Each vertex's colour times its material's, in sRGB, if any material has vertex colours."""
    meshes = kit.meshes
    if meshes.colors is None or not any(material.vertex_colors for material in kit.materials):
        return None
    tints = np.array([material.color for material in kit.materials], np.float32)[meshes.materials]
    colors = meshes.colors * spread(tints, meshes.vertex_starts)
    return np.column_stack([images.to_srgb(colors[:, :3]), colors[:, 3].clip(0, 1)])


def display_color(linear: tuple[float, ...]) -> tuple[float, ...]:
    """These engines show a colour's numbers as they are, with no gamma."""
    return (*images.to_srgb(np.array(linear[:3])).tolist(), *linear[3:])
