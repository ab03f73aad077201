"""The active piece's family, with a picture for each role."""

from bpy.types import UILayout

from ...families.roles import OWN_ROLE, words_of
from ...kit import naming
from ...kit.findings import InputError
from ...kit.piece_settings import ROLES
from ..data.stubs import Context
from ..families.diagrams import icon_of
from ..families.editing import ChooseMember, MakeFamily, StartFamily, TurnMember, Written
from ..levels.stock import Stock, stock_of
from ..read.active import active_kit
from ..widgets.sidebar import SidebarPanel, labelled, picture_button, set_arguments
from ..widgets.text import paragraph


class BLOCKTOOLS_PT_family(SidebarPanel):
    bl_label = "Family"
    bl_order = 41
    pages = ("PIECES",)

    def fill(self, layout: UILayout, context: Context) -> None:
        row = layout.row(align=True)
        row.operator(MakeFamily.bl_idname, icon="MOD_ARRAY")
        row.operator_menu_enum(StartFamily.bl_idname, "kind", text="", icon="DOWNARROW_HLT")
        if not (obj := context.object):
            return
        shown = list(ROLES)
        try:
            written = Written.of(context, obj)
            shown = [written.kind or "joins"]
            if written.kind:
                _draw_roles(layout, written, naming.split(obj.name)[1], stock_of(active_kit(context)))
        except InputError as error:
            paragraph(layout.box(), str(error.first), icon="ERROR")
        column = labelled(layout)
        owner = Written.owner_of(context, obj)
        for name in (*shown, "covered"):
            column.prop(owner, name)


def _draw_roles(layout: UILayout, written: Written, own_tag: str, stock: Stock) -> None:
    kind = written.kind
    grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
    for role in ROLES[kind]:
        words = words_of(written.family.get(role, []))
        word, turn = stock.palette.split_turn(words[0]) if words else (own_tag * (role == OWN_ROLE[kind]), 0)
        tag = next(iter(stock.palette.tags_of(word)), "")
        cell = grid.box().column(align=True)
        icon = icon_of(kind, role, tag, turn or 0, stock)
        set_arguments(picture_button(cell, ChooseMember.bl_idname, icon, 3), role=role)
        cell.label(text=role.capitalize() + f" ({len(words)})" * (len(words) > 1))
        turning = cell.row()
        turning.enabled = bool(words)
        set_arguments(
            turning.operator(TurnMember.bl_idname, text=tag or " ", icon="LOOP_BACK", translate=False), role=role
        )
