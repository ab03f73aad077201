"""Blender's images as pixels and as textures."""

from functools import partial
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import Image

from ...base.arrays import Array
from ...base.shown_paths import shown_path
from ...files.reading import read_bytes, read_image_file
from ...image import images
from ...image.metadata import without_metadata
from ...image.textures import Texture
from ...kit import image_checks, naming
from ...kit.findings import InputError, refusal
from ...tiles.places import Tiles
from ..data.paths import absolute
from ..data.stubs import custom, is_data, pack, packed_bytes

# Custom properties of an atlas, which make it pack on export.
TILES = "blocktools_tiles"
NAMES = "blocktools_tile_names"
SIZE = "blocktools_size"
COLOR_KEY = "blocktools_color_key"
STEPS = "blocktools_steps"  # Of a model's small image: how many frames lie side by side in it, and their rate.


def decode_file(path: Path) -> Array:
    return decode_bytes(read_image_file(path), path)


def decode_bytes(data: bytes, place: object, own: Image | None = None) -> Array:
    """Return a file's own values, as Pillow gives them, with no colour management.

    A new image makes Blender rebuild its dependency graph. The file's `own` image serves if it has not read the file
    yet, and so cannot be out of date.
    """
    is_plain = own and not own.has_data and own.alpha_mode == "STRAIGHT" and data.startswith((images.PNG, images.JPEG))
    if own and is_plain and all(own.size) and not own.is_float:
        pixels = pixels_of(own)
        own.buffers_free()
        return pixels
    image = bpy.data.images.new("blocktools", 1, 1)
    try:
        if data:
            pack(image, without_metadata(data))
        image.source = "FILE"
        assert image.colorspace_settings
        image.colorspace_settings.is_data = True
        image.alpha_mode = "CHANNEL_PACKED"
        if not all(image.size):
            raise image_checks.unreadable(place)
        return images.without_padding(pixels_of(image)) if data.startswith(b"BM") else pixels_of(image)
    finally:
        bpy.data.images.remove(image)


def pixels_of(image: Image) -> Array:
    """Return the pixels that Blender shows."""
    width, height = image.size
    values = np.empty((height, width, image.channels), np.float32)
    cast("bpy.types.bpy_prop_array[float]", image.pixels).foreach_get(values.ravel())
    if image.channels < 4:
        values = np.dstack([np.broadcast_to(values, (height, width, 3)), np.ones((height, width), np.float32)])
    if image.is_float:
        if not is_data(image):  # It is linear, and multiplied by alpha.
            alpha = 1 if image.alpha_mode == "CHANNEL_PACKED" else np.maximum(values[..., 3:], 1e-6)
            values[..., :3] = images.to_srgb(values[..., :3] / alpha)
        values = np.nan_to_num(values).clip(0, 1)
    pixels = np.empty(values.shape, np.uint8)
    step = 2**14 // max(width, 1) + 1  # Rows that fit the processor's cache.
    for top in range(0, height, step):
        pixels[::-1][top : top + step] = values[top : top + step] * 255 + 0.5
    return pixels


def file_of(image: Image) -> Path | None:
    """Return the file that the image is read from, unless it is packed or generated."""
    return None if image.packed_file or image.source == "GENERATED" else absolute(image.filepath_raw, image.library)


def tiles_of(image: Image) -> Tiles:
    width, height = image[SIZE]
    return Tiles((width, height), np.array(image[TILES], np.int32).reshape(-1, 4), image[NAMES].split("\n"))


def texture_of(image: Image, stays_open: bool, fresh: Array | None = None) -> Texture:
    """Return the image as a texture, or raise InputError. `fresh` are pixels to use in place of the image's.

    Unless the .blend stays open, the texture holds nothing of Blender's.
    """
    path = file_of(image)
    place = f'image "{image.name}"'
    if image.source not in ("FILE", "GENERATED"):
        raise refusal("bad-image", place, "It is a movie or a sequence.", "Use a single image.")
    data = b""
    if fresh is None and not image.is_dirty and image.source == "FILE":
        if path and not path.is_file():
            raise _missing(image, path)
        data = read_bytes(path) if path else packed_bytes(image)
        image_checks.check_size(*images.stated_size(data), path or place)
    name = _name_of(image)
    if fresh is not None:
        texture = Texture(name, fresh.view)
    elif all(images.stated_size(data)):
        texture = Texture(name, partial(decode_bytes, data, path or place, image if stays_open else None), data)
    elif all(image.size):
        texture = Texture(name, pixels_of(image).view)
    else:
        raise image_checks.unreadable(path or place)
    if key := custom(image).get(COLOR_KEY):
        texture = Texture(name, images.keyed_out(texture.pixels, key).view)
    if TILES in custom(image):
        texture.tiles = _fitted_tiles(image, texture.size)
        texture.animations = tiles_of(image).animations
    elif STEPS in custom(image):
        count, fps = image[STEPS]
        texture.loosen(int(count), fps)
    return texture


def udim_size(image: Image) -> tuple[int, int]:
    """Return the size of the image's largest tile. Raise InputError if one is missing."""
    if (pattern := file_of(image)) and not image.is_dirty:
        for tile in image.tiles:
            row, column = divmod(tile.number - 1001, 10)
            path = Path(
                str(pattern).replace("<UDIM>", str(tile.number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")
            )
            if not path.is_file():
                raise _missing(image, path)
    width, height = np.max([tile.size[:] for tile in image.tiles], axis=0).tolist()
    return max(width, 1), max(height, 1)


def _missing(image: Image, path: Path) -> InputError:
    remedy = "Put it there, or open the .blend and use File > External Data > Find Missing Files."
    return refusal("missing-image", f'image "{image.name}"', f"Its file {shown_path(path)} is missing.", remedy)


def _name_of(image: Image) -> str:
    """Return the name for the image's files: `wood.png.001` is wood, and `Untitled.001` stays apart from `Untitled`."""
    file_name = naming.COPY_SUFFIX.sub("", image.name)
    stem = images.without_suffix(file_name, ".exr", ".tif", ".tiff")
    return image.name if stem == file_name else stem


def _fitted_tiles(image: Image, size: tuple[int, int]) -> Array:
    """Return the atlas's tiles, and refuse it if its size has changed.

    A size does not say whether it has gained tiles, and so moved under its UVs, or has gained resolution.
    """
    width, height = image[SIZE]
    if size != (width, height):
        cause = f"It was {width} x {height} pixels when its blocks were generated, and is now {size[0]} x {size[1]}."
        raise resized_atlas(image, cause)
    return np.array(image[TILES], np.int64).reshape(-1, 4)


def resized_atlas(image: Image, cause: str) -> InputError:
    remedy = "In the panel, set the tile size if that has changed, press Reload Atlas, and save."
    return refusal("resized-atlas", f'image "{image.name}"', cause, remedy)
