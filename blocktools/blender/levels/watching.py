"""Showing a built level again when its text changes."""

from contextlib import suppress

import bpy

from ...kit.findings import InputError
from ..active import active_kit
from ..properties import settings_of
from ..stubs import current, custom
from .showing import show_level
from .sources import SHOWN, name_of, version_of

_SECONDS = 0.5
_tried = [""]


def follow_text() -> float:
    """Text that is half typed leaves the scene as it is. Build Level names the mistake."""
    context = current()
    shown = [each[SHOWN] for each in context.scene.collection.children_recursive if SHOWN in custom(each)]
    if shown and context.mode == "OBJECT":
        kit = active_kit(context)
        version = version_of(settings_of(kit))
        is_built = any(each.startswith(name_of(settings_of(kit)) + "\n") for each in shown)
        if version and is_built and version not in (*shown, *_tried):
            _tried[0] = version
            with suppress(InputError):
                show_level(context.scene, kit)
                _tried[0] = ""
    return _SECONDS


def register() -> None:
    bpy.app.timers.register(follow_text, first_interval=_SECONDS, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(follow_text):
        bpy.app.timers.unregister(follow_text)
