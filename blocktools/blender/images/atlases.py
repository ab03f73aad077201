"""An atlas in a .blend, against the tiles on disk that it was made from."""

import os
import zlib
from collections.abc import Iterable
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image

from ...base.arrays import Array
from ...base.shown_paths import shown_path
from ...files.reading import read_bytes
from ...kit.block import Block
from ...kit.findings import Finding
from ...tiles.atlas import Atlas, load_atlas, source_files
from ...tiles.made_tiles import with_made_tiles
from ...tiles.places import crop
from ..data.paths import absolute
from ..data.properties import Holder, KitSettings, has_settings, settings_of
from ..data.stubs import custom, packed_bytes
from .reading import TILES, decode_file, file_of, pixels_of, resized_atlas, tiles_of

# Custom properties of an atlas: checksums of the files that it was read from, and of the image file that those gave.
READ_FROM, SHOWN = "blocktools_read_from", "blocktools_shown"


def checksum(files: Iterable[bytes]) -> str:
    return f"{zlib.crc32(repr([zlib.crc32(file) for file in files]).encode()):08x}"


def checksum_of_tiles(path: Path) -> str:
    return checksum(part for file in source_files(path) for part in (os.fsencode(file.name), read_bytes(file)))


def is_painted(image: Image) -> bool:
    """Tell whether the image holds pixels that exist only in this .blend."""
    if image.is_dirty or not (packed := packed_bytes(image)):
        return image.is_dirty
    if SHOWN in custom(image):
        return bool(image[SHOWN] != checksum([packed]))
    # Version 1 kept no checksum. Blender writes a PNG in more chunks than we do.
    file = absolute(image.filepath_raw, image.library)
    is_ours = packed[37:41] == b"IDAT" and int.from_bytes(packed[33:37]) + 57 == len(packed)
    return not is_ours and not (file.is_file() and read_bytes(file) == packed)


def atlas_of(settings: KitSettings, path: Path) -> Atlas:
    """Load the atlas, with the tiles that the kit's blocks need to have made."""
    blocks = [Block(item.name, item.read_faces(), item.shape) for item in settings.blocks]
    return with_made_tiles(load_atlas(path, settings.grid, decode_file), blocks, settings.style.color_key)


def owner_of(image: Image) -> KitSettings | None:
    holders: list[Holder] = [*bpy.data.collections, *bpy.data.scenes]
    owners = (settings_of(each) for each in holders if has_settings(each)) if TILES in custom(image) else ()
    return next((settings for settings in owners if settings.image == image and settings.atlas), None)


def tiles_on_disk(image: Image) -> tuple[Array | None, list[Path], list[Finding]]:
    """Return the pixels of an atlas as its tiles are on disk now, the files of those tiles, and any findings.

    The pixels are None if the image gives just that, or is no atlas.
    """
    settings = owner_of(image)
    if settings is None or not (path := absolute(settings.atlas, image.library)).exists():
        return None, [], []
    files = source_files(path)
    if file_of(image) == path or custom(image).get(READ_FROM) == checksum_of_tiles(path):
        return None, files, []
    if is_painted(image) or not (image.packed_file or file_of(image) in files):
        cause = f"It was painted in Blender, so that painting is exported, and not the tiles in {shown_path(path)}."
        remedy = "Reload Atlas takes those, in place of the painting."
        return None, files, [Finding("painted-atlas", f'image "{image.name}"', cause, remedy, "warning")]
    return _as_laid_out(atlas_of(settings, path), image), files, []


def _as_laid_out(atlas: Atlas, image: Image) -> Array:
    """Return pixels with each tile where the image's UVs expect it, although tiles have come and gone."""
    old = tiles_of(image)
    is_a_plain_grid = old.is_grid and old.drawn == old.names and atlas.image is not None
    if is_a_plain_grid or (old.names == atlas.tiles.names and np.array_equal(old.rects, atlas.tiles.rects)):
        return atlas.pixels
    pixels = pixels_of(image) if image.packed_file else np.zeros((*old.size[::-1], 4), np.uint8)
    now = dict(zip(atlas.tiles.names, atlas.tiles.rects))
    for name, rect in zip(old.names, old.rects):
        if name in now and (now[name][2:] == rect[2:]).all():
            crop(pixels, rect)[:] = crop(atlas.pixels, now[name])
        elif name in now or not image.packed_file:
            raise resized_atlas(image, f'Its tile "{name}" is gone, or has another size.')
    return pixels
