"""Exporting from the panel, from File > Export and from a collection."""

from pathlib import Path

import bpy
from bpy.types import Event, FileHandler, Menu

from ...files.names import safe_name
from ...formats.registry import FORMATS
from ...kit.findings import InputError
from ..data import fields
from ..data.paths import absolute, blend_folder, stored
from ..data.properties import Holder, settings_of
from ..data.stubs import Context, Result, layout_of
from ..read.active import active_kit, export_settings
from ..read.kits import find_kits, kit_name
from ..widgets.export_options import draw_export_options
from ..workspace import state
from .base import Action
from .exporting import Exporting, save_first


class Export(Exporting):
    """Check the kit, then write its files and its tag table"""

    bl_idname = "blocktools.export"
    bl_label = "Export"
    bl_options = {"REGISTER"}

    def run(self, context: Context) -> str:
        self.export(context, self.holder(context))
        return state.state_of(context).summary


class ExportAs(Exporting):
    """Export the kit to a place that you choose. The place is saved with the kit, for later exports and for builds"""

    bl_idname = "blocktools.export_as"
    bl_label = "Export Kit"
    bl_options = {"UNDO"}

    filepath = fields.text("File", "The kit's .glb. Its other files go beside it", subtype="FILE_PATH")
    filter_glob = fields.text("Filter Glob", "", default="*.glb", options={"HIDDEN"})
    collection = fields.text("Collection", "", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        if not blend_folder():
            return save_first(self)
        self.filepath = str(_exported_file(active_kit(context)))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        is_exporter = context.space_data.type == "PROPERTIES"
        draw_export_options(layout_of(self), settings_of(context.collection if is_exporter else active_kit(context)))
        if not is_exporter:
            layout_of(self).prop(self, "overwrite")

    def holder(self, context: Context) -> Holder:
        return bpy.data.collections[self.collection] if self.collection else active_kit(context)

    def run(self, context: Context) -> str:
        holder = self.holder(context)
        settings = settings_of(holder)
        path = absolute(self.filepath)
        before = settings.name, settings.lock, settings.output, settings.is_kit
        name = path.stem if path.suffix.lower() == ".glb" else path.name
        if name != safe_name(kit_name(holder)):  # The kit takes the file's name, and keeps its ids.
            if (old := export_settings(holder)) and old.lock.exists():
                settings.lock = stored(old.lock)
            settings.name = name
        settings.output = stored(path.parent)
        settings.is_kit = settings.is_kit or bool(self.collection)
        try:
            self.export(context, holder)
            return state.state_of(context).summary
        except InputError:
            settings.name, settings.lock, settings.output, settings.is_kit = before
            raise


class SettleCopy(Action):
    """Say whether this copy of a file exports when it is saved, as its original does"""

    bl_idname = "blocktools.settle_copy"
    bl_label = "Export on Save"
    bl_options = {"UNDO", "INTERNAL"}

    kit = fields.text("Kit", "")
    exports = fields.switch("Exports", "")

    def run(self, context: Context) -> str:
        settings_of(find_kits(self.kit)[0]).export_on_save = self.exports  # That makes this file the exporting one.
        return "The next save exports" if self.exports else "Export on Save is off"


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
