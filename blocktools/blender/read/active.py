"""The kit that the panel works on, and its lock."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy

from ...ids import lockfile
from ...ids.lock import Lock
from ...ids.resolving import ids_so_far
from ...kit import naming
from ...kit.findings import InputError
from ...output.last_export import read_last_table
from ...settings import Settings
from ..data.paths import absolute, blend_folder
from ..data.properties import BlockItem, Holder, KitSettings, has_settings, is_kit, settings_of
from ..data.stubs import Context
from .families import COLLIDER
from .kits import find_kits, kit_name, saved_in


def active_kit(context: Context) -> Holder:
    chosen: Holder | None = getattr(context.scene, "blocktools_kit")  # noqa: B009
    return chosen if chosen and is_kit(chosen) and chosen.users > 1 else find_kits()[0]


def choose_kit(context: Context, kit: Holder) -> None:
    setattr(context.scene, "blocktools_kit", kit)  # noqa: B010


def active_settings(context: Context) -> KitSettings:
    return settings_of(active_kit(context))


def active_index(context: Context) -> int:
    """Return the index in the list of blocks, which follows the viewport: the active object's, else the last chosen."""
    settings = active_settings(context)
    obj = context.view_layer.objects.active
    blocks = settings.blocks
    chosen = settings.active_block
    while obj and obj.parent and (obj.name.startswith(COLLIDER) or not naming.split(obj.name)[1]):
        obj = obj.parent
    if obj is None or not blocks or (0 <= chosen < len(blocks) and blocks[chosen].object == obj):
        return chosen
    named = blocks.find(naming.split(obj.name)[0])
    if named >= 0 and blocks[named].object == obj:
        return int(named)
    return next((index for index, item in enumerate(blocks) if item.object == obj), chosen)


def active_block(context: Context) -> BlockItem | None:
    blocks = active_settings(context).blocks
    index = active_index(context)
    return blocks[index] if 0 <= index < len(blocks) else None


def export_settings(kit: Holder) -> Settings | None:
    """Return the kit's settings, or None while it has no place for its lock."""
    return _settings(kit_name(kit), saved_in(kit))


def lock_of(kit: Holder) -> Lock:
    """Return all ids that the kit has given out. Raise InputError if its lock is damaged."""
    return lock_for(kit_name(kit), saved_in(kit), settings_of(kit).remembered_lock if has_settings(kit) else "")


def lock_for(name: str, saved: dict[str, Any], remembered: str) -> Lock:
    """Return the same for a kit with that name, these fields of Settings and that remembered lock."""
    settings = _settings(name, saved)
    if settings is None:
        return Lock()
    last_table = None
    with suppress(InputError):  # An export names a damaged table, where it matters.
        last_table = read_last_table(settings.output, name)
    return ids_so_far(settings.lock, remembered, last_table)


def _settings(name: str, saved: dict[str, Any]) -> Settings | None:
    folder = blend_folder() or (saved["lock"].parent if "lock" in saved else None)
    return Settings.beside(folder, name, saved) if folder else None


def original_of(settings: KitSettings) -> Path | None:
    """Return the other .blend in which Export on Save was switched on, if this one is a copy of it."""
    original = absolute(settings.exporting_file)
    is_there = settings.export_on_save and settings.exporting_file and original.is_file()
    is_this_file = is_there and Path(bpy.data.filepath).is_file() and original.samefile(bpy.data.filepath)
    return original if is_there and not is_this_file else None


def ids_of(kit: Holder) -> dict[str, int]:
    """Return the ids by tag, quickly enough for drawing."""
    settings = export_settings(kit)
    return _ids(settings.lock, settings.lock.stat().st_mtime_ns) if settings and settings.lock.is_file() else {}


@lru_cache(maxsize=4)
def _ids(lock: Path, _: int) -> dict[str, int]:
    try:
        return {row.tag: index for index, row in enumerate(lockfile.read(lock).rows)}
    except InputError:  # Check and Export name the damage.
        return {}
