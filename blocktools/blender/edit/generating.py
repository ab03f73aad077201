"""From a source to a kit of blocks, and from the kit back to a block set file."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection

from ...blocks import starters
from ...blocks.atlas import Atlas, load_atlas
from ...blocks.blockset import BlockSet
from ...blocks.proposing import propose_blocks, with_tags
from ...blocks.source import load_block_set, repeated_tags
from ...blocks.toml_writer import encode_block_set
from ...formats import lockfile
from ...formats.reading import path_in
from ...formats.writing import safe_name, write_file
from ...kit import images, naming
from ...kit.findings import refusal, stop_on_errors
from ...kit.ids import Lock, Row
from ...settings import Settings
from ..active import active_kit, export_settings, lock_of
from ..context import Context
from ..paths import absolute, stored
from ..properties import Holder, KitSettings, settings_of
from ..read.images import decode_file, pixels_of
from ..read.kits import contents_of, kit_name, marked_kits
from . import block_list, blocks
from .atlas import reload_atlas, show_atlas


@dataclass(frozen=True)
class _Source:
    path: Path | None  # None for the sample.
    block_set: BlockSet
    atlas: Atlas
    atlas_path: Path
    saved: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Generated:
    kit: Collection
    is_new: bool
    edited: list[str]  # Blocks whose meshes were edited by hand, and kept.
    is_behind: bool  # The list and its file have both changed, and the list was kept.


def generate(context: Context, overwrite: bool = False, reload: bool = False) -> Generated:
    """The source fills the list, unless the artist has changed the list and `reload` is off. The list makes meshes."""
    chosen = active_kit(context)
    asked = settings_of(chosen)
    is_same = asked.source == asked.loaded_source and bool(asked.blocks)
    if is_same and not reload and not (asked.source and absolute(asked.source).exists()):
        # The sample may have been repainted, and a source may be gone. The .blend holds all that is needed.
        assert isinstance(chosen, Collection)
        block_list.adopt_names(asked)
        return Generated(chosen, False, blocks.build(chosen, asked.blocks[:], overwrite), False)

    source = _read(asked)
    kit = _kit_for(context, chosen, source)
    settings, is_new = settings_of(kit), not settings_of(kit).blocks
    block_list.adopt_names(settings)
    source_changed = block_list.digest(source.block_set) != settings.source_digest
    list_changed = not is_new and _list_digest(kit, source.path) != settings.list_digest
    if is_new or reload or (source_changed and not list_changed):
        _load(kit, source, overwrite)
    settings.source = settings.loaded_source = stored(source.path) if source.path else ""
    show_atlas(kit, source.atlas, source.atlas_path)
    if block_list.grid_of(settings) != source.block_set.grid:
        reload_atlas(kit)
    is_behind = source_changed and list_changed and not reload and _is_block_set(source.path)
    return Generated(kit, is_new, blocks.build(kit, settings.blocks[:], overwrite), is_behind)


def new_kit(context: Context, name: str) -> Collection:
    kit = bpy.data.collections.new(name)
    context.scene.collection.children.link(kit)
    settings_of(kit).is_kit = True
    context.scene.blocktools_kit = kit
    return kit


def save_block_set(kit: Collection, path: Path) -> None:
    """The file becomes the kit's source, and its ids go with it."""
    settings, old = settings_of(kit), export_settings(kit)
    block_list.adopt_names(settings)
    lock = path.with_name(safe_name(kit_name(kit)) + lockfile.SUFFIX)
    if old and old.lock.exists() and old.lock != lock:
        if lock.exists() and lockfile.read(lock) != lock_of(kit):
            raise refusal("would-overwrite", lock, "It holds other ids than this kit's.", "Save in another folder.")
        write_file(lock, lockfile.encode(kit_name(kit), lock_of(kit)))
    if not settings.atlas and settings.image:
        atlas, data = path.with_suffix(".png"), images.encode_png(pixels_of(settings.image))
        if atlas.exists() and atlas.read_bytes() != data:
            raise refusal("would-overwrite", atlas, "The atlas would be saved over it.", "Choose another name.")
        write_file(atlas, data)
        settings.atlas = stored(atlas)
        reload_atlas(kit)
    settings.lock = stored(lock)
    block_set = block_list.block_set_of(kit, path.parent)
    write_file(path, encode_block_set(block_set).encode())
    settings.source = settings.loaded_source = stored(path)
    settings.source_digest, settings.list_digest = block_list.digest(block_set), _list_digest(kit, path)


def free_tag(kit: Holder, name: str) -> str:
    """One that the kit has never used."""
    used = [row.tag for row in lock_of(kit).rows] + [item.tag for item in settings_of(kit).blocks]
    return naming.TagProposer(used + [naming.split(obj.name)[1] for obj in contents_of(kit).objects]).propose(name)


def _is_block_set(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == ".toml"


def _read(asked: KitSettings) -> _Source:
    path = absolute(asked.source) if asked.source else None
    if path is not None and not _is_block_set(path):
        grid = block_list.grid_of(asked)
        atlas = load_atlas(path, grid, decode_file)
        block_set = BlockSet(
            *(path.name if path.is_dir() else path.stem, "", propose_blocks(atlas.tiles, atlas.pixels, path), grid),
            *(asked.exact_unit, asked.origin, asked.filter, block_list.color_key_of(asked)),
        )
        return _Source(path, block_set, atlas, path)
    file = path or starters.SAMPLE
    block_set, atlas, _, saved = load_block_set(file, decode_file)
    stop_on_errors(repeated_tags(block_set.blocks))
    if path:
        saved = {"lock": Settings.beside(path.parent, block_set.name, {}).lock} | saved
    return _Source(path, block_set, atlas, path_in(file, block_set.atlas), saved)


def _kit_for(context: Context, chosen: Holder, source: _Source) -> Collection:
    """A source that is new to the file makes a kit of its own, so choosing one never wipes out other blocks."""
    asked, name = settings_of(chosen), source.block_set.name
    if isinstance(chosen, Collection):
        is_empty = not chosen.all_objects
        if (asked.source == asked.loaded_source) if asked.blocks else (asked.source or is_empty):
            if is_empty and not asked.name and naming.COPY_SUFFIX.sub("", chosen.name) == "kit":
                chosen.name = name
            return chosen
    kit = next((each for each in marked_kits() if kit_name(each) == name), None)
    if kit != chosen:
        asked.source = asked.loaded_source
    if kit is None:
        kit = new_kit(context, name)
        if kit.name != name:
            settings_of(kit).name = name
    context.scene.blocktools_kit = kit
    return kit


def _load(kit: Collection, source: _Source, overwrite: bool) -> None:
    settings = settings_of(kit)
    if not settings.blocks:
        settings.file_names = "name"
    block_list.store_settings(settings, source.block_set, source.saved)
    # Blocks that the lock does not know yet keep their tags too, and pieces made by hand keep theirs.
    lock = lock_of(kit)
    locked, own = {row.tag for row in lock.rows}, {item.object for item in settings.blocks}
    rows = [Row(item.tag, item.name) for item in settings.blocks if item.tag not in locked]
    others = {naming.split(obj.name)[1] for obj in kit.all_objects if obj not in own}
    tagged = with_tags(source.block_set.blocks, Lock((*lock.rows, *rows, *(Row(tag, "") for tag in others - locked))))
    left_over = block_list.store_blocks(settings, tagged)
    blocks.remove([obj for obj, stamp in left_over if overwrite or blocks.stamp_of(obj) == stamp])
    settings.source_digest, settings.list_digest = block_list.digest(source.block_set), _list_digest(kit, source.path)


def _list_digest(kit: Collection, source: Path | None) -> str:
    """Of what the source decides. A bare atlas decides only the blocks."""
    block_set = replace(block_list.block_set_of(kit), name="")
    return block_list.digest(block_set if _is_block_set(source) else BlockSet("", "", block_set.blocks))
