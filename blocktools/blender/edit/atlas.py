"""A kit's atlas as an image."""

from pathlib import Path

import bpy
from bpy.types import Image

from ...blocks import starters
from ...blocks.atlas import Atlas, Tiles, grid_tiles, load_atlas
from ...kit import images
from ...kit.findings import refusal
from ..paths import absolute, stored
from ..properties import Holder, settings_of
from ..read.images import NAMES, SIZE, TILES, decode_file, file_of, tiles_of
from ..read.kits import kit_name
from ..read.stamps import is_edited
from ..stubs import custom, mesh_of, pack
from .materials import materials_showing
from .tile_uvs import follow_tiles, has_moved


def show_atlas(kit: Holder, atlas: Atlas, path: Path) -> None:
    """Makes it the kit's image. One that has no file of its own, or only the add-on's, is packed."""
    settings = settings_of(kit)
    is_sample = path.parent == starters.SAMPLE.parent
    file = None if is_sample else atlas.image
    image = settings.image or bpy.data.images.new((file or path).name, 1, 1)
    settings.image, settings.atlas = image, "" if is_sample else stored(path)
    if not image.is_dirty:  # Painting that is not saved yet is not thrown away.
        was_packed = bool(image.packed_file) and file is not None and absolute(image.filepath_raw) == file
        if file is None:
            data = images.encode_png(atlas.pixels)
            pack(image, data)
        image.filepath_raw = stored(file) if file else f"//{path.stem}.png"
        if file and image.packed_file:
            image.unpack(method="REMOVE")
        image.source = "FILE"
        if file and file.suffix.lower() == ".bmp":  # Blender would take its padding for alpha.
            image.alpha_mode = "NONE" if atlas.pixels[..., 3].min() == 255 else "STRAIGHT"
        image.buffers_free()
        if file:
            image.reload()
        if was_packed:
            image.pack()
    _mark_tiles(kit, image, atlas.tiles)


def reload_atlas(kit: Holder) -> None:
    """Reads the atlas again, with the grid that the panel has now."""
    settings = settings_of(kit)
    image = settings.image
    if settings.atlas:
        path = absolute(settings.atlas)
        if not path.exists() and image and (found := file_of(image)) and found.name == path.name:
            path = found  # Find Missing Files has mended the image's path.
        show_atlas(kit, load_atlas(path, settings.grid, decode_file), path)
    elif image:
        if not image.is_dirty:
            image.reload()
        _mark_tiles(kit, image, grid_tiles((image.size[0], image.size[1]), settings.grid, image.name))


def kit_tiles(kit: Holder) -> Tiles:
    image = settings_of(kit).image
    if image is None or TILES not in custom(image):
        raise refusal("no-atlas", kit_name(kit), "The kit has no atlas.", "Choose a source, and generate.")
    return tiles_of(image)


def _mark_tiles(kit: Holder, image: Image, tiles: Tiles) -> None:
    settings = settings_of(kit)
    if TILES in custom(image) and has_moved(old := tiles_of(image), tiles):
        generated = {mesh_of(item.object) for item in settings.blocks if item.object and not is_edited(item)}
        follow_tiles(materials_showing(image), old, tiles, skipped=generated)
    image[TILES], image[NAMES], image[SIZE] = tiles.rects.ravel().tolist(), "\n".join(tiles.names), tiles.size
