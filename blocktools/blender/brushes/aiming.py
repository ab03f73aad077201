"""What the level tools have in common: where they aim, and how their keys raise a box."""

import numpy as np
from bpy.types import Event

from ...base.arrays import Array
from ...levels.editing.aiming import Aim, Plane, aim_at, cell_beside
from ..data.stubs import Context
from ..levels.canvas import Canvas
from ..operators.base import Action, needs_object_mode
from ..workspace.mouse import gesture_of, mouse_of
from .pointing import ray
from .settings import brush_of
from .slicing import plane_in_view

CANCELS = ("ESC", "RIGHTMOUSE")
_RAISING = ("WHEELUPMOUSE", "PAGE_UP", "UP_ARROW", "NUMPAD_PLUS")
_LOWERING = ("WHEELDOWNMOUSE", "PAGE_DOWN", "DOWN_ARROW", "NUMPAD_MINUS")
_PIXELS_FOR_A_CELL = 40  # Of two fingers on a trackpad.


class LevelAction(Action):
    obstacle = staticmethod(needs_object_mode)


def plane_of(context: Context) -> Plane:
    brush = brush_of(context)
    return plane_in_view(brush.axis, brush.storey)


def mouse_ray(context: Context, event: Event, canvas: Canvas) -> tuple[Array, Array]:
    return ray(context, mouse_of(event), canvas.world)


def aim_of(context: Context, event: Event, canvas: Canvas, tag: str = "") -> Aim | None:
    return aim_at(canvas.drawing, *mouse_ray(context, event, canvas), plane_of(context), tag)


def cell_in_plane(context: Context, event: Event, canvas: Canvas, aim: Aim) -> Array | None:
    return cell_beside(canvas.drawing, *mouse_ray(context, event, canvas), aim)


def rise(event: Event) -> float:
    """Return the cells by which an event raises a box."""
    if event.type == "TRACKPADPAN":
        return float(gesture_of(event)[1]) / _PIXELS_FOR_A_CELL
    return (event.type in _RAISING) - (event.type in _LOWERING) if event.value == "PRESS" else 0


def is_release(event: Event) -> bool:
    return (event.type, event.value) == ("LEFTMOUSE", "RELEASE")


def readout(cell: Array, other: Array | None = None) -> str:
    """Return the cell as text, and the size of the box from there to another."""
    size = "" if other is None else "    {} x {} x {}".format(*(np.abs(other - cell) + 1).tolist())
    return "{}, {}, {}".format(*cell.tolist()) + size
