"""Blender's types, where its stubs are wrong or too loose to work with."""

from collections.abc import Callable, MutableMapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Protocol, cast

import bpy
from bpy import types
from bpy.types import Mesh, Object

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems, OperatorReturnItems

    Result = set[OperatorReturnItems]
    Icon = IconItems

    class Context(Any):  # type: ignore[misc]
        """The stubs make every member optional, since they depend on the editor. Ours is the 3D view."""

        scene: types.Scene
        view_layer: types.ViewLayer
        collection: types.Collection
        selected_objects: list[Object]
        active_object: Object | None
        area: types.Area
        region: types.Region
        region_data: types.RegionView3D
        screen: types.Screen | None
        mode: str
else:
    Result = set
    Icon = str
    Context = bpy.types.Context


class Marked(Protocol):
    """An object, with the properties that properties.py gives it."""

    blocktools: types.PropertyGroup
    blocktools_skip: bool
    blocktools_freeform: bool
    blocktools_grid: types.Text | None


def current() -> Context:
    return cast("Context", bpy.context)


def _same(value: object) -> object:
    return value


# These run for each object of an export, so they are as few calls as they can be.
marks = cast("Callable[[Object], Marked]", _same)
custom = cast("Callable[[types.ID], MutableMapping[str, Any]]", _same)  # Its custom properties.
mesh_of: Callable[[Object], Mesh] = attrgetter("data")
items_of: Callable[[types.Attribute], "types.bpy_prop_collection[Any]"] = attrgetter("data")


def shows_our_tab(area: types.Area | None) -> bool:
    regions = area.regions if area and area.type == "VIEW_3D" else ()
    return any(
        each.width > 1 and str(each.active_panel_category) == "blocktools" for each in regions if each.type == "UI"
    )


def is_data(image: types.Image) -> bool:
    return bool(image.colorspace_settings and image.colorspace_settings.is_data)


def packed_bytes(image: types.Image) -> bytes:
    return cast(bytes, image.packed_file.data) if image.packed_file else b""


def pack(image: types.Image, file: bytes) -> None:
    image.pack(data=cast(str, file), data_len=len(file))


def layout_of(owner: types.Menu | types.Operator | types.Panel) -> types.UILayout:
    return cast(types.UILayout, owner.layout)
