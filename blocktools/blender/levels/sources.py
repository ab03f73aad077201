"""The level that the panel names, and the pieces that it may use."""

import re
import zlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Text

from ...files.reading import read_text
from ...files.writing import write_file
from ...kit import naming
from ...levels import Level, read_level
from ...levels.level_reader import parse_level
from ..paths import absolute, blend_folder
from ..properties import Holder, KitSettings
from ..read.families import Family
from ..read.kits import families_of
from .curves import track_named, track_of

SHOWN = "blocktools_shown"  # A custom property of a built level's collection: the version of the level that it shows.


def pieces_by_tag(kit: Holder) -> dict[str, Family]:
    families = (family for family in families_of(kit) if not family.parent)
    return {tag: family for family in families if (tag := family.name_and_tag[1])}


def written(settings: KitSettings) -> str | None:
    """The text of the panel's level, if it has one. Raises InputError."""
    if settings.level_source == "FILE":
        return read_text(absolute(settings.level)) if settings.level else None
    return settings.level_text.as_string() if settings.level_text else None


def rewrite(settings: KitSettings, text: str) -> None:
    """Raises InputError."""
    if settings.level_source == "FILE":
        write_file(absolute(settings.level), text.encode())
    elif settings.level_text:
        settings.level_text.from_string(text)


def name_of(settings: KitSettings) -> str:
    """Which level the panel names."""
    text = settings.level_text
    return settings.level if settings.level_source == "FILE" else text.name if text else ""


def version_of(settings: KitSettings) -> str:
    """Its name, then after a line break what changes with its text and with the kit's cells."""
    style = settings.style
    cells = style.unit, style.origin
    if settings.level_source == "FILE":
        status = path.stat() if settings.level and (path := absolute(settings.level)).is_file() else None
        return f"{settings.level}\n{status and (status.st_mtime_ns, status.st_size)} {cells}"
    text = settings.level_text
    return f"{text.name}\n{zlib.crc32(text.as_string().encode())} {cells}" if text else ""


def mark_shown(collection: bpy.types.Collection, settings: KitSettings) -> str:
    collection[SHOWN] = version = version_of(settings)
    return version


def chosen_level(settings: KitSettings, known: Collection[str] | None) -> Level:
    if settings.level_source == "FILE":
        level = read_level(absolute(settings.level), known, track_named)
    else:
        assert settings.level_text is not None
        level = _level_in(settings.level_text, known)
    if curve := settings.level_curve:
        level.track = replace(track_of(curve), bend=settings.level_bend, repeat=settings.level_repeat)
    return level


def _level_in(text: Text, known: Collection[str] | None) -> Level:
    """The maps that it names are other texts or, failing that, files beside it."""
    folder = absolute(text.filepath).parent if text.filepath else blend_folder() or Path()

    def read(path: Path) -> str:
        other = bpy.data.texts.get(path.as_posix())
        return other.as_string() if other else read_text(folder / path)

    content = text.as_string().removeprefix("\ufeff")
    name = naming.COPY_SUFFIX.sub("", text.name).replace("/", "_").strip(".") or "level"
    if re.search(r"\bmap\s*=", content) and not name.lower().endswith(".toml"):  # Few people name a text.
        name += ".toml"
    return parse_level(content, Path(name), known, track_named, read)
