"""Reading a source of blocks, and finding the kit that it belongs to. Nothing here changes the file."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from bpy.types import Collection

from ...blocks import starters
from ...blocks.block_set import BlockSet, Style
from ...blocks.proposing import propose_blocks
from ...blocks.source import block_piece, load_block_set
from ...ids import lockfile
from ...ids.name_checks import repeated_tags
from ...kit import naming
from ...kit.block import Block
from ...kit.findings import stop_on_errors
from ...sources.registry import kind_of
from ...tiles.atlas import Atlas, described_by, load_atlas
from ...tiles.grid import Grid
from ..data import options
from ..data.paths import absolute
from ..data.properties import Holder, KitSettings, settings_of
from ..data.stubs import Context
from ..images.reading import decode_file
from ..read.active import active_kit, lock_for
from ..read.kits import kit_name, marked_kits


@dataclass(frozen=True)
class Source:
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


def offered_blocks(context: Context, path: Path, choice: Choice) -> tuple[Atlas, list[Block]]:
    """Return the source's atlas, and the blocks that its tiles give and its kit does not have yet."""
    source, kit, _ = read_for(active_kit(context), path, choice)
    present = set(settings_of(kit).blocks.keys()) if kit else set()
    return source.atlas, [block for block in source.block_set.blocks if block.name not in present]


def is_new_source(context: Context, path: Path) -> bool:
    """Tell whether the source has only tiles, and no kit has blocks of them yet."""
    return kind_of(path) != "block set" and not any(is_filled_from(path, kit) for kit in marked_kits())


def read_for(chosen: Holder, path: Path | None, choice: Choice | None) -> tuple[Source, Collection | None, str]:
    """Return the source, the kit that it goes into (None for a new one), and that kit's name."""
    source = _read(path, settings_of(chosen), None if is_filled_from(path, chosen) else choice)
    kit, name = _kit_for(source, chosen)
    if kit and kit != chosen and settings_of(kit).blocks and not source.is_file:
        source = _read(path, settings_of(kit), None)
    return source, kit, name


def _read(path: Path | None, asked: KitSettings, choice: Choice | None) -> Source:
    if path is not None and kind_of(path) != "block set":
        grid, style, _ = choice or Choice(asked.grid, asked.style)
        is_on_a_grid = bool(asked.blocks) and absolute(asked.atlas) == path  # Its blocks name their tiles so.
        tiles = path if is_on_a_grid else described_by(path, grid)
        atlas = load_atlas(tiles, grid, decode_file)
        name = path.name if path.is_dir() else path.stem
        proposed = propose_blocks(atlas, style.color_key, path, _known_names(asked, name))
        return Source(path, BlockSet(name, proposed, grid=grid, style=style), atlas, tiles)
    file = path or starters.SAMPLE
    block_set, atlas, atlas_path, _, _, saved = load_block_set(file, decode_file)
    stop_on_errors(repeated_tags([block_piece(block) for block in block_set.blocks]))
    if path:
        saved = {"lock": path.with_name(lockfile.file_name(block_set.name))} | saved
    exact = [replace(block, glow=options.as_float32(block.glow)) if block.glow else block for block in block_set.blocks]
    block_set = replace(
        block_set, blocks=exact, style=replace(block_set.style, unit=options.as_float32(block_set.style.unit))
    )
    return Source(path, block_set, atlas, atlas_path, saved)


def _known_names(settings: KitSettings, kit_name: str) -> set[str]:
    remembered = json.loads(settings.remembered or "{}").get("blocks", ())
    return {*settings.blocks.keys(), *remembered, *(row.name for row in lock_for(kit_name, {}, "").rows)}


def _source_of(kit: Holder) -> Path | None:
    return absolute(path) if (path := settings_of(kit).loaded_source) else None


def is_filled_from(path: Path | None, kit: Holder) -> bool:
    return bool(settings_of(kit).blocks) and _source_of(kit) == path


def _kit_for(source: Source, chosen: Holder) -> tuple[Collection | None, str]:
    """Return the source's kit (None for a new one) and its name.

    Choosing another source never wipes out a kit's blocks.
    """
    asked = settings_of(chosen)
    name = source.block_set.name
    if isinstance(chosen, Collection):
        is_empty = not chosen.all_objects
        if is_filled_from(source.path, chosen) or (
            not asked.blocks and not asked.pack_root and (source.path or is_empty)
        ):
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
