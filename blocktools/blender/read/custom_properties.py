"""An object's own custom properties, without the settings that add-ons keep among them."""

import math
from typing import Any

import bpy
from bpy.types import Object

from ..data.stubs import custom

_CYCLES = ("cycles", "cycles_visibility")


class OwnProperties:
    """Tells an object's own properties from an add-on's, which may hold private paths.

    A build runs without that add-on, so it cannot be asked.
    """

    def __init__(self) -> None:
        self._is_own: dict[tuple[str, type], bool] = {}

    def of(self, obj: Object) -> dict[str, Any]:
        values = {key: value for key, value in sorted(custom(obj).items()) if key[:1] != "_" and key not in _CYCLES}
        if unknown := [key for key, value in values.items() if (key, type(value)) not in self._is_own]:
            copy = obj.copy()
            try:
                self._is_own |= {(key, type(values[key])): _is_own(copy, key) for key in unknown}
            finally:
                bpy.data.objects.remove(copy)
        return {key: _plain(value) for key, value in values.items() if self._is_own[key, type(value)]}


class NoProperties(OwnProperties):
    """Gives no properties, for a reader that needs none and so need not copy an object to tell whose they are."""

    def of(self, obj: Object) -> dict[str, Any]:
        return {}


def _is_own(copy: Object, key: str) -> bool:
    declared = Object.bl_rna.properties.get(key)
    if declared is not None and declared.is_runtime:
        return False
    path = f'["{bpy.utils.escape_identifier(key)}"]'
    return copy.is_property_overridable_library(path) or not _has_a_fixed_type(copy, key)


def _has_a_fixed_type(owner: Any, key: str) -> bool:
    """Tell whether Blender refuses a value of another type, which is its only sign that an add-on has declared it."""
    value = owner[key]
    groups = [each for each in value if hasattr(each, "keys")] if isinstance(value, list) else []
    if any(_has_a_fixed_type(group, name) for group in groups for name in list(group.keys())):
        return True
    try:
        owner[key] = 0 if isinstance(value, str) else ""
    except TypeError:
        return True
    return False


def _plain(value: Any) -> Any:
    """Return the value as JSON can hold it."""
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "items"):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value]
