"""The list of blocks, the active block's faces, and painting."""

from typing import cast

from bpy.types import Menu, UILayout, WindowManager

from ...blocks.block_set import Style
from ...kit.block import Block, Face
from ...kit.options import options_of
from ...kit.shapes import FACES
from ...sources.registry import kind_of
from ..blocks import block_list
from ..blocks.block_sources import is_new_source
from ..brushes.pointing import TILE_TOOL
from ..brushes.settings import brush_face
from ..data import fields
from ..data.paths import absolute
from ..data.properties import BlockItem, KitSettings
from ..data.stubs import Context, Icon, current, layout_of
from ..picker.new_blocks import cutting_of, is_choosing
from ..read.active import active_block, active_index, active_settings
from ..read.stamps import is_edited
from ..widgets.pictures import pictures_of
from ..widgets.sidebar import List, SidebarPanel, draw_options, picture_button, set_arguments
from ..widgets.text import paragraph
from ..workspace.state import state_of
from .kit_panel import draw_grid

_FIRST_STEPS = (
    "Choose an atlas, a folder of tiles or models, or a .toml above, then Generate. With none, you get a sample. "
    "Or model pieces named like WallA1."
)
_TURNS: dict[str, Icon] = {"ROTATE": "LOOP_FORWARDS", "FLIP": "MOD_MIRROR"}
_RARE = ("glow", "inner_faces", "joins", "terrain", "corners", "covered", "light", "scene", "properties")
_LABELS = {"all": "All", "side": "Sides", "ends": "Ends"} | {face: face.title() for face in FACES}


class BLOCKTOOLS_UL_blocks(List):
    def fill(self, layout: UILayout, owner: KitSettings, item: BlockItem, icon: int, index: int) -> None:
        pictures = pictures_of(owner.image)
        icon = pictures.icon(block_list.shown_face(item, "front")) if pictures else 0
        row = layout.split(factor=0.64)
        row.prop(item, "name", text="", emboss=False, icon_value=icon)
        row = row.row(align=True)
        row.label(text=item.tag, translate=False)
        mark: Icon = "RESTRICT_SELECT_OFF" if item.object and item.object.select_get() else "RESTRICT_SELECT_ON"
        set_arguments(row.operator("blocktools.toggle_block", text="", icon=mark, emboss=False), name=item.name)


class BLOCKTOOLS_MT_block_set(Menu):
    """Load or save the list, and change several blocks at once"""

    bl_label = "Block Set"

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("blocktools.choose_tiles", text="Add from Tiles...", icon="TEXTURE")
        layout.operator("blocktools.load_block_set", text="Load Block Set...", icon="FILE_FOLDER")
        layout.operator("blocktools.save_block_set", text="Save Block Set...", icon="FILE_TICK")
        layout.separator()
        layout.label(text="Selected Blocks")
        layout.operator("blocktools.rename_blocks", text="Rename...", icon="SORTALPHA")
        layout.operator_menu_enum("blocktools.copy_to_blocks", "setting", icon="DUPLICATE")
        layout.operator("blocktools.remove_blocks", text="Remove", icon="REMOVE")


class BLOCKTOOLS_PT_new_blocks(SidebarPanel):
    bl_label = "New Blocks"
    bl_order = 19

    @classmethod
    def poll(cls, context: Context) -> bool:
        has_none = state_of(context).page == "BLOCKS" and not active_settings(context).image
        return is_choosing() or (has_none and context.mode != "EDIT_MESH")

    def fill(self, layout: UILayout, context: Context) -> None:
        if not is_choosing():
            paragraph(layout, _FIRST_STEPS)
            return
        column = layout.column()
        source = active_settings(context).source
        column.enabled = bool(source) and is_new_source(context, absolute(source))
        if kind_of(source) == "grid image":
            draw_grid(column, cutting_of(context))
        draw_options(column, cutting_of(context), Style)
        if warning := state_of(context).warning:
            paragraph(layout.box(), warning, icon="ERROR")


class BLOCKTOOLS_PT_blocks(SidebarPanel):
    bl_label = "Blocks"
    bl_order = 20
    pages = ("BLOCKS",)

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_hidden = context.mode == "EDIT_MESH" or is_choosing()
        return super().poll(context) and active_settings(context).image is not None and not is_hidden

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = active_settings(context)
        item = active_block(context)
        row = layout.row()
        row.template_list(
            "BLOCKTOOLS_UL_blocks", "", settings, "blocks", context.window_manager, "blocktools_block", rows=4
        )
        buttons = row.column(align=True)
        buttons.operator("blocktools.add_block", text="", icon="ADD")
        buttons.operator("blocktools.remove_block", text="", icon="REMOVE")
        buttons.operator("blocktools.duplicate_block", text="", icon="DUPLICATE")
        buttons.operator("blocktools.add_variants", text="", icon="MOD_BUILD")
        buttons.separator()
        buttons.menu("BLOCKTOOLS_MT_block_set", text="", icon="DOWNARROW_HLT")
        if item is None:
            return
        row = layout.split(factor=0.7, align=True)
        row.prop(item, "name", text="")
        row.prop(item, "tag", text="")
        for keys in (("all", "side", "ends"), ("front", "left", "top"), ("back", "right", "bottom")):
            row = layout.row()
            for key in keys:
                _draw_face(row.column(align=True), settings, item, key)
        draw_options(layout, item, Block, "tag", *_RARE)
        header, body = cast("tuple[UILayout, UILayout | None]", layout.panel("blocktools_more", default_closed=True))
        header.label(text="More")
        if body:
            draw_options(body, item, Block, *(name for name in options_of(Block) if name not in _RARE))
        if context.mode == "OBJECT" and is_edited(item):
            box = layout.box()
            box.operator("blocktools.rebuild_block")
            paragraph(box, "Its mesh was edited by hand, so changes here do not reach it.", icon="INFO")


def _draw_tile(layout: UILayout, settings: KitSettings, face: Face | None, key: str, scale: float) -> None:
    pictures = pictures_of(settings.image)
    set_arguments(
        picture_button(layout, "blocktools.pick_tile", pictures.icon(face) if pictures else 0, scale), face=key
    )


def _draw_face(column: UILayout, settings: KitSettings, item: BlockItem, key: str) -> None:
    title = column.row()
    title.alignment = "CENTER"
    title.scale_y = 0.7
    title.label(text=_LABELS[key])
    _draw_tile(column, settings, block_list.shown_face(item, key), key, 2)
    row = column.split(align=True)
    for how, icon in _TURNS.items():
        set_arguments(row.operator("blocktools.turn_face", text="", icon=icon), face=key, how=how)
    set_arguments(row.operator("blocktools.dress_face", text="", icon="SETTINGS"), face=key)


class BLOCKTOOLS_PT_paint(SidebarPanel):
    bl_label = "Paint"
    bl_order = 20
    bl_context = "mesh_edit"
    pages = ("BLOCKS", "PIECES")

    def fill(self, layout: UILayout, context: Context) -> None:
        if (pictures := pictures_of(active_settings(context).image)) is None:
            paragraph(layout, "To paint tiles on faces, choose an atlas above and load it.")
            layout.operator("blocktools.reload_atlas", text="Load Atlas", icon="IMAGE_DATA")
            return
        face = brush_face(context, pictures.tiles)
        _draw_tile(layout, active_settings(context), face, "", 4)
        button = layout.operator("blocktools.paint_tile", icon="FACESEL")
        set_arguments(button, rotate=str(face.rotate), flip=bool(face.flip))
        set_arguments(layout.operator("wm.tool_set_by_id", text="Tile Brush", icon="BRUSH_DATA"), name=TILE_TOOL)


def _choose(_: WindowManager, index: int) -> None:
    active_settings(current()).active_block = index


_BLOCK = fields.integer("Block", "The one to edit", get=lambda _: active_index(current()), set=_choose)
ATTACHED = {(WindowManager, "blocktools_block"): _BLOCK}
