"""The image files that lie beside .egg and .x files."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ..files.names import ascii_name, safe_name
from ..kit import images
from ..kit.arrays import Array, power_of_two, run_bounds, spread
from ..kit.finished import Finished
from ..kit.materials import Map, Texture

# Near the start of a piece's file. One without it is never removed.
SIGNATURE = b"// Exported by blocktools."


@dataclass(frozen=True)
class Textured:
    """A kit as those formats see it: with colour maps alone, each in a file."""

    kit: Finished
    file_names: dict[Map, str]


def with_side_textures(kit: Finished, prefix: str, ascii_only: bool) -> Textured:
    """The sheet's file is named `prefix`, and the others start with it."""
    kit = _padded(kit)
    file_names: dict[Map, str] = {}
    taken: set[str] = set()
    # Panda3D keeps one filter for each file, so an image that is sampled in two ways is written twice.
    for source in dict.fromkeys(material.color_map for material in kit.materials if material.color_map):
        name = source.texture.name
        stem = re.sub(r"[^\w-]", "_", prefix if name == kit.name else f"{prefix}_{name}")
        stem = safe_name(ascii_name(stem) if ascii_only else stem)
        while stem.casefold() in taken:
            stem += f"_{len(taken)}"
        taken.add(stem.casefold())
        file_names[source] = stem + (".jpg" if source.texture.is_jpeg else ".png")
    return Textured(kit, file_names)


def _padded(kit: Finished) -> Finished:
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
        pixels = np.pad(
            source.texture.pixels,
            ((power_of_two(height) - height, 0), (0, power_of_two(width) - width), (0, 0)),
            "edge",
        )
        padded[source] = Map(Texture(source.texture.name, pixels.view), source.nearest, "clamp")
    for index, material in enumerate(materials):
        if material.color_map in padded:
            materials[index] = replace(material, color_map=padded[material.color_map])
            scales[index] = np.divide(material.color_map.texture.size, padded[material.color_map].texture.size)
    uvs = meshes.uvs * spread(scales[meshes.materials], meshes.vertex_starts)
    return replace(kit, materials=materials, meshes=replace(meshes, uvs=uvs))


def display_colors(kit: Finished) -> Array | None:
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
