"""From a source to a kit of blocks. Everything is read and planned before the file changes."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection

from ...blocks import list_plan, starters, version_1
from ...blocks.atlas import Atlas, described_by, load_atlas
from ...blocks.block_set import BlockSet, Grid, Style
from ...blocks.list_plan import ListPlan
from ...blocks.made_tiles import with_made_tiles
from ...blocks.proposing import propose_blocks
from ...blocks.scene_plan import Listed, plan_scene
from ...blocks.source import block_piece, load_block_set
from ...blocks.toml_reader import block_set_in
from ...blocks.toml_writer import document_of
from ...formats import lockfile
from ...kit import naming
from ...kit.block import Block
from ...kit.findings import Finding, stop_on_errors
from ...kit.ids import Lock, Row
from ...kit.options import options_of
from ...kit.tagging import repeated_tags
from ...settings import Settings
from ...sources.registry import kind_of
from .. import options
from ..active import active_kit, choose_kit, lock_for
from ..paths import absolute, stored
from ..properties import Holder, KitSettings, settings_of
from ..read.images import decode_file
from ..read.kits import kit_name, labels, marked_kits, saved_in
from ..stubs import Context
from . import block_list, blocks
from .atlas import check_painting, show_atlas


@dataclass(frozen=True)
class _Source:
    path: Path | None  # None for the sample.
    block_set: BlockSet
    atlas: Atlas
    atlas_path: Path
    saved: dict[str, Any] = field(default_factory=dict)  # Fields of Settings.

    @property
    def is_file(self) -> bool:
        """Whether it lists blocks, and not only tiles."""
        return self.path is None or kind_of(self.path) == "block set"


class Choice(NamedTuple):
    """What the artist wants of a source that has only tiles. A kit that has blocks keeps its own grid and style."""

    grid: Grid
    style: Style
    names: frozenset[str] | None = None  # Of the blocks to add. Without them, all that are new.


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
    """The source fills the list, unless the artist has changed the list and `reload` is off. The list makes meshes."""
    chosen = active_kit(context)
    if _is_filled_from(path, chosen) and not reload and not (path and path.exists()):
        # The sample may have been repainted, and a source may be gone. The .blend holds all that is needed.
        assert isinstance(chosen, Collection)
        return Generated(chosen, False, blocks.build(chosen, settings_of(chosen).blocks[:], overwrite))

    source, kit, name = _read_for(chosen, path, choice)
    items = settings_of(kit).blocks[:] if kit else []
    listed, old_objects = block_list.read_listed(kit, items) if kit else [], [item.object for item in items]
    plan = _plan_list(kit, name, listed, source, reload, choice.names if choice else None)
    result, atlas = plan.listed, source.atlas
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
        blocks.apply(kit, scene_plan, old_objects, settings.blocks[:])
    return Generated(kit, not items, scene_plan.kept, plan.is_behind, atlas.findings)


def offered_blocks(context: Context, path: Path, choice: Choice) -> tuple[Atlas, list[Block]]:
    """Those that the source's tiles give, and that its kit does not have yet."""
    source, kit, _ = _read_for(active_kit(context), path, choice)
    present = set(settings_of(kit).blocks.keys()) if kit else set()
    return source.atlas, [block for block in source.block_set.blocks if block.name not in present]


def is_new_source(context: Context, path: Path) -> bool:
    """Whether it has only tiles, and no kit has blocks of them."""
    return kind_of(path) != "block set" and not any(_is_filled_from(path, kit) for kit in marked_kits())


def new_kit(context: Context, name: str) -> Collection:
    kit = bpy.data.collections.new(name)
    context.scene.collection.children.link(kit)
    settings_of(kit).is_kit = True
    choose_kit(context, kit)
    return kit


def remember(settings: KitSettings, path: Path | None, block_set: BlockSet) -> None:
    """That the list goes back to this source, which gave this block set."""
    settings.source = settings.loaded_source = stored(path) if path else ""
    settings.remembered = json.dumps(document_of(block_set))
    settings.source_digest = settings.list_digest = ""


def _read_for(chosen: Holder, path: Path | None, choice: Choice | None) -> tuple[_Source, Collection | None, str]:
    """With the kit that it goes into, or None for a new one, and that kit's name."""
    source = _read(path, settings_of(chosen), None if _is_filled_from(path, chosen) else choice)
    kit, name = _kit_for(source, chosen)
    if kit and kit != chosen and settings_of(kit).blocks and not source.is_file:
        source = _read(path, settings_of(kit), None)
    return source, kit, name


def _read(path: Path | None, asked: KitSettings, choice: Choice | None) -> _Source:
    if path is not None and kind_of(path) != "block set":
        grid, style, _ = choice or Choice(asked.grid, asked.style)
        is_on_a_grid = bool(asked.blocks) and absolute(asked.atlas) == path  # Its blocks name their tiles so.
        tiles = path if is_on_a_grid else described_by(path, grid)
        atlas, name = load_atlas(tiles, grid, decode_file), path.name if path.is_dir() else path.stem
        proposed = propose_blocks(atlas, style.color_key, path, _known_names(asked, name))
        return _Source(path, BlockSet(name, proposed, grid=grid, style=style), atlas, tiles)
    file = path or starters.SAMPLE
    block_set, atlas, atlas_path, _, _, saved = load_block_set(file, decode_file)
    stop_on_errors(repeated_tags([block_piece(block) for block in block_set.blocks]))
    if path:
        saved = {"lock": path.with_name(lockfile.file_name(block_set.name))} | saved
    exact = [replace(block, glow=options.as_float32(block.glow)) if block.glow else block for block in block_set.blocks]
    block_set = replace(
        block_set, blocks=exact, style=replace(block_set.style, unit=options.as_float32(block_set.style.unit))
    )
    return _Source(path, block_set, atlas, atlas_path, saved)


def _known_names(settings: KitSettings, kit_name: str) -> set[str]:
    remembered = json.loads(settings.remembered or "{}").get("blocks", ())
    return {*settings.blocks.keys(), *remembered, *(row.name for row in lock_for(kit_name, {}, "").rows)}


def _source_of(kit: Holder) -> Path | None:
    return absolute(path) if (path := settings_of(kit).loaded_source) else None


def _is_filled_from(path: Path | None, kit: Holder) -> bool:
    return bool(settings_of(kit).blocks) and _source_of(kit) == path


def _kit_for(source: _Source, chosen: Holder) -> tuple[Collection | None, str]:
    """The kit, or None for a new one, and its name. Choosing another source never wipes out a kit's blocks."""
    asked, name = settings_of(chosen), source.block_set.name
    if isinstance(chosen, Collection):
        is_empty = not chosen.all_objects
        if _is_filled_from(source.path, chosen) or (not asked.blocks and (source.path or is_empty)):
            is_unnamed = is_empty and not asked.name and naming.COPY_SUFFIX.sub("", chosen.name) == "kit"
            return chosen, name if is_unnamed else kit_name(chosen)
    kits = {kit_name(each): each for each in marked_kits()}
    for other, kit in kits.items():
        if source.path and _source_of(kit) == source.path:
            return kit, other
    # A block set names its kit. Images in different folders often have one name, and only a moved one is the same.
    if name in kits and (source.is_file or ((earlier := _source_of(kits[name])) and not earlier.exists())):
        return kits[name], name
    return None, naming.unique(name, kits.__contains__)


def _plan_list(
    kit: Collection | None,
    name: str,
    listed: list[Listed],
    source: _Source,
    reload: bool,
    chosen: frozenset[str] | None,
) -> ListPlan:
    # Blocks that the lock does not know yet keep their tags too, and pieces made by hand keep theirs.
    lock = lock_for(
        name, (saved_in(kit) if kit else {}) | source.saved, settings_of(kit).remembered_lock if kit else ""
    )
    in_use = {naming.split(obj.name)[1]: "" for obj in kit.all_objects} if kit else {}
    in_use |= {each.block.tag: each.block.name for each in listed}
    locked = {row.tag for row in lock.rows}
    lock = Lock((*lock.rows, *(Row(tag, holder) for tag, holder in in_use.items() if tag not in locked)))
    if kit is None or not listed or reload:
        return list_plan.take_source(source.block_set, lock, chosen)
    settings, present = settings_of(kit), block_list.block_set_of(kit, listed)
    if settings.remembered:
        remembered = block_set_in(json.loads(settings.remembered))
    else:
        digests = settings.list_digest, settings.source_digest
        remembered = version_1.recall(present, source.block_set, *digests, source.is_file)
    if source.is_file:
        return list_plan.follow_file(present, source.block_set, remembered, lock)
    return list_plan.follow_tiles(present, source.block_set.blocks, remembered, lock, chosen)


def _prepare(context: Context, kit: Collection | None, name: str) -> Collection:
    kit = kit or new_kit(context, name)
    if kit_name(kit) != name:
        kit.name = name
        settings_of(kit).name = "" if kit.name == name else name  # Another collection may have that name.
    choose_kit(context, kit)
    return kit


def _store(settings: KitSettings, plan: ListPlan, source: _Source, reload: bool) -> None:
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
