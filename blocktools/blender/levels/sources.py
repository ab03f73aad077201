"""The level that the panel names, and the pieces that it may use."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Text

from ...files.reading import read_text
from ...kit import naming
from ...levels import Level, read_level
from ...levels.level_reader import parse_level
from ..paths import absolute, blend_folder
from ..properties import Holder, KitSettings
from ..read.families import Family
from ..read.kits import families_of
from .curves import track_named, track_of


def pieces_by_tag(kit: Holder) -> dict[str, Family]:
    families = (family for family in families_of(kit) if not family.parent)
    return {tag: family for family in families if (tag := family.name_and_tag[1])}


def chosen_level(settings: KitSettings, known: Collection[str]) -> Level:
    if settings.level_source == "FILE":
        level = read_level(absolute(settings.level), known, track_named)
    else:
        assert settings.level_text is not None
        level = _level_in(settings.level_text, known)
    if curve := settings.level_curve:
        level.track = replace(track_of(curve), bend=settings.level_bend, repeat=settings.level_repeat)
    return level


def _level_in(text: Text, known: Collection[str]) -> Level:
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
