"""Taking the level brush, showing where it aims, and setting it by keys."""

from contextlib import suppress
from functools import lru_cache

import bpy
import numpy as np
from bpy.types import Event

from ...base.arrays import Array, usual_size
from ...kit.findings import InputError, listing
from ...levels.building.checks import TOO_WIDE
from ...levels.editing.aiming import Aim, Plane, aim_at
from ...levels.editing.clips import Clip
from ...levels.editing.strokes import facing
from ...mesh import orientations
from ...mesh.orientations import ORIENTATIONS, quarter_turns
from ..data import changes, fields
from ..data.stubs import Context, Result
from ..levels.canvas import Canvas, canvas_of, level_to_draw_on
from ..levels.list_editing import switch_to
from ..levels.stock import stock_of
from ..operators.base import ListingAction
from ..read.active import active_kit
from ..workspace.level_framing import frame_level
from ..workspace.mouse import mouse_of
from . import ghost, palette, selected
from .aiming import LevelAction, aim_of, mouse_ray, readout
from .pointing import LEVEL_TOOL, SELECT_TOOL, active_tool
from .prop_stroke import show_prop, spot_at
from .settings import AXES, FACINGS, SHAPES, brush_of

_AXES_OF_TURNS = {"TURN": 2, "TIP": 0, "ROLL": 1}
_SMALL_TURNS = {"TIP": 15, "ROLL": -15}  # What those keys do to a prop, in degrees.


def orientation_at(context: Context, event: Event, canvas: Canvas, aim: Aim) -> int:
    brush = brush_of(context)
    return facing(canvas.drawing, brush.facing, brush.orientation, aim, mouse_ray(context, event, canvas)[1])


def stamp_in_hand(canvas: Canvas, key: str, orientation: int) -> Clip | None:
    """Return the stamp as it is turned, with its foot in the cell (0, 0, 0)."""
    stamp = palette.offered[key].stamp if key in palette.offered else None
    if stamp is None:
        return None
    turned = stamp.turned(orientation % 4, canvas.drawing.forms.turner)
    return turned.moved(-turned.foot)


class _Figures:
    """The last ghost, which most moves of the mouse need again."""

    key: object = None
    figure = ghost.Figure()


def figure_in_hand(canvas: Canvas, key: str, orientation: int) -> ghost.Figure:
    wanted = key, orientation, id(palette.offered.get(key)), id(canvas.drawing.forms)
    if _Figures.key != wanted:
        stamp = stamp_in_hand(canvas, key, orientation)
        _Figures.figure = ghost.piece(canvas, key, orientation) if stamp is None else ghost.pieces(canvas, stamp)
        _Figures.key = wanted
    return _Figures.figure


@lru_cache
def _cell_box(color: tuple[float, ...]) -> ghost.Figure:
    return ghost.box(np.zeros(3), np.zeros(3), color)


def hover(context: Context, event: Event) -> None:
    ghost.hide()
    context.area.tag_redraw()
    with suppress(InputError):  # A click names the cause.
        canvas = canvas_of(context)
        selected.selection(canvas)
        key = palette.held_keys(context, canvas.stock)[0]
        if active_tool(context) == LEVEL_TOOL and palette.places_props(context):
            show_prop(context, event, canvas, key)
        elif aim := aim_of(context, event, canvas, key):
            figures, cell = _figures(context, event, canvas, aim, key)
            ghost.show(canvas, figures, readout(cell), mouse_of(event))


def _figures(
    context: Context, event: Event, canvas: Canvas, aim: Aim, key: str
) -> tuple[list[tuple[ghost.Figure, Array]], Array]:
    """Return what to show at the aim, and the cell that it is in."""
    if active_tool(context) == SELECT_TOOL:
        return [(_cell_box(ghost.SELECTED), aim.cell)], aim.cell
    if event.ctrl:
        return [(_cell_box(ghost.ERASING), aim.cell)], aim.cell
    cell = aim.free
    orientation = orientation_at(context, event, canvas, aim)
    if brush_of(context).shape == "REPLACE":
        cell = aim.cell
        _, orientation = (aim.content and canvas.drawing.forms.turner.piece_in(aim.content)) or ("", 0)
    figures = ghost.grid(aim.axis, aim.normal.sum()), figure_in_hand(canvas, key, orientation), _cell_box(ghost.PLACING)
    return [(figure, cell) for figure in figures], cell


class StartDrawing(LevelAction, ListingAction):
    """Take the level brush, and draw the panel's level with it, or a new one"""

    bl_idname = "blocktools.start_drawing"
    bl_label = "Draw Level"

    def run(self, context: Context) -> str | None:
        changes.note_everything()
        palette.offer(context, stock_of(active_kit(context)), anew=True)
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


class AimBrush(LevelAction):
    """Show where the piece will go"""

    bl_idname = "blocktools.aim_brush"
    bl_label = "Aim"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        hover(context, event)
        return {"PASS_THROUGH"}


class AdjustBrush(LevelAction):
    """Turn the piece, set the plane or the shape, or pick the piece under the mouse"""

    bl_idname = "blocktools.adjust_brush"
    bl_label = "Adjust Brush"
    bl_options = {"INTERNAL"}

    how = fields.text("How", "")

    def invoke(self, context: Context, event: Event) -> Result:
        brush = brush_of(context)
        if self.how == "PROP":
            brush.as_prop = not brush.as_prop
        elif self.how in _SMALL_TURNS and palette.places_props(context):
            brush.angle = (brush.angle + _SMALL_TURNS[self.how]) % 360
        elif self.how in _AXES_OF_TURNS:
            turned = quarter_turns(_AXES_OF_TURNS[self.how], 1) @ ORIENTATIONS[brush.orientation]
            brush.orient(int(orientations.index_in(ORIENTATIONS, turned)[0]))
        elif self.how == "UPRIGHT":
            brush.orient(0)
            brush.angle = 0
        elif self.how in ("UP", "DOWN"):
            brush.storey += 1 if self.how == "UP" else -1
        elif self.how == "FACING":
            brush.facing = _next(FACINGS, brush.facing)
        elif self.how in (shape[0] for shape in SHAPES):
            brush.shape = self.how
            brush.as_prop = False
        else:
            with suppress(InputError):
                canvas = canvas_of(context)
                spot = spot_at(context, event, canvas) if self.how == "PICK" and canvas.drawing.level.props else None
                if spot and spot.prop:
                    palette.hold(context, [canvas.drawing.forms.turner.tag_of(spot.prop)])
                    brush.as_prop = True
                elif self.how == "SLICE" and brush.axis == "Z":  # A raised plane would cover the storeys below it.
                    self._go_by_the_aim(
                        context, canvas, aim_at(canvas.drawing, *mouse_ray(context, event, canvas), Plane())
                    )
                else:
                    self._go_by_the_aim(context, canvas, aim_of(context, event, canvas))
        hover(context, event)
        return {"FINISHED"}

    def _go_by_the_aim(self, context: Context, canvas: Canvas, aim: Aim | None) -> None:
        brush = brush_of(context)
        if self.how == "PICK":
            piece = aim and aim.content and canvas.drawing.forms.turner.piece_in(aim.content)
            if piece and piece[0] in canvas.stock.offered:
                palette.hold(context, [piece[0]])
                brush.orient(piece[1])
                brush.as_prop = False
            return
        if self.how == "AXIS":
            brush.axis = _next(AXES, brush.axis)
        if aim and (self.how == "AXIS" or (aim.content and not brush.slices)):
            brush.storey = int(aim.cell["XYZ".index(brush.axis)])
        if self.how == "SLICE":
            brush.slices = not brush.slices


def _next(items: list[tuple[str, str, str]], key: str) -> str:
    keys = [item[0] for item in items]
    return keys[(keys.index(key) + 1) % len(keys)]
