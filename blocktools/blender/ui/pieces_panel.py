"""The kit's pieces with their tags and ids, and the tools for them."""

from bpy.types import Collection, Object, UILayout, WindowManager

from ...kit import naming
from ...kit.piece_settings import FAMILY_SETTINGS, PieceSettings
from ...sources.kit_file import ModelSettings
from ..data import fields
from ..data.properties import Holder
from ..data.stubs import Context, current, marks
from ..read.active import active_block, active_kit, active_settings, ids_of
from ..widgets.sidebar import List, SidebarPanel, draw_options
from ..workspace.selection import select_only
from ..workspace.state import state_of


def listed_objects(context: Context) -> tuple[Holder, str]:
    """Return the owner and the name of a property with the kit's objects, which Blender can list without Python."""
    kit = active_kit(context)
    return (kit, "all_objects") if isinstance(kit, Collection) else (kit, "objects")


def _active_index(_: WindowManager) -> int:
    context = current()
    return int(getattr(*listed_objects(context)).find(context.object.name)) if context.object else -1


def _select(_: WindowManager, index: int) -> None:
    context = current()
    select_only(context, getattr(*listed_objects(context))[index])


class BLOCKTOOLS_UL_pieces(List):
    ids: dict[str, int] = {}  # The panel looks at the lock once for all rows.

    def fill(self, layout: UILayout, owner: object, item: Object, icon: int, index: int) -> None:
        name, tag = naming.split(item.name)
        is_left_out = marks(item).blocktools_skip or item.type in ("LIGHT", "CAMERA")
        is_piece = not is_left_out and bool(tag or not item.parent)
        row = layout.split(factor=0.6)
        row.active = is_piece
        row.label(text=name, icon_value=icon, translate=False)
        if is_piece:
            row = row.split()
            row.label(text=tag, icon="NONE" if tag else "ERROR", translate=False)
            row.label(text=str(self.ids.get(tag, "new")) if tag else "")


class BLOCKTOOLS_PT_pieces(SidebarPanel):
    bl_label = "Pieces"
    bl_order = 40
    pages = ("PIECES",)

    def fill(self, layout: UILayout, context: Context) -> None:
        column = layout.column(align=True)
        titles = column.split(factor=0.55)
        titles.label(text="  Name")
        titles = titles.split(factor=0.4)
        titles.label(text="Tag")
        titles.label(text="Id")
        BLOCKTOOLS_UL_pieces.ids = ids_of(active_kit(context))
        column.template_list(
            "BLOCKTOOLS_UL_pieces", "", *listed_objects(context), context.window_manager, "blocktools_piece"
        )
        if obj := context.object:
            layout.prop(obj, "name", text="", icon="OBJECT_DATA")
            row = layout.row()
            row.prop(obj, "blocktools_skip")
            row.prop(obj, "blocktools_freeform")
            _draw_settings(layout, context, obj)
        if active_settings(context).pack_root:
            column = layout.column(align=True)
            column.operator("blocktools.add_pack", text="Add Pack...", icon="ADD")
            column.operator("blocktools.save_kit_file", text="Save Kit File...", icon="FILE_TICK")
        column = layout.column(align=True)
        column.operator("blocktools.set_front", icon="ORIENTATION_VIEW")
        column.operator_menu_enum("blocktools.add_collider", "shape", text="Add Collider", icon="MOD_PHYSICS")
        column = layout.column(align=True)
        column.operator("blocktools.arrange", icon="SNAP_GRID")
        column.operator("blocktools.mark_assets", icon="ASSET_MANAGER")
        layout.prop(state_of(context), "show_overlay")


def _draw_settings(layout: UILayout, context: Context, obj: Object) -> None:
    if model := next((item for item in active_settings(context).models if item.object == obj), None):
        if not model.is_a_collider:
            column = layout.column()
            column.enabled = context.mode == "OBJECT"
            draw_options(column, model, ModelSettings, *FAMILY_SETTINGS)
        return
    item = active_block(context)
    draw_options(
        layout,
        item if item and item.object == obj else marks(obj).blocktools,
        PieceSettings,
        "properties",
        *FAMILY_SETTINGS,
    )
    if obj.parent:
        layout.prop(marks(obj).blocktools, "part")


_PIECE = fields.integer("Piece", "Click to select it", get=_active_index, set=_select)
ATTACHED = {(WindowManager, "blocktools_piece"): _PIECE}
