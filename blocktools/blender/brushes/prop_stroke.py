"""The level brush in its prop mode."""

from random import Random

import numpy as np
from bpy.types import Event

from ...base.arrays import Array, moves
from ...kit.findings import InputError
from ...levels import Prop
from ...levels.editing import seating
from ...levels.editing.aiming import plane_met
from ...levels.editing.surfaces import Spot
from ...levels.text.props import posed, poses_of
from ..data import changes
from ..data.stubs import Context, Result
from ..levels.canvas import Canvas, begin_stroke, canvas_of, finish_stroke, give_up_stroke, show_stroke
from ..operators.base import cancelled
from ..workspace.mouse import mouse_of
from . import ghost, palette, selected
from .aiming import CANCELS, LevelAction, is_release, mouse_ray, plane_of
from .settings import brush_of

# In cells: the room that is kept around each.
_OF_A_MARKER = np.array([(-0.1, -0.1, 0), (0.1, 0.1, 0.4)])
_OF_A_LIGHT = np.array([(-0.1, -0.1, -0.1), (0.1, 0.1, 0.1)])
_RANGE = 4  # Cells, of a new light.
_APART = 1.2  # How many of their widths the props of a stroke keep from each other.


def spot_at(context: Context, event: Event, canvas: Canvas) -> Spot | None:
    """Return the surface under the mouse, or else the plane. What the slice hides does not count."""
    start, direction = mouse_ray(context, event, canvas)
    drawing = canvas.drawing
    plane = plane_of(context)
    far_side = plane._replace(position=plane.position + plane.side)
    if (
        plane.slices
        and direction[plane.axis] * plane.side < 0
        and (cut := plane_met(drawing, start, direction, far_side))
    ):
        start = drawing.corner + cut.point * drawing.size + direction * 1e-3 * drawing.size.min()
    if spot := canvas.surfaces.hit(start, direction):
        return spot
    aim = plane_met(drawing, start, direction, plane)
    return aim and Spot(drawing.corner + aim.point * drawing.size, aim.normal.astype(float))


def prop_for(key: str, canvas: Canvas) -> tuple[Prop, Array]:
    """Return what that key of the palette places, with its bounds."""
    unit = canvas.stock.kit.unit
    if key == palette.LIGHT:
        return Prop(light={"color": "#ffd8a8", "range": _RANGE * unit}), _OF_A_LIGHT * unit
    if key.startswith(palette.MARKER):
        return Prop(marker=key.removeprefix(palette.MARKER)), _OF_A_MARKER * unit
    bounds = np.stack(canvas.stock.kit.geometry.bounds, axis=1)[canvas.stock.indices[key]]
    return Prop(canvas.reading.palette.word_for(key)), bounds.astype(float)


def pose_at(context: Context, canvas: Canvas, spot: Spot, bounds: Array, chance: Random | None = None) -> Array:
    brush = brush_of(context)
    drawing = canvas.drawing
    if brush.snap:
        spot = seating.snapped(spot, drawing.corner, drawing.size / brush.snap)
    degrees = chance.randrange(360) if chance and brush.turns_freely else 90 * brush.turn + brush.angle
    scale = round(1 + chance.uniform(-1, 1) * brush.size_varies / 100, 2) if chance else 1
    return seating.seated(spot, bounds, degrees, scale, canvas.surfaces)


def show_prop(context: Context, event: Event, canvas: Canvas, key: str) -> None:
    """Show the ghost of the prop that a click would place."""
    if key and (spot := spot_at(context, event, canvas)):
        prop, bounds = prop_for(key, canvas)
        if event.ctrl:
            ghost.show(canvas, [], f"Erase {spot.prop.piece}" if spot.prop else "Erase", mouse_of(event))
            return
        pose = pose_at(context, canvas, spot, bounds)
        into_cells = np.diag([*1 / canvas.drawing.size, 1]) @ moves(-canvas.drawing.corner)
        figure = ghost.prop(key if prop.piece else "", *map(tuple, bounds.tolist()), id(palette.models()))
        ghost.show(canvas, [(figure, into_cells @ pose)], "{:.2f}, {:.2f}, {:.2f}".format(*spot.point), mouse_of(event))


class PlaceProps(LevelAction):
    """Put a prop on the surface under the mouse, or drag to scatter. Hold Ctrl to erase"""

    bl_idname = "blocktools.place_props"
    bl_label = "Place Props"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        if not palette.places_props(context):
            return {"PASS_THROUGH"}
        self.data_blocks = changes.data_blocks()
        try:
            canvas = canvas_of(context)
            palette.offer(context, canvas.stock)
            self.held = palette.held_keys(context, canvas.stock)
            self.canvas = begin_stroke(context)
        except InputError as error:
            self.failed(context, error)
            return cancelled(self.data_blocks)
        self.erases = event.ctrl
        self.chance = Random(len(self.canvas.drawing.level.props))
        self.placed: list[Array] = []  # The spots of this stroke.
        self.has_changed = False
        result = self.modal(context, event)
        if result == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self)
        return result

    def modal(self, context: Context, event: Event) -> Result:
        try:
            if event.type in CANCELS or (is_release(event) and not self.has_changed):
                return self._give_up(context)
            if not is_release(event):
                if self._erase(context, event) if self.erases else self._place(context, event):
                    self.has_changed = True
                    show_stroke(context, self.canvas)
                return {"RUNNING_MODAL"}
            if message := finish_stroke(context, self.canvas):
                self.report({"INFO"}, message)
        except InputError as error:
            self.failed(context, error)
            return self._give_up(context)
        ghost.hide()
        selected.selection(self.canvas)
        return {"FINISHED"}

    def _place(self, context: Context, event: Event) -> bool:
        spot = spot_at(context, event, self.canvas)
        prop, bounds = prop_for(self.chance.choice(self.held), self.canvas)
        if spot is None or (self.placed and (spot.prop or not prop.piece)):  # A drag stacks nothing.
            return False
        room = _APART * np.ptp(bounds, axis=0).max() * 100 / brush_of(context).density
        if any(np.linalg.norm(spot.point - each) < room for each in self.placed):
            return False
        self.placed.append(spot.point)
        pose = pose_at(context, self.canvas, spot, bounds, self.chance if prop.piece else None)
        self.canvas.drawing.level.props += posed([prop], pose[None])
        return True

    def _erase(self, context: Context, event: Event) -> bool:
        """Erase the marker or light that the mouse is near, or else the piece under it. A click takes only one."""
        start, direction = mouse_ray(context, event, self.canvas)
        if self.placed and np.linalg.norm(mouse_of(event) - self.placed[0]) < 10:
            return False
        props = self.canvas.drawing.level.props
        spot = spot_at(context, event, self.canvas)
        bodiless = [prop for prop in props if not prop.piece]
        apart = np.linalg.norm(np.cross(poses_of(bodiless)[:, :3, 3] - start, direction), axis=1)
        near = [prop for prop, each in zip(bodiless, apart) if each < 0.15 * self.canvas.stock.kit.unit]
        if doomed := next(iter(near), spot.prop if spot else None):
            props.remove(doomed)
            self.placed = [mouse_of(event)]
        return bool(doomed)

    def _give_up(self, context: Context) -> Result:
        ghost.hide()
        give_up_stroke(context)
        return cancelled(self.data_blocks)
