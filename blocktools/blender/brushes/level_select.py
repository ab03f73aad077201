"""Selecting cells of a level."""

import numpy as np
from bpy.types import Event

from ...base.arrays import Array
from ...kit.findings import InputError
from ...levels.editing import selecting, strokes
from ...levels.editing.clips import NOTHING, Clip
from ..data import fields
from ..data.stubs import Context, Result
from ..levels.canvas import canvas_of
from ..workspace.mouse import mouse_of
from . import ghost, selected
from .aiming import CANCELS, LevelAction, aim_of, cell_in_plane, is_release, plane_of, readout, rise

_DRAG = 6  # Pixels, from which a click is a drag.


class SelectCells(LevelAction):
    """Click for all that is connected, Alt+click for one piece, or drag a box. Shift adds, and Ctrl takes away"""

    bl_idname = "blocktools.select_cells"
    bl_label = "Select Cells"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        try:
            self.canvas = canvas_of(context)
        except InputError as error:
            self.failed(context, error)
            return {"CANCELLED"}
        if (aim := aim_of(context, event, self.canvas)) is None:
            return {"CANCELLED"}
        self.aim = aim
        self.last = aim.free
        self.pressed_at = mouse_of(event)
        self.is_a_drag = False
        self.depth = 0.0
        self.adds, self.subtracts, self.is_single = event.shift, event.ctrl, event.alt or event.ctrl
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        context.area.tag_redraw()
        if event.type in CANCELS:
            ghost.hide()
            return {"CANCELLED"}
        self.is_a_drag |= bool(np.abs(mouse_of(event) - self.pressed_at).max() > _DRAG)
        self.depth -= rise(event)
        if (cell := cell_in_plane(context, event, self.canvas, self.aim)) is not None:
            self.last = cell
        first, last = self._box()
        if self.is_a_drag:
            ghost.show(
                self.canvas, [(ghost.box(first, last, ghost.SELECTED), 0 * last)], readout(first, last), mouse_of(event)
            )
        if not is_release(event):
            return {"RUNNING_MODAL"}
        found = selecting.in_sight(
            self._boxed(first, last) if self.is_a_drag else self._clicked(context), plane_of(context)
        )
        before = selected.selection(self.canvas)
        selected.select(
            self.canvas, before.without(found) if self.subtracts else before.joined(found) if self.adds else found
        )
        ghost.hide()
        return {"FINISHED"}

    def _box(self) -> tuple[Array, Array]:
        """Return the corners of all that stands on the dragged ground. With nothing there, it is that ground itself."""
        aim = self.aim
        drawing = self.canvas.drawing
        first, last = aim.free.copy(), self.last.copy()
        if aim.normal[2] > 0:
            last[2] = max(drawing.extent[1][2] - (not drawing.level.props), first[2])
        if aim.normal[2] <= 0 or not drawing.has_any_in(first, last):
            first[aim.axis] = last[aim.axis] = aim.cell[aim.axis]
        return first - aim.normal * round(self.depth), last

    def _boxed(self, first: Array, last: Array) -> Clip:
        drawing = self.canvas.drawing
        low, high = drawing.extent
        ends = np.sort([first, last], axis=0)
        props = drawing.props.take(first, last)
        if (ends[1] < low).any() or (ends[0] >= high).any():
            return props
        first, last = ends.clip(low, high - 1)
        return drawing.take(strokes.cells_in_box(first, last, drawing.level.name)).joined(props)

    def _clicked(self, context: Context) -> Clip:
        drawing = self.canvas.drawing
        if self.aim.content is None:
            return NOTHING
        if not self.is_single:
            return selecting.connected(drawing, self.aim, plane_of(context))
        return drawing.take(self.aim.cell[None]).with_only(self.aim.content)


class SelectAllCells(LevelAction):
    """Select all cells that are in sight, or none"""

    bl_idname = "blocktools.select_all_cells"
    bl_label = "Select All"
    bl_options = {"INTERNAL"}

    how = fields.text("How", "ALL or NONE", default="ALL")

    def run(self, context: Context) -> None:
        canvas = canvas_of(context)
        selected.select(
            canvas, selecting.in_sight(canvas.drawing.take_all(), plane_of(context)) if self.how == "ALL" else NOTHING
        )
        context.area.tag_redraw()
