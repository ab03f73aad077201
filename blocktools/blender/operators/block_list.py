"""Changing the list of blocks."""

from dataclasses import replace

from bpy.types import Event

from ...kit.block import Block, Face
from ...kit.findings import refusal
from ...kit.options import COLOR
from ..blocks import block_list, block_objects
from ..blocks.atlas import kit_tiles
from ..data import fields
from ..data.properties import BlockItem
from ..data.stubs import Context, Result
from ..read.active import active_block, active_index, active_kit, active_settings
from ..workspace import on_change
from ..workspace.framing import frame_objects
from .base import Action, needs_object_mode


def _append(context: Context, block: Block) -> None:
    kit = active_kit(context)
    settings = active_settings(context)
    name = block_list.copy_name(settings, block.name)
    plan = block_objects.plan_for(kit, [replace(block, name=name, tag=block_list.tag_proposer(kit).propose(name))], [])
    block_objects.apply(kit, plan, [], [settings.blocks.add()])
    settings.active_block = len(settings.blocks) - 1
    frame_objects(context, [settings.blocks[-1].object])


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

    def run(self, context: Context) -> None:
        if item := active_block(context):
            self.run_on(context, item)

    def run_on(self, context: Context, item: BlockItem) -> None:
        raise NotImplementedError


class DuplicateBlock(_OnBlock):
    """Add a block with the same tiles and shape, and a tag of its own"""

    bl_idname = "blocktools.duplicate_block"
    bl_label = "Duplicate Block"

    def run_on(self, context: Context, item: BlockItem) -> None:
        _append(context, item.read())


class RemoveBlock(_OnBlock):
    """Remove this block with its object, parts and collider. The next export retires its id"""

    bl_idname = "blocktools.remove_block"
    bl_label = "Remove Block"

    def run_on(self, context: Context, item: BlockItem) -> None:
        block_objects.remove_blocks(active_kit(context), [active_index(context)])


class RebuildBlock(_OnBlock):
    """Throw away what was edited by hand, and make the block's mesh from the list again"""

    bl_idname = "blocktools.rebuild_block"
    bl_label = "Rebuild Block"

    def invoke(self, context: Context, event: Event) -> Result:
        return self.confirm(context, event, title="Throw away the edits?", confirm_text="Rebuild")

    def run_on(self, context: Context, item: BlockItem) -> None:
        block_objects.build(active_kit(context), [item], overwrite=True)


class TurnFace(_OnBlock):
    """Turn or flip the tile on this face"""

    bl_idname = "blocktools.turn_face"
    bl_label = "Turn Tile"
    bl_options = {"UNDO", "INTERNAL"}

    face = fields.text("Face", "")
    how = fields.choice("How", "", items=[("ROTATE", "Rotate", ""), ("FLIP", "Flip", "")])

    @classmethod
    def description(cls, context: Context, properties: "TurnFace") -> str:
        return "Turn the tile a quarter clockwise" if properties.how == "ROTATE" else "Mirror the tile left to right"

    def run_on(self, context: Context, item: BlockItem) -> None:
        if face := block_list.shown_face(item, self.face):
            on_change.set_face(item, self.face, face.rotated() if self.how == "ROTATE" else face.mirrored())


class DressFace(_OnBlock):
    """Tint this face's tile, lay another under it, or make it move"""

    bl_idname = "blocktools.dress_face"
    bl_label = "Tint, Layers and Frames"
    bl_options = {"UNDO", "INTERNAL"}

    face = fields.text("Face", "", options={"HIDDEN"})
    tint = fields.text("Tint", "A color to multiply the tile by, such as #7cbd6b")
    under = fields.text("Under", "The tile that shows through its clear pixels")
    frames = fields.text("Frames", "Tiles to play in turn, with commas between them. A strip needs none")
    fps = fields.number("Frames a Second", "0 for a still tile, or for a strip's own rate", min=0, max=1000)

    def invoke(self, context: Context, event: Event) -> Result:
        if (item := active_block(context)) and (face := block_list.shown_face(item, self.face)):
            self.tint = face.tint
            self.under = face.under
            self.frames = ", ".join(face.frames)
            self.fps = face.fps
        return self.ask(context)

    def run_on(self, context: Context, item: BlockItem) -> None:
        tint = self.tint.strip().lower() and "#" + self.tint.strip().lower().removeprefix("#")
        frames = tuple(filter(None, map(str.strip, self.frames.split(","))))
        tiles = kit_tiles(active_kit(context))
        if tint and not COLOR.accepts(tint):
            raise refusal("bad-value", item.name, f'The tint cannot be "{self.tint}".', f"Make it {COLOR.wanted}.")
        if face := block_list.shown_face(item, self.face):
            face = face._replace(
                tile=frames[0] if frames else face.tile,
                tint=tint,
                under=self.under.strip(),
                fps=round(self.fps, 4) or 0,
                frames=frames,
            )
            try:
                tiles.shown_on(face)
            except LookupError as error:
                raise refusal("unknown-tile", item.name, *error.args) from None
            on_change.set_face(item, self.face, face)
