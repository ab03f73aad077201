"""Registering with Blender.

A module's public classes are registered. It may also have ATTACHED properties, DRAWN overlays, and `register` and
`unregister` of its own.
"""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import bpy
from bpy.types import SpaceView3D

from .brushes import (
    ghost,
    level_brush,
    level_changes,
    level_move,
    level_select,
    level_stamps,
    level_stroke,
    palette,
    prop_stroke,
    selected,
    settings,
    tile_brush,
)
from .data import properties
from .families import diagrams, editing
from .handlers import export_on_save, hooks
from .host import run_command
from .levels import reading, sources, stock
from .operators import (
    block_list,
    catch_up,
    collision_grids,
    export,
    findings,
    generate,
    kit_files,
    kits,
    levels,
    packs,
    paint,
    pieces,
    selected_blocks,
)
from .picker import level_pieces, new_blocks, screen, tiles
from .ui import (
    blocks_panel,
    export_panel,
    family_panel,
    findings_panel,
    grid_overlay,
    kit_panel,
    level_panel,
    level_tools,
    light_overlay,
    overlay,
    pieces_panel,
    toolbar,
)
from .widgets import pictures
from .workspace import catching_up, on_change, state

_DATA = (properties, state, pictures, sources, reading, stock, settings, palette, selected)
_LISTENERS = (on_change, export_on_save, catching_up)  # In the order in which they hear of an edited field.
_SOURCE_OPERATORS = (kits, generate, kit_files, packs)
_KIT_OPERATORS = (*_SOURCE_OPERATORS, block_list, selected_blocks, paint, pieces, collision_grids, findings, export)
_LEVEL_OPERATORS = (levels, catch_up, editing, diagrams)
_UNDER_THE_BRUSHES = (light_overlay,)  # Overlays are drawn in the order in which they are registered.
_SELECTING = (level_select, level_changes, level_stamps, level_move)
_BRUSHES = (level_brush, level_stroke, prop_stroke, *_SELECTING, tile_brush, level_tools, toolbar, ghost)
_PICKERS = (tiles, level_pieces, new_blocks)
_PANELS = (kit_panel, findings_panel, blocks_panel, pieces_panel, family_panel, export_panel, level_panel)
_OVERLAYS = (overlay, grid_overlay, screen)
_undoing: list[Callable[[], object]] = []


def register() -> None:
    for modules in (
        _DATA,
        _LISTENERS,
        _KIT_OPERATORS,
        _LEVEL_OPERATORS,
        _UNDER_THE_BRUSHES,
        _BRUSHES,
        _PICKERS,
        _PANELS,
        _OVERLAYS,
    ):
        for module in modules:
            _register(module)
    _register(hooks)
    utils: Any = bpy.utils
    command = utils.register_cli_command("blocktools", run_command)  # For `blender -c blocktools`.
    _undoing.append(partial(utils.unregister_cli_command, command))


def unregister() -> None:
    while _undoing:
        _undoing.pop()()


def _register(module: ModuleType) -> None:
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
