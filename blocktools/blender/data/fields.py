"""Blender's properties, each with the type of the value that it gives. Declare them in a class that is `Declared`."""

from typing import Any, TypeVar, cast

from bpy import props

_Data = TypeVar("_Data")


def switch(label: str, description: str, **more: Any) -> bool:
    return cast(bool, props.BoolProperty(name=label, description=description, **more))


def text(label: str, description: str, **more: Any) -> str:
    return cast(str, props.StringProperty(name=label, description=description, **more))


def integer(label: str, description: str, **more: Any) -> int:
    return cast(int, props.IntProperty(name=label, description=description, **more))


def number(label: str, description: str, **more: Any) -> float:
    return cast(float, props.FloatProperty(name=label, description=description, **more))


def length(label: str, description: str, **more: Any) -> float:
    return number(label, description, subtype="DISTANCE", **more)


def choice(label: str, description: str, **more: Any) -> str:
    return cast(str, props.EnumProperty(name=label, description=description, **more))


def pointer(kind: type[_Data], label: str = "", description: str = "", **more: Any) -> _Data | None:
    return cast(_Data, props.PointerProperty(type=cast(Any, kind), name=label, description=description, **more))


def list_of(kind: type) -> Any:
    return props.CollectionProperty(type=kind)
