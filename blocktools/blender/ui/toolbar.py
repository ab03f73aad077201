"""The brushes in the toolbar, with their keys."""

from typing import Any

import bpy
from bpy.types import UILayout, WorkSpaceTool

from ..brushes.palette import brush_of, offered
from ..brushes.pointing import LEVEL_TOOL, TILE_TOOL, active_tool
from ..data.stubs import Context
from ..widgets.sidebar import picture_button

_KEYS = {
    LEVEL_TOOL: "Drag: place    Ctrl: erase    Shift: box (wheel, arrows: height)    "
    "C: choose    E: pick    R: turn    PgUp, PgDn: plane",
    TILE_TOOL: "Drag: paint    C: choose    E: pick    R: turn    F: mirror",
}


def _key(operator: str, key: str, how: str) -> tuple[Any, ...]:
    return f"blocktools.{operator}", {"type": key, "value": "PRESS"}, {"properties": [("how", how)]}


def draw_level_brush(layout: UILayout, context: Context, scale: float) -> None:
    brush = brush_of(context)
    piece = offered.get(brush.tag)
    if scale > 1:
        picture_button(layout, "blocktools.pick_piece", piece.icon if piece else 0, scale)
    layout.operator("blocktools.pick_piece", text=piece.name if piece else "Choose Piece", translate=False)
    row = layout.row(align=True)
    row.prop(brush, "turn")
    row.prop(brush, "storey")


class _LevelBrush(WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = LEVEL_TOOL
    bl_label = "Level Brush"
    bl_icon = "ops.mesh.polybuild_hover"
    bl_description = "Draw a level with the kit's pieces"
    bl_keymap = (
        ("blocktools.draw_level", {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": -1, "shift": -1}, None),
        ("blocktools.pick_piece", {"type": "C", "value": "PRESS"}, None),
        ("blocktools.aim_brush", {"type": "MOUSEMOVE", "value": "ANY", "any": True}, None),
        *(
            _key("adjust_brush", *each)
            for each in (("R", "TURN"), ("E", "PICK"), ("PAGE_UP", "UP"), ("PAGE_DOWN", "DOWN"))
        ),
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, _: object) -> None:
        draw_level_brush(layout, context, 1 if context.region.type == "TOOL_HEADER" else 5)


class _TileBrush(WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "EDIT_MESH"
    bl_idname = TILE_TOOL
    bl_label = "Tile Brush"
    bl_icon = "ops.paint.weight_fill"
    bl_description = "Paint the Paint panel's tile on faces"
    bl_keymap = (
        ("blocktools.paint_stroke", {"type": "LEFTMOUSE", "value": "PRESS"}, None),
        ("blocktools.pick_tile", {"type": "C", "value": "PRESS"}, None),
        *(_key("adjust_tile", *each) for each in (("R", "TURN"), ("F", "MIRROR"), ("E", "PICK"))),
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, _: object) -> None:
        layout.prop(brush_of(context), "tile_turn")
        layout.prop(brush_of(context), "tile_mirror")


def _draw_keys(header: Any, context: Context) -> None:
    if keys := _KEYS.get(active_tool(context)):
        header.layout.label(text=keys)


def register() -> None:
    if not bpy.app.background:
        for tool in (_LevelBrush, _TileBrush):
            bpy.utils.register_tool(tool, separator=True)
        bpy.types.STATUSBAR_HT_header.prepend(_draw_keys)


def unregister() -> None:
    if not bpy.app.background:
        bpy.types.STATUSBAR_HT_header.remove(_draw_keys)
        for tool in (_LevelBrush, _TileBrush):
            bpy.utils.unregister_tool(tool)
