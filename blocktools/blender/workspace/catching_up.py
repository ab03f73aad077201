"""Bringing the scene up to date with what the artist has done with Blender's own tools.

Blender's undo takes a data-block that no step has changed for unchanged. One that is made or removed between two steps
therefore leaves pointers to freed memory. So the timers here only look, and leave each change to an operator that is an
undo step. Undo and Redo then treat that step as one with the step before it.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import bpy
from bpy.types import PropertyGroup

from ...kit.findings import InputError
from ..blocks import color_key, duplicates
from ..data import changes, options
from ..data.properties import level_settings
from ..data.stubs import Context, current
from ..levels import version_2
from ..levels.list_editing import copied_collections, part_from_its_original, switch_to
from ..levels.listed import all_levels
from ..levels.reading import Reading, reading_of
from ..levels.sources import restore_file
from ..levels.updating import Lag, lag_of, update

_SECONDS = 0.25
_operators: Any = bpy.ops
_Signs: TypeAlias = tuple[int, list[Reading]]


@dataclass
class _Memory:
    seen: _Signs | None = None  # At the last look.
    is_redoing: bool = False  # Which way the artist went last.
    files_at_rest: list[dict[str, str]] | None = None  # Each level's files, when Undo or Redo came to rest.


_memory = _Memory()


def catch_up(context: Context) -> None:
    """Bring the lists and the levels up to date. Call it inside an undo step."""
    duplicates.adopt()
    if color_key.is_in_the_way(context):
        color_key.show_the_atlas_itself(context.object)
    if version_2.has_unlisted_levels():
        for level in version_2.list_levels():
            switch_to(context, level)
    for copy in copied_collections():
        part_from_its_original(context, copy)
    for level in all_levels():
        if lag_of(level) is not Lag.NONE:
            update(level)


def take_step() -> None:
    """Catch up in an undo step of its own, if there is anything to do.

    After Undo has gone back past a change of a file, it waits: a step would take away all that there is to redo.
    """
    is_waiting = _memory.files_at_rest == _files() and _operators.ed.redo.poll()
    if not is_waiting and _is_behind():
        _operators.blocktools.catch_up("EXEC_DEFAULT", True)


def after_undo(is_redo: bool) -> None:
    changes.note_everything()
    for level in all_levels():
        with suppress(InputError):  # The level then lags behind its file, which its page and an export say.
            restore_file(level_settings(level))
    _memory.is_redoing = is_redo
    if not bpy.app.timers.is_registered(_come_to_rest):
        bpy.app.timers.register(_come_to_rest)


def _come_to_rest() -> None:
    """Go on past each step at which the scene had yet to catch up."""
    while _operators.ed.redo.poll() and _is_halfway():
        goes_back = not _memory.is_redoing and _operators.ed.undo.poll()
        if (_operators.ed.undo() if goes_back else _operators.ed.redo()) != {"FINISHED"}:
            break
    _memory.files_at_rest = _files()


def _look() -> float:
    if _is_busy():
        return _SECONDS
    if _signs() != _memory.seen:
        take_step()
        _memory.seen = _signs()
        _redraw_panels()
    return _SECONDS


def _signs() -> _Signs:
    """Return what must change before the scene can fall behind."""
    return changes.counts.of_anything, [reading_of(level) for level in all_levels()]


def _is_halfway() -> bool:
    """Tell whether the step that Blender is at was followed by one that caught up with it."""
    return _has_newcomers() or any(lag_of(level) is Lag.BEHIND_THE_BLEND for level in all_levels())


def _is_behind() -> bool:
    if _has_newcomers() or color_key.is_in_the_way(current()):
        return True
    return any(lag_of(level) is not Lag.NONE for level in all_levels())


def _has_newcomers() -> bool:
    """Tell whether a block or a level has yet to get its place in its list."""
    return duplicates.are_waiting() or version_2.has_unlisted_levels() or bool(copied_collections())


def _is_busy() -> bool:
    """Tell whether a move, a stroke or a render is under way. Other add-ons' endless operators are no undo steps."""
    windows: Any = current().window_manager.windows
    running = (operator for window in windows for operator in window.modal_operators)
    is_in_a_step = any("UNDO" in operator.bl_options for operator in running)
    return is_in_a_step or bpy.app.is_job_running("RENDER") or bpy.app.timers.is_registered(_come_to_rest)


def _files() -> list[dict[str, str]]:
    return [reading_of(level).reader.files for level in all_levels()]


def _redraw_panels() -> None:
    """Redraw the sidebars, whose Level page says what is wrong with a text as it is typed."""
    areas = (area for window in current().window_manager.windows for area in window.screen.areas)
    for region in (region for area in areas if area.type == "VIEW_3D" for region in area.regions):
        if region.type == "UI":
            region.tag_redraw()


def _after_editing_a_field(_: PropertyGroup, key: str) -> None:
    """Catch up within the edit. Blender makes an undo step of that once this returns, but only in Object Mode."""
    if key == "active_block":
        return
    context = current()
    changes.note_everything()
    catch_up(context)
    if context.mode != "OBJECT" and _operators.ed.undo_push.poll():
        _operators.ed.undo_push(message="blocktools")


def register() -> None:
    options.listeners.append(_after_editing_a_field)
    bpy.app.timers.register(_look, first_interval=_SECONDS, persistent=True)


def unregister() -> None:
    options.listeners.remove(_after_editing_a_field)
    for timer in (_look, _come_to_rest):
        if bpy.app.timers.is_registered(timer):
            bpy.app.timers.unregister(timer)
