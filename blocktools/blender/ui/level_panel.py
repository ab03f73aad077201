"""The panels for levels and collision grids."""

from typing import Any

import bpy
from bpy.types import Collection, Scene, UILayout

from ...kit.collision_grids import parse_grid
from ...kit.findings import InputError
from ...kit.options import options_of
from ...settings import BuildSettings, Daylight
from ..brushes.pointing import LEVEL_TOOL, SELECT_TOOL, active_tool
from ..data import fields
from ..data.options import telling
from ..data.properties import level_settings
from ..data.stubs import Context, current, marks
from ..levels.list_editing import rename_level, switch_to
from ..levels.listed import active_level, levels_of, name_of, was_deleted
from ..levels.prop_objects import is_listed
from ..levels.reading import kept_reading
from ..operators.collision_grids import GenerateGrid, active_piece
from ..operators.levels import (
    BuildLevel,
    DuplicateLevel,
    ExportLevel,
    ExportLevels,
    NewLevel,
    OpenLevel,
    RemoveLevel,
    WriteMap,
)
from ..read.active import active_kit, active_settings
from ..widgets.sidebar import List, SidebarPanel, draw_options, labelled
from ..widgets.text import paragraph
from ..workspace.state import state_of
from .level_tools import draw_level_brush, draw_level_select, draw_prop
from .light_overlay import is_lit


class BLOCKTOOLS_UL_levels(List):
    def fill(self, layout: UILayout, owner: object, item: Collection, icon: int, index: int) -> None:
        has_trouble = was_deleted(item) or kept_reading(item).problem
        layout.prop(item, "blocktools_level_name", text="", emboss=False, icon="ERROR" if has_trouble else "MOD_BUILD")
        layout.prop(level_settings(item), "is_ticked", text="")

    def filter_items(self, context: Context, data: Any, property: str) -> tuple[list[int], list[int]]:
        """Keep only the kit's levels, of all the file's collections that Blender lists."""
        search = self.filter_name.casefold()
        found = {level for level in levels_of(active_kit(context)) if search in name_of(level).casefold()}
        return [self.bitflag_filter_item * (each in found) for each in bpy.data.collections], []


class BLOCKTOOLS_PT_level(SidebarPanel):
    bl_label = "Level"
    bl_order = 50
    pages = ("LEVEL",)

    def fill(self, layout: UILayout, context: Context) -> None:
        _draw_list(layout.row(), context)
        tool = active_tool(context)
        row = layout.row(align=True)
        row.operator("blocktools.start_drawing", icon="BRUSH_DATA", depress=tool == LEVEL_TOOL)
        select: Any = row.operator("wm.tool_set_by_id", text="Select", icon="SELECT_SET", depress=tool == SELECT_TOOL)
        select.name = SELECT_TOOL
        if tool == SELECT_TOOL:
            draw_level_select(layout.column(), context)
        else:
            draw_level_brush(layout, context, 3)
        if (obj := context.active_object) and is_listed(obj):
            draw_prop(layout.box(), obj)
        layout.separator()
        if level := active_level(context, active_kit(context)):
            _draw_level(layout, level)
        else:
            layout.operator(WriteMap.bl_idname, icon="TEXT")


def _draw_list(row: UILayout, context: Context) -> None:
    row.template_list(
        "BLOCKTOOLS_UL_levels", "", bpy.data, "collections", context.scene, "blocktools_level_index", rows=3
    )
    buttons = row.column(align=True)
    buttons.operator(NewLevel.bl_idname, text="", icon="ADD")
    buttons.operator(RemoveLevel.bl_idname, text="", icon="REMOVE")
    buttons.operator(DuplicateLevel.bl_idname, text="", icon="DUPLICATE")
    buttons.operator(OpenLevel.bl_idname, text="", icon="FILE_FOLDER")


def _draw_level(layout: UILayout, level: Collection) -> None:
    settings = level_settings(level)
    layout.row(align=True).prop(settings, "source", expand=True)
    layout.prop(settings, "path" if settings.source == "FILE" else "text", text="", placeholder="A map or a level file")
    labelled(layout).prop(settings, "curve")
    if settings.curve:
        row = layout.row()
        row.prop(settings, "repeat")
        row.prop(settings, "bend")
    row = layout.row(align=True)
    row.operator(ExportLevel.bl_idname)
    row.operator(ExportLevels.bl_idname)
    layout.operator(BuildLevel.bl_idname, icon="MOD_BUILD")
    layout.operator(WriteMap.bl_idname, icon="TEXT")
    if was_deleted(level):
        paragraph(layout.box(), "Its object was deleted. Build Level brings it back.", icon="ERROR")
    elif problem := kept_reading(level).problem:
        paragraph(layout.box(), str(problem[0]), icon="ERROR")
    if is_lit(level):
        layout.prop(current().window_manager, "blocktools_show_light", toggle=True, icon="LIGHT_SUN")
    draw_options(layout, settings, BuildSettings, *options_of(Daylight))
    if is_lit(level):
        draw_options(layout, settings, Daylight)


def _active_index(_: Scene) -> int:
    level = active_level(current(), active_kit(current()))
    return bpy.data.collections[:].index(level) if level else -1


def _switch(_: Scene, index: int) -> None:
    switch_to(current(), bpy.data.collections[index])


def _rename(level: Collection, name: str) -> None:
    state_of(current()).status = ""
    try:
        if name != name_of(level):
            rename_level(level, name)
    except InputError as error:
        state_of(current()).status = f"{error.first.cause} {error.first.remedy}"


class BLOCKTOOLS_PT_grid(SidebarPanel):
    bl_label = "Collision Grid"
    bl_order = 51
    pages = ("PIECES",)
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        piece = active_piece(context)
        settings = active_settings(context)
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


_NAME = fields.text("Name", "Also that of its files", get=name_of, set=_rename, update=telling("level_name"))
_INDEX = fields.integer("Level", "Click to show it, and twice to rename it", get=_active_index, set=_switch)
ATTACHED = {(Collection, "blocktools_level_name"): _NAME, (Scene, "blocktools_level_index"): _INDEX}
