"""The tab in the 3D view's sidebar."""

from typing import Any

from bpy.types import OperatorProperties, Panel, PropertyGroup, UILayout, UIList

from ...kit.options import BOXES, COLOR, options_of
from ..options import applies
from ..stubs import Context, layout_of


class SidebarPanel(Panel):
    """A subclass gives `fill`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "blocktools"

    def fill(self, layout: UILayout, context: Context) -> None:
        raise NotImplementedError

    def draw(self, context: Context) -> None:
        self.fill(layout_of(self), context)


class List(UIList):
    """A subclass gives `fill`."""

    def fill(self, layout: UILayout, owner: Any, item: Any, icon: int, index: int) -> None:
        raise NotImplementedError

    def draw_item(self, _: Any, layout: Any, owner: Any, item: Any, icon: Any, __: Any, ___: Any, index: Any) -> None:
        self.fill(layout, owner, item, icon, index)


def labelled(layout: UILayout) -> UILayout:
    """A column with labels to the left of its fields."""
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def set_arguments(button: OperatorProperties, **arguments: object) -> None:
    for name, value in arguments.items():
        setattr(button, name, value)


def draw_options(layout: UILayout, owner: PropertyGroup, declaring: type, *skipped: str) -> None:
    """A field for each option of that dataclass."""
    column = labelled(layout)
    for name, option in options_of(declaring).items():
        if name in skipped or not applies(owner, option):
            continue
        if option.kind is COLOR:
            row = column.row(heading=option.label)
            row.prop(owner, f"use_{name}", text="")
            if getattr(owner, f"use_{name}"):
                row.prop(owner, name, text="")
        else:
            column.prop(owner, name, text="" if option.kind is BOXES else option.label)
