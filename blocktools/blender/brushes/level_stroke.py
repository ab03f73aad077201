"""A stroke of the level brush."""

import numpy as np
from bpy.types import Event

from ...base.arrays import Array
from ...kit.findings import InputError
from ...levels import Prop
from ...levels.editing import strokes
from ...levels.editing.aiming import Aim
from ...levels.editing.landscaping import Mound, put_roof
from ...levels.editing.strokes import Load
from ..data import changes
from ..data.stubs import Context, Result
from ..levels.canvas import begin_stroke, canvas_of, finish_stroke, give_up_stroke, show_stroke
from ..operators.base import cancelled
from ..workspace.mouse import mouse_of
from . import ghost, palette, selected
from .aiming import CANCELS, LevelAction, aim_of, cell_in_plane, is_release, plane_of, readout, rise
from .level_brush import figure_in_hand, orientation_at, stamp_in_hand
from .prop_stroke import spot_at
from .settings import brush_of

_STILL = 4  # Pixels that a click may slip, and still be no drag.
_AS_IT_GOES = ("FREE", "REPLACE", "GROUND")  # The other shapes are drawn when the stroke ends.
_WITH_A_HEIGHT = ("BOX", "WALLS", "LINE")


class DrawLevel(LevelAction):
    """Place pieces. Hold Ctrl to erase, and Shift for a box, whose height the wheel or the arrow keys set"""

    bl_idname = "blocktools.draw_level"
    bl_label = "Draw Level"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        if palette.places_props(context):
            return {"PASS_THROUGH"}
        self.data_blocks = changes.data_blocks()
        try:
            canvas = canvas_of(context)
            palette.offer(context, canvas.stock)
            keys = palette.held_keys(context, canvas.stock)
            if (aim := aim_of(context, event, canvas, keys[0])) is None:
                return cancelled(self.data_blocks)
            self.canvas = begin_stroke(context)
        except InputError as error:
            self.failed(context, error)
            return cancelled(self.data_blocks)
        self._begin(context, event, aim, keys)
        result = self._step(context, event, is_first=True)
        if result == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self)
        return result

    def _begin(self, context: Context, event: Event, aim: Aim, keys: list[str]) -> None:
        brush = brush_of(context)
        if brush.shape in ("ROOF", "GROUND") and aim.axis != 2:  # They lie flat, also when begun on a wall's side.
            aim = aim.from_above()
        self.aim = aim
        self.height = 0.0
        self.erases = event.ctrl
        self.load = Load(
            keys, orientation_at(context, event, self.canvas, aim), brush.density / 100, brush.turns_freely
        )
        self.stamp = None if self.erases else stamp_in_hand(self.canvas, keys[0], self.load.orientation)
        self.replaces = brush.shape == "REPLACE" and not (self.erases or self.stamp)
        self.shape = "FREE" if brush.shape == "REPLACE" and not self.replaces else brush.shape
        if self.stamp:
            self.shape = "STAMP"
        elif (event.shift and self.shape != "WALLS") or (self.erases and self.shape == "ROOF"):
            self.shape = "BOX"
        rise = -brush.rise if self.erases else brush.rise
        self.mound = Mound(self.canvas.drawing, keys[0], plane_of(context).position, brush.radius, rise)
        self.first = self.last = aim.cell if self.erases or self.replaces else aim.free
        self.pressed_at: Array | None = mouse_of(event)  # Until the mouse leaves that spot.
        self.prop = self._prop_at(context, event)

    def modal(self, context: Context, event: Event) -> Result:
        if event.type in CANCELS:
            return self._give_up(context)
        self.height = max(0, self.height + rise(event))
        return self._step(context, event)

    def _step(self, context: Context, event: Event, is_first: bool = False) -> Result:
        canvas = self.canvas
        before = self.last
        if not is_first:
            self._follow_the_mouse(context, event)
        far = self.last
        if self.shape in _WITH_A_HEIGHT:
            far = far + self.aim.normal * round(self.height) * (-1 if self.erases or self.replaces else 1)
        self._show(event, far)
        context.area.tag_redraw()
        try:
            if self.shape in _AS_IT_GOES and (is_first or (before != self.last).any()):
                self._put(context, self.last[None] if self.replaces else strokes.cells_between(before, self.last))
            if not is_release(event):
                return {"RUNNING_MODAL"}
            if self.stamp:
                canvas.drawing.paste(self.stamp.moved(far))
                show_stroke(context, canvas)
            elif self.shape == "ROOF":
                filler = (*self.load.tags[1:], canvas.stock.cube_like(self.load.tags[0]))[0]
                put_roof(canvas.drawing, self.first, far, self.load.tags[0], filler, brush_of(context).roof == "HIP")
                show_stroke(context, canvas)
            elif self.shape not in _AS_IT_GOES:
                self._put(context, self._cells(far))
            if message := finish_stroke(context, canvas):
                self.report({"INFO"}, message)
        except InputError as error:
            self.failed(context, error)
            return self._give_up(context)
        selected.selection(canvas)
        return {"FINISHED"}

    def _follow_the_mouse(self, context: Context, event: Event) -> None:
        if self.pressed_at is not None and np.linalg.norm(mouse_of(event) - self.pressed_at) < _STILL:
            return
        self.pressed_at = None
        if self.shape == "REPLACE":  # It goes over whatever is under the mouse, and need not stay flat.
            self.prop = self._prop_at(context, event)
            self.aim = aim_of(context, event, self.canvas) or self.aim
            self.last = self.aim.cell
        elif (cell := cell_in_plane(context, event, self.canvas, self.aim)) is not None:
            self.last = cell + self.first - self.aim.free

    def _prop_at(self, context: Context, event: Event) -> Prop | None:
        """Return the prop that the stroke would replace."""
        may_meet_one = self.shape == "REPLACE" and self.canvas.drawing.level.props
        spot = spot_at(context, event, self.canvas) if may_meet_one else None
        return spot.prop if spot else None

    def _show(self, event: Event, far: Array) -> None:
        has_a_size = self.shape in (*_WITH_A_HEIGHT, "ROOF")
        color = ghost.ERASING if self.erases else ghost.PLACING
        figures = [(ghost.box(self.first if has_a_size else far, far, color), 0 * far)]
        if self.shape == "LINE":
            figures = [(ghost.Figure([(color, strokes.cells_between(self.first, far)[[0, -1]] + 0.5)]), 0 * far)]
        if not self.erases:
            figures.append((figure_in_hand(self.canvas, self.load.tags[0], self.load.orientation), far))
        ghost.show(self.canvas, figures, readout(far, self.first if has_a_size else None), mouse_of(event))

    def _cells(self, far: Array) -> Array:
        drawing = self.canvas.drawing
        if self.shape == "FILL":
            return (strokes.cells_like if self.erases else strokes.cells_to_fill)(drawing, self.aim)
        if self.shape == "LINE":
            return strokes.cells_between(self.first, far)
        if self.shape == "WALLS":
            return strokes.cells_in_walls(self.first, far, self.aim.axis, drawing.level.name)
        return strokes.cells_in_box(self.first, far, drawing.level.name)

    def _put(self, context: Context, cells: Array) -> None:
        """Place, replace or erase in those cells. A box erases all, and other shapes what is like their start."""
        drawing = self.canvas.drawing
        tags = self.load.tags
        cells = cells[~plane_of(context).hides(cells)]
        if self.shape == "GROUND":
            for cell in cells:
                self.mound.reach(cell)
        elif self.erases:
            drawing.erase(cells, None if self.shape == "BOX" else self.aim.content)
            if self.shape == "BOX" and len(cells):
                drawing.remove(drawing.props.take(cells.min(axis=0), cells.max(axis=0)))
        elif self.shape == "WALLS" and self.aim.axis == 2 and (sides := strokes.thin_walls(drawing, cells, tags[0])):
            for side, turn in sides:
                self.load._replace(orientation=turn, turns_freely=False).put(drawing, side)
        elif not self.replaces:
            self.load.put(drawing, cells)
        elif self.prop:
            drawing.replace_prop(self.prop, tags[0])
        elif self.aim.content:
            strokes.replace_in(drawing, cells, self.aim.content, tags[0])
        show_stroke(context, self.canvas)

    def _give_up(self, context: Context) -> Result:
        ghost.hide()
        give_up_stroke(context)
        return cancelled(self.data_blocks)
