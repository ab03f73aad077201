"""The level brush's operators."""

from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Event

from ...kit.arrays import Array, usual_size
from ...kit.findings import InputError, listing
from ...levels.aiming import Aim, aim_at, cell_beside, cells_between, cells_in_box
from ...levels.checks import TOO_WIDE
from .. import fields
from ..active import active_settings
from ..levels import canvas as canvases
from ..levels.canvas import Canvas, canvas_of
from ..levels.showing import frame_level
from ..levels.sources import version_of
from ..levels.stock import Stock
from ..mouse import mouse_of
from ..operators.base import Action, ListingAction, needs_object_mode
from ..stubs import Context, Result
from . import ghost
from .palette import brush_of, offer, offered
from .pointing import LEVEL_TOOL, ray

# The versions of levels that could not be opened, so that each mouse move does not try again.
_refused: set[str] = set()


def _aim(context: Context, event: Event) -> tuple[Canvas, Aim | None]:
    canvas = canvas_of(context)
    offer(context, canvas.stock)
    _refused.clear()
    brush = brush_of(context)
    return canvas, aim_at(canvas.drawing, *ray(context, mouse_of(event), canvas.world), brush.storey, brush.tag)


def _hover(context: Context, event: Event) -> None:
    ghost.hide()
    context.area.tag_redraw()
    if _refused and version_of(active_settings(context)) in _refused:
        return
    try:
        (canvas, aim), brush = _aim(context, event), brush_of(context)
    except InputError:  # A click names the cause.
        _refused.add(version_of(active_settings(context)))
        return
    if aim:
        cell = aim.cell if event.ctrl else aim.free
        ghost.show(canvas, cell, cell, "" if event.ctrl else brush.tag, brush.turn)


class _InObjectMode(Action):
    obstacle = staticmethod(needs_object_mode)


class StartDrawing(_InObjectMode, ListingAction):
    """Take the level brush, and draw the panel's level with it, or a new one"""

    bl_idname = "blocktools.start_drawing"
    bl_label = "Draw Level"

    def run(self, context: Context) -> str | None:
        canvases.forget()
        _refused.clear()
        canvas = canvas_of(context)
        assert canvas.collection
        offer(context, canvas.stock, anew=True)
        frame_level(context, canvas.collection, canvas.layout)
        bpy.ops.wm.tool_set_by_id(name=LEVEL_TOOL, space_type="VIEW_3D")
        return _advice(canvas.stock)


def _advice(stock: Stock) -> str | None:
    if stock.missing:
        return f"The kit lacks {listing(sorted(stock.missing))}. Erase or draw over the small cubes."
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
                aim = _aim(context, event)[1]
                if aim and aim.piece and aim.piece[0] in offered:
                    brush.tag, brush.turn = aim.piece
        _hover(context, event)
        return {"FINISHED"}


class DrawLevel(_InObjectMode):
    """Place pieces. Hold Ctrl to erase, and Shift for a box, whose height the wheel sets"""

    bl_idname = "blocktools.draw_level"
    bl_label = "Draw Level"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        try:
            self.canvas, aim = _aim(context, event)
        except InputError as error:
            self.failed(context, error)
            return {"CANCELLED"}
        if aim is None:
            return {"CANCELLED"}
        brush, self.aim, self.is_a_box, self.height = brush_of(context), aim, event.shift, 0
        self.tag, self.turn = "" if event.ctrl else brush.tag, brush.turn
        self.first = self.last = aim.cell if event.ctrl else aim.free
        context.window_manager.modal_handler_add(self)
        return self._step(context, event, is_first=True)

    def modal(self, context: Context, event: Event) -> Result:
        if event.type in ("ESC", "RIGHTMOUSE"):
            return self._give_up(context)
        self.height = max(0, self.height + {"WHEELUPMOUSE": 1, "WHEELDOWNMOUSE": -1}.get(event.type, 0))
        return self._step(context, event)

    def _step(self, context: Context, event: Event, is_first: bool = False) -> Result:
        canvas, before = self.canvas, self.last
        cell = cell_beside(canvas.drawing, *ray(context, mouse_of(event), canvas.world), self.aim)
        if cell is not None and not is_first:
            self.last = cell + self.first - self.aim.free
        far = self.last + self.aim.normal * self.height * self.is_a_box * (1 if self.tag else -1)
        ghost.show(canvas, self.first if self.is_a_box else far, far, self.tag, self.turn)
        context.area.tag_redraw()
        try:
            if not self.is_a_box and (is_first or (before != self.last).any()):
                self._put(cells_between(before, self.last))
            if (event.type, event.value) != ("LEFTMOUSE", "RELEASE"):
                return {"RUNNING_MODAL"}
            if self.is_a_box:
                self._put(cells_in_box(self.first, far, canvas.drawing.level.name))
            if message := canvas.finish_stroke():
                self.report({"INFO"}, message)
        except InputError as error:
            self.failed(context, error)
            return self._give_up(context)
        return {"FINISHED"}

    def _put(self, cells: Array) -> None:
        """A stroke erases what is like the piece that it began on, and a box erases all."""
        if self.tag:
            self.canvas.drawing.put(cells, self.tag, self.turn)
        else:
            self.canvas.drawing.erase(cells, None if self.is_a_box else self.aim.piece)
        self.canvas.show()

    def _give_up(self, context: Context) -> Result:
        """The text is as it was, so the scene is built from that again."""
        canvases.forget()
        ghost.hide()
        with suppress(InputError):
            canvas_of(context)
        return {"CANCELLED"}
