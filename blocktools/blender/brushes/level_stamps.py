"""Keeping the selected cells as a stamp."""

import bpy
from bpy.types import Event

from ...kit import naming
from ...levels import level_text
from ...levels.editing.clips import NOTHING
from ...levels.editing.stamps import as_level
from ..data import fields
from ..data.stubs import Context, Result
from ..levels.canvas import canvas_of
from ..levels.following_pieces import note_pieces, used_pieces, words_of
from ..read.active import active_kit, active_settings
from ..read.kits import families_by_source
from . import palette, selected
from .pointing import LEVEL_TOOL
from .revising import RevisingAction, selection_of
from .settings import brush_of


class MakeStamp(RevisingAction):
    """Keep the selected cells under a name, and take them in hand. The picker offers them from now on"""

    bl_idname = "blocktools.make_stamp"
    bl_label = "Make Stamp"
    bl_property = "name"

    name = fields.text("Name", "What the picker calls it", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        self.name = naming.unique("stamp", active_settings(context).stamps.__contains__)
        return self.ask(context)

    def run(self, context: Context) -> str:
        canvas = canvas_of(context)
        stamps = active_settings(context).stamps
        level = as_level(selection_of(canvas), canvas.drawing)
        name = naming.unique(self.name.strip() or "stamp", stamps.__contains__)
        stamp = stamps.add()
        stamp.name = name
        stamp.text = level_text(level)
        families = families_by_source(active_kit(context))
        note_pieces(stamp, used_pieces({}, words_of(level, canvas.stock.palette), canvas.stock, families))
        palette.offer(context, canvas.stock)
        palette.hold(context, [palette.STAMP + name])
        brush_of(context).orient(0)
        selected.select(canvas, NOTHING)
        bpy.ops.wm.tool_set_by_id(name=LEVEL_TOOL, space_type="VIEW_3D")
        return f'Made the stamp "{name}"'


class RemoveStamp(RevisingAction):
    """Forget the stamp in hand. What was drawn with it stays"""

    bl_idname = "blocktools.remove_stamp"
    bl_label = "Remove Stamp"

    def run(self, context: Context) -> None:
        stamps = active_settings(context).stamps
        if (index := stamps.find(brush_of(context).tag.removeprefix(palette.STAMP))) >= 0:
            stamps.remove(index)
        palette.offer(context, canvas_of(context).stock)
