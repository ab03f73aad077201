"""A kit's list of blocks in the .blend, as plain data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...blocks.block_set import BlockSet
from ...blocks.scene_plan import Listed, adopt_labels
from ...files.paths import written_path
from ...kit import naming
from ...kit.block import Block, Face
from ...settings import Settings
from ..data.paths import absolute
from ..data.properties import BlockItem, Holder, KitSettings, settings_of
from ..data.stubs import mesh_of
from ..read.active import lock_of
from ..read.custom_properties import OwnProperties
from ..read.kits import contents_of, kit_name
from ..read.stamps import stamp_of


def read_listed(kit: Holder, items: Sequence[BlockItem]) -> list[Listed]:
    """Return the items' blocks, under the names that the artist has given their objects. It may raise InputError."""
    parents = {obj.parent for obj in bpy.data.objects}
    own = OwnProperties()
    listed = []
    for item in items:
        obj = item.object
        if obj and obj.type == "EMPTY":
            listed.append(Listed(item.read(), item.stamp, obj.name, is_out_of_reach=True, is_parent=obj in parents))
            continue
        if obj is None or obj.type != "MESH":
            listed.append(Listed(item.read()))
            continue
        shown = Listed(
            block=item.read(),
            stamp=item.stamp,
            label=obj.name,
            stamp_now=stamp_of(obj),
            is_out_of_reach=mesh_of(obj).is_editmode,
            is_parent=obj in parents,
            has_extras=bool(obj.modifiers or own.of(obj)),
        )
        listed.append(shown)
    everything = settings_of(kit).blocks
    return adopt_labels(listed, everything.keys(), [item.tag for item in everything])


def block_set_of(kit: Holder, listed: Sequence[Listed]) -> BlockSet:
    settings = settings_of(kit)
    return BlockSet(kit_name(kit), [each.block for each in listed], grid=settings.grid, style=settings.style)


def as_file_in(folder: Path, kit: Holder) -> BlockSet:
    """Return the kit's block set with its atlas and export settings, as a file in that folder would give them."""
    settings = settings_of(kit)
    block_set = block_set_of(kit, read_listed(kit, settings.blocks))
    return replace(block_set, atlas=written_path(absolute(settings.atlas), folder), export=export_table(folder, kit))


def export_table(folder: Path, kit: Holder) -> dict[str, Any]:
    """Return the kit's export settings as the `[export]` of a file in that folder."""
    defaults = Settings.beside(folder, kit_name(kit), {"file_names": "name"})
    return {
        key: written_path(value, folder) if isinstance(value, Path) else value
        for key, value in settings_of(kit).saved.items()
        if value != getattr(defaults, key) and (value or key != "format")  # A file names at least one format.
    }


def shown_face(item: BlockItem, key: str) -> Face | None:
    """Return what a face key's button shows. A wide key that is not set shows what the first of its faces does."""
    block = Block("", item.read_faces())
    return block.face(key) or block.face({"side": "front", "ends": "top", "all": "front"}.get(key, key))


def unused_name(settings: KitSettings, wanted: str, own: BlockItem | None = None) -> str:
    return naming.unique(wanted, {item.name for item in settings.blocks if item != own}.__contains__)


def copy_name(settings: KitSettings, name: str) -> str:
    return naming.next_name(name, set(settings.blocks.keys()).__contains__)


def tag_proposer(kit: Holder) -> naming.TagProposer:
    """Return a proposer of tags that the kit has never used."""
    used = [row.tag for row in lock_of(kit).rows] + [item.tag for item in settings_of(kit).blocks]
    return naming.TagProposer(used + [naming.split(obj.name)[1] for obj in contents_of(kit).objects])
