"""The brushes in the toolbar, with their keys."""

from typing import Any

import bpy
from bpy.types import UILayout, WorkSpaceTool

from ..brushes.pointing import LEVEL_TOOL, SELECT_TOOL, TILE_TOOL, active_tool
from ..brushes.settings import SHAPES, brush_of
from ..data.stubs import Context
from .level_tools import draw_level_brush, draw_level_select

_KEYS = {
    LEVEL_TOOL: "Drag: place    Ctrl: erase    Shift: box    1-8: shape    P: prop    C: choose    E: pick    "
    "R: turn    PgUp, PgDn, V: plane    H: slice    Ctrl+H: replace all    W: select",
    SELECT_TOOL: "Click: connected    Drag: box    G: move    R: turn    Ctrl+M: mirror    Shift+D: duplicate    "
    "X: delete    Ctrl+C, X, V    K: stamp    H: slice    W: brush",
    TILE_TOOL: "Drag: paint    C: choose    E: pick    R: turn    F: mirror",
}


_TURNS = {"R": "TURN", "shift R": "TIP", "ctrl R": "ROLL", "alt R": "UPRIGHT", "F": "FACING"}
_MOVES = {"G": "MOVE", "R": "TURN", "ctrl M": "MIRROR", "shift D": "DUPLICATE"}
_NUMBERS = ("ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "SEVEN")


def _key(operator: str, keys: str, how: str = "") -> tuple[Any, ...]:
    """Return an entry of a tool's keymap. `keys` is such as "R" or "shift R"."""
    *modifiers, key = keys.split()
    event = {"type": key, "value": "PRESS", **dict.fromkeys(modifiers, True)}
    return f"blocktools.{operator}", event, {"properties": [("how", how)]} if how else None


def _level_keys(other_tool: str) -> list[tuple[Any, ...]]:
    """Return the keys that both level tools have."""
    of_the_plane = {"PAGE_UP": "UP", "PAGE_DOWN": "DOWN", "V": "AXIS", "H": "SLICE", "E": "PICK"}
    return [
        ("blocktools.aim_brush", {"type": "MOUSEMOVE", "value": "ANY", "any": True}, None),
        ("wm.tool_set_by_id", {"type": "W", "value": "PRESS"}, {"properties": [("name", other_tool)]}),
        _key("pick_piece", "C"),
        _key("replace_pieces", "ctrl H"),
        _key("select_all_cells", "alt A", "NONE"),
        _key("move_cells", "ctrl V", "PASTE"),
        *(_key("adjust_brush", *each) for each in of_the_plane.items()),
    ]


class _LevelBrush(WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = LEVEL_TOOL
    bl_label = "Level Brush"
    bl_icon = "ops.mesh.polybuild_hover"
    bl_description = "Draw a level with the kit's pieces"
    bl_keymap = (
        ("blocktools.place_props", {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": -1, "shift": -1}, None),
        _key("adjust_brush", "P", "PROP"),
        ("blocktools.draw_level", {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": -1, "shift": -1}, None),
        *_level_keys(SELECT_TOOL),
        *(_key("adjust_brush", *each) for each in _TURNS.items()),
        *(_key("adjust_brush", key, shape[0]) for key, shape in zip(_NUMBERS, SHAPES)),
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, _: object) -> None:
        draw_level_brush(layout, context, 1 if context.region.type == "TOOL_HEADER" else 5)


class _LevelSelect(WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = SELECT_TOOL
    bl_label = "Level Select"
    bl_icon = "ops.generic.select_box"
    bl_description = "Select cells of a level, to move, copy or delete them"
    bl_keymap = (
        ("blocktools.select_cells", {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": -1, "shift": -1, "alt": -1}, None),
        *_level_keys(LEVEL_TOOL),
        *(_key("move_cells", *each) for each in _MOVES.items()),
        _key("select_all_cells", "A", "ALL"),
        _key("delete_cells", "X"),
        _key("delete_cells", "DEL"),
        _key("delete_cells", "ctrl X", "CUT"),
        _key("copy_cells", "ctrl C"),
        _key("make_stamp", "K"),
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, _: object) -> None:
        draw_level_select(layout, context)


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
    is_moving = "BLOCKTOOLS_OT_move_cells" in context.window.modal_operators  # It lists keys of its own.
    if not is_moving and (keys := _KEYS.get(active_tool(context))):
        header.layout.label(text=keys)


def register() -> None:
    if not bpy.app.background:
        for tool in (_LevelBrush, _LevelSelect, _TileBrush):
            bpy.utils.register_tool(tool, separator=tool is not _LevelSelect)
        bpy.types.STATUSBAR_HT_header.prepend(_draw_keys)


def unregister() -> None:
    if not bpy.app.background:
        bpy.types.STATUSBAR_HT_header.remove(_draw_keys)
        for tool in (_LevelBrush, _LevelSelect, _TileBrush):
            bpy.utils.unregister_tool(tool)
