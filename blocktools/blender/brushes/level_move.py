"""Moving, turning, mirroring, duplicating and pasting cells. A ghost shows the result until it is confirmed."""

import numpy as np
from bpy.types import Event

from ...base.arrays import Array
from ...kit.findings import InputError, counted
from ...levels.editing.aiming import Aim, aim_beside
from ...levels.editing.clips import Clip
from ...levels.editing.drawing import Drawing
from ..data import changes, fields
from ..data.stubs import Context, Result
from ..levels.canvas import canvas_of
from ..operators.base import cancelled
from ..workspace.mouse import mouse_of
from . import clipboard, ghost, palette
from .aiming import CANCELS, LevelAction, aim_of, is_release, mouse_ray, rise
from .revising import revise, selection_of

_KEYS = (
    "Click, Enter: confirm    Esc: cancel    X, Y, Z, number: along an axis    Wheel: height    "
    "R: turn    M, Shift+M: mirror"
)
_MIRRORS = {"X": "x", "Y": "z"}  # Blender's axes, as a map names them.
_NAVIGATION = ("MIDDLEMOUSE", "TRACKPADZOOM", "MOUSEROTATE")


class MoveCells(LevelAction):
    """Move, turn, mirror, duplicate or paste cells. Families join afresh where they land"""

    bl_idname = "blocktools.move_cells"
    bl_label = "Move Cells"
    bl_options = {"UNDO", "INTERNAL"}

    how = fields.text("How", "MOVE, TURN, MIRROR, DUPLICATE or PASTE", default="MOVE", options={"SKIP_SAVE"})
    dragged_axis = fields.text("Axis", "Of the arrow that is dragged", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        try:
            self.canvas = canvas = canvas_of(context)
            self.original = clipboard.for_pasting(canvas) if self.how == "PASTE" else selection_of(canvas)
            palette.offer(context, canvas.stock)
        except InputError as error:
            self.failed(context, error)
            return {"CANCELLED"}
        self.axis = self.dragged_axis
        self.typed = ""
        self.height = 0.0
        self.shift = np.zeros(3, int)
        self.first_ray = self._ray(context, event)
        turner = canvas.drawing.forms.turner
        self._hold(self.original.turned(1, turner) if self.how == "TURN" else self.original)
        if self.how == "MIRROR":
            self._hold(self.original.mirrored("x", turner))
        context.workspace.status_text_set(_KEYS)
        context.window_manager.modal_handler_add(self)
        self._follow(context, event)
        return {"RUNNING_MODAL"}

    def _hold(self, clip: Clip) -> None:
        self.clip = clip
        self.figure = ghost.pieces(self.canvas, clip)

    def modal(self, context: Context, event: Event) -> Result:
        if event.type in _NAVIGATION:
            return {"PASS_THROUGH"}
        is_press = event.value == "PRESS"
        if is_press and event.type in CANCELS:
            self.cancel(context)
            return {"CANCELLED"}
        if is_press:
            self._take_a_key(event)
        if not self.typed:
            self.height += rise(event)
        self._follow(context, event)
        is_confirmed = is_press and event.type in ("LEFTMOUSE", "RET", "NUMPAD_ENTER", "SPACE")
        return (
            self._confirm(context) if is_confirmed or (self.dragged_axis and is_release(event)) else {"RUNNING_MODAL"}
        )

    def _take_a_key(self, event: Event) -> None:
        turner = self.canvas.drawing.forms.turner
        if event.type == "R":
            self._hold(self.clip.turned(-1 if event.shift else 1, turner))
        elif event.type == "M":
            self._hold(self.clip.mirrored("z" if event.shift else "x", turner))
        elif event.type in _MIRRORS and self.how == "MIRROR":
            self._hold(self.original.mirrored(_MIRRORS[event.type], turner))
        elif event.type in ("X", "Y", "Z"):
            self.axis = "" if self.axis == event.type else event.type
        elif event.type == "BACK_SPACE":
            self.typed = self.typed[:-1]
        elif event.unicode == "-":
            self.typed = self.typed[1:] if self.typed.startswith("-") else f"-{self.typed}"
        elif event.unicode.isascii() and event.unicode.isdigit() and len(self.typed) < 5:
            self.typed += event.unicode

    def _ray(self, context: Context, event: Event) -> tuple[Array, Array]:
        drawing = self.canvas.drawing
        start, direction = mouse_ray(context, event, self.canvas)
        return (start - drawing.corner) / drawing.size, direction / drawing.size

    def _follow(self, context: Context, event: Event) -> None:
        number = int(self.typed) if self.typed.strip("-") else None
        lift = np.array([0, 0, round(self.height)])
        if number is not None and self.how == "TURN":
            self._hold(self.original.turned(round(number / 90), self.canvas.drawing.forms.turner))
        elif number is not None:
            self.shift = number * np.eye(3, dtype=int)["XYZ".index(self.axis or "X")]
        elif self.how == "PASTE":
            if aim := aim_of(context, event, self.canvas):
                self.shift = aim.free - self.clip.foot + lift
        elif self.how in ("MOVE", "DUPLICATE") and (dragged := self._dragged(self._ray(context, event))) is not None:
            self.shift = dragged + lift
        words = "{:+}, {:+}, {:+}".format(*self.shift.tolist()) + f"    {self.axis} {self.typed}"
        ghost.show(self.canvas, [(self.figure, self.shift)], words, mouse_of(event))
        context.area.tag_redraw()

    def _dragged(self, ray: tuple[Array, Array]) -> Array | None:
        """Return the cells by which the mouse has moved, in a plane through the middle of the clip that can be seen."""
        view = np.abs(self.first_ray[1] / np.linalg.norm(self.first_ray[1]))
        is_free = np.array([name == self.axis or not self.axis for name in "XYZ"])
        if self.axis:
            view[is_free] = -1
        normal = np.eye(3, dtype=int)[2 if view[2] > 0.15 else view.argmax()]
        middle = np.add(*self.original.bounds) / 2 + 0.5
        plane = Aim(0 * normal, normal, middle, 0 * normal, None)
        first, now = (aim_beside(*each, plane) for each in (self.first_ray, ray))
        if first is None or now is None:
            return None
        return np.asarray(np.rint(now.point - first.point).astype(int) * is_free)

    def _confirm(self, context: Context) -> Result:
        self.cancel(context)
        moved = self.clip.moved(self.shift)

        def move(drawing: Drawing) -> Clip:
            if self.how not in ("DUPLICATE", "PASTE"):
                drawing.remove(self.original)
            drawing.paste(moved)
            return moved

        before = changes.data_blocks()
        try:
            revise(context, move)
        except InputError as error:
            self.failed(context, error)
            return cancelled(before)
        self.report({"INFO"}, f"{self.how.title()}: {counted(len(moved), 'piece')}")
        return {"FINISHED"}

    def cancel(self, context: Context) -> None:
        ghost.hide()
        context.workspace.status_text_set(None)
        if context.area:
            context.area.tag_redraw()
