"""Hiding all beyond the brush's plane. It is Blender's own clipping of the view, so the file does not change."""

from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ...kit.findings import InputError
from ...levels.editing.aiming import Plane
from ..data.stubs import Context, current
from ..levels.canvas import canvas_of

_BEYOND = 0.002  # Cells. The tops of the plane's own pieces stay.
_SIDE_VIEW = 0.05  # How far from level a view may look, and still be one.
_culled_by_us: set[int] = set()  # The addresses of views.


def _view() -> Any:
    """Return the 3D view in which the mouse is, or whose sidebar it is in."""
    space: Any = current().space_data
    return space.region_3d if space and space.type == "VIEW_3D" else None


def is_on() -> bool:
    return bool(_view() and _view().use_clip_planes)


def plane_in_view(axis_name: str, index: int) -> Plane:
    """Return the brush's plane. From the side, a level one cannot be seen, so the upright one through 0 serves."""
    view = _view()
    if view is None:
        return Plane(index)
    to_the_viewer = np.array(view.view_matrix)[2, :3]
    axis = "XYZ".index(axis_name)
    if axis == 2 and abs(to_the_viewer[2]) < _SIDE_VIEW and not (view.is_perspective or is_on()):
        axis, index = int(np.abs(to_the_viewer).argmax()), 0
    towards = -view.clip_planes[0][axis] if is_on() else to_the_viewer[axis]
    return Plane(index, axis, 1 if axis == 2 or towards > 0 else -1, is_on())


def switch(on: bool, axis_name: str, index: int) -> None:
    context = current()
    if _view() is None:
        return
    space: Any = context.space_data
    _cull(space, on)
    if on and not is_on():
        space.shading.type = "SOLID"  # Blender clips no other shading.
        region = next(each for each in reversed(context.area.regions) if each.type == "WINDOW")
        with context.temp_override(region=region):  # Only the operator sets up all that clipping needs.
            bpy.ops.view3d.clip_border(xmin=-2, xmax=-1, ymin=-2, ymax=-1)
    _view().use_clip_planes = on
    follow(context, axis_name, index)


def _cull(space: Any, on: bool) -> None:
    """Hide the backs of faces. The underside of the storey above lies in the plane, and would cover the room."""
    if on and not space.shading.show_backface_culling:
        space.shading.show_backface_culling = True
        _culled_by_us.add(space.as_pointer())
    elif not on and space.as_pointer() in _culled_by_us:
        space.shading.show_backface_culling = False
        _culled_by_us.remove(space.as_pointer())


def follow(context: Context, axis_name: str, index: int) -> None:
    if not is_on():
        return
    axis = "XYZ".index(axis_name)
    side = 1 if axis == 2 or _view().view_matrix[2][axis] > 0 else -1
    with suppress(InputError):
        canvas = canvas_of(context)
        end = np.eye(3)[axis] * (index + (side > 0) + side * _BEYOND)
        normal = -side * canvas.world[:3, axis]
        _view().clip_planes = [(*normal, -normal @ canvas.to_world(end))] * 6
    _view().view_distance *= 1 + 1e-6  # Solid shading keeps its smoothed picture until the view moves.
    context.area.tag_redraw()
