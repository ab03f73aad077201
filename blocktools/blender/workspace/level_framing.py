"""Bringing a level into view."""

import numpy as np
from bpy.types import Collection

from ...base.arrays import BOX_CORNERS, run_bounds
from ..data.properties import settings_of
from ..data.stubs import Context
from ..levels.listed import kit_of, object_of
from ..levels.reading import reading_of
from ..read.families import world_of
from .framing import frame, show_textures

_ROOM_TO_START = np.array([(-4, -8, 0), (8, 0, 0)])  # In cells: what is shown of an empty level.


def frame_level(context: Context, level: Collection) -> None:
    obj = object_of(level)
    reading = reading_of(level)
    if obj is None or reading.points is None:
        return
    cell = reading.layout.size.max() if reading.layout else settings_of(kit_of(level)).style.unit
    is_empty = not len(reading.points.positions)
    places = cell * _ROOM_TO_START if is_empty else reading.points.positions
    low, high = run_bounds(places, np.array([0, len(places)]))
    world = np.array(world_of(obj))
    corners = np.where(BOX_CORNERS, high, low) @ world[:3, :3].T + world[:3, 3]
    show_textures(context)
    frame(context, corners.min(axis=0) - cell, corners.max(axis=0) + cell, anew=is_empty)
