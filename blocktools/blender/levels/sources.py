"""A level's one home: its text in the .blend, or its file.

Undo reaches a text by itself. It reaches a file through the copy that each undo step holds of it.
"""

import json
import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Text

from ...files.reading import read_text
from ...files.watching import Stamps, stamps_of
from ...files.writing import write_file
from ...kit import naming
from ...levels import Level, Track
from ...levels.text.level_reader import parse_level
from ...levels.text.level_writer import survives_rewriting
from ..data.changes import counts
from ..data.options import quietly
from ..data.paths import absolute, blend_folder
from ..data.properties import LevelSettings
from .curves import track_named, track_of


class _Written(NamedTuple):
    edition: str
    checksum: str


# What we last wrote to each file. Undo replaces nothing else, so an edit from outside Blender is never lost.
_written: dict[Path, _Written] = {}


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def file_of(settings: LevelSettings) -> Path | None:
    return absolute(settings.path) if settings.source == "FILE" and settings.path else None


def text_of(settings: LevelSettings) -> Text | None:
    return settings.text if settings.source == "TEXT" else None


def content_of(settings: LevelSettings) -> str | None:
    """Return what the level's text or file holds, or None if its field is empty. It may raise InputError."""
    if file := file_of(settings):
        return read_text(file)
    text = text_of(settings)
    return text.as_string().removeprefix("\ufeff") if text else None


def path_of(settings: LevelSettings, content: str) -> Path:
    """Return the level's file, or the name that its text would have as a file. The ending says what kind it is."""
    if file := file_of(settings):
        return file
    assert settings.text is not None
    name = naming.COPY_SUFFIX.sub("", settings.text.name).replace("/", "_").strip(".") or "level"
    is_a_level_file = re.search(r"\b(map|props)\s*=", content)
    if is_a_level_file and not name.lower().endswith(".toml"):  # Few people name a text.
        name += ".toml"
    return Path(name)


def is_plain_map(settings: LevelSettings, content: str) -> bool:
    return path_of(settings, content).suffix.lower() != ".toml"


@dataclass
class Reader:
    """Reads one level, and notes all that it was read from."""

    files: dict[str, str] = field(default_factory=dict)  # The checksum of each, by the name that the level has for it.
    paths: set[Path] = field(default_factory=set)
    has_curve: bool = False
    _texts: dict[str, str | None] = field(default_factory=dict)  # The same for other texts. None where there is none.
    _stamps: Stamps = field(default_factory=dict)
    _changes: int = field(default_factory=lambda: counts.of_pieces)

    @classmethod
    def after_writing(cls, settings: LevelSettings) -> "Reader":
        """Return what reading a level that holds all its maps would note. It may raise InputError."""
        reader = cls()
        if file := file_of(settings):
            reader._file(file, "")
        return reader

    def is_current(self) -> bool:
        """Tell whether all that the level names is as it was read. Its own text is the caller's to compare."""
        if self.has_curve and self._changes != counts.of_pieces:
            return False
        if any(_checksum_of_text(name) != known for name, known in self._texts.items()):
            return False
        return not self.paths or stamps_of(self.paths, bool) == self._stamps

    def level(self, settings: LevelSettings, known: Collection[str] | None) -> Level | None:
        """Return the level as it is written, or None if its field is empty. It may raise InputError."""
        file = file_of(settings)
        content = self._file(file, "") if file else content_of(settings)
        if content is None:
            return None

        def read_map(path: Path) -> str:
            if file:
                return self._file(path, path.name)
            return self._map_for(settings.text, path)

        return parse_level(content, path_of(settings, content), known, self._curve, read_map)

    def on_its_track(self, settings: LevelSettings, level: Level) -> Level:
        """Return the level on the panel's curve, which takes the place of a track in the text.

        It may raise InputError.
        """
        if settings.curve is None:
            return level
        self.has_curve = True
        return replace(level, track=replace(track_of(settings.curve), bend=settings.bend, repeat=settings.repeat))

    def _map_for(self, text: Text | None, path: Path) -> str:
        """Return a map that a level in a text names: another text if there is one, and else a file."""
        name = path.as_posix()
        self._texts[name] = _checksum_of_text(name)
        if other := bpy.data.texts.get(name):
            return other.as_string()
        folder = absolute(text.filepath).parent if text and text.filepath else blend_folder() or Path()
        return self._file(folder / path, name)

    def _file(self, path: Path, name: str) -> str:
        self.paths.add(path)
        self._stamps |= stamps_of([path], bool)
        content = read_text(path)
        self.files[name] = checksum(content)
        return content

    def _curve(self, name: str) -> Track:
        self.has_curve = True
        return track_named(name)


def _checksum_of_text(name: str) -> str | None:
    text = bpy.data.texts.get(name)
    return checksum(text.as_string()) if text else None


def noted_files(settings: LevelSettings) -> dict[str, str]:
    """Return `Reader.files` as they were when the level was last shown."""
    return dict(json.loads(settings.noted_files or "{}"))


def note_files(settings: LevelSettings, reader: Reader) -> None:
    """Take the files as they are now into this undo step. It may raise InputError."""
    if noted_files(settings) == reader.files:
        return
    settings.noted_files = json.dumps(reader.files)
    file = file_of(settings)
    _take_in(settings, read_text(file) if file else "")


def _take_in(settings: LevelSettings, content: str) -> None:
    """Copy the file into the .blend. If it was edited outside, that starts an edition, which no Undo goes back past."""
    if content != settings.file_copy:
        settings.file_copy = content
        settings.file_edition = checksum(content)


def can_rewrite(settings: LevelSettings, level: Level) -> bool:
    """Tell whether writing the level anew would lose nothing that was typed. It may raise InputError."""
    content = content_of(settings)
    return content is not None and not is_plain_map(settings, content) and survives_rewriting(content, level)


def rewrite(settings: LevelSettings, content: str) -> None:
    """Replace what the level's text or file holds. It may raise InputError."""
    if file := file_of(settings):
        _take_in(settings, read_text(file))
        _write(file, content, settings.file_edition)
        settings.file_copy = content
    else:
        assert settings.text is not None
        settings.text.from_string(content)


@quietly()
def move_to_new_text(settings: LevelSettings, name: str, content: str) -> None:
    """Give the level a new text. The text or file that it had stays as it is."""
    settings.source = "TEXT"
    settings.text = bpy.data.texts.new(name)
    settings.text.from_string(content)


def restore_file(settings: LevelSettings) -> None:
    """After Undo or Redo, give the level's file what it held at that step. It may raise InputError."""
    file = file_of(settings)
    last = _written.get(file) if file else None
    if not (file and last) or last.edition != settings.file_edition or last.checksum == checksum(settings.file_copy):
        return
    if checksum(read_text(file)) == last.checksum:
        _write(file, settings.file_copy, settings.file_edition)


def _write(file: Path, content: str, edition: str) -> None:
    write_file(file, content.encode())
    _written[file] = _Written(edition, checksum(content))


forget = unregister = _written.clear
