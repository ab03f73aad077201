"""Selecting cells of a level, and what is done to them at once."""

from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import Event

from ...base.arrays import Array
from ...kit import naming
from ...kit.findings import InputError, counted, refusal
from ...levels import level_text
from ...levels.editing import selecting, strokes
from ...levels.editing.clips import NOTHING, Clip, Kind
from ...levels.editing.drawing import Drawing
from ...levels.editing.stamps import as_level
from ..data import changes, fields
from ..data.stubs import Context, Result
from ..levels.canvas import Canvas, begin_stroke, canvas_of, finish_stroke, give_up_stroke, show_stroke
from ..levels.following_pieces import note_pieces, used_pieces, words_of
from ..levels.prop_objects import table_of, table_text
from ..operators.base import cancelled
from ..read.active import active_kit, active_settings
from ..read.kits import families_by_source
from ..workspace.mouse import mouse_of
from . import ghost, palette, selected
from .aiming import CANCELS, LevelAction, aim_of, cell_in_plane, is_release, plane_of, readout, rise
from .pointing import LEVEL_TOOL
from .prop_stroke import spot_at
from .settings import brush_of

_DRAG = 6  # Pixels, from which a click is a drag.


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


class _RevisingAction(LevelAction):
    """An undo step that leaves the kit alone, and so need not read it again."""

    bl_options = {"UNDO", "INTERNAL"}

    def execute(self, context: Context) -> Result:
        before = changes.data_blocks()
        has_run = self._has_run(context)
        context.area.tag_redraw()
        return {"FINISHED"} if has_run else cancelled(before)


class SelectCells(LevelAction):
    """Click for all that is connected, Alt+click for one piece, or drag a box. Shift adds, and Ctrl takes away"""

    bl_idname = "blocktools.select_cells"
    bl_label = "Select Cells"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        try:
            self.canvas = canvas_of(context)
        except InputError as error:
            self.failed(context, error)
            return {"CANCELLED"}
        if (aim := aim_of(context, event, self.canvas)) is None:
            return {"CANCELLED"}
        self.aim = aim
        self.last = aim.free
        self.pressed_at = mouse_of(event)
        self.is_a_drag = False
        self.depth = 0.0
        self.adds, self.subtracts, self.is_single = event.shift, event.ctrl, event.alt or event.ctrl
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        context.area.tag_redraw()
        if event.type in CANCELS:
            ghost.hide()
            return {"CANCELLED"}
        self.is_a_drag |= bool(np.abs(mouse_of(event) - self.pressed_at).max() > _DRAG)
        self.depth -= rise(event)
        if (cell := cell_in_plane(context, event, self.canvas, self.aim)) is not None:
            self.last = cell
        first, last = self._box()
        if self.is_a_drag:
            ghost.show(
                self.canvas, [(ghost.box(first, last, ghost.SELECTED), 0 * last)], readout(first, last), mouse_of(event)
            )
        if not is_release(event):
            return {"RUNNING_MODAL"}
        found = selecting.in_sight(
            self._boxed(first, last) if self.is_a_drag else self._clicked(context), plane_of(context)
        )
        before = selected.selection(self.canvas)
        selected.select(
            self.canvas, before.without(found) if self.subtracts else before.joined(found) if self.adds else found
        )
        ghost.hide()
        return {"FINISHED"}

    def _box(self) -> tuple[Array, Array]:
        """Return the corners of all that stands on the dragged ground. With nothing there, it is that ground itself."""
        aim = self.aim
        drawing = self.canvas.drawing
        first, last = aim.free.copy(), self.last.copy()
        if aim.normal[2] > 0:
            last[2] = max(drawing.extent[1][2] - (not drawing.level.props), first[2])
        if aim.normal[2] <= 0 or not drawing.has_any_in(first, last):
            first[aim.axis] = last[aim.axis] = aim.cell[aim.axis]
        return first - aim.normal * round(self.depth), last

    def _boxed(self, first: Array, last: Array) -> Clip:
        drawing = self.canvas.drawing
        low, high = drawing.extent
        ends = np.sort([first, last], axis=0)
        props = drawing.props.take(first, last)
        if (ends[1] < low).any() or (ends[0] >= high).any():
            return props
        first, last = ends.clip(low, high - 1)
        return drawing.take(strokes.cells_in_box(first, last, drawing.level.name)).joined(props)

    def _clicked(self, context: Context) -> Clip:
        drawing = self.canvas.drawing
        if self.aim.content is None:
            return NOTHING
        if not self.is_single:
            return selecting.connected(drawing, self.aim, plane_of(context))
        return drawing.take(self.aim.cell[None]).with_only(self.aim.content)


class SelectAllCells(LevelAction):
    """Select all cells that are in sight, or none"""

    bl_idname = "blocktools.select_all_cells"
    bl_label = "Select All"
    bl_options = {"INTERNAL"}

    how = fields.text("How", "ALL or NONE", default="ALL")

    def run(self, context: Context) -> None:
        canvas = canvas_of(context)
        selected.select(
            canvas, selecting.in_sight(canvas.drawing.take_all(), plane_of(context)) if self.how == "ALL" else NOTHING
        )
        context.area.tag_redraw()


class CopyCells(LevelAction):
    """Copy the selected cells, to paste them into this level or another"""

    bl_idname = "blocktools.copy_cells"
    bl_label = "Copy"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> str:
        selected.memory.clipboard = selection_of(canvas_of(context))
        return f"Copied {counted(len(selected.memory.clipboard), 'piece')}"


class DeleteCells(_RevisingAction):
    """Delete the selected cells"""

    bl_idname = "blocktools.delete_cells"
    bl_label = "Delete"

    how = fields.text("How", "CUT puts them on the clipboard", options={"SKIP_SAVE"})

    def run(self, context: Context) -> str:
        clip = selection_of(canvas_of(context))

        def remove(drawing: Drawing) -> Clip:
            drawing.remove(clip)
            return NOTHING

        revise(context, remove)
        if self.how == "CUT":
            selected.memory.clipboard = clip
        return f"{'Cut' if self.how == 'CUT' else 'Deleted'} {counted(len(clip), 'piece')}"


class ReplacePieces(_RevisingAction):
    """Put the piece in hand in place of all like the one under the mouse: in the selection, or else in the level"""

    bl_idname = "blocktools.replace_pieces"
    bl_label = "Replace All"

    old = fields.text("Piece", "The tag of the piece to replace", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        try:
            canvas = canvas_of(context)
            turner = canvas.drawing.forms.turner
            aim = aim_of(context, event, canvas)
            self.old = "".join(turner.tags_in(aim.content)[-1:]) if aim and aim.content else ""
            if canvas.drawing.level.props and (spot := spot_at(context, event, canvas)) and spot.prop:
                self.old = turner.tag_of(spot.prop)
        except InputError as error:
            self.failed(context, error)
            return {"CANCELLED"}
        return self.execute(context)

    def run(self, context: Context) -> str:
        canvas = canvas_of(context)
        new = palette.held_keys(context, canvas.stock)[0]
        if not self.old or new not in canvas.stock.offered:
            raise refusal("no-piece", self.bl_label, "It needs two pieces.", "Hold one, and point at the other.")
        chosen = selected.selection(canvas)
        among = chosen or selecting.in_sight(canvas.drawing.take_all(), plane_of(context))
        turner = canvas.drawing.forms.turner
        count = sum(len(cells) for kind, cells in among.parts() if self.old in turner.tags_in(kind.content))

        def replace(drawing: Drawing) -> Clip:
            replaced = drawing.replace(among, self.old, new)
            return replaced if chosen else NOTHING

        revise(context, replace)
        return f"Replaced {counted(count, 'piece')} in the {'selection' if chosen else 'level'}"


class NameCells(_RevisingAction):
    """Give the selected cells a name, properties or a scene, which makes each a node of its own in the game"""

    bl_idname = "blocktools.name_cells"
    bl_label = "Name and Properties"

    name = fields.text("Name", "That of its node in the game", options={"SKIP_SAVE"})
    table = fields.text("Properties", "For the game, as in: locked = true", options={"SKIP_SAVE"})
    scene = fields.text("Scene", "What stands in its place in Godot, as in: res://door.tscn", options={"SKIP_SAVE"})
    parts = fields.switch("Parts", "It brings the piece's parts", default=True, options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        try:
            entry = selection_of(canvas_of(context)).kinds[0].content.entry
        except InputError as error:
            self.failed(context, error)
            return {"CANCELLED"}
        self.name, self.table, self.scene, self.parts = (
            entry.name,
            table_text(entry.properties),
            entry.scene,
            entry.parts,
        )
        return self.ask(context)

    def run(self, context: Context) -> None:
        try:
            given = {"name": self.name.strip(), "properties": table_of(self.table), "scene": self.scene.strip()}
        except ValueError:
            raise refusal(
                "bad-value", self.bl_label, "The properties cannot be read.", "Write them as in: gold = 50"
            ) from None
        details = {key: each for key, each in given.items() if each} | ({} if self.parts else {"parts": False})
        canvas = canvas_of(context)
        turner = canvas.drawing.forms.turner
        clip, _ = selection_of(canvas).split()

        def named(kind: Kind) -> Kind:
            return kind._replace(content=turner.with_details(kind.content, details))

        revise(context, lambda drawing: drawing.change(clip, named))


class MakeStamp(_RevisingAction):
    """Keep the selected cells under a name, and take them in hand. The picker offers them from now on"""

    bl_idname = "blocktools.make_stamp"
    bl_label = "Make Stamp"
    bl_property = "name"

    name = fields.text("Name", "What the picker calls it", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        self.name = naming.unique("stamp", active_settings(context).stamps.__contains__)
        return self.ask(context)

    def run(self, context: Context) -> str:
        canvas = canvas_of(context)
        stamps = active_settings(context).stamps
        level = as_level(selection_of(canvas), canvas.drawing)
        name = naming.unique(self.name.strip() or "stamp", stamps.__contains__)
        stamp = stamps.add()
        stamp.name = name
        stamp.text = level_text(level)
        families = families_by_source(active_kit(context))
        note_pieces(stamp, used_pieces(stamp, words_of(level, canvas.stock.palette), canvas.stock, families))
        palette.offer(context, canvas.stock)
        palette.hold(context, [palette.STAMP + name])
        brush_of(context).orient(0)
        selected.select(canvas, NOTHING)
        bpy.ops.wm.tool_set_by_id(name=LEVEL_TOOL, space_type="VIEW_3D")
        return f'Made the stamp "{name}"'


class RemoveStamp(_RevisingAction):
    """Forget the stamp in hand. What was drawn with it stays"""

    bl_idname = "blocktools.remove_stamp"
    bl_label = "Remove Stamp"

    def run(self, context: Context) -> None:
        stamps = active_settings(context).stamps
        if (index := stamps.find(brush_of(context).tag.removeprefix(palette.STAMP))) >= 0:
            stamps.remove(index)
        palette.offer(context, canvas_of(context).stock)
