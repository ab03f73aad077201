"""The first panel: from a source to an export."""

from bpy.types import Collection, Menu, UILayout

from ...blocks.block_set import Grid, Style
from ...sources.registry import kind_of
from ..active import active_kit, active_settings
from ..properties import KitSettings, settings_of
from ..read.kits import kit_name, marked_kits
from ..state import state_of
from ..stubs import Context, layout_of
from .sidebar import SidebarPanel, draw_options, labelled, set_arguments
from .text import paragraph

_FIRST_STEPS = (
    "Choose an atlas or a block set, then Generate. With none, you get a sample. Or model pieces named like WallA1."
)


class BLOCKTOOLS_MT_kits(Menu):
    """Choose the kit to work on, or start another"""

    bl_label = "Kits"

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        for kit in marked_kits():
            button = layout.operator("blocktools.choose_kit", text=kit_name(kit), icon="OUTLINER_COLLECTION")
            set_arguments(button, collection=kit.name)
        layout.separator()
        layout.operator("blocktools.new_kit", icon="ADD")
        layout.operator("blocktools.mark_kit", icon="CHECKMARK")


class BLOCKTOOLS_PT_kit(SidebarPanel):
    bl_label = "Kit"
    bl_order = 0

    def fill(self, layout: UILayout, context: Context) -> None:
        kit = active_kit(context)
        settings, is_marked = settings_of(kit), isinstance(kit, Collection)
        layout.menu(
            "BLOCKTOOLS_MT_kits",
            text=kit_name(kit) if is_marked else "The whole scene",
            icon="OUTLINER_COLLECTION" if is_marked else "SCENE_DATA",
        )
        if not isinstance(kit, Collection) or not (settings.blocks or kit.objects):
            paragraph(layout.box(), _FIRST_STEPS)
        layout.prop(settings, "source", text="", placeholder="Atlas or block set")
        if kind_of(settings.source) == "grid image":
            draw_grid(layout, settings)
        column = layout.column()
        column.scale_y = 1.3
        column.operator("blocktools.generate", icon="MESH_CUBE")
        column.operator("blocktools.export", icon="EXPORT")
        if summary := state_of(context).summary:
            paragraph(layout, summary, icon="CHECKMARK")


def draw_grid(layout: UILayout, settings: KitSettings) -> None:
    column = labelled(layout).column(align=True)
    column.prop(settings, "tile", index=0, text="Tile Width")
    column.prop(settings, "tile", index=1, text="Height")
    draw_options(column, settings, Grid, "tile")


class BLOCKTOOLS_PT_atlas(SidebarPanel):
    bl_label = "Atlas and Size"
    bl_order = 30
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = active_settings(context)
        is_on_a_grid = not settings.atlas or kind_of(settings.atlas) == "grid image"
        is_shown_above = bool(settings.atlas) and settings.atlas == settings.source
        if settings.blocks and is_on_a_grid and not is_shown_above:
            draw_grid(layout, settings)
        layout.operator("blocktools.reload_atlas", icon="FILE_REFRESH")
        draw_options(layout, settings, Style)
