"""Copying, deleting, replacing and naming the selected cells."""

from bpy.types import Event

from ...kit.findings import InputError, counted, refusal
from ...levels.editing import selecting
from ...levels.editing.clips import NOTHING, Clip, Kind
from ...levels.editing.drawing import Drawing
from ..data import fields
from ..data.stubs import Context, Result
from ..levels.canvas import canvas_of
from ..levels.prop_objects import table_of, table_text
from . import clipboard, palette, selected
from .aiming import LevelAction, aim_of, plane_of
from .prop_stroke import spot_at
from .revising import RevisingAction, revise, selection_of


class CopyCells(LevelAction):
    """Copy the selected cells, to paste them into this level or another"""

    bl_idname = "blocktools.copy_cells"
    bl_label = "Copy"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> str:
        canvas = canvas_of(context)
        clip = selection_of(canvas)
        clipboard.put(context, canvas, clip)
        return f"Copied {counted(len(clip), 'piece')}"


class DeleteCells(RevisingAction):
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
            clipboard.put(context, canvas_of(context), clip)
        return f"{'Cut' if self.how == 'CUT' else 'Deleted'} {counted(len(clip), 'piece')}"


class ReplacePieces(RevisingAction):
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


class NameCells(RevisingAction):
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
