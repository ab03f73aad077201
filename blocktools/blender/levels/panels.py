"""The panels for levels and collision grids."""

from bpy.types import UILayout

from ...kit.grids import parse_grid
from ..active import active_settings
from ..brushes.pointing import LEVEL_TOOL, active_tool
from ..brushes.tools import draw_level_brush
from ..stubs import Context, marks
from ..ui.sidebar import SidebarPanel, labelled
from ..ui.text import paragraph
from .grids import GenerateGrid, active_piece
from .operators import BuildLevel, ExportLevel, WriteMap


class BLOCKTOOLS_PT_level(SidebarPanel):
    bl_label = "Level"
    bl_order = 50
    pages = ("LEVEL",)

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = active_settings(context)
        layout.operator("blocktools.start_drawing", icon="BRUSH_DATA", depress=active_tool(context) == LEVEL_TOOL)
        draw_level_brush(layout, context, 4)
        layout.separator()
        layout.row(align=True).prop(settings, "level_source", expand=True)
        if settings.level_source == "FILE":
            layout.prop(settings, "level", text="", placeholder="A map or a level file")
        else:
            layout.prop(settings, "level_text", text="", placeholder="A map or a level file")
        column = labelled(layout)
        column.prop(settings, "level_curve")
        row = layout.row()
        row.enabled = settings.level_curve is not None
        row.prop(settings, "level_repeat")
        row.prop(settings, "level_bend")
        layout.operator(BuildLevel.bl_idname, icon="MOD_BUILD")
        layout.operator(WriteMap.bl_idname, icon="TEXT")
        layout.separator()
        layout.prop(settings, "bake")
        layout.operator(ExportLevel.bl_idname, icon="EXPORT")


class BLOCKTOOLS_PT_grid(SidebarPanel):
    bl_label = "Collision Grid"
    bl_order = 51
    pages = ("PIECES",)
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        piece, settings = active_piece(context), active_settings(context)
        if piece is None:
            paragraph(layout, "Select a piece to give it a collision grid.")
            return
        layout.label(text=piece.head.name, icon="OBJECT_DATA", translate=False)
        layout.prop(piece.head, "blocktools_grid", text="", placeholder="No grid")
        if (text := marks(piece.head).blocktools_grid) and (rows := parse_grid(text.as_string())):
            size = f"{len(rows[0])} x {len(rows)} cells."
            paragraph(layout, f"{size} In the Text Editor, # blocks, a dot is free, and the rest is for the game.")
        column = labelled(layout)
        column.prop(settings, "grid_height")
        column.prop(settings, "grid_cell")
        layout.operator(GenerateGrid.bl_idname, icon="MESH_GRID")
        layout.prop(context.window_manager, "blocktools_show_grid")
