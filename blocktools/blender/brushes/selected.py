"""The cells that are selected, and the clipboard.

A selection is kept under its level's text as it then was, so Undo brings back the one from before a move.
"""

from dataclasses import dataclass, field

from ...levels.editing.clips import NOTHING, Clip
from ..levels.canvas import Canvas
from . import ghost

_MOST_KEPT = 32


@dataclass
class _Memory:
    selections: dict[object, tuple[Clip, ghost.Figure]] = field(default_factory=dict)
    clipboard: Clip = NOTHING


memory = _Memory()


def selection(canvas: Canvas) -> Clip:
    """Return the selection of the canvas, and show it."""
    clip, figure = memory.selections.get(canvas.reading.edition, (NOTHING, None))
    ghost.show_selection(canvas, figure)
    return clip


def select(canvas: Canvas, clip: Clip) -> None:
    kept = memory.selections
    kept.pop(canvas.reading.edition, None)
    if len(clip):
        kept[canvas.reading.edition] = clip, ghost.outline(clip, ghost.SELECTED)
    if len(kept) > _MOST_KEPT:
        del kept[next(iter(kept))]
    selection(canvas)


def forget() -> None:
    memory.selections.clear()
    ghost.forget()


unregister = forget
