"""The export settings, which are saved with the kit."""

from typing import Any

from bpy.types import Panel

from ..active import active_kit
from ..context import Context
from ..properties import KitSettings, settings_of
from ..read.kits import kit_name
from .sidebar import SidebarPanel, labelled


def draw_export_options(layout: Any, settings: KitSettings) -> None:
    layout.label(text="Formats")
    layout.row(align=True).prop(settings, "format")
    layout.label(text="Tag Table as Code")
    layout.grid_flow(columns=2, even_columns=True, row_major=True, align=True).prop(settings, "table")
    layout.label(text="File Names")
    layout.row(align=True).prop(settings, "file_names", expand=True)
    column = layout.column()
    for key in ("unlit", "fix", "locked"):
        column.prop(settings, key)


class BLOCKTOOLS_PT_export(SidebarPanel):
    bl_label = "Export Settings"
    bl_order = 45
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Context) -> None:
        kit = active_kit(context)
        settings, name = settings_of(kit), kit_name(kit)
        labelled(layout).prop(settings, "name", placeholder=name)
        for key, label, default in (("output", "Folder", f"//build/{name}"), ("lock", "Lock", f"//{name}.lock.json")):
            column = layout.column(align=True)
            column.label(text=label)
            column.prop(settings, key, text="", placeholder=default)
        draw_export_options(layout, settings)


class BLOCKTOOLS_PT_collection(Panel):
    """The switch that marks a collection, in the Properties editor."""

    bl_label = "blocktools"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "collection"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.prop(settings_of(context.collection), "is_kit", text="This Collection Is a Kit")


CLASSES = (BLOCKTOOLS_PT_export, BLOCKTOOLS_PT_collection)
