"""What the mouse and the keys do in a picker."""

import numpy as np
from bpy.types import Event

from ...base.arrays import Array
from ...kit.findings import InputError
from ..data import fields
from ..data.stubs import Context, Result
from ..operators.base import Action
from ..workspace.framing import room_in, view_rectangle
from ..workspace.mouse import gesture_of
from .board import Board
from .screen import Shown, shown
from .view import View, holds

_ZOOMS = {"WHEELUPMOUSE": 1.25, "WHEELDOWNMOUSE": 0.8, "PAGE_UP": 1.25, "PAGE_DOWN": 0.8}
_PANS = {"LEFT_ARROW": (1, 0), "RIGHT_ARROW": (-1, 0), "UP_ARROW": (0, 1), "DOWN_ARROW": (0, -1)}
_PIXELS_TO_DOUBLE = 150  # Of a pinch on a trackpad.


class Picking(Action):
    """A subclass gives `board`, and a `run` that uses `choice`. A click on a cell ends it."""

    bl_options = {"UNDO", "INTERNAL"}

    choice = fields.text("Choice", "What is chosen, one a line", options={"HIDDEN", "SKIP_SAVE"})

    def board(self, context: Context) -> Board:
        """Return the pictures to choose from. It may raise InputError."""
        raise NotImplementedError

    def opened(self, context: Context, view: View) -> None:
        """Mark what is chosen so far."""

    def invoke(self, context: Context, event: Event) -> Result:
        self.is_by_hand = True
        try:
            self.view = View(self.board(context), room_in(context.area), context.preferences.system.ui_scale)
        except InputError as error:
            self.failed(context, error)
            return {"CANCELLED"}
        self.opened(context, self.view)
        self.spot = _spot(context, event)
        self.held = ""  # The mouse button that is down.
        shown[:] = [Shown(self.view, context.area.as_pointer())]
        context.window_manager.modal_handler_add(self)
        context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        is_open = shown and shown[0].view is self.view and context.area and context.area.type == "VIEW_3D"
        if not is_open:
            return self.close(context)
        if event.type.startswith("TIMER"):
            return {"PASS_THROUGH"}
        context.area.tag_redraw()
        view = self.view
        view.room = room_in(context.area)
        spot = _spot(context, event)
        is_press = event.value == "PRESS"
        if event.type in ("LEFTMOUSE", "MIDDLEMOUSE"):
            self.held = event.type if is_press and holds(view.pane, spot) else ""
        if event.type.startswith("TRACKPAD") and not holds(view.frame, spot):
            return self.outside(context, is_click=False)

        self._move_the_board(event, spot)
        came_from = self.spot if event.type == "MOUSEMOVE" else spot
        self.spot = spot
        view.point_at(spot)
        if is_press and event.type in ("ESC", "RIGHTMOUSE"):
            return self.close(context)
        if "MOUSE" in event.type:
            return self._follow_the_mouse(context, came_from, is_click=is_press and event.type == "LEFTMOUSE")
        return self._take_a_key(context, event) if is_press else {"RUNNING_MODAL"}

    def _take_a_key(self, context: Context, event: Event) -> Result:
        if event.type in ("RET", "NUMPAD_ENTER"):
            return self.entered(context)
        if event.type == "BACK_SPACE":
            self.view.search = "" if event.ctrl else self.view.search[:-1]
        elif event.unicode.isprintable():
            self.view.search += event.unicode
        return {"RUNNING_MODAL"}

    def _follow_the_mouse(self, context: Context, came_from: Array, is_click: bool) -> Result:
        view = self.view
        if self.held == "LEFTMOUSE" and (keys := view.keys_along(came_from, self.spot)):
            return self.touched(context, keys, is_click)
        if not holds(view.frame, self.spot):
            return self.outside(context, is_click)
        for name, rect in view.button_rects().items():
            if is_click and holds(rect, self.spot):
                return self.pressed(context, name)
        return {"RUNNING_MODAL"}

    def _move_the_board(self, event: Event, spot: Array) -> None:
        view = self.view
        is_inside = holds(self.view.frame, spot)
        if event.type == "MOUSEMOVE" and self.held == "MIDDLEMOUSE":
            view.pan(spot - self.spot)
        elif event.type == "TRACKPADZOOM" or (event.type == "TRACKPADPAN" and event.ctrl):
            view.zoom_about(spot, 2 ** (gesture_of(event).sum() / _PIXELS_TO_DOUBLE))
        elif event.type == "TRACKPADPAN":
            view.pan(gesture_of(event) * (1, -1))
        elif event.value != "PRESS":
            return
        elif event.type in _ZOOMS and (is_inside or "MOUSE" not in event.type):
            view.zoom_about(spot if is_inside else view.pane[:2] + view.pane[2:] / 2, _ZOOMS[event.type])
        elif event.type in _PANS:
            view.pan(np.multiply(_PANS[event.type], view.pane[2:] / 4))
        elif event.type == "HOME":
            view.zoom_about(spot, 0)

    def touched(self, context: Context, keys: list[str], is_first: bool) -> Result:
        """Respond to the mouse coming over those cells with its button down."""
        return self.finish(context, keys) if is_first else {"RUNNING_MODAL"}

    def entered(self, context: Context) -> Result:
        """Take the match with the shortest name, so that "stone" is not sandstone."""
        board = self.view.board
        if not (self.view.search and (found := board.matching(self.view.search))):
            return {"RUNNING_MODAL"}
        return self.finish(context, [board.keys[min(found, key=lambda cell: len(board.labels[cell]))]])

    def pressed(self, context: Context, button: str) -> Result:
        return self.close(context)

    def outside(self, context: Context, is_click: bool) -> Result:
        return self.close(context) if is_click else {"RUNNING_MODAL"}

    def finish(self, context: Context, keys: list[str]) -> Result:
        self.close(context)
        self.choice = "\n".join(keys)
        return self.execute(context)

    def close(self, context: Context) -> Result:
        shown[:] = [each for each in shown if each.view is not self.view]
        if context.area:
            context.area.tag_redraw()
        return {"CANCELLED"}

    def cancel(self, context: Context) -> None:
        self.close(context)


def _spot(context: Context, event: Event) -> Array:
    """Return the mouse's place from the top left of the 3D view, even if the sidebar has opened the picker."""
    left, bottom, _, height = view_rectangle(context.area).tolist()
    return np.array([event.mouse_x - left, bottom + height - 1 - event.mouse_y])
