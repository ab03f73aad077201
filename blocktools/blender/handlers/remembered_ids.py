"""The ids that a .blend takes along when it is saved, under any name and in any folder."""

from contextlib import suppress
from pathlib import Path

from ...files.reading import read_text
from ...files.writing import checksum_of, write_file
from ...ids import lockfile
from ...ids.evidence import combine
from ...ids.lock import Lock
from ...ids.resolving import remembered_lock, source_for
from ...kit.findings import InputError
from ...kit.model import Kit, Piece
from ...mesh.geometry import empty_geometry
from ...settings import Settings
from ..data.paths import blend_folder
from ..data.properties import Holder, has_settings, settings_of
from ..read.active import export_settings
from ..read.kits import families_of, find_kits, identities_of, kit_name, saved_in


def before_saving(target: str) -> None:
    """Remember each kit's lock. Save As into another folder also puts a copy there, where builds will look for it."""
    if blend_folder():
        for kit in find_kits():
            with suppress(InputError):  # Export names a damaged lock, and Blender a folder that cannot be written to.
                settings = export_settings(kit)
                if settings and settings.lock.exists() and _remember(kit, settings) and "lock" not in saved_in(kit):
                    copy = Path(target).with_name(lockfile.file_name(kit_name(kit, target)))
                    if not copy.exists():
                        write_file(copy, settings_of(kit).remembered_lock.encode())


def _remember(holder: Holder, settings: Settings) -> bool:
    """Remember the lock, unless it contradicts what is remembered, and tell whether it is remembered now.

    Raise InputError if it is another source's.
    """
    before = settings_of(holder).remembered_lock if has_settings(holder) else ""
    if read_text(settings.lock) == before:
        return True
    stored = lockfile.read(settings.lock)
    remembered = remembered_lock(before)
    pieces = [Piece(family.source, *family.name_and_tag) for family in families_of(holder)]
    kit = Kit(kit_name(holder), pieces, empty_geometry(), [], None, identities_of(holder))
    source = source_for(kit, stored, remembered, settings.lock_orders)

    lock = stored
    if remembered and stored.overruled != checksum_of([before.encode()]):
        lock, _, disputed = combine(stored, remembered)
        if disputed:
            return False
    settings_of(holder).remembered_lock = lockfile.encode(kit.name, Lock(lock.rows, source)).decode()
    return True
