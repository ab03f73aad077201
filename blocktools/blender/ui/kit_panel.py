"""The first panel: from a source to an export."""

from bpy.types import Collection, Menu, PropertyGroup, UILayout

from ...blocks.block_set import Style
from ...sources.registry import kind_of
from ...tiles.grid import Grid
from ..data.properties import settings_of
from ..data.stubs import Context, layout_of
from ..read.active import active_kit, active_settings
from ..read.kits import kit_name, marked_kits
from ..widgets.sidebar import SidebarPanel, draw_options, labelled, set_arguments
from ..widgets.text import paragraph
from ..workspace import state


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
        settings = settings_of(kit)
        is_marked = isinstance(kit, Collection)
        layout.menu(
            "BLOCKTOOLS_MT_kits",
            text=kit_name(kit) if is_marked else "The whole scene",
            icon="OUTLINER_COLLECTION" if is_marked else "SCENE_DATA",
        )
        layout.prop(settings, "source", text="", placeholder="Atlas, pack or .toml")
        column = layout.column()
        column.scale_y = 1.2
        is_a_pack = settings.pack_root and settings.source == settings.loaded_source
        column.operator("blocktools.generate", text="Read Pack Again" if is_a_pack else None, icon="MESH_CUBE")
        row = column.row(align=True)
        row.operator("blocktools.check", icon="VIEWZOOM")
        row.operator("blocktools.export", icon="EXPORT")
        shown = state.state_of(context)
        count = len(state.findings) if state.is_checked(context) else 0
        paragraph(layout, shown.status, rows=2)
        column = layout.column(align=True)
        for pages in (state.PAGES[:3], state.PAGES[3:]):
            row = column.row(align=True)
            for page in pages:
                text = f"{count:,} found" if page == "Findings" and count else page
                row.prop_enum(shown, "page", page.upper(), text=text)


def draw_grid(layout: UILayout, settings: PropertyGroup) -> None:
    column = labelled(layout).column(align=True)
    column.prop(settings, "tile", index=0, text="Tile Width")
    column.prop(settings, "tile", index=1, text="Height")
    draw_options(column, settings, Grid, "tile")


class BLOCKTOOLS_PT_atlas(SidebarPanel):
    bl_label = "Atlas and Size"
    bl_order = 46
    pages = ("SETTINGS",)

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = active_settings(context)
        if not settings.atlas or kind_of(settings.atlas) == "grid image":
            draw_grid(layout, settings)
        layout.operator("blocktools.reload_atlas", icon="FILE_REFRESH")
        draw_options(layout, settings, Style)
