"""From a source to a kit of blocks. Everything is read and planned before the file changes."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import bpy
from bpy.types import Collection

from ...blocks import list_plan, version_1
from ...blocks.block_set import BlockSet, Style
from ...blocks.list_plan import ListPlan
from ...blocks.scene_plan import Listed, plan_scene
from ...blocks.toml_reader import block_set_in
from ...blocks.toml_writer import document_of
from ...ids.lock import Lock, Row
from ...kit import naming
from ...kit.findings import Finding
from ...kit.options import options_of
from ...settings import Settings
from ...tiles.atlas import load_atlas
from ...tiles.grid import Grid
from ...tiles.made_tiles import with_made_tiles
from ..data import options
from ..data.paths import stored
from ..data.properties import KitSettings, settings_of
from ..data.stubs import Context
from ..images.reading import decode_file
from ..read.active import active_kit, choose_kit, lock_for
from ..read.kits import kit_name, labels, saved_in
from . import block_list, block_objects
from .atlas import check_painting, show_atlas
from .block_sources import Choice, Source, is_filled_from, read_for


@dataclass(frozen=True)
class Generated:
    kit: Collection
    is_new: bool
    edited: list[str]  # Blocks whose meshes were edited by hand, and kept.
    is_behind: bool = False  # The list and its file have both changed, and the list was kept.
    findings: Sequence[Finding] = ()


def generate(
    context: Context, path: Path | None, overwrite: bool = False, reload: bool = False, choice: Choice | None = None
) -> Generated:
    """Fill the list from the source, and make its meshes.

    A list that the artist has changed is kept, unless `reload`.
    """
    chosen = active_kit(context)
    if is_filled_from(path, chosen) and not reload and not (path and path.exists()):
        # The sample may have been repainted, and a source may be gone. The .blend holds all that is needed.
        assert isinstance(chosen, Collection)
        return Generated(chosen, False, block_objects.build(chosen, settings_of(chosen).blocks[:], overwrite))

    source, kit, name = read_for(chosen, path, choice)
    items = settings_of(kit).blocks[:] if kit else []
    listed = block_list.read_listed(kit, items) if kit else []
    old_objects = [item.object for item in items]
    plan = _plan_list(kit, name, listed, source, reload, choice.names if choice else None)
    result = plan.listed
    atlas = source.atlas
    if result.grid != source.block_set.grid:
        atlas = load_atlas(source.atlas_path, result.grid, decode_file)
    atlas = with_made_tiles(atlas, result.blocks, result.style.color_key)
    check_painting(kit, atlas)
    scene_plan = plan_scene(result.blocks, listed, atlas.tiles, result.style, labels(), overwrite)

    with options.quietly():
        kit = _prepare(context, kit, name)
        settings = settings_of(kit)
        settings_of(chosen).source = settings_of(chosen).loaded_source
        _store(settings, plan, source, reload)
        show_atlas(kit, atlas, source.atlas_path)
        settings.blocks.clear()
        for _ in result.blocks:
            settings.blocks.add()
        block_objects.apply(kit, scene_plan, old_objects, settings.blocks[:])
    return Generated(kit, not items, scene_plan.kept, plan.is_behind, atlas.findings)


def new_kit(context: Context, name: str) -> Collection:
    kit = bpy.data.collections.new(name)
    context.scene.collection.children.link(kit)
    settings_of(kit).is_kit = True
    choose_kit(context, kit)
    return kit


def remember(settings: KitSettings, path: Path | None, block_set: BlockSet) -> None:
    """Record which source filled the list and what it held, so that the next Generate can tell which side changed."""
    settings.source = settings.loaded_source = stored(path) if path else ""
    settings.remembered = json.dumps(document_of(block_set))
    settings.source_digest = settings.list_digest = ""


def _plan_list(
    kit: Collection | None,
    name: str,
    listed: list[Listed],
    source: Source,
    reload: bool,
    chosen: frozenset[str] | None,
) -> ListPlan:
    lock = _all_tags_in_use(kit, name, listed, source)
    if kit is None or not listed or reload:
        return list_plan.take_source(source.block_set, lock, chosen)
    settings = settings_of(kit)
    present = block_list.block_set_of(kit, listed)
    if settings.remembered:
        remembered = block_set_in(json.loads(settings.remembered))
    else:
        digests = settings.list_digest, settings.source_digest
        remembered = version_1.recall(present, source.block_set, *digests, source.is_file)
    if source.is_file:
        return list_plan.follow_file(present, source.block_set, remembered, lock)
    return list_plan.follow_tiles(present, source.block_set.blocks, remembered, lock, chosen)


def _all_tags_in_use(kit: Collection | None, name: str, listed: list[Listed], source: Source) -> Lock:
    """Return the kit's lock, with a row for each block that it does not know yet, and each piece made by hand."""
    if kit is None:
        return Lock(lock_for(name, source.saved, "").rows)
    lock = lock_for(name, saved_in(kit) | source.saved, settings_of(kit).remembered_lock)
    holders = {naming.split(obj.name)[1]: "" for obj in kit.all_objects}
    holders |= {each.block.tag: each.block.name for each in listed}
    locked = {row.tag for row in lock.rows}
    return Lock((*lock.rows, *(Row(tag, holder) for tag, holder in holders.items() if tag not in locked)))


def _prepare(context: Context, kit: Collection | None, name: str) -> Collection:
    kit = kit or new_kit(context, name)
    if kit_name(kit) != name:
        kit.name = name
        settings_of(kit).name = "" if kit.name == name else name  # Another collection may have that name.
    choose_kit(context, kit)
    return kit


def _store(settings: KitSettings, plan: ListPlan, source: Source, reload: bool) -> None:
    options.save(settings, Grid, asdict(plan.listed.grid))
    options.save(settings, Style, asdict(plan.listed.style))
    if plan.takes_source:
        defaults = {key: option.default for key, option in options_of(Settings).items()} | {"file_names": "name"}
        if not settings.blocks:
            reset = ["file_names"]
        else:  # Load takes the file as a whole. Generate leaves the settings that the file has never had.
            reset = list(defaults if reload else json.loads(settings.remembered or "{}").get("export", ()))
        options.save(settings, Settings, {key: defaults.get(key) for key in reset} | source.saved)
    remember(settings, source.path, plan.remembered)
