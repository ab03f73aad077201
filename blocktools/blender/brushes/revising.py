"""What all changes of selected cells do alike."""

from collections.abc import Callable

from ...kit.findings import InputError, refusal
from ...levels.editing.clips import Clip
from ...levels.editing.drawing import Drawing
from ..data import changes
from ..data.stubs import Context, Result
from ..levels.canvas import Canvas, begin_stroke, finish_stroke, give_up_stroke, show_stroke
from ..operators.base import cancelled
from . import selected
from .aiming import LevelAction


def revise(context: Context, change: Callable[[Drawing], Clip]) -> Clip:
    """Change the level and write it. `change` returns what is then selected. Call it inside an undo step."""
    canvas = begin_stroke(context)
    try:
        clip = change(canvas.drawing)
        canvas.drawing.tidy()
        show_stroke(context, canvas)
        finish_stroke(context, canvas)
    except InputError:
        give_up_stroke(context)
        raise
    selected.select(canvas, canvas.drawing.found_again(clip))
    return clip


def selection_of(canvas: Canvas) -> Clip:
    if not len(clip := selected.selection(canvas)):
        raise refusal("no-piece", canvas.drawing.level.name, "No cell is selected.", "Click a piece, or drag a box.")
    return clip


class RevisingAction(LevelAction):
    """An undo step that leaves the kit alone, and so need not read it again."""

    bl_options = {"UNDO", "INTERNAL"}

    def execute(self, context: Context) -> Result:
        before = changes.data_blocks()
        has_run = self._has_run(context)
        context.area.tag_redraw()
        return {"FINISHED"} if has_run else cancelled(before)
