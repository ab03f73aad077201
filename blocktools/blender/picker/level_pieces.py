"""Picking the piece that the level brush places."""

import bpy
from bpy.types import Event

from ...kit.findings import refusal, suggestion
from ..brushes import palette
from ..brushes.pointing import LEVEL_TOOL, LEVEL_TOOLS, active_tool
from ..data.stubs import Context, Result
from ..levels.stock import stock_of
from ..operators.base import needs_object_mode
from ..read.active import active_kit
from .board import Board
from .picking import Picking
from .view import View


class PickPiece(Picking):
    """Choose the piece or stamp that the level brush places. Shift+click chooses several to scatter"""

    bl_idname = "blocktools.pick_piece"
    bl_label = "Choose Piece"
    bl_options = {"INTERNAL"}
    obstacle = staticmethod(needs_object_mode)

    def invoke(self, context: Context, event: Event) -> Result:
        return self.execute(context) if self.choice else super().invoke(context, event)

    def modal(self, context: Context, event: Event) -> Result:
        self.adds = event.shift
        return super().modal(context, event)

    def board(self, context: Context) -> Board:
        palette.offer(context, stock_of(active_kit(context)))
        labels = [f"{each.name}   {key.partition(':')[0]}" for key, each in palette.offered.items()]
        return Board.in_rows([each.picture for each in palette.offered.values()], list(palette.offered), labels)

    def opened(self, context: Context, view: View) -> None:
        view.chosen = set(palette.held_keys(context, stock_of(active_kit(context))))
        view.note = "Shift+click: several"

    def touched(self, context: Context, keys: list[str], is_first: bool) -> Result:
        if not self.adds:
            return super().touched(context, keys, is_first)
        if is_first and ":" not in keys[0]:  # Only pieces mix.
            chosen = {key for key in self.view.chosen ^ {keys[0]} if ":" not in key}
            self.view.chosen = chosen or {keys[0]}
            self.view.note = f"{len(self.view.chosen)} in hand. Esc: done"
            palette.hold(context, sorted(self.view.chosen))
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        keys = self.choice.split("\n")
        for key in set(keys) - palette.offered.keys():
            raise refusal(
                "unknown-tag", self.bl_label, f'The palette has no piece "{key}".', suggestion(key, palette.offered)
            )
        palette.hold(context, keys)
        if active_tool(context) not in LEVEL_TOOLS or ":" in keys[0]:
            bpy.ops.wm.tool_set_by_id(name=LEVEL_TOOL, space_type="VIEW_3D")
