"""Putting a tile on faces of any mesh."""

import bmesh

from ...kit.block import Face
from ...kit.findings import counted
from ..blocks.atlas import kit_tiles
from ..blocks.painting import Painter
from ..data import fields
from ..data.stubs import Context
from ..read.active import active_kit, active_settings
from ..workspace.state import state_of
from .base import Action


class PaintTile(Action):
    """Show the chosen tile on each selected face, upright as on a block"""

    bl_idname = "blocktools.paint_tile"
    bl_label = "Paint Tile"

    tile = fields.text("Tile", "The tile, in place of the panel's", options={"HIDDEN", "SKIP_SAVE"})
    rotate = fields.choice("Rotate", "Clockwise", items=[(str(n), f"{n}°", "") for n in (0, 90, 180, 270)])
    flip = fields.switch("Flip", "Mirror the tile left to right")
    stretch = fields.switch("Whole Tile", "Fit the whole tile on each face, instead of cropping it or cutting the face")

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if context.mode != "EDIT_MESH":
            return "Select faces in Edit Mode first"
        if not active_settings(context).image:
            return "The kit has no atlas: choose one as the source, and press Reload Atlas"
        return None if any(obj.data.total_face_sel for obj in context.objects_in_mode) else "Select faces first"

    def run(self, context: Context) -> str:
        kit = active_kit(context)
        painted = 0
        name = self.tile or state_of(context).paint_tile or kit_tiles(kit).names[0]
        painter = Painter(kit, Face(name, int(self.rotate), "x" if self.flip else ""))
        for obj in (obj for obj in context.objects_in_mode_unique_data if obj.data.total_face_sel):
            faces = [face for face in bmesh.from_edit_mesh(obj.data).faces if face.select]
            painted += len(painter.paint(obj, faces, self.stretch))
        return f"Painted {counted(painted, 'face')}"
