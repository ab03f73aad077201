"""Saving a pack's settings, as the panel has them, in a kit file."""

from pathlib import Path

from bpy.types import Collection

from ...files.paths import written_path
from ...files.writing import write_file
from ...ids import lockfile
from ...sources.kit_file import Rules, kit_file_text, read_kit_file
from ...sources.registry import kind_of
from ..data.paths import absolute, stored
from ..data.properties import settings_of
from ..read.kits import kit_name
from .reading import changes_in


def save_kit_file(kit: Collection, path: Path) -> None:
    """Write the file, which becomes the kit's source. The lock stays where it is."""
    settings = settings_of(kit)
    source = absolute(settings.loaded_source)
    old = read_kit_file(source) if kind_of(source) == "block set" else None
    models = [written_path(each, path.parent) for each in (old.patterns if old else [source])]
    head: dict[str, object] = {
        "name": kit_name(kit),
        "models": models[0] if len(models) == 1 else models,
        "unit": settings.style.unit,
    }
    head |= {"origin": settings.style.origin} if settings.style.origin != "bottom" else {}
    head |= {"exclude": old.exclude} if old and old.exclude else {}

    export = dict(old.saved) if old else {}
    export.pop("lock", None)
    lock = settings.saved.get("lock")
    if lock and lock != path.with_name(lockfile.file_name(kit_name(kit))):
        export["lock"] = lock
    export = {
        key: written_path(value, path.parent) if isinstance(value, Path) else value for key, value in export.items()
    }

    rules = (old.rules if old else Rules()).changed_by(changes_in(settings))
    write_file(path, kit_file_text(head, export, [("", rules.as_written())]).encode())
    settings.source = settings.loaded_source = stored(path)
    settings.pack_changes = ""
