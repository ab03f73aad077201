"""The level brush's operators."""

from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Event

from ...base.arrays import Array, usual_size
from ...kit.findings import InputError, listing
from ...levels.building.checks import TOO_WIDE
from ...levels.editing.aiming import Aim, aim_at, cell_beside, cells_between, cells_in_box
from ..data import changes, fields
from ..data.stubs import Context, Result
from ..levels.canvas import (
    Canvas,
    begin_stroke,
    canvas_of,
    finish_stroke,
    give_up_stroke,
    level_to_draw_on,
    show_stroke,
)
from ..levels.list_editing import switch_to
from ..levels.stock import stock_of
from ..operators.base import Action, ListingAction, cancelled, needs_object_mode
from ..read.active import active_kit
from ..workspace.level_framing import frame_level
from ..workspace.mouse import gesture_of, mouse_of
from . import ghost
from .palette import brush_of, held_tag, offer
from .pointing import LEVEL_TOOL, ray

_RAISING = ("WHEELUPMOUSE", "PAGE_UP", "UP_ARROW", "NUMPAD_PLUS")
_LOWERING = ("WHEELDOWNMOUSE", "PAGE_DOWN", "DOWN_ARROW", "NUMPAD_MINUS")
_PIXELS_FOR_A_CELL = 40  # Of two fingers on a trackpad.


def _aim(context: Context, event: Event, canvas: Canvas) -> Aim | None:
    start, direction = ray(context, mouse_of(event), canvas.world)
    return aim_at(canvas.drawing, start, direction, brush_of(context).storey, held_tag(context, canvas.stock))


def _hover(context: Context, event: Event) -> None:
    ghost.hide()
    context.area.tag_redraw()
    with suppress(InputError):  # A click names the cause.
        canvas = canvas_of(context)
        if aim := _aim(context, event, canvas):
            cell = aim.cell if event.ctrl else aim.free
            tag = "" if event.ctrl else held_tag(context, canvas.stock)
            ghost.show(canvas, cell, cell, tag, brush_of(context).turn)


def _rise(event: Event) -> float:
    """Return the cells by which an event raises a box."""
    if event.type == "TRACKPADPAN":
        return float(gesture_of(event)[1]) / _PIXELS_FOR_A_CELL
    return (event.type in _RAISING) - (event.type in _LOWERING) if event.value == "PRESS" else 0


class _InObjectMode(Action):
    obstacle = staticmethod(needs_object_mode)


class StartDrawing(_InObjectMode, ListingAction):
    """Take the level brush, and draw the panel's level with it, or a new one"""

    bl_idname = "blocktools.start_drawing"
    bl_label = "Draw Level"

    def run(self, context: Context) -> str | None:
        changes.note_everything()
        offer(context, stock_of(active_kit(context)), anew=True)
        level = level_to_draw_on(context)
        switch_to(context, level)
        canvas = canvas_of(context)
        frame_level(context, level)
        bpy.ops.wm.tool_set_by_id(name=LEVEL_TOOL, space_type="VIEW_3D")
        return _advice(canvas)


def _advice(canvas: Canvas) -> str | None:
    stock = canvas.stock
    if missing := set(canvas.reading.palette) - set(stock.palette):
        return f"The kit lacks {listing(sorted(missing))}. Erase or draw over the small cubes."
    size = usual_size(np.ptp(stock.kit.geometry.bounds, axis=0)[:, :2].max(axis=1))
    return f"The pieces are {size:g} wide: set Unit on the Settings page." if size > TOO_WIDE * stock.kit.unit else None


class AimBrush(_InObjectMode):
    """Show where the piece will go"""

    bl_idname = "blocktools.aim_brush"
    bl_label = "Aim"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        _hover(context, event)
        return {"PASS_THROUGH"}


class AdjustBrush(_InObjectMode):
    """Turn the piece, step the plane, or pick the piece under the mouse"""

    bl_idname = "blocktools.adjust_brush"
    bl_label = "Adjust Brush"
    bl_options = {"INTERNAL"}

    how = fields.choice("How", "", items=[(each, each.title(), "") for each in ("TURN", "UP", "DOWN", "PICK")])

    def invoke(self, context: Context, event: Event) -> Result:
        brush = brush_of(context)
        brush.turn = (brush.turn + (self.how == "TURN")) % 4
        brush.storey += {"UP": 1, "DOWN": -1}.get(self.how, 0)
        if self.how == "PICK":
            with suppress(InputError):
                canvas = canvas_of(context)
                aim = _aim(context, event, canvas)
                if aim and aim.piece and aim.piece[0] in canvas.stock.offered:
                    brush.tag, brush.turn = aim.piece
        _hover(context, event)
        return {"FINISHED"}


class DrawLevel(_InObjectMode):
    """Place pieces. Hold Ctrl to erase, and Shift for a box, whose height the wheel or the arrow keys set"""

    bl_idname = "blocktools.draw_level"
    bl_label = "Draw Level"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        self.data_blocks = changes.data_blocks()
        try:
            canvas = canvas_of(context)
            offer(context, canvas.stock)
            if (aim := _aim(context, event, canvas)) is None:
                return cancelled(self.data_blocks)
            self.canvas = begin_stroke(context)
        except InputError as error:
            self.failed(context, error)
            return cancelled(self.data_blocks)
        self.aim = aim
        self.is_a_box = event.shift
        self.height = 0.0
        self.tag = "" if event.ctrl else held_tag(context, canvas.stock)
        self.turn = brush_of(context).turn
        self.first = self.last = aim.cell if event.ctrl else aim.free
        result = self._step(context, event, is_first=True)
        if result == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self)
        return result

    def modal(self, context: Context, event: Event) -> Result:
        if event.type in ("ESC", "RIGHTMOUSE"):
            return self._give_up(context)
        self.height = max(0, self.height + _rise(event))
        return self._step(context, event)

    def _step(self, context: Context, event: Event, is_first: bool = False) -> Result:
        canvas = self.canvas
        before = self.last
        cell = cell_beside(canvas.drawing, *ray(context, mouse_of(event), canvas.world), self.aim)
        if cell is not None and not is_first:
            self.last = cell + self.first - self.aim.free
        far = self.last + self.aim.normal * round(self.height) * self.is_a_box * (1 if self.tag else -1)
        ghost.show(canvas, self.first if self.is_a_box else far, far, self.tag, self.turn)
        context.area.tag_redraw()
        try:
            if not self.is_a_box and (is_first or (before != self.last).any()):
                self._put(context, cells_between(before, self.last))
            if (event.type, event.value) != ("LEFTMOUSE", "RELEASE"):
                return {"RUNNING_MODAL"}
            if self.is_a_box:
                self._put(context, cells_in_box(self.first, far, canvas.drawing.level.name))
            if message := finish_stroke(context, canvas):
                self.report({"INFO"}, message)
        except InputError as error:
            self.failed(context, error)
            return self._give_up(context)
        return {"FINISHED"}

    def _put(self, context: Context, cells: Array) -> None:
        """Place or erase in those cells.

        A stroke erases what is like the piece that it began on, and a box erases all.
        """
        if self.tag:
            self.canvas.drawing.put(cells, self.tag, self.turn)
        else:
            self.canvas.drawing.erase(cells, None if self.is_a_box else self.aim.piece)
        show_stroke(context, self.canvas)

    def _give_up(self, context: Context) -> Result:
        ghost.hide()
        give_up_stroke(context)
        return cancelled(self.data_blocks)
