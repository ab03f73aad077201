"""What Blender calls on its own: handlers, and `blender -c blocktools`."""

from contextlib import suppress
from typing import Any

import bpy

from ..kit.findings import InputError
from . import export_on_save, remembering, saving, state
from .edit import color_key, duplicates
from .edit.atlas import is_out_of_step, reload_atlas
from .edit.blocks import refresh
from .host import run_command
from .levels import canvas
from .properties import has_settings, settings_of
from .read.kits import find_kits
from .stubs import current
from .ui import pictures


def _after_loading(*_: object) -> None:
    pictures.forget()
    canvas.forget_strokes()
    duplicates.count_again()
    state.forget(current())


def _after_undo(*_: object) -> None:
    """The atlas stays as the export will read it, and undoing a fix brings its finding back."""
    context = current()
    canvas.forget()
    duplicates.count_again()
    for kit in filter(has_settings, find_kits()):
        with suppress(InputError):
            canvas.follow_undo(settings_of(kit))
    for kit in filter(is_out_of_step, find_kits() if context.mode == "OBJECT" else ()):
        with suppress(InputError):  # Export names the cause.
            reload_atlas(kit)
            refresh(kit)
            pictures.forget()
    has_passed = state.state_of(context).summary and not state.findings  # After a clean export, undo stays instant.
    if context.mode == "OBJECT" and state.is_checked(context) and not has_passed:
        state.check(context)


def _after_a_change(*_: object) -> None:
    duplicates.adopt_duplicates()
    if current().mode == "PAINT_TEXTURE":
        color_key.show_the_atlas_itself(current().object)


def _before_saving(target: str, *_: object) -> None:
    remembering.before_saving(target)
    saving.before_saving(target)
    export_on_save.before_saving(target)


def _after_saving(target: str, *_: object) -> None:
    saving.after_saving(target)
    export_on_save.after_saving()


_HANDLERS = {
    "save_pre": _before_saving,
    "save_post": _after_saving,
    "save_post_fail": saving.after_saving,
    "load_post": _after_loading,
    "depsgraph_update_post": _after_a_change,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
}
_commands: list[object] = []


def register() -> None:
    utils: Any = bpy.utils
    handlers: Any = bpy.app.handlers
    for event, handler in _HANDLERS.items():
        getattr(handlers, event).append(handlers.persistent(handler))
    _commands.append(utils.register_cli_command("blocktools", run_command))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_commands.pop())
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
