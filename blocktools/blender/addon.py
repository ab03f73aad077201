"""Registering with Blender.

A module's public classes are registered. It may also have ATTACHED properties, DRAWN overlays, and `register` and
`unregister` of its own.
"""

from collections.abc import Callable
from functools import partial

import bpy
from bpy.types import SpaceView3D

from . import catching_up, export_on_save, hooks, properties, state
from .brushes import ghost, level_brush, palette, tile_brush, tools
from .edit import following
from .levels import grid_overlay, grids, operators, panels, reading, sources, stock
from .operators import block_list, export, findings, generate, kits, paint, pieces, selected_blocks
from .operators import catching_up as catch_up_step
from .picker import level_pieces, new_blocks, screen, tiles
from .ui import blocks_panel, export_panel, findings_panel, kit_panel, overlay, pictures, pieces_panel

_DATA = (properties, state, pictures, sources, reading, stock, palette)
_LISTENERS = (following, export_on_save, catching_up)  # In the order in which they hear of an edited field.
_OPERATORS = (
    kits,
    generate,
    block_list,
    selected_blocks,
    paint,
    pieces,
    findings,
    export,
    operators,
    grids,
    catch_up_step,
)
_BRUSHES = (level_brush, tile_brush, tools, ghost)
_PICKERS = (tiles, level_pieces, new_blocks)
_PANELS = (kit_panel, findings_panel, blocks_panel, pieces_panel, export_panel, panels)
_undoing: list[Callable[[], object]] = []


def register() -> None:
    for module in (
        *_DATA,
        *_LISTENERS,
        *_OPERATORS,
        *_BRUSHES,
        *_PICKERS,
        *_PANELS,
        overlay,
        grid_overlay,
        screen,
        hooks,
    ):
        for each in vars(module).values():
            is_own = isinstance(each, type) and each.__module__ == module.__name__ and each.__name__[0] != "_"
            if is_own and issubclass(each, bpy.types.bpy_struct):
                bpy.utils.register_class(each)
                _undoing.append(partial(bpy.utils.unregister_class, each))
        for (owner, name), declared in getattr(module, "ATTACHED", {}).items():
            setattr(owner, name, declared)
            _undoing.append(partial(delattr, owner, name))
        for stage, draw in getattr(module, "DRAWN", {}).items():
            handle = SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage)
            _undoing.append(partial(SpaceView3D.draw_handler_remove, handle, "WINDOW"))
        if hasattr(module, "register"):
            module.register()
        if hasattr(module, "unregister"):
            _undoing.append(module.unregister)


def unregister() -> None:
    while _undoing:
        _undoing.pop()()
