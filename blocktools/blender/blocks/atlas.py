"""A kit's atlas as an image."""

from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Image

from ...blocks import starters
from ...files.reading import read_bytes
from ...image.png import encode_png
from ...kit.block import Block
from ...kit.findings import Finding, refusal
from ...tiles.atlas import Atlas, grid_tiles
from ...tiles.places import Tiles
from ..data.paths import absolute, stored
from ..data.properties import Holder, settings_of
from ..data.stubs import custom, mesh_of, pack
from ..images.atlases import READ_FROM, SHOWN, atlas_of, checksum, checksum_of_tiles, is_painted
from ..images.reading import NAMES, SIZE, TILES, file_of, tiles_of
from ..read.kits import kit_name
from ..read.stamps import is_edited
from .color_key import keyed_copies
from .materials import materials_showing
from .tile_uvs import follow_tiles, has_moved

# By image: the checksum of the file that its pixels in memory come from. Undo brings back all but those pixels.
_in_memory: dict[int, str] = {}


def check_painting(kit: Holder | None, atlas: Atlas) -> None:
    """Raise InputError if the kit's image is painted, and the atlas has its tiles in other places."""
    image = settings_of(kit).image if kit else None
    if image and TILES in custom(image) and is_painted(image) and has_moved(tiles_of(image), atlas.tiles):
        cause = "It was painted in Blender, and the tiles on disk no longer fit it."
        remedy = "Save the painting with Image > Save a Copy if you need it, then press Reload Atlas."
        raise refusal("painted-atlas", f'image "{image.name}"', cause, remedy)


def show_atlas(kit: Holder, atlas: Atlas, path: Path, discard_painting: bool = False) -> None:
    """Make the atlas the kit's image. One that has no file of its own, or only the add-on's, is packed."""
    settings = settings_of(kit)
    is_sample = path.parent == starters.SAMPLE.parent
    file = None if is_sample else atlas.image
    image = settings.image or bpy.data.images.new((file or path).name, 1, 1)
    settings.image = image
    settings.atlas = "" if is_sample else stored(path)
    if discard_painting or not is_painted(image):
        data = read_bytes(file) if file else encode_png(atlas.pixels)
        image.buffers_free()
        if file:
            _read_from_file(image, file, is_opaque=bool(atlas.pixels[..., 3].min() == 255))
        else:
            _read_from_memory(image, data, f"//{path.stem}.png")
        image[SHOWN] = checksum([data])
        image[READ_FROM] = checksum_of_tiles(path)
        _in_memory[image.session_uid] = image[SHOWN]
    _mark_tiles(kit, image, atlas.tiles)


def _read_from_file(image: Image, file: Path, is_opaque: bool) -> None:
    """Point the image at the file. If the artist has packed that file, it is packed again."""
    was_packed = bool(image.packed_file) and absolute(image.filepath_raw) == file
    image.filepath_raw = stored(file)
    if image.packed_file:
        image.unpack(method="REMOVE")
    image.source = "FILE"
    if file.suffix.lower() == ".bmp":  # Blender would take its padding for alpha.
        image.alpha_mode = "NONE" if is_opaque else "STRAIGHT"
    image.buffers_free()
    image.reload()
    if was_packed:
        image.pack()


def _read_from_memory(image: Image, png: bytes, path_to_unpack_to: str) -> None:
    pack(image, png)
    image.filepath_raw = path_to_unpack_to
    image.source = "FILE"
    image.buffers_free()


def drop_undone_pixels() -> None:
    """After Undo has gone back past a change of an atlas, have Blender read the image that the older UVs belong to."""
    for image in bpy.data.images:
        shown = custom(image).get(SHOWN, "")
        if _in_memory.get(image.session_uid, shown) != shown and not image.is_dirty:
            _in_memory[image.session_uid] = shown
            image.buffers_free()
    for copy in keyed_copies():
        copy.buffers_free()


def reload_atlas(kit: Holder, discard_painting: bool = False) -> Sequence[Finding]:
    """Read the atlas again, with the grid that the panel has now."""
    settings = settings_of(kit)
    image = settings.image
    if settings.atlas:
        path = absolute(settings.atlas)
        if not path.exists() and image and (found := file_of(image)) and found.name == path.name:
            path = found  # Find Missing Files has mended the image's path.
        atlas = atlas_of(settings, path)
        check_painting(None if discard_painting else kit, atlas)
        show_atlas(kit, atlas, path, discard_painting)
        return atlas.findings
    if image:
        if not image.is_dirty:
            image.reload()
        if tiles_of(image).drawn == tiles_of(image).names:
            _mark_tiles(kit, image, grid_tiles((image.size[0], image.size[1]), settings.grid, image.name))
    return ()


def make_tiles_for(kit: Holder, block: Block) -> bool:
    """Give the atlas the tiles that the block's faces need, and tell whether it has changed.

    The list must have the block.
    """
    settings = settings_of(kit)
    tiles = kit_tiles(kit)
    oblong = {name for name, (_, _, width, height) in zip(tiles.drawn, tiles.rects.tolist()) if width != height}
    if all(tiles.was_made(face) or not (face.is_dressed or face.tile in oblong) for face in block.faces.values()):
        return False
    path = absolute(settings.atlas) if settings.atlas else starters.SAMPLE.with_suffix(".png")
    atlas = atlas_of(settings, path)
    check_painting(kit, atlas)
    show_atlas(kit, atlas, path)
    return True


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
    image[TILES] = tiles.rects.ravel().tolist()
    image[NAMES] = "\n".join(tiles.names)
    image[SIZE] = tiles.size
