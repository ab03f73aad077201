"""Picking the piece that the level brush places."""

import bpy

from ...kit.findings import refusal, suggestion
from ..brushes import palette
from ..brushes.pointing import LEVEL_TOOL
from ..data.stubs import Context
from ..levels.stock import stock_of
from ..operators.base import needs_object_mode
from ..read.active import active_kit
from .board import Board
from .picking import Picking
from .view import View


class PickPiece(Picking):
    """Choose the piece that the level brush places"""

    bl_idname = "blocktools.pick_piece"
    bl_label = "Choose Piece"
    bl_options = {"INTERNAL"}
    obstacle = staticmethod(needs_object_mode)

    def board(self, context: Context) -> Board:
        palette.offer(context, stock_of(active_kit(context)))
        labels = [f"{each.name}   {tag}" for tag, each in palette.offered.items()]
        return Board.in_rows([each.picture for each in palette.offered.values()], list(palette.offered), labels)

    def opened(self, context: Context, view: View) -> None:
        view.chosen = {palette.brush_of(context).tag}

    def run(self, context: Context) -> None:
        if self.choice not in palette.offered:
            cause = f'The palette has no piece "{self.choice}".'
            raise refusal("unknown-tag", self.bl_label, cause, suggestion(self.choice, palette.offered))
        brush = palette.brush_of(context)
        brush.tag = self.choice
        brush.turn = 0
        bpy.ops.wm.tool_set_by_id(name=LEVEL_TOOL, space_type="VIEW_3D")
