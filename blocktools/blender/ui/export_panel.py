"""The export settings, which are saved with the kit."""

from bpy.types import Panel, UILayout

from ..data.properties import settings_of
from ..data.stubs import Context, layout_of
from ..read.active import active_kit, original_of
from ..read.kits import kit_name
from ..widgets.export_options import draw_export_options
from ..widgets.sidebar import SidebarPanel, labelled, set_arguments
from ..widgets.text import paragraph


def draw_copy_question(layout: UILayout, kit_name: str) -> None:
    for text, exports in (("Export from This File Too", True), ("Switch Export on Save Off", False)):
        set_arguments(layout.operator("blocktools.settle_copy", text=text), kit=kit_name, exports=exports)


class BLOCKTOOLS_PT_export(SidebarPanel):
    bl_label = "Export Settings"
    bl_order = 45
    pages = ("OUTPUT",)

    def fill(self, layout: UILayout, context: Context) -> None:
        kit = active_kit(context)
        settings = settings_of(kit)
        name = kit_name(kit)
        labelled(layout).prop(settings, "name", placeholder=name)
        for key, label, default in (("output", "Folder", f"//build/{name}"), ("lock", "Lock", f"//{name}.lock.json")):
            column = layout.column(align=True)
            column.label(text=label)
            column.prop(settings, key, text="", placeholder=default)
        draw_export_options(layout, settings)
        layout.prop(settings, "export_on_save")
        if original := original_of(settings):
            box = layout.box()
            paragraph(box, f"This is a copy of {original.name}.", icon="QUESTION")
            draw_copy_question(box, name)


class BLOCKTOOLS_PT_collection(Panel):
    """The switch that marks a collection, in the Properties editor."""

    bl_label = "blocktools"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "collection"

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.prop(settings_of(context.collection), "is_kit", text="This Collection Is a Kit")
