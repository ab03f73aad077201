"""The image files that lie beside models."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ...base.arrays import Array, power_of_two, run_bounds, spread
from ...files.names import ascii_name, distinct_stems, safe_name
from ...image import images
from ...image.textures import Texture
from ...mesh.geometry import SECOND_UVS
from ...mesh.materials import UNMOVED, Material, TextureMap
from ...mesh.uv_transforms import applied
from ...mesh.welding import Meshes
from .welded_kit import WeldedKit

SIDE_SLOTS = ("color_map", "normal_map", "emission_map")  # An .egg takes these, and an .x the first.


@dataclass(frozen=True)
class Textured:
    """A kit as .egg and .x see it: with one UV map, and with only the maps that they take, each in a file."""

    kit: WeldedKit
    file_names: dict[TextureMap, str]
    is_baked: bool = False  # Its meshes are a level's chunks.


def with_side_textures(kit: WeldedKit, prefix: str, slots: Collection[str], ascii_only: bool) -> Textured:
    """Return the kit with a file name for each map.

    The sheet's file is named `prefix`, and the others start with it.
    """
    meshes = with_plain_uvs(kit.meshes, kit.materials)
    # Padding and names are settled for the maps of both formats, since the two share their images.
    kit = _padded(
        replace(kit, meshes=meshes, materials=[_with_only(each, SIDE_SLOTS) for each in cut_at_half(kit.materials)])
    )
    # Panda3D keeps one filter for each file, so an image that is sampled in two ways is written twice.
    maps = list(dict.fromkeys(each for material in kit.materials for each in material.maps.values()))
    names = (prefix if each.texture.name == kit.name else f"{prefix}_{each.texture.name}" for each in maps)
    marks = [f"_{number}" for number in range(len(maps))]
    stems = distinct_stems((re.sub(r"[^\w-]", "_", name) for name in names), marks)
    if ascii_only:
        stems = distinct_stems(map(ascii_name, stems), marks)
    files = {each: stem + (".jpg" if each.texture.is_jpeg else ".png") for each, stem in zip(maps, stems)}
    left_out: dict[str, Any] = dict.fromkeys(set(SIDE_SLOTS).difference(slots))
    kit = replace(kit, materials=[replace(material, **left_out) for material in kit.materials])
    return Textured(kit, {each: files[each] for material in kit.materials for each in material.maps.values()})


def image_files(materials: Sequence[Material], stem: str, *marks: str) -> dict[Texture, str]:
    """Return a file name for each image as it is.

    The dots before the marks keep them apart from other formats' files.
    """
    textures = list(dict.fromkeys(each.texture for material in materials for each in material.all_maps))
    names = distinct_stems(
        (re.sub(r"[^\w-]", "_", each.name)[:24] for each in textures), map(str, range(len(textures)))
    )
    start = ".".join([safe_name(stem), *marks])
    return {
        each: (start if len(textures) == 1 else f"{start}.{name}") + (".jpg" if each.is_jpeg else ".png")
        for each, name in zip(textures, names)
    }


def with_plain_uvs(meshes: Meshes, materials: Sequence[Material]) -> Meshes:
    """Return the meshes with the UVs at which each material's first image is read.

    They serve a reader that knows no transform and no second UV map.
    """
    firsts = {index: next(iter(material.maps.values())) for index, material in enumerate(materials) if material.maps}
    unusual = {index: first for index, first in firsts.items() if first.uv_set or first.transform != UNMOVED}
    if not unusual:
        return meshes
    uvs = meshes.uvs.copy()
    for index, first in unusual.items():
        own = spread(meshes.materials == index, meshes.vertex_starts)
        source = meshes.layers.get(SECOND_UVS, uvs) if first.uv_set else uvs
        uvs[own] = applied(first.matrix, source[own])
    return replace(meshes, uvs=uvs)


def _with_only(material: Material, slots: Collection[str]) -> Material:
    """Return the material with only the maps in those slots, and with their transforms counted from the plain UVs."""
    first = next(iter(material.maps.values()), None)
    if material.emission_map and material.emission_map == material.color_map and min(material.color) == 1:
        # It glows in its own colours. An emission is multiplied by the image, where a second image would double it.
        material = replace(material, emission_map=None, emission=tuple(min(part, 1.0) for part in material.emission))
    changes: dict[str, Any] = {"emission": (0.0,) * 3} if material.emission_map else {}
    for slot, source in material.maps.items():
        assert first is not None
        moved = source.moved(source.matrix @ np.linalg.pinv(first.matrix) if source != first else np.eye(3))
        is_kept = slot in slots and source.uv_set == first.uv_set
        changes[slot] = replace(moved, uv_set=0, filters=None) if is_kept else None
    if (glow := changes.get("emission_map")) and material.emission != (1, 1, 1):  # It is added as it is.
        changes["emission_map"] = replace(glow, texture=_tinted(glow.texture, material.emission))
    return replace(material, **changes, more_maps=())


def cut_at_half(materials: Sequence[Material]) -> list[Material]:
    """Return the materials for an engine that cuts out at an alpha of one half, whatever a material says."""

    @cache
    def cut(texture: Texture, cutoff: float) -> Texture:
        table = np.tile(np.arange(256, dtype=np.uint8)[:, None], 4)
        table[:, 3] = np.where(np.arange(256) / 255 >= cutoff, 255, 0)
        return Texture(f"{texture.name}_cut", lambda: np.asarray(table[texture.pixels, np.arange(4)]))

    def changed(material: Material) -> Material:
        colors = material.color_map
        if not colors or material.alpha != "mask" or material.cutoff == 0.5:
            return material
        return replace(material, cutoff=0.5, color_map=replace(colors, texture=cut(colors.texture, material.cutoff)))

    return list(map(changed, materials))


def _tinted(texture: Texture, factor: tuple[float, ...]) -> Texture:
    tinted = images.to_linear(np.arange(256) / 255)[:, None] * (*factor, 1)
    table = np.rint(images.to_srgb(tinted) * 255).astype(np.uint8)
    return Texture(f"{texture.name}_glow", lambda: np.asarray(table[texture.pixels, np.arange(4)]))


def _padded(kit: WeldedKit) -> WeldedKit:
    """Pad images to powers of two, or Panda3D would rescale them. An image that repeats cannot be padded."""
    sizes = {index: size for index, material in enumerate(kit.materials) if (size := _size_to_pad(material))}
    if not sizes:
        return kit
    meshes = kit.meshes
    low, high = run_bounds(meshes.uvs, meshes.vertex_starts)
    repeats = ((low < -1e-4) | (high > 1 + 1e-4)).any(axis=1)
    repeated = {each for index in meshes.materials[repeats].tolist() for each in kit.materials[index].maps.values()}

    pad = cache(_padded_map)
    materials = list(kit.materials)
    scales = np.ones((len(materials), 2), np.float32)
    for index, size in sizes.items():
        if repeated.isdisjoint(materials[index].maps.values()):
            materials[index] = materials[index].with_maps(pad)
            scales[index] = [side / power_of_two(side) for side in size]
    uvs = meshes.uvs * spread(scales[meshes.materials], meshes.vertex_starts)
    return replace(kit, materials=materials, meshes=replace(meshes, uvs=uvs))


def _size_to_pad(material: Material) -> tuple[int, int] | None:
    """Return the size of the material's images, if they lie on each other and their sides are no powers of two."""
    maps = material.maps.values()
    sizes = {each.texture.size for each in maps}
    if len(sizes) != 1 or any(each.transform != UNMOVED for each in maps):
        return None
    (size,) = sizes
    return None if all(side == power_of_two(side) for side in size) else size


def _padded_map(source: TextureMap) -> TextureMap:
    width, height = source.texture.size
    margins = (power_of_two(height) - height, 0), (0, power_of_two(width) - width), (0, 0)
    padded = Texture(source.texture.name, lambda: np.pad(source.texture.pixels, margins, "edge"))
    return TextureMap(padded, source.nearest, ("clamp", "clamp"))


def display_colors(kit: WeldedKit) -> Array | None:
    """Return each vertex's colour times its material's, in sRGB. Return None if no material has vertex colours."""
    meshes = kit.meshes
    if meshes.colors is None or not any(material.vertex_colors for material in kit.materials):
        return None
    tints = np.array([material.color for material in kit.materials], np.float32)[meshes.materials]
    colors = meshes.colors * spread(tints, meshes.vertex_starts)
    return np.column_stack([images.to_srgb(colors[:, :3]), colors[:, 3].clip(0, 1)])


def display_color(linear: tuple[float, ...]) -> tuple[float, ...]:
    """Return a linear colour in sRGB, for engines that show a colour's numbers as they are."""
    return (*images.to_srgb(np.array(linear[:3])).tolist(), *linear[3:])
