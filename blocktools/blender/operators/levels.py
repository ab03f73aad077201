"""The buttons of the Level page."""

from functools import partial

import numpy as np
from bpy.types import Collection, Event

from ...kit.findings import InputError, counted, refusal, suggestion
from ...levels import level_text
from ...levels.building.checks import track_warnings
from ...levels.editing.gathering import gather, is_plain
from ...levels.exporting import plan_with_levels
from ..data import changes, fields
from ..data.options import RELATIVE
from ..data.paths import absolute, blend_folder, stored
from ..data.properties import Holder, level_settings
from ..data.stubs import Context, Result, marks
from ..levels import version_2
from ..levels.exporting import job_for, ticked_levels
from ..levels.list_editing import add_empty_level, add_level, duplicate_level, new_text, remove_level, switch_to
from ..levels.listed import active_level, levels_of, name_of, object_of
from ..levels.losses import losses
from ..levels.new_levels import numbered_name
from ..levels.placed import pieces_by_tag, placed_pieces, selected_levels
from ..levels.sources import file_of
from ..levels.updating import update
from ..read.active import active_kit, active_settings
from ..read.kits import contents_of, kit_name
from ..workspace import state
from ..workspace.level_framing import frame_level
from .base import Action, ListingAction, needs_object_mode, progress
from .exporting import Exporting


class NewLevel(Action):
    """Add an empty level to the list, in a new text"""

    bl_idname = "blocktools.new_level"
    bl_label = "New Level"
    may_change_pieces = False
    obstacle = staticmethod(needs_object_mode)

    def run(self, context: Context) -> str:
        return f"Added {name_of(add_empty_level(context, active_kit(context)))}"


class OpenLevel(ListingAction):
    """Add a map or a level file to the list. It stays in its file"""

    bl_idname = "blocktools.open_level"
    bl_label = "Open Level"
    may_change_pieces = False
    bl_options = {"UNDO"}
    obstacle = staticmethod(needs_object_mode)

    filepath = fields.text("File", "A map or a level file", subtype="FILE_PATH", options={"SKIP_SAVE", *RELATIVE})
    filter_glob = fields.text("Filter Glob", "", default="*.toml;*.txt;*.map", options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> str:
        path = absolute(self.filepath)
        kit = active_kit(context)
        if not path.is_file():
            raise refusal("missing-file", path, "There is no such file.", "Choose a map or a level file.")
        changes.note_everything()
        listed = (level for level in levels_of(kit) if file_of(level_settings(level)) == path)
        return _build(self, context, next(listed, None) or add_level(context, kit, path.stem, stored(path)))


class _OnLevel(ListingAction):
    may_change_pieces = False

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        has_level = levels_of(active_kit(context)) or version_2.has_unlisted_levels()
        return needs_object_mode(context) if has_level else "Choose a map or a level file first, or draw a level"

    def run(self, context: Context) -> str:
        return self.run_on(context, _chosen(context, active_kit(context)))

    def run_on(self, context: Context, level: Collection) -> str:
        raise NotImplementedError


class DuplicateLevel(_OnLevel):
    """Add a copy of this level, in a text of its own"""

    bl_idname = "blocktools.duplicate_level"
    bl_label = "Duplicate Level"

    def run_on(self, context: Context, level: Collection) -> str:
        return f"Added {name_of(duplicate_level(context, level))}"


class RemoveLevel(_OnLevel):
    """Take this level out of the list and the scene. Its text or file stays, and so do its exported files"""

    bl_idname = "blocktools.remove_level"
    bl_label = "Remove Level"

    def run_on(self, context: Context, level: Collection) -> str:
        name = name_of(level)
        remove_level(context, level)
        return f"Removed {name}"


class BuildLevel(_OnLevel):
    """Bring the level into view as it is written now, or say what is wrong with it"""

    bl_idname = "blocktools.build_level"
    bl_label = "Build Level"

    def run_on(self, context: Context, level: Collection) -> str:
        changes.note_everything()
        return _build(self, context, level)


def _build(operator: Action, context: Context, level: Collection) -> str:
    with progress(context):
        reading = update(level)
    switch_to(context, level)
    if (obj := object_of(level)) and not obj.visible_get() and obj.name in context.view_layer.objects:
        obj.hide_viewport = False
        obj.hide_set(False)
    if reading.problem:
        raise InputError(reading.problem)
    state.forget(context)
    frame_level(context, level)
    operator.warn(track_warnings(reading.layout) if reading.layout else ())
    layout = reading.layout
    count = int((layout.whole_grid >= 0).sum()) + sum(bool(prop.piece) for prop in layout.level.props) if layout else 0
    return f"{name_of(level)}: {counted(count, 'placed piece')}"


def _chosen(context: Context, kit: Holder, name: str = "") -> Collection:
    """Return the kit's level of that name, or else the panel's."""
    by_name = {name_of(level): level for level in levels_of(kit)}
    if name and by_name and name not in by_name:
        raise refusal("unknown-level", kit_name(kit), f'The kit has no level "{name}".', suggestion(name, by_name))
    if (level := by_name.get(name) or active_level(context, kit)) is None:
        raise refusal("empty-level", kit_name(kit), "The kit has no level.", "Draw one, or choose its file.")
    return level


class _ExportingLevels(Exporting):
    bl_options = {"REGISTER"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if blend_folder() else "Save the file first: the lock that keeps ids lies beside it"


class ExportLevel(_ExportingLevels):
    """Export the kit, and beside it this level's models and JSON"""

    bl_idname = again = "blocktools.export_level"
    bl_label = "Export Level"

    level = fields.text("Level", "Its name, in place of the panel's level", options={"SKIP_SAVE", "HIDDEN"})

    def run(self, context: Context) -> str:
        kit = self.holder(context)
        job = job_for(_chosen(context, kit, self.level), may_be_empty=False)
        plan = self.export(context, kit, partial(plan_with_levels, jobs=[job]))
        return f"{plan.summaries[0]} in {stored(plan.settings.output)}"


class ExportLevels(_ExportingLevels):
    """Export the kit, and beside it each level that is ticked in the list"""

    bl_idname = again = "blocktools.export_levels"
    bl_label = "Export All"

    def run(self, context: Context) -> str:
        kit = self.holder(context)
        jobs = [job_for(level, may_be_empty=True) for level in ticked_levels(kit)]
        plan = self.export(context, kit, partial(plan_with_levels, jobs=jobs))
        return f"{kit_name(kit)} and {counted(len(plan.summaries), 'level')} in {stored(plan.settings.output)}"


class WriteMap(ListingAction):
    """Make a new level of the selected copies of pieces, together with a selected level"""

    bl_idname = "blocktools.write_map"
    bl_label = "Map from Selection"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_object_mode(context) if context.selected_objects else "Select the pieces that you have placed"

    def run(self, context: Context) -> str:
        kit = active_kit(context)
        style = active_settings(context).style
        objects = sorted(context.selected_objects, key=lambda obj: obj.name)
        pieces = pieces_by_tag(kit)
        original = next(iter(selected_levels(objects).values()), None)
        origin = np.array(original.instance_offset if original else (0, 0, 0))
        placed = list(placed_pieces(objects, pieces, origin))
        if not placed:
            remedy = "Place copies (Alt+D) outside the kit's collection, and select those."
            raise refusal("no-piece", kit_name(kit), "No copy of a piece is selected.", remedy)
        names, tags, poses, _ = zip(*placed)
        gathered = gather(numbered_name("map"), names, tags, np.array(poses), style.unit, style.origin)
        lost = losses(objects, placed, pieces)
        copies = {each.copy for each in placed if each.copy and each.copy.name == each.name}  # Not those of instances.
        for obj in copies.intersection(contents_of(kit).objects):
            marks(obj).blocktools_skip = True  # A copy that was placed inside the kit is no piece.
        if is_plain(gathered):
            text = new_text(f"{gathered.name}.txt", gathered.layers[0].map.text())
        else:
            text = new_text(f"{gathered.name}.toml", level_text(gathered))
        add_level(context, kit, gathered.name, text, origin.tolist())
        state.show_findings(context, kit, lost)
        if lost and not (self.is_by_hand and state.turn_to_findings(context)):
            self.warn(lost)
        return f"Wrote {counted(len(placed), 'piece')} to the text {text.name}"
