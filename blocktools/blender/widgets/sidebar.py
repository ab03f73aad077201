"""The tab in the 3D view's sidebar."""

from typing import Any, ClassVar

from bpy.types import OperatorProperties, Panel, PropertyGroup, UILayout, UIList

from ...kit.options import BOXES, COLOR, options_of
from ..data.options import applies
from ..data.stubs import Context, layout_of
from ..workspace.state import state_of


class SidebarPanel(Panel):
    """A panel of our tab. A subclass gives `fill`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "blocktools"
    pages: ClassVar[tuple[str, ...]] = ()  # Those that show it. With none, all do.

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not cls.pages or state_of(context).page in cls.pages

    def fill(self, layout: UILayout, context: Context) -> None:
        raise NotImplementedError

    def draw(self, context: Context) -> None:
        self.fill(layout_of(self), context)


class List(UIList):
    """A list in a panel. A subclass gives `fill`, which draws one row."""

    def fill(self, layout: UILayout, owner: Any, item: Any, icon: int, index: int) -> None:
        raise NotImplementedError

    def draw_item(self, _: Any, layout: Any, owner: Any, item: Any, icon: Any, __: Any, ___: Any, index: Any) -> None:
        self.fill(layout, owner, item, icon, index)


def labelled(layout: UILayout) -> UILayout:
    """Return a column with labels to the left of its fields."""
    column = layout.column()
    column.use_property_split = True
    column.use_property_decorate = False
    return column


def set_arguments(button: OperatorProperties, **arguments: object) -> None:
    for name, value in arguments.items():
        setattr(button, name, value)


def picture_button(layout: UILayout, operator: str, icon: int, scale: float) -> OperatorProperties:
    """Draw a button with a large picture. Blender's show only small icons, so it lies over one that takes no room."""
    column = layout.column(align=True)
    under = column.column(align=True)
    under.ui_units_y = 0.001
    inner = under.column(align=True)
    inner.scale_y = scale
    button = inner.operator(operator, text=" ")
    column.template_icon(icon, scale=scale)
    return button


def draw_options(layout: UILayout, owner: PropertyGroup, declaring: type, *skipped: str) -> None:
    """Draw a field for each option of that dataclass."""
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
