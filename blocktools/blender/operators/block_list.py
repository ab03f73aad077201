"""Changing the list of blocks."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty, StringProperty

from ...blocks.blockset import Block, Face
from ...kit.findings import InputError
from ..active import active_block, active_kit, active_settings
from ..context import Context
from ..edit import block_list, blocks
from ..edit.atlas import kit_tiles
from ..edit.generating import free_tag
from ..read.kits import families_of
from .base import Action, Result, needs_object_mode


def _append(context: Context, block: Block) -> None:
    kit, settings = active_kit(context), active_settings(context)
    name = block_list.unused_name(settings, block.name)
    block = replace(block, name=name, tag=free_tag(kit, name))
    block_list.fill(settings.blocks.add(), block)
    try:
        blocks.build(kit, settings.blocks[-1:])
    except InputError:
        settings.blocks.remove(len(settings.blocks) - 1)
        raise
    settings.active_block = len(settings.blocks) - 1


class AddBlock(Action):
    """Add a cube to the list"""

    bl_idname = "blocktools.add_block"
    bl_label = "Add Block"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        settings = active_settings(context)
        return needs_object_mode(context) if settings.image and settings.is_kit else "Generate a block set first"

    def run(self, context: Context) -> None:
        _append(context, Block("block", {"all": Face(kit_tiles(active_kit(context)).names[0])}))


class _OnBlock(Action):
    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_object_mode(context) if active_block(context) else "Choose a block in the list first"


class DuplicateBlock(_OnBlock):
    """Add a block with the same tiles and shape, and a tag of its own"""

    bl_idname = "blocktools.duplicate_block"
    bl_label = "Duplicate Block"

    def run(self, context: Context) -> None:
        _append(context, block_list.block_of(active_block(context)))


class RemoveBlock(_OnBlock):
    """Remove this block with its object, parts and collider. The next export retires its id"""

    bl_idname = "blocktools.remove_block"
    bl_label = "Remove Block"

    def run(self, context: Context) -> None:
        settings, obj = active_settings(context), active_block(context).object
        settings.blocks.remove(settings.active_block)
        families = families_of(active_kit(context))
        blocks.remove(
            list({obj, *(each for family in families if family.anchor == obj for each in family.members)} - {None})
        )
        settings.active_block = max(0, min(settings.active_block, len(settings.blocks) - 1))


class RebuildBlock(_OnBlock):
    """Throw away what was edited by hand, and make the block's mesh from the list again"""

    bl_idname = "blocktools.rebuild_block"
    bl_label = "Rebuild Block"

    def invoke(self, context: Context, event: Any) -> Result:
        answer: Result = context.window_manager.invoke_confirm(
            self, event, title="Throw away the edits?", confirm_text="Rebuild"
        )
        return answer

    def run(self, context: Context) -> None:
        blocks.build(active_kit(context), [active_block(context)], overwrite=True)


class TurnFace(_OnBlock):
    """Turn or flip the tile on this face"""

    bl_idname = "blocktools.turn_face"
    bl_label = "Turn Tile"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        face: str
        how: str
    else:
        face: StringProperty()
        how: EnumProperty(items=[("ROTATE", "Rotate", ""), ("FLIP", "Flip", "")])

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Turn the tile a quarter clockwise" if properties.how == "ROTATE" else "Mirror the tile left to right"

    def run(self, context: Context) -> None:
        item = active_block(context)
        if face := block_list.shown_face(item, self.face):
            blocks.set_face(item, self.face, face.rotated() if self.how == "ROTATE" else face.mirrored())


CLASSES = (AddBlock, DuplicateBlock, RemoveBlock, RebuildBlock, TurnFace)
