"""What Blender calls on its own.

No handler makes or removes a data-block. workspace/catching_up.py says why, and what is done instead.
"""

from typing import Any

import bpy
from bpy.types import Depsgraph, Scene

from ..blocks import duplicates
from ..blocks.atlas import drop_undone_pixels
from ..brushes import ghost, selected
from ..data import changes
from ..data.stubs import current
from ..levels import reading, sources, stock
from ..widgets import pictures
from ..workspace import catching_up, state
from . import export_on_save, rebase_paths, remembered_ids


def _after_loading(*_: object) -> None:
    for module in (pictures, sources, reading, stock, rebase_paths, selected):
        module.forget()
    changes.note_everything()
    duplicates.count_again()
    state.forget(current())


def _after_undo(*_: object) -> None:
    _after_undo_or_redo(is_redo=False)


def _after_redo(*_: object) -> None:
    _after_undo_or_redo(is_redo=True)


def _after_undo_or_redo(is_redo: bool) -> None:
    ghost.forget()  # The next move of the mouse shows the selection of this step.
    rebase_paths.after_undo()
    duplicates.count_again()
    drop_undone_pixels()
    state.state_of(current()).status = ""  # What it tells may just have been undone.
    state.recall_findings(current())
    catching_up.after_undo(is_redo)


def _after_a_change(_: Scene, depsgraph: Depsgraph) -> None:
    changes.note_update(depsgraph)
    duplicates.note_new_objects()


def _before_saving(target: str, *_: object) -> None:
    if target:  # The startup file has no path, no lock and no export.
        remembered_ids.before_saving(target)
        export_on_save.before_saving(target)
        rebase_paths.before_saving(target)


def _after_saving(target: str, *_: object) -> None:
    if target:
        rebase_paths.after_saving(target)
        export_on_save.after_saving()


_HANDLERS = {
    "save_pre": _before_saving,
    "save_post": _after_saving,
    "save_post_fail": rebase_paths.after_saving,
    "load_post": _after_loading,
    "depsgraph_update_post": _after_a_change,
    "undo_post": _after_undo,
    "redo_post": _after_redo,
}


def register() -> None:
    handlers: Any = bpy.app.handlers
    for event, handler in _HANDLERS.items():
        getattr(handlers, event).append(handlers.persistent(handler))


def unregister() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
