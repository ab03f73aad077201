"""Building, exporting and writing levels."""

from functools import partial
from pathlib import Path

import bpy
import numpy as np

from ...kit import naming
from ...kit.findings import counted, refusal
from ...levels import level_text
from ...levels.checks import track_warnings
from ...levels.exporting import plan_with_levels
from ...levels.gathering import gather, is_plain
from .. import state
from ..active import active_kit, active_settings
from ..operators.base import ListingAction, needs_object_mode, progress
from ..operators.exporting import Exporting
from ..paths import blend_folder, stored
from ..properties import settings_of
from ..read.kits import contents_of, kit_name
from ..stubs import Context, marks
from .losses import losses
from .placed import placed_pieces
from .showing import frame_level, show_level
from .sources import chosen_level, name_of, pieces_by_tag


class BuildLevel(ListingAction):
    """Show the level in the scene as instances of the kit's pieces, or bring it up to date"""

    bl_idname = "blocktools.build_level"
    bl_label = "Build Level"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_object_mode(context) if name_of(active_settings(context)) else "Choose a map or a level file first"

    def run(self, context: Context) -> str:
        with progress(context):
            collection, layout = show_level(context.scene, active_kit(context))
        state.forget(context)
        frame_level(context, collection, layout)
        self.warn(track_warnings(layout))
        return f"{collection.name}: {counted(len(layout.variants), 'placed piece')}"


class ExportLevel(Exporting):
    """Export the kit, and beside it the level's models and JSON"""

    bl_idname = "blocktools.export_level"
    bl_label = "Export Level"
    bl_options = {"REGISTER"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if blend_folder() else "Save the file first: the lock that keeps ids lies beside it"

    def run(self, context: Context) -> str:
        if not name_of(chosen := settings_of(holder := self.holder(context))):
            raise refusal("empty-level", kit_name(holder), "The kit has no level.", "Draw one, or choose its file.")
        planner = partial(plan_with_levels, readers=[partial(chosen_level, chosen)], bake=chosen.bake)
        plan = self.export(context, holder, planner)
        return f"{plan.summaries[0]} in {stored(plan.settings.output)}"


class WriteMap(ListingAction):
    """Write the selected copies of pieces, and any selected built level, as a map in a new text"""

    bl_idname = "blocktools.write_map"
    bl_label = "Map from Selection"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_object_mode(context) if context.selected_objects else "Select the pieces that you have placed"

    def run(self, context: Context) -> str:
        kit, settings = active_kit(context), active_settings(context)
        objects, pieces = sorted(context.selected_objects, key=lambda obj: obj.name), pieces_by_tag(kit)
        placed = list(placed_pieces(objects, pieces))
        if not placed:
            remedy = "Place copies (Alt+D) outside the kit's collection, and select those."
            raise refusal("no-piece", kit_name(kit), "No copy of a piece is selected.", remedy)
        names, tags, poses, _ = zip(*placed)
        level = gather("map", names, tags, np.array(poses), settings.style.unit, settings.style.origin)
        taken = {Path(text.name).stem for text in bpy.data.texts}
        level.name = naming.unique("map1", taken.__contains__)
        is_map = is_plain(level)
        text = bpy.data.texts.new(level.name + (".txt" if is_map else ".toml"))
        text.from_string(level.layers[0].map.text() if is_map else level_text(level))
        settings.level_source, settings.level_text = "TEXT", text
        for obj in set(contents_of(kit).objects) & {each.copy for each in placed} & set(objects):
            marks(obj).blocktools_skip = True  # A copy that was placed inside the kit is no piece.
        state.show_findings(context, kit, lost := losses(objects, placed, pieces))
        if lost and not (self.is_by_hand and state.turn_to_findings(context)):
            self.warn(lost)
        return f"Wrote {counted(len(placed), 'piece')} to the text {text.name}"
