"""Where the mouse is, and where it has been."""

import numpy as np
from bpy.types import Event

from ...base.arrays import Array


def mouse_of(event: Event) -> Array:
    return np.array([event.mouse_region_x, event.mouse_region_y])


def gesture_of(event: Event) -> Array:
    """Return the pixels by which two fingers have moved on a trackpad, to the right and upwards."""
    return np.array([event.mouse_x - event.mouse_prev_x, event.mouse_y - event.mouse_prev_y])


def spots_between(first: Array, last: Array, step: int) -> Array:
    """Return spots after `first` and up to `last`, at most `step` pixels apart, so that a fast stroke skips nothing."""
    return np.linspace(first, last, int(np.abs(last - first).max()) // step + 2)[1:]
