"""Registering with Blender. A module with classes lists them in CLASSES; any other need is its `register`."""

from types import ModuleType

import bpy

from . import levels, properties

_MODULES: tuple[ModuleType, ...] = (properties, *levels.MODULES)


def register() -> None:
    for module in _MODULES:
        for each in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(each)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for each in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(each)
