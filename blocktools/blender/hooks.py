"""What Blender calls on its own: handlers, and `blender -c blocktools`.

No handler makes or removes a data-block. catching_up.py says why, and what is done instead.
"""

from typing import Any

import bpy
from bpy.types import Depsgraph, Scene

from . import catching_up, changes, export_on_save, remembering, saving, state
from .edit import duplicates
from .edit.atlas import drop_undone_pixels
from .host import run_command
from .levels import reading, sources, stock
from .stubs import current
from .ui import pictures


def _after_loading(*_: object) -> None:
    for module in (pictures, sources, reading, stock):
        module.forget()
    changes.note_everything()
    duplicates.count_again()
    state.forget(current())


def _after_undo(*_: object) -> None:
    _after_undo_or_redo(is_redo=False)


def _after_redo(*_: object) -> None:
    _after_undo_or_redo(is_redo=True)


def _after_undo_or_redo(is_redo: bool) -> None:
    duplicates.count_again()
    drop_undone_pixels()
    state.recall_findings(current())
    catching_up.after_undo(is_redo)


def _after_a_change(_: Scene, depsgraph: Depsgraph) -> None:
    changes.note_update(depsgraph)
    duplicates.note_new_objects()


def _before_saving(target: str, *_: object) -> None:
    if target:  # The startup file has no path, no lock and no export.
        remembering.before_saving(target)
        export_on_save.before_saving(target)
        saving.before_saving(target)


def _after_saving(target: str, *_: object) -> None:
    if target:
        saving.after_saving(target)
        export_on_save.after_saving()


_HANDLERS = {
    "save_pre": _before_saving,
    "save_post": _after_saving,
    "save_post_fail": saving.after_saving,
    "load_post": _after_loading,
    "depsgraph_update_post": _after_a_change,
    "undo_post": _after_undo,
    "redo_post": _after_redo,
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
