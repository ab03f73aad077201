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


@dataclass(frozen=True)
class Textured:
    """A kit as those formats see it: with one UV map, and with the maps that they take, each in a file."""

    kit: WeldedKit
    file_names: dict[TextureMap, str]


def with_side_textures(kit: WeldedKit, prefix: str, slots: Collection[str], ascii_only: bool) -> Textured:
    """The sheet's file is named `prefix`, and the others start with it."""
    meshes, materials = with_plain_uvs(kit.meshes, kit.materials), [_with_only(each, slots) for each in kit.materials]
    kit = _padded(replace(kit, meshes=meshes, materials=materials))
    # Panda3D keeps one filter for each file, so an image that is sampled in two ways is written twice.
    maps = list(dict.fromkeys(each for material in kit.materials for each in material.maps.values()))
    names = (prefix if each.texture.name == kit.name else f"{prefix}_{each.texture.name}" for each in maps)
    names = (re.sub(r"[^\w-]", "_", name) for name in names)
    stems = distinct_stems(map(ascii_name, names) if ascii_only else names, (f"_{n}" for n in range(len(maps))))
    return Textured(kit, {each: stem + (".jpg" if each.texture.is_jpeg else ".png") for each, stem in zip(maps, stems)})


def image_files(materials: Sequence[Material], stem: str, *marks: str) -> dict[Texture, str]:
    """Names for the images as they are. The dots before the marks keep them apart from those of other formats."""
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
    """With the UVs at which each material's first image is read, for a reader that knows no transform or second map."""
    uvs = meshes.uvs
    for index, material in enumerate(materials):
        if (first := next(iter(material.maps.values()), None)) and (first.uv_set or first.transform != UNMOVED):
            own, uvs = spread(meshes.materials == index, meshes.vertex_starts), uvs.copy() if uvs is meshes.uvs else uvs
            uvs[own] = applied(first.matrix, meshes.layers.get(SECOND_UVS, uvs)[own] if first.uv_set else uvs[own])
    return meshes if uvs is meshes.uvs else replace(meshes, uvs=uvs)


def _with_only(material: Material, slots: Collection[str]) -> Material:
    """Each map's transform is now from the plain UVs."""
    first = next(iter(material.maps.values()), None)
    changes: dict[str, Any] = {"emission": (0.0,) * 3} if material.emission_map else {}
    for slot, source in material.maps.items():
        assert first is not None
        moved = source.moved(source.matrix @ np.linalg.pinv(first.matrix) if source != first else np.eye(3))
        is_kept = slot in slots and source.uv_set == first.uv_set
        changes[slot] = replace(moved, uv_set=0, filters=None) if is_kept else None
    if (glow := changes.get("emission_map")) and material.emission != (1, 1, 1):  # It is added as it is.
        changes["emission_map"] = replace(glow, texture=_tinted(glow.texture, material.emission))
    return replace(material, **changes, more_maps=())


def _tinted(texture: Texture, factor: tuple[float, ...]) -> Texture:
    tinted = images.to_linear(np.arange(256) / 255)[:, None] * (*factor, 1)
    table = np.rint(images.to_srgb(tinted) * 255).astype(np.uint8)
    return Texture(f"{texture.name}_glow", lambda: np.asarray(table[texture.pixels, np.arange(4)]))


def _padded(kit: WeldedKit) -> WeldedKit:
    """Panda3D rescales an image whose sides are no powers of two. One that does not repeat is padded instead."""
    meshes, materials = kit.meshes, list(kit.materials)
    sizes = [{each.texture.size if each.transform == UNMOVED else None for each in m.maps.values()} for m in materials]
    odd = {
        i: size
        for i, own in enumerate(sizes)
        if len(own) == 1
        for size in own
        if size and any(n & (n - 1) for n in size)
    }
    if not odd:
        return kit
    low, high = run_bounds(meshes.uvs, meshes.vertex_starts)
    repeating = meshes.materials[((low < -1e-4) | (high > 1 + 1e-4)).any(axis=1)].tolist()
    whole = {each for index in repeating for each in materials[index].maps.values()}

    @cache
    def pad(source: TextureMap) -> TextureMap:
        width, height = source.texture.size
        above, beside = power_of_two(height) - height, power_of_two(width) - width
        padded = Texture(
            source.texture.name, lambda: np.pad(source.texture.pixels, ((above, 0), (0, beside), (0, 0)), "edge")
        )
        return TextureMap(padded, source.nearest, ("clamp", "clamp"))

    scales = np.ones((len(materials), 2), np.float32)
    for index, size in odd.items():
        if whole.isdisjoint(materials[index].maps.values()):
            materials[index], scales[index] = materials[index].with_maps(pad), [n / power_of_two(n) for n in size]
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
