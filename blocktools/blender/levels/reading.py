"""What a level's text and its kit give together. Nothing here changes the file, and nothing holds a data-block."""

from dataclasses import dataclass, field, replace

import numpy as np
from bpy.types import Collection

from ...kit import naming
from ...kit.findings import Finding, InputError
from ...levels import Level
from ...levels.building.checks import check_instances
from ...levels.building.laying_out import lay_out
from ...levels.building.layout import Layout
from ...levels.editing.drawing import Drawing
from ...levels.editing.surfaces import Surfaces
from ...levels.text.palette import Palette
from ..data.properties import LevelSettings, level_settings
from .following_pieces import pending_renames, renames_finding
from .listed import kit_of
from .points import NO_POINTS, Points, points_of
from .sources import Reader, checksum, file_of, text_of
from .stock import Stock, stock_of


@dataclass(eq=False)
class Reading:
    """A level as it was read.

    With a problem and no points, as while a line is half typed, the viewport stays as it is.
    """

    reader: Reader = field(default_factory=Reader)
    level: Level | None = None  # None also if the level's field is empty.
    palette: Palette = field(default_factory=lambda: Palette({}))  # With the tags that the kit lacks.
    layout: Layout | None = None  # None also if the level places nothing.
    points: Points | None = None
    problem: list[Finding] = field(default_factory=list)
    renames: dict[str, str] = field(default_factory=dict)  # The new tags and names that the text has yet to take.
    drawing: Drawing | None = None  # The brush makes it when it first aims at the level.
    surfaces: Surfaces | None = None  # And this, when it first aims a prop.
    edition: object = None  # Equal for two readings of one level with the same text.

    def lay_out(self, stock: Stock) -> None:
        """Bring the layout and the points up to date with `level`. It may raise InputError."""
        self.layout = _layout(self.level, self.palette, stock) if self.level else None
        self.surfaces = None
        self.points = NO_POINTS  # Also for one that is too large to show, and can still be exported baked.
        if self.layout is None:
            return
        check_instances(self.layout)
        self.points = points_of(self.layout, stock)


# By the level's `session_uid`, each with the version of what it was read from.
_kept: dict[int, tuple[object, Reading]] = {}


def reading_of(level: Collection) -> Reading:
    """Return the level's reading. It is read again only after it or its kit has changed."""
    version, kept = _kept.get(level.session_uid, (None, None))
    try:
        stock = stock_of(kit_of(level))
    except InputError as error:
        if version != error.findings:
            _kept[level.session_uid] = error.findings, Reading(problem=error.findings)
        return _kept[level.session_uid][1]
    if kept is None or version != _version(level, stock) or not kept.reader.is_current():
        kept = _read(level, stock)
        keep(level, kept, stock)
    return kept


def kept_reading(level: Collection) -> Reading:
    """Return the level as it was last read. A panel must not wait for it to be read again."""
    kept = _kept.get(level.session_uid)
    return kept[1] if kept else Reading()


def keep(level: Collection, reading: Reading, stock: Stock) -> None:
    """Keep a reading, which must be what the level's text gives now."""
    version = _version(level, stock)
    reading.edition = level.session_uid, version[0], *reading.reader.files.values()
    _kept[level.session_uid] = version, reading


def drop(level: Collection) -> None:
    _kept.pop(level.session_uid, None)


def _version(level: Collection, stock: Stock) -> tuple[object, ...]:
    settings = level_settings(level)
    text = text_of(settings)
    source = (text.name, text.filepath, checksum(text.as_string())) if text else file_of(settings)
    track = settings.curve.session_uid if settings.curve else None
    return source, track, settings.repeat, stock.rules


def _read(level: Collection, stock: Stock) -> Reading:
    settings = level_settings(level)
    reading = Reading(palette=stock.palette)
    try:
        try:
            written = reading.reader.level(settings, stock.palette)
        except InputError as error:
            reading.renames = pending_renames(settings, stock)
            if reading.renames:
                raise InputError([renames_finding(level, reading.renames)]) from None
            if any(finding.code not in ("retired-tag", "unknown-tag") for finding in error.findings):
                raise
            reading.problem = error.findings
            reading.palette = _with_missing_tags(settings, stock.palette)
            written = reading.reader.level(settings, reading.palette)
        reading.level = written and reading.reader.on_its_track(settings, written)
        reading.lay_out(stock)
    except InputError as error:
        reading.problem = error.findings
    return reading


def _layout(level: Level, palette: Palette, stock: Stock) -> Layout | None:
    try:
        return lay_out(level, palette, stock.kit.unit, stock.kit.origin)
    except InputError as error:
        if error.first.code != "empty-level":
            raise
        return None


def _with_missing_tags(settings: LevelSettings, palette: Palette) -> Palette:
    """Add the tags that the kit lacks, so that they show as small cubes to erase or draw over.

    An export still names them.
    """
    level = Reader().level(settings, None)
    assert level is not None
    tags = {tag for layer in level.layers for tag in np.unique(layer.map.tags).astype(str).tolist()}
    missing = [*filter(naming.TAG.fullmatch, tags - set(palette))]
    missing += (prop.piece for prop in level.props if prop.piece and not palette.has_name(prop.piece))
    return replace(palette, names={**palette.names, **dict.fromkeys(missing, "")})


forget = unregister = _kept.clear
