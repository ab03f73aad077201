"""What Blender calls on its own: handlers, and `blender -c blocktools`."""

from typing import Any

import bpy

from . import paths, state
from .context import current
from .host import run_command
from .ui import pictures


def _after_loading(*_: object) -> None:
    pictures.forget()
    state.forget(current())


def _after_undo(*_: object) -> None:
    """Undoing a fix brings its finding back."""
    context = current()
    has_passed = state.state_of(context).summary and not state.findings  # After a clean export, undo stays instant.
    if context.mode == "OBJECT" and state.is_checked(context) and not has_passed:
        state.check(context)


_HANDLERS = {
    "save_pre": paths.before_saving,
    "save_post": paths.after_saving,
    "save_post_fail": paths.after_saving,
    "load_post": _after_loading,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
}
_commands: list[Any] = []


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
