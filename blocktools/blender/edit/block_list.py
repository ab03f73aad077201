"""A kit's list of blocks in the .blend, as a BlockSet and back."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from bpy.types import Collection

from ...blocks.atlas import Grid
from ...blocks.blockset import Block, BlockSet, Face
from ...blocks.toml_reader import BOXES_WANTED, parse_boxes
from ...blocks.toml_writer import encode_block_set
from ...files.paths import written_path
from ...kit import naming
from ...kit.findings import refusal
from ...settings import Settings
from ..paths import absolute, stored
from ..properties import BlockItem, KitSettings, settings_of
from ..read.kits import kit_name, saved_in

_filling: list[None] = []


@contextmanager
def quietly() -> Iterator[None]:
    """Changes to the list inside the block do not rebuild meshes one by one."""
    _filling.append(None)
    try:
        yield
    finally:
        _filling.pop()


def is_quiet() -> bool:
    return bool(_filling)


def faces_of(item: BlockItem) -> dict[str, Face]:
    return {key: Face(*value) for key, value in json.loads(item.faces).items()}


def shown_face(item: BlockItem, key: str) -> Face | None:
    """What a face key's button shows. A wide key that is not set shows what the first of its faces does."""
    block = Block("", faces_of(item))
    return block.face(key) or block.face({"side": "front", "ends": "top", "all": "front"}.get(key, key))


def block_of(item: BlockItem) -> Block:
    block = Block(item.name, faces_of(item), item.tag, alpha=item.alpha, place=f'block "{item.name}"')
    if item.shape != "boxes":
        block.shape = item.shape
        return block
    try:
        block.boxes = parse_boxes(json.loads(item.boxes))
    except ValueError:
        raise refusal("bad-value", block.place, "Its boxes cannot be read.", f"Give {BOXES_WANTED}.") from None
    return block


def fill(item: BlockItem, block: Block) -> None:
    with quietly():
        item.name, item.tag, item.alpha, item.faces = block.name, block.tag, block.alpha, json.dumps(block.faces)
        item.shape = "boxes" if block.boxes else block.shape
        if block.boxes:
            item.boxes = json.dumps(block.boxes)


def grid_of(settings: KitSettings) -> Grid:
    return Grid((settings.tile[0], settings.tile[1]), settings.margin, settings.spacing)


def color_key_of(settings: KitSettings) -> str:
    return "#" + bytes(round(part * 255) for part in settings.color_key).hex() if settings.use_color_key else ""


def block_set_of(kit: Collection, folder: Path | None = None) -> BlockSet:
    """With `folder`, it has the atlas and the export settings, for a file in that folder."""
    settings = settings_of(kit)
    block_set = BlockSet(
        *(kit_name(kit), "", [block_of(item) for item in settings.blocks], grid_of(settings), settings.exact_unit),
        *(settings.origin, settings.filter, color_key_of(settings)),
    )
    if folder is None:
        return block_set
    defaults = Settings.beside(folder, block_set.name, {"file_names": "name"})
    export = {
        key: written_path(value, folder) if isinstance(value, Path) else value
        for key, value in saved_in(kit)[1].items()
        if value != getattr(defaults, key)
    }
    return replace(block_set, atlas=settings.atlas and written_path(absolute(settings.atlas), folder), export=export)


@quietly()
def store_settings(settings: KitSettings, block_set: BlockSet, saved: dict[str, Any]) -> None:
    grid = block_set.grid
    settings.tile, settings.margin, settings.spacing = grid.tile, grid.margin, grid.spacing
    settings.unit, settings.origin, settings.filter = block_set.unit, block_set.origin, block_set.filter
    settings.use_color_key = bool(block_set.color_key)
    if block_set.color_key:
        settings.color_key = [part / 255 for part in bytes.fromhex(block_set.color_key[1:])]
    for key, value in saved.items():
        setattr(
            settings,
            key,
            stored(value) if isinstance(value, Path) else set(value) if isinstance(value, tuple) else value,
        )


def store_blocks(settings: KitSettings, blocks: list[Block]) -> list[tuple[Any, str]]:
    """Each block keeps the object of its tag, or else of its name. Returns the objects left over, with their stamps."""
    old = {item.tag: (item.object, item.stamp) for item in settings.blocks}
    tags = {block.tag for block in blocks}
    by_name = {item.name: item.tag for item in settings.blocks if item.tag not in tags}
    settings.blocks.clear()
    for block in blocks:
        item = settings.blocks.add()
        fill(item, block)
        if found := old.pop(block.tag, None) or old.pop(by_name.get(block.name), None):
            item.object, item.stamp = found
    return [(obj, stamp) for obj, stamp in old.values() if obj]


def adopt_names(settings: KitSettings) -> None:
    """A change in the list renames the object at once, so where they differ, the artist has renamed the object."""
    names, tags = {item.name for item in settings.blocks}, {item.tag for item in settings.blocks}
    with quietly():
        for item in settings.blocks:
            name, tag = naming.split(item.object.name) if item.object else ("", "")
            if tag and (name, tag) != (item.name, item.tag):
                if name not in names:
                    item.name = name
                if tag not in tags:
                    item.tag = tag
                names.add(name)
                tags.add(tag)


def digest(block_set: BlockSet) -> str:
    return f"{zlib.crc32(encode_block_set(block_set).encode()):08x}"


def unused_name(settings: KitSettings, wanted: str, own: BlockItem | None = None) -> str:
    taken = {item.name for item in settings.blocks if item != own}
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    return name
