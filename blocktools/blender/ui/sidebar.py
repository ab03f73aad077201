"""The tab in the 3D view's sidebar."""

from typing import Any

from bpy.types import Panel, UIList

from ..context import Context


class SidebarPanel(Panel):
    """A subclass gives `fill`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "blocktools"

    def fill(self, layout: Any, context: Context) -> None:
        raise NotImplementedError

    def draw(self, context: Context) -> None:
        self.fill(self.layout, context)


class List(UIList):
    """A subclass gives `fill`."""

    def fill(self, layout: Any, owner: Any, item: Any, icon: int, index: int) -> None:
        raise NotImplementedError

    def draw_item(
        self,
        context: Context,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any = 0,
        flt_flag: Any = 0,
    ) -> None:
        self.fill(layout, data, item, icon, index)


def labelled(layout: Any) -> Any:
    """A column with labels to the left of its fields."""
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column
