"""The kit that the panel works on, and its lock."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from ..formats import lockfile
from ..kit.findings import InputError
from ..kit.ids import Lock
from ..locking import known_ids
from ..settings import Settings
from .paths import blend_folder
from .properties import BlockItem, Holder, KitSettings, is_kit, settings_of
from .read.kits import find_kits, kit_name, saved_in
from .stubs import Context


def active_kit(context: Context) -> Holder:
    chosen: Holder | None = getattr(context.scene, "blocktools_kit")  # noqa: B009
    return chosen if chosen and is_kit(chosen) and chosen.users > 1 else find_kits()[0]


def choose_kit(context: Context, kit: Holder) -> None:
    setattr(context.scene, "blocktools_kit", kit)  # noqa: B010


def active_settings(context: Context) -> KitSettings:
    return settings_of(active_kit(context))


def active_block(context: Context) -> BlockItem | None:
    settings = active_settings(context)
    return settings.blocks[settings.active_block] if 0 <= settings.active_block < len(settings.blocks) else None


def export_settings(kit: Holder) -> Settings | None:
    """None while the kit has no place for its lock."""
    return _settings(kit_name(kit), saved_in(kit))


def lock_of(kit: Holder) -> Lock:
    """Raises InputError if it is damaged."""
    return lock_for(kit_name(kit), saved_in(kit))


def lock_for(name: str, saved: dict[str, Any]) -> Lock:
    """That of a kit with these fields of Settings."""
    settings = _settings(name, saved)
    return (settings and known_ids(name, settings)) or Lock()


def _settings(name: str, saved: dict[str, Any]) -> Settings | None:
    folder = blend_folder() or (saved["lock"].parent if "lock" in saved else None)
    return Settings.beside(folder, name, saved) if folder else None


def ids_of(kit: Holder) -> dict[str, int]:
    """Ids by tag, quickly enough for drawing."""
    settings = export_settings(kit)
    return _ids(settings.lock, settings.lock.stat().st_mtime_ns) if settings and settings.lock.is_file() else {}


@lru_cache(maxsize=4)
def _ids(lock: Path, _: int) -> dict[str, int]:
    try:
        return {row.tag: index for index, row in enumerate(lockfile.read(lock).rows)}
    except InputError:  # Check and Export name the damage.
        return {}
