"""Following each change in the panel at once."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import cast

from bpy.types import Collection, PropertyGroup

from ...blocks.block_set import Style
from ...ids.name_checks import repeated_tags
from ...kit import naming
from ...kit.block import Block, Face
from ...kit.findings import InputError, refusal, stop_on_errors
from ...kit.model import Piece
from ...kit.options import options_of
from ...sources.registry import kind_of
from ..blocks import block_list, block_objects
from ..blocks.atlas import make_tiles_for
from ..blocks.generating import generate
from ..data import options
from ..data.paths import absolute
from ..data.properties import BlockItem, KitSettings, ModelItem, settings_of
from ..data.stubs import current
from ..packs.opening import follow
from ..read.active import active_kit
from .selection import select_only
from .state import state_of


def set_face(item: BlockItem, key: str, face: Face) -> None:
    item.faces = json.dumps(Block("", item.read_faces()).with_face(key, face).faces)
    _follow(item, "faces")


def _follow(owner: PropertyGroup, key: str) -> None:
    kit = cast(Collection, owner.id_data)
    if isinstance(owner, BlockItem):
        _follow_block(kit, owner, key)
    elif isinstance(owner, ModelItem):
        _follow_model(kit, owner, key)
    elif key in options_of(Style):
        with suppress(InputError):  # Generate names the cause.
            block_objects.refresh(kit)
            if key == "color_key":
                _drop_blank_blocks(kit)
    elif key == "active_block" and isinstance(owner, KitSettings) and 0 <= owner.active_block < len(owner.blocks):
        is_selected = select_only(current(), owner.blocks[owner.active_block].object)
        if not is_selected and current().mode == "OBJECT":
            current().view_layer.objects.active = None  # Or the list would follow that object.


def _drop_blank_blocks(kit: Collection) -> None:
    """Drop the blocks that were proposed for tiles which the key makes wholly clear, or they would take ids."""
    source = settings_of(kit).loaded_source
    is_tiles = source and kind_of(source) != "block set" and not settings_of(kit).pack_root
    if is_tiles and kit == active_kit(current()) and current().mode == "OBJECT":
        generate(current(), absolute(source))


def _follow_block(kit: Collection, item: BlockItem, key: str) -> None:
    state_of(current()).status = ""
    old_name, old_tag = naming.split(item.object.name) if item.object else ("block", "")
    try:
        (listed,) = block_list.read_listed(kit, [item])
        block = listed.block
        if key == "name":
            block = replace(block, name=block_list.unused_name(settings_of(kit), item.name.strip() or old_name, item))
        elif key == "tag":
            block = replace(block, tag=_typed_tag(kit, item))
        has_new_tiles = key == "faces" and make_tiles_for(kit, block)
        block_objects.apply(kit, block_objects.plan_for(kit, [block], [listed]), [item.object], [item])
        if has_new_tiles:
            block_objects.refresh(kit)
    except InputError as error:
        with options.quietly():
            item.name, item.tag = (old_name, old_tag) if old_tag else (item.name, item.tag)
        state_of(current()).status = f"{error.first.cause} {error.first.remedy}"


@options.quietly()
def _follow_model(kit: Collection, item: ModelItem, key: str) -> None:
    state_of(current()).status = ""
    try:
        follow(kit, item, key)
    except InputError as error:
        item.accept({"tag": item.present_tag})
        state_of(current()).status = f"{error.first.cause} {error.first.remedy}"


def _typed_tag(kit: Collection, item: BlockItem) -> str:
    tag = item.tag.strip().upper()
    if not naming.TAG.fullmatch(tag):
        raise refusal("bad-value", item.name, f'"{tag}" is not a tag.', naming.TAG_RULE)
    others = (Piece(obj.name, *naming.split(obj.name)) for obj in kit.all_objects if obj != item.object)
    stop_on_errors(repeated_tags([*(piece for piece in others if piece.tag == tag), Piece(item.name, item.name, tag)]))
    return tag


def register() -> None:
    options.listeners.append(_follow)


def unregister() -> None:
    options.listeners.remove(_follow)
