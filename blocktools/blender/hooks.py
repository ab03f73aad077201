"""What Blender calls on its own: handlers, and `blender -c blocktools`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ..files.reading import read_bytes
from ..files.writing import write_file
from ..formats import lockfile
from ..kit.findings import InputError
from . import paths, saving, state
from .active import export_settings
from .host import run_command
from .read.kits import find_kits, kit_name, saved_in
from .stubs import current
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


def _before_saving(target: str, *_: object) -> None:
    """Save As into another folder takes each lock along, or the ids would start afresh there."""
    folder = Path(target).parent
    for kit in find_kits() if paths.blend_folder() not in (None, folder) else ():
        settings = export_settings(kit)
        if settings and settings.lock.exists() and "lock" not in saved_in(kit):
            lock = folder / lockfile.file_name(kit_name(kit, target))
            with suppress(InputError):  # Blender reports a folder that cannot be written to.
                if not lock.exists():
                    write_file(lock, read_bytes(settings.lock))
    saving.before_saving(target)


_HANDLERS = {
    "save_pre": _before_saving,
    "save_post": saving.after_saving,
    "save_post_fail": saving.after_saving,
    "load_post": _after_loading,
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
