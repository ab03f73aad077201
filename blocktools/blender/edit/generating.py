"""From a source to a kit of blocks, and from the kit back to a block set file."""

from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection

from ...blocks import starters
from ...blocks.atlas import Atlas, load_atlas
from ...blocks.blockset import Block, BlockSet
from ...blocks.proposing import is_proposal, propose_blocks, with_tags
from ...blocks.source import load_block_set, repeated_tags
from ...blocks.toml_writer import encode_block_set
from ...files.paths import path_in
from ...files.writing import write_file
from ...formats import lockfile
from ...kit import images, naming
from ...kit.findings import refusal, stop_on_errors
from ...kit.ids import Lock, Row
from ..active import active_kit, export_settings, lock_of
from ..context import Context
from ..paths import absolute, stored
from ..properties import Holder, KitSettings, settings_of
from ..read.images import decode_file, pixels_of
from ..read.kits import contents_of, kit_name, marked_kits
from ..read.pieces import custom_properties
from . import block_list, blocks, stamps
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
    kept = []
    if is_new or reload or (source_changed and not list_changed):
        kept = _load(kit, source, overwrite)
    elif source_changed and not is_block_set(source.path):
        tiles, listed = set(source.atlas.tiles.names), [block_list.block_of(item) for item in settings.blocks]
        remaining = [block for block in listed if not is_proposal(block) or block.faces["all"].tile in tiles]
        kept = _replace_blocks(settings, remaining, overwrite)
    settings.source = settings.loaded_source = stored(source.path) if source.path else ""
    show_atlas(kit, source.atlas, source.atlas_path)
    if block_list.grid_of(settings) != source.block_set.grid:
        reload_atlas(kit)
    is_behind = source_changed and list_changed and not reload and is_block_set(source.path)
    return Generated(kit, is_new, kept + blocks.build(kit, settings.blocks[:], overwrite), is_behind)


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
    lock = path.with_name(lockfile.file_name(kit_name(kit)))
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


def is_block_set(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == ".toml"


def _read(asked: KitSettings) -> _Source:
    path = absolute(asked.source) if asked.source else None
    if path is not None and not is_block_set(path):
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
        saved = {"lock": path.with_name(lockfile.file_name(block_set.name))} | saved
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
    kits = {kit_name(each): each for each in marked_kits()}
    kit = next((each for each in kits.values() if source.path and _source_of(each) == source.path), None)
    if kit is None and name in kits:
        # A block set names its kit. Images in different folders often have one name, and only a moved one is the same.
        earlier = _source_of(kits[name])
        if source.path is None or is_block_set(source.path) or (earlier and not earlier.exists()):
            kit = kits[name]
        else:
            name = next(other for number in count(2) if (other := f"{name}_{number}") not in kits)
    if kit != chosen:
        asked.source = asked.loaded_source
    if kit is None:
        kit = new_kit(context, name)
        if kit.name != name:
            settings_of(kit).name = name
    context.scene.blocktools_kit = kit
    return kit


def _source_of(kit: Collection) -> Path | None:
    return absolute(path) if (path := settings_of(kit).loaded_source) else None


def _load(kit: Collection, source: _Source, overwrite: bool) -> list[str]:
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
    kept = _replace_blocks(settings, tagged, overwrite)
    settings.source_digest, settings.list_digest = block_list.digest(source.block_set), _list_digest(kit, source.path)
    return kept


def _replace_blocks(settings: KitSettings, listed: list[Block], overwrite: bool) -> list[str]:
    """Returns the names of objects that no block needs now, and that stay as pieces because they hold work."""
    left_over = block_list.store_blocks(settings, listed)
    parents = {obj.parent for obj in bpy.data.objects} if left_over else set()
    kept = {
        obj
        for obj, stamp in left_over
        if obj in parents
        or (not overwrite and (obj.modifiers or custom_properties(obj) or stamps.stamp_of(obj) != stamp))
    }
    blocks.remove([obj for obj, _ in left_over if obj not in kept])
    return sorted(obj.name for obj in kept)


def _list_digest(kit: Collection, source: Path | None) -> str:
    """Of what the source decides. A bare atlas decides only the blocks."""
    block_set = replace(block_list.block_set_of(kit), name="")
    return block_list.digest(block_set if is_block_set(source) else BlockSet("", "", block_set.blocks))
