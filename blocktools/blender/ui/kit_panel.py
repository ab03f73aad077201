"""The first panel: from a source to an export."""

from typing import Any

from bpy.types import Collection, Menu

from ...kit import images
from ..active import active_kit, active_settings
from ..context import Context
from ..properties import settings_of
from ..read.kits import kit_name, marked_kits
from ..state import state_of
from .sidebar import SidebarPanel, labelled
from .text import paragraph

_FIRST_STEPS = (
    "Choose an atlas or a block set, then Generate. With none, you get a sample. Or model pieces named like WallA1."
)


class BLOCKTOOLS_MT_kits(Menu):
    """Choose the kit to work on, or start another"""

    bl_label = "Kits"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        for kit in marked_kits():
            layout.operator(
                "blocktools.choose_kit", text=kit_name(kit), icon="OUTLINER_COLLECTION"
            ).collection = kit.name
        layout.separator()
        layout.operator("blocktools.new_kit", icon="ADD")
        layout.operator("blocktools.mark_kit", icon="CHECKMARK")


class BLOCKTOOLS_PT_kit(SidebarPanel):
    bl_label = "Kit"
    bl_order = 0

    def fill(self, layout: Any, context: Context) -> None:
        kit = active_kit(context)
        settings, is_marked = settings_of(kit), isinstance(kit, Collection)
        layout.menu(
            "BLOCKTOOLS_MT_kits",
            text=kit_name(kit) if is_marked else "The whole scene",
            icon="OUTLINER_COLLECTION" if is_marked else "SCENE_DATA",
        )
        if not is_marked or not (settings.blocks or kit.objects):
            paragraph(layout.box(), _FIRST_STEPS)
        layout.prop(settings, "source", text="", placeholder="Atlas or block set")
        if settings.source.lower().endswith(images.SUFFIXES):
            draw_grid(layout, settings)
        column = layout.column()
        column.scale_y = 1.3
        column.operator("blocktools.generate", icon="MESH_CUBE")
        column.operator("blocktools.export", icon="EXPORT")
        if summary := state_of(context).summary:
            paragraph(layout, summary, icon="CHECKMARK")


def draw_grid(layout: Any, settings: Any) -> None:
    column = labelled(layout).column(align=True)
    column.prop(settings, "tile", index=0, text="Tile Width")
    column.prop(settings, "tile", index=1, text="Height")
    column.prop(settings, "margin")
    column.prop(settings, "spacing")


class BLOCKTOOLS_PT_atlas(SidebarPanel):
    bl_label = "Atlas and Size"
    bl_order = 30
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Context) -> None:
        settings = active_settings(context)
        if (
            settings.blocks
            and (settings.atlas or ".png").lower().endswith(images.SUFFIXES)
            and settings.atlas != (settings.source or None)
        ):
            draw_grid(layout, settings)
        layout.operator("blocktools.reload_atlas", icon="FILE_REFRESH")
        column = labelled(layout)
        for key in ("unit", "origin", "filter"):
            column.prop(settings, key)
        row = column.row(heading="Color Key")
        row.prop(settings, "use_color_key", text="")
        if settings.use_color_key:
            row.prop(settings, "color_key", text="")


CLASSES = (BLOCKTOOLS_MT_kits, BLOCKTOOLS_PT_kit, BLOCKTOOLS_PT_atlas)
