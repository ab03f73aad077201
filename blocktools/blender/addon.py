"""Registering with Blender. A module may have CLASSES, ATTACHED properties, `register` and `unregister`."""

from types import ModuleType

import bpy

from . import hooks, properties, state
from .levels import grid_overlay, grids, operators, panels
from .operators import block_list, export, findings, generate, kits, paint, pieces
from .ui import blocks_panel, export_panel, findings_panel, kit_panel, overlay, picker, pictures, pieces_panel

_MODULES: tuple[ModuleType, ...] = (
    *(properties, state, pictures, picker),
    *(kits, generate, block_list, paint, pieces, findings, export),
    *(kit_panel, findings_panel, blocks_panel, pieces_panel, export_panel, overlay),
    *(operators, grids, panels, grid_overlay),
    hooks,
)


def register() -> None:
    for module in _MODULES:
        for each in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(each)
        properties.attach(getattr(module, "ATTACHED", []))
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for owner, name, *_ in getattr(module, "ATTACHED", ()):
            delattr(owner, name)
        for each in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(each)
