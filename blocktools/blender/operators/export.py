"""Exporting from the panel, from File > Export and from a collection."""

from pathlib import Path

import bpy
from bpy.types import Event, FileHandler, Menu

from ... import pipeline
from ...files.names import safe_name
from ...formats.registry import FORMATS
from ...kit.findings import InputError, counted
from ...settings import Settings
from .. import fields, state
from ..active import active_kit, export_settings
from ..paths import absolute, blend_folder, stored
from ..properties import Holder, settings_of
from ..read.kits import find_kits, kit_name, read_kit
from ..stubs import Context, Result, layout_of
from ..ui.export_panel import draw_export_options
from .base import Action, progress


def _export(context: Context, holder: Holder, **flags: bool) -> str:
    plan = export_and_show(context, holder, pipeline.plan_kit, **flags)
    folder, found = plan.settings.output, [counted(len(plan.findings), "finding")] if plan.findings else []
    summary = "; ".join([str(plan).replace(str(folder), stored(folder)), *plan.changes.lines(most=2), *found])
    state.state_of(context).summary = summary
    return summary


def export_and_show(context: Context, holder: Holder, planner: pipeline.Planner, **flags: bool) -> pipeline.Plan:
    """The findings go into the panel's list, also if they stop the export."""
    state.state_of(context).summary = ""
    try:
        with progress(context) as advance:
            kit = read_kit(holder)
            advance(0.5)
            (plan,) = pipeline.export([(kit, Settings.for_kit(kit, **flags))], planner)
    except InputError as error:
        state.show_findings(context, holder, error.findings)
        raise
    state.show_findings(context, holder, plan.findings)
    return plan


def _save_first(operator: Action) -> Result:
    operator.report({"WARNING"}, "Save the file, then export: the lock that keeps ids lies beside it")
    bpy.ops.wm.save_as_mainfile("INVOKE_DEFAULT")
    return {"CANCELLED"}


class Export(Action):
    """Check the kit, then write its files and its tag table"""

    bl_idname = "blocktools.export"
    bl_label = "Export"
    bl_options = {"REGISTER"}

    kit = fields.text("Kit", "The kit or collection, in place of the panel's", options={"SKIP_SAVE"})
    new_lock = fields.switch("New Lock", "Start the ids afresh", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        return self.execute(context) if blend_folder() else _save_first(self)

    def run(self, context: Context) -> str:
        return _export(context, find_kits(self.kit)[0] if self.kit else active_kit(context), new_lock=self.new_lock)


class ExportAs(Action):
    """Export the kit to a place that you choose. The place is saved with the kit, for later exports and for builds"""

    bl_idname = "blocktools.export_as"
    bl_label = "Export Kit"
    bl_options = {"UNDO"}

    filepath = fields.text("File", "The kit's .glb. Its other files go beside it", subtype="FILE_PATH")
    filter_glob = fields.text("Filter Glob", "", default="*.glb", options={"HIDDEN"})
    collection = fields.text("Collection", "", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        if not blend_folder():
            return _save_first(self)
        self.filepath = str(_exported_file(active_kit(context)))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        is_exporter = context.space_data.type == "PROPERTIES"
        draw_export_options(layout_of(self), settings_of(context.collection if is_exporter else active_kit(context)))

    def run(self, context: Context) -> str:
        holder = bpy.data.collections[self.collection] if self.collection else active_kit(context)
        settings, path = settings_of(holder), absolute(self.filepath)
        before = settings.name, settings.lock, settings.output, settings.is_kit
        name = path.stem if path.suffix.lower() == ".glb" else path.name
        if name != safe_name(kit_name(holder)):  # The kit takes the file's name, and keeps its ids.
            if (old := export_settings(holder)) and old.lock.exists():
                settings.lock = stored(old.lock)
            settings.name = name
        settings.output, settings.is_kit = stored(path.parent), settings.is_kit or bool(self.collection)
        try:
            return _export(context, holder)
        except InputError:
            settings.name, settings.lock, settings.output, settings.is_kit = before
            raise


class CollectionExporter(FileHandler):
    bl_idname = "IO_FH_blocktools"
    bl_label = "blocktools Kit"
    bl_export_operator = ExportAs.bl_idname
    bl_file_extensions = ".glb"

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return False


def _exported_file(kit: Holder) -> Path:
    settings = export_settings(kit)
    return (settings.output if settings else Path()) / f"{safe_name(kit_name(kit))}.glb"


def _menu_item(menu: Menu, _: Context) -> None:
    labels = ", ".join(each.label for each in FORMATS.values())
    layout_of(menu).operator(ExportAs.bl_idname, text=f"blocktools Kit ({labels})")


def register() -> None:
    bpy.types.TOPBAR_MT_file_export.append(_menu_item)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_menu_item)
