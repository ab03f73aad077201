"""Telling whether the viewport shows a level as it is written, and making it so."""

from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto

from bpy.types import Collection

from ...kit.findings import InputError
from ...levels import Prop
from ..data.properties import level_settings
from ..data.stubs import mesh_of
from ..read.kits import NOT_A_KIT, families_by_source
from . import view
from .following_pieces import can_follow_by_itself, follow_pieces, note_pieces, noted_pieces, used_pieces, words_of
from .following_props import objects_have_changed, present_props, show_props, text_has_changed, write_props
from .listed import kit_of, name_of, object_of, was_deleted
from .reading import Reading, keep, reading_of
from .sources import Reader, note_files, noted_files
from .stock import stock_of
from .version_2 import remove_old_objects


class Lag(Enum):
    NONE = auto()  # The viewport shows all that it can.
    BEHIND_THE_BLEND = auto()  # A text or a piece has changed.
    BEHIND_A_FILE = auto()  # A file on disk has changed, which Undo does not take back.


def lag_of(level: Collection) -> Lag:
    """Tell whether the viewport lags behind the level, and behind what. This only reads."""
    if was_deleted(level) or is_being_edited(level):
        return Lag.NONE
    settings = level_settings(level)
    reading = reading_of(level)
    if not _is_behind(level, reading):
        return Lag.NONE
    files = reading.reader.files
    has_changed_on_disk = any(files.get(name, known) != known for name, known in noted_files(settings).items())
    return Lag.BEHIND_A_FILE if has_changed_on_disk else Lag.BEHIND_THE_BLEND


def is_being_edited(level: Collection) -> bool:
    obj = object_of(level)
    return obj is not None and obj.mode != "OBJECT"


def update(level: Collection) -> Reading:
    """Show the level as far as it can be shown. The reading has what stands in the way."""
    reading = reading_of(level)
    with suppress(InputError):  # The file may have gone meanwhile, or be read-only. The reading's problem then stays.
        if reading.renames and can_follow_by_itself(level_settings(level), stock := stock_of(kit_of(level))):
            follow_pieces(level, stock)
            reading = reading_of(level)
        if reading.points is not None and reading.level and objects_have_changed(level, reading.level):
            props = present_props(level, reading.level, reading.palette)
            if props != reading.level.props:
                reading = _with_props(level, reading, props)
        if reading.points is not None:
            show(level, reading)
    return reading


def _with_props(level: Collection, reading: Reading, props: list[Prop]) -> Reading:
    """Write those props. A level that is all in its one text or file need not be read again, which takes long."""
    assert reading.level
    write_props(level, reading.level, props)
    if reading.level.inputs or reading.problem:
        return reading_of(level)
    stock = stock_of(kit_of(level))
    changed = Reading(Reader.after_writing(level_settings(level)), replace(reading.level, props=props), reading.palette)
    changed.lay_out(stock)
    keep(level, changed, stock)
    return changed


def show(level: Collection, reading: Reading) -> None:
    """Make the viewport show the reading, which must have points. It may raise InputError."""
    assert reading.points is not None
    settings = level_settings(level)
    kit = kit_of(level)
    stock = stock_of(kit)
    families = families_by_source(kit)
    if reading.level:
        set_name(level, reading.level.name)
    if not settings.was_built:
        remove_old_objects(level)
    view.show(level, reading.points, stock, families)
    if _is_off_its_track(level, reading):
        _move_to_the_worlds_origin(level)
    words = words_of(reading.level, reading.palette)
    note_pieces(settings, used_pieces(noted_pieces(settings), words, stock, families))
    note_files(settings, reading.reader)
    if _lags_in_its_props(level, reading):
        show_props(level, reading.level, reading.palette)


def _lags_in_its_props(level: Collection, reading: Reading) -> bool:
    return text_has_changed(level, reading.level) or objects_have_changed(level, reading.level)


def set_name(level: Collection, name: str) -> None:
    """Record the level's name. Its collection and its object follow, unless the artist has named them."""
    old = name_of(level)
    obj = object_of(level)
    if old == name:
        return
    level[NOT_A_KIT] = name
    if level.name.startswith(f"{old} level"):
        level.name = f"{name} level"
    if obj and obj.name.startswith(f"{old}: "):
        obj.name = mesh_of(obj).name = f"{name[:50]}: pieces"


def _is_behind(level: Collection, reading: Reading) -> bool:
    settings = level_settings(level)
    kit = kit_of(level)
    if reading.points is None:
        with suppress(InputError):
            return bool(reading.renames) and can_follow_by_itself(settings, stock_of(kit))
        return False
    if reading.level and reading.level.name != name_of(level):
        return True
    if noted_files(settings) != reading.reader.files or _is_off_its_track(level, reading):
        return True
    if _lags_in_its_props(level, reading):
        return True
    stock = stock_of(kit)
    families = families_by_source(kit)
    noted = noted_pieces(settings)
    if noted != used_pieces(noted, words_of(reading.level, reading.palette), stock, families):
        return True
    return not view.shows(level, reading.points, stock, families)


def _is_off_its_track(level: Collection, reading: Reading) -> bool:
    """Tell whether a level on a track stands aside, which it cannot: a track counts where it lies in the world."""
    return bool(reading.level and reading.level.track) and any(level.instance_offset[:])


def _move_to_the_worlds_origin(level: Collection) -> None:
    obj = object_of(level)
    assert obj is not None
    obj.location -= level.instance_offset
    level.instance_offset = 0, 0, 0
