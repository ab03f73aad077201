"""Bringing new things into view."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from bpy.types import Area, Object
from mathutils import Euler

from ...base.arrays import BOX_CORNERS, Array
from ..data.stubs import Context, current

_FROM_THE_FRONT_AND_ABOVE = Euler((0.75, 0, 0.1)).to_quaternion()
_MARGIN = 0.95  # Of the view, the part that framed things may fill.


def view_rectangle(area: Area) -> Array:
    """Return the left, bottom, width and height of a 3D view in its window. In Quad View, that is all four together."""
    views = np.array([(each.x, each.y, each.width, each.height) for each in area.regions if each.type == "WINDOW"])
    low = views[:, :2].min(axis=0)
    high = (views[:, :2] + views[:, 2:]).max(axis=0)
    return np.concatenate([low, high - low])


def room_in(area: Area) -> Array:
    """Return the left, top, width and height of the part of a 3D view that no toolbar, header or sidebar covers."""
    is_overlapped = current().preferences.system.use_region_overlap
    sizes = {region.type: (region.width, region.height) for region in area.regions}
    left, right = (sizes[kind][0] * is_overlapped + 8 for kind in ("TOOLS", "UI"))
    top = (sizes["HEADER"][1] + sizes["TOOL_HEADER"][1]) * is_overlapped + 8
    width, height = view_rectangle(area)[2:]
    return np.array([left, top, width - left - right, height - top - 8]).clip(1)


def show_textures(context: Context) -> None:
    """Make Solid shading show textures, which it hides by default."""
    for _, space in _views(context):
        space.shading.color_type = "TEXTURE"


def frame_objects(context: Context, objects: Sequence[Object | None], anew: bool = False) -> None:
    """Bring blocks into view by their places, since each fills a cell around its own."""
    if places := [obj.location[:] for obj in objects if obj]:
        unit = max(np.abs(next(filter(None, objects)).bound_box).max(), 1e-4)
        frame(context, np.min(places, axis=0) - unit, np.max(places, axis=0) + unit, anew)


def frame(context: Context, low: Array, high: Array, anew: bool = False) -> None:
    """Bring a box into view. A view that shows it already stays as it is, unless it is to look at it `anew`."""
    corners = low + BOX_CORNERS * (high - low)
    for area, space in _views(context):
        view = space.region_3d
        if view.view_perspective == "CAMERA":
            continue
        view.view_rotation = _FROM_THE_FRONT_AND_ABOVE if anew else view.view_rotation
        room = room_in(area)
        size = view_rectangle(area)[2:]
        # What the room's middle and half its size are, for each unit of distance from the eye.
        slope = 72 / space.lens / max(size)
        middle = (room[:2] + room[2:] / 2 - np.divide(size, 2)) * (slope, -slope)
        half = room[2:] / 2 * slope
        axes = np.array(view.view_rotation.to_matrix())
        seen = (corners - view.view_location[:]) @ axes
        depths = view.view_distance - seen[:, 2:] * view.is_perspective
        if not anew and (np.abs(seen[:, :2] - middle * depths) <= half * depths).all():
            continue
        seen = (corners - (low + high) / 2) @ axes
        needed = float((np.abs(seen[:, :2]) / (half * _MARGIN) + seen[:, 2:] * view.is_perspective).max())
        view.view_distance = max(needed, 3 * float((high - low).min()) if anew else view.view_distance)
        view.view_location = ((low + high) / 2 - axes[:, :2] @ middle * view.view_distance).tolist()
        space.clip_end = max(space.clip_end, 3 * view.view_distance)


def _views(context: Context) -> Iterator[tuple[Area, Any]]:
    return (
        (area, area.spaces.active)
        for area in (context.screen.areas if context.screen else ())
        if area.type == "VIEW_3D"
    )
