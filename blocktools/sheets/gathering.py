"""Making one atlas of the many small images that Blockbench models and resource packs have."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..base.arrays import Array
from ..image.textures import Texture
from ..kit.model import Kit
from ..mesh.materials import UNMOVED, Material, TextureMap

_MOST_PIXELS = 2**22  # Of the images together. On the sheet they take four times as many.
_LONGEST = 512  # Of a tile's sides.


def gather_loose_images(kit: Kit) -> Kit:
    """Return the kit with one texture for its loose ones, and one material for those that then are equal.

    The smallest come first. Any that find no room keep their own material, and get a sheet of their own.
    """
    geometry = kit.geometry
    shown = [kit.materials[index] for index in np.flatnonzero(np.bincount(geometry.materials)).tolist()]
    images = sorted(dict.fromkeys(filter(None, map(_loose_image, shown))), key=lambda each: each.size[0] * each.size[1])
    fits = np.cumsum([each.size[0] * each.size[1] for each in images]) <= _MOST_PIXELS
    if not (images := [each for each, has_room in zip(images, fits) if has_room]):
        return kit
    places, size = _in_rows(images)
    atlas = _atlas(kit.name, places, size)

    numbers: dict[Material, int] = {}
    renumbered = np.zeros(len(kit.materials), np.int32)
    scales, shifts = np.ones((len(kit.materials), 2)), np.zeros((len(kit.materials), 2))
    for index, material in enumerate(kit.materials):
        if (image := _loose_image(material)) and image in places:
            left, top = places[image]
            scales[index] = np.divide(image.size, size)
            shifts[index] = np.divide((left, size[1] - top - image.size[1]), size)
            name = kit.name + "_glow" * any(material.emission) + "_two_sided" * material.double_sided
            material = replace(material.with_maps(lambda _: TextureMap(atlas, nearest=True)), name=name)
        renumbered[index] = numbers.setdefault(material, len(numbers))
    of_corners = geometry.corner_values(geometry.materials)
    uvs = (geometry.uvs * scales[of_corners] + shifts[of_corners]).astype(np.float32)
    return replace(
        kit, materials=list(numbers), geometry=replace(geometry, uvs=uvs, materials=renumbered[geometry.materials])
    )


def _loose_image(material: Material) -> Texture | None:
    colors = material.color_map
    if not (
        colors and colors.texture.is_loose and colors.nearest and colors.transform == UNMOVED and not colors.uv_set
    ):
        return None
    assert colors.texture.tiles is not None
    is_small = colors.texture.tiles[:, 2:].max() <= _LONGEST
    return colors.texture if is_small and all(each == colors for each in material.all_maps) else None


def _in_rows(images: list[Texture]) -> tuple[dict[Texture, tuple[int, int]], tuple[int, int]]:
    """Return each image's top left corner, and the size of the whole."""
    width = max(2048, *(each.size[0] for each in images))
    places = {}
    left = top = bottom = right = 0
    for image in sorted(images, key=lambda each: each.size[1]):
        if left + image.size[0] > width:
            left, top = 0, bottom
        places[image] = left, top
        left += image.size[0]
        bottom, right = top + image.size[1], max(right, left)
    return places, (right, bottom)


def _atlas(name: str, places: dict[Texture, tuple[int, int]], size: tuple[int, int]) -> Texture:
    tiles: list[Array] = []
    animations: dict[int, tuple[int, float]] = {}
    for image, (left, top) in places.items():
        assert image.tiles is not None
        animations |= {len(tiles) + first: playing for first, playing in image.animations.items()}
        tiles += list(image.tiles + np.array([left, top, 0, 0]))
    atlas = Texture(name, partial(_pixels, places, size), b"", np.array(tiles), animations, is_loose=True)
    atlas.size = size
    return atlas


def _pixels(places: dict[Texture, tuple[int, int]], size: tuple[int, int]) -> Array:
    pixels = np.zeros((size[1], size[0], 4), np.uint8)
    for image, (left, top) in places.items():
        pixels[top : top + image.size[1], left : left + image.size[0]] = image.pixels
    return pixels
