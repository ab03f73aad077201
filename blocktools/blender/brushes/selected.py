"""The cells that are selected.

A selection is kept under its level's text as it then was, so Undo brings back the one from before a move.
"""

from ...levels.editing.clips import NOTHING, Clip
from ..levels.canvas import Canvas
from . import ghost

_MOST_KEPT = 32

_selections: dict[object, tuple[Clip, ghost.Figure]] = {}


def selection(canvas: Canvas) -> Clip:
    """Return the selection of the canvas, and show it."""
    clip, figure = _selections.get(canvas.reading.edition, (NOTHING, None))
    ghost.show_selection(canvas, figure)
    return clip


def select(canvas: Canvas, clip: Clip) -> None:
    _selections.pop(canvas.reading.edition, None)
    if len(clip):
        _selections[canvas.reading.edition] = clip, ghost.outline(clip, ghost.SELECTED)
    if len(_selections) > _MOST_KEPT:
        del _selections[next(iter(_selections))]
    selection(canvas)


def forget() -> None:
    _selections.clear()
    ghost.forget()


unregister = forget
