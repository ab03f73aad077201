"""Reading level files, and plain maps as levels."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from ...base import limits
from ...base.shown_paths import shown_path
from ...files.names import LEVEL
from ...files.paths import path_in
from ...files.reading import read_text
from ...files.toml import Table, parse_toml
from ...kit.collision_grids import FILLER, unfit
from ...kit.findings import MOST_SUGGESTIONS, Finding, InputError, refusal, stop_on_errors
from ...kit.options import (
    OFFSET,
    PROPERTIES,
    SWITCH,
    TEXT,
    Kind,
    is_list,
    is_number,
    matching,
    of_type,
    options_of,
)
from ...kit.piece_references import TURNS
from ...settings import Daylight
from .legend import Entry, parse_entry
from .level import Layer, Level
from .maps import Map
from .notation import Notation, check_size, parse_piece, unknown_tag
from .palette import Palette, fate_of
from .props import KINDS, Prop
from .tracks import Track

# The track along the Blender curve of a name.
CurveReader: TypeAlias = Callable[[str], Track]

_KEYS = (
    "name",
    "map",
    "layer",
    "cell_chars",
    "legend",
    "track",
    "properties",
    "props",
)  # Beside the options of a Level.
_LAYER_KEYS = ("map", "name", "height", "offset", "solid", "cell_chars", "legend")
_TRACK_KEYS = ("points", "curve", "closed", "bend", "repeat")
_INLINE_MAP = re.compile(r"""map\s*=\s*('{3}|"{3})(?![^\n]*\1)\n?""")


_TABLE = of_type(dict, "a table: a line with its name in [ ], then its keys")
_LAYERS = Kind("a line [[layer]] above the keys of each layer", lambda value: is_list(value, _TABLE.accepts))
_PROPS = Kind(
    'a list of tables, such as [{ piece = "chair", at = [1, 0, 2] }]', lambda value: is_list(value, _TABLE.accepts)
)
_MAP = of_type(str, "a path in quotes, or the map between two lines of '''")
_HEIGHT = Kind("a number, such as 0.5", is_number)
_POINT = Kind("[x, y, z] with y upwards, or [x, y, z, bank]", lambda value: is_list(value, is_number, 3, 4))
_POINTS = of_type(list, "a list of points, such as [[0, 0, 0], [0, 0, 40]]")
_CURVE = matching("(?s).+", "the name of a curve object, in quotes")
_CELL_CHARS = Kind(
    f"[characters, lines], each from 1 to {limits.CELL_CHARS}, such as [1, 1]",
    lambda value: is_list(value, lambda count: type(count) is int and 0 < count <= limits.CELL_CHARS, 2),
    tuple,
)


def is_level_file(path: Path) -> bool:
    """Tell whether a .toml is a level, and not a kit."""
    text = read_text(path)
    is_a_kit = re.search(r"(?m)^\s*(atlas|models)\s*=", re.split(r"(?m)^\s*\[", text, maxsplit=1)[0])
    return not is_a_kit and bool(
        re.search(r"(?m)^\s*(map\s*=|props\s*=|\[\[\s*layer|layer\s*=)", text.partition("[blocks]")[0])
    )


def read_level(path: Path | str, known: Collection[str] | None = None, curves: CurveReader | None = None) -> Level:
    """Read a level file or a plain map. Raise InputError with all that is wrong, such as a tag that is not `known`."""
    path = Path(path)
    level = parse_level(read_text(path), path, known, curves)
    return replace(level, inputs=level.inputs | {path})


def parse_level(
    text: str,
    path: Path,
    known: Collection[str] | None = None,
    curves: CurveReader | None = None,
    read: Callable[[Path], str] = read_text,
) -> Level:
    """Read a level from the text of the file at `path`. `read` gives the text of the maps that it names."""
    name = path.stem.removesuffix(LEVEL)
    if path.suffix.lower() != ".toml":
        return Level(name, [Layer(Map.parse(text, known=known, name=shown_path(path)))])
    reader = _Reader(text, path, known, curves, read)
    level = reader.level(name)
    stop_on_errors(list(dict.fromkeys(reader.findings)))
    return level


@dataclass
class _Reader:
    text: str
    path: Path
    known: Collection[str] | None
    curves: CurveReader | None
    read: Callable[[Path], str]
    findings: list[Finding] = field(default_factory=list)
    inputs: set[Path] = field(default_factory=set)
    position: int = 0  # In the text, after the last map that was found there.

    @cached_property
    def place(self) -> str:
        return shown_path(self.path)

    def level(self, name: str) -> Level:
        document = parse_toml(self.text, self.path)
        if "blocks" in document or "models" in document:
            raise refusal(
                "not-a-level",
                self.path,
                "This is a block set or a kit file.",
                "Name the kit first, and the level last.",
            )
        self._check_where_the_props_are(document)
        daylight = {}
        if isinstance(document.get("light"), dict):
            daylight = Table(document["light"], options_of(Daylight), f"{self.place}: [light]", self.findings).options(
                Daylight
            )
            document["light"] = True
        at_the_top = (key for key in options_of(Level) if key not in options_of(Daylight))
        table = Table(document, (*_KEYS, *at_the_top), self.place, self.findings)
        notation = self._notation(table, Notation())
        tables = table.get("layer", _LAYERS, [])
        if "map" in document:
            tables = [{"map": document["map"]}, *tables]
        if len(tables) > limits.LAYERS:
            cause = f"It has {len(tables):,} layers; the limit is {limits.LAYERS:,}."
            raise refusal("too-large", self.path, cause, "Split it.")
        if not tables and "props" in document:
            tables = [{"map": ":\n" * notation.cell_chars[1]}]
        if not tables and "layer" not in document:
            remedy = 'Add map = "FILE" above the first [table], or a [[layer]] with its map.'
            self.findings.append(Finding("missing-key", self.place, "It has no map.", remedy))
        return Level(
            name=table.get("name", TEXT, "").strip() or name,
            layers=list(self._layers(tables, notation)),
            track=self._track(table.get("track", _TABLE)),
            properties=table.get("properties", PROPERTIES) or {},
            props=self._props(table.get("props", _PROPS, [])),
            inputs=frozenset(self.inputs),
            **table.options(Level) | daylight,
        )

    def _check_where_the_props_are(self, document: dict[str, Any]) -> None:
        """In TOML, a key that is typed below a table's heading belongs to that table."""
        for name, value in document.items():
            for table in filter(_TABLE.accepts, value if isinstance(value, list) else [value]):
                for rows in (
                    table.get("props"),
                    isinstance(table.get("legend"), dict) and table["legend"].get("props"),
                ):
                    if rows and is_list(rows, lambda row: isinstance(row, dict) and "at" in row):
                        cause = f"`props` stands below [{name}], and so would belong to that."
                        raise refusal("unknown-key", self.path, cause, "Move it above the file's first table.")

    def _props(self, rows: list[dict[str, Any]]) -> list[Prop]:
        if len(rows) > limits.PROPS:
            raise refusal(
                "too-large", self.path, f"It has {len(rows):,} props; the limit is {limits.PROPS:,}.", "Split it."
            )
        props = []
        for number, row in enumerate(rows, 1):
            table = Table(row, options_of(Prop), f"{self.place}: prop {number}", self.findings)
            prop = Prop(**table.options(Prop))
            if problem := _prop_problem(row) or self._piece_problem(prop.piece):
                code, cause, remedy = problem
                self.findings.append(Finding(code, table.place, cause, remedy))
            props.append(prop)
        return props

    def _piece_problem(self, word: str) -> tuple[str, str, str] | None:
        """Return a code, a cause and a remedy if a prop cannot have that piece."""
        if not (word and self.known) or word in self.known:
            return None
        if fate := fate_of(word, self.known):
            return "retired-tag", *fate
        try:
            self._check_piece(word)
        except LookupError as error:
            return "unknown-tag", error.args[0], error.args[1]
        if isinstance(self.known, Palette) and not self.known.has_name(word):
            return "bad-value", f'piece cannot be "{word}": a prop has no turn there.', "Give it rotate = [0, 90, 0]."
        return None

    def _layers(self, layers: list[dict[str, Any]], shared: Notation) -> Iterator[Layer]:
        tables = [
            Table(each, _LAYER_KEYS, f"{self.place}: layer {n}", self.findings) for n, each in enumerate(layers, 1)
        ]
        notations = [self._notation(table, shared) for table in tables]
        # Where layers share a map, a character that is only in another layer's legend is an empty cell in this one.
        blanks: dict[str, dict[str, str]] = {}
        for layer, notation in zip(layers, notations):
            blanks.setdefault(str(layer.get("map")), {}).update(dict.fromkeys(notation.legend, ""))
        columns = lines = 0
        for layer, table, notation in zip(layers, tables, notations):
            map_ = self._map(table, replace(notation, legend={**blanks[str(layer.get("map"))], **notation.legend}))
            columns = max(columns, map_.size[0])
            lines = max(lines, map_.size[1])
            check_size(self.place, columns, lines, len(tables))
            height = table.get("height", _HEIGHT)
            offset = table.get("offset", OFFSET, (0.0, 0.0, 0.0))
            yield Layer(map_, height, offset, table.get("name", TEXT, ""), table.get("solid", SWITCH, True))

    def _notation(self, table: Table, shared: Notation) -> Notation:
        """Return the notation that the table gives. Its legend adds to the `shared` one."""
        cell_chars = table.get("cell_chars", _CELL_CHARS, shared.cell_chars)
        legend = dict(shared.legend)
        for word, piece in table.get("legend", _TABLE, {}).items():
            try:
                if problem := _key_problem(word, cell_chars):
                    raise ValueError(*problem)
                legend[word] = self._meaning(piece)
            except (ValueError, LookupError) as error:
                self.findings.append(Finding("bad-legend", f'{table.place}: legend "{word}"', *error.args))
                legend[word] = ""  # So that its cells do not each report it again.
        return Notation(cell_chars, legend)

    def _meaning(self, value: Any) -> str | Entry:
        """Return a legend's value as a tag with its turn if it is one, else as an Entry.

        Raise ValueError or LookupError with a cause and a remedy.
        """
        entry = parse_entry(value)
        for text in entry.pieces():
            self._check_piece(text)
        parsed = parse_piece(value) if isinstance(value, str) else None
        is_a_tag = parsed is not None and not self._is_only_a_name(parsed[0])
        return value if is_a_tag else entry

    def _check_piece(self, text: str) -> None:
        """Raise LookupError if the kit has no such piece. A retired tag passes, to be named at its cells."""
        if not self.known or fate_of(text.rstrip(TURNS), self.known):
            return
        parsed = parse_piece(text)
        if parsed and not self._is_only_a_name(parsed[0]):
            if parsed[0] not in self.known:
                is_among_the_first = len(self.findings) < MOST_SUGGESTIONS  # The search for a like tag is slow.
                raise LookupError(*unknown_tag(parsed[0], self.known if is_among_the_first else ()))
        elif isinstance(self.known, Palette):
            self.known.find(text)

    def _is_only_a_name(self, word: str) -> bool:
        """Tell whether a word that looks like a tag, such as `TNT`, is a piece's name and no piece's tag."""
        return isinstance(self.known, Palette) and word not in self.known and self.known.has_name(word)

    def _map(self, table: Table, notation: Notation) -> Map:
        """Read a layer's map. Text of several lines is the map itself, and any other is its path."""
        written = table.get("map", _MAP)
        try:
            if "map" not in table.values:
                raise refusal("missing-key", table.place, "It has no map.", 'Add map = "FILE".')
            # In "maps\new.txt", TOML reads a line break.
            if written and "\n" in written and not re.fullmatch(r"[^\n]+\n[^\n]*\.(txt|map)", written):
                return Map.parse(written, notation, self.known, self.place, self._next_map_line())
            if written:
                path = path_in(self.path, written)
                self.inputs.add(path)
                return Map.parse(self.read(path), notation, self.known, shown_path(path))
        except InputError as error:
            self.findings += error.findings
        return Map.empty(0, 0)

    def _next_map_line(self) -> int:
        """Return the line at which the file's next map starts, which tomllib does not tell."""
        for found in _INLINE_MAP.finditer(self.text, self.position):
            if not self.text[self.text.rfind("\n", 0, found.start()) + 1 : found.start()].lstrip().startswith("#"):
                self.position = found.end()
                break
        return self.text.count("\n", 0, self.position) + 1

    def _track(self, values: dict[str, Any] | None) -> Track | None:
        if values is None:
            return None
        place = f"{self.place}: [track]"
        table = Table(values, _TRACK_KEYS, place, self.findings)
        points = {f"point {number}": point for number, point in enumerate(table.get("points", _POINTS, []), 1)}
        numbered = Table(points, points, place, self.findings)
        track = Track([numbered.get(key, _POINT) for key in points])
        try:
            if ("points" in values) == ("curve" in values):
                raise refusal("missing-key", place, "It needs either points or a curve.", "Give one of the two.")
            if name := table.get("curve", _CURVE):
                if self.curves is None:
                    remedy = "Use the .blend that holds it as the source, or give points."
                    raise refusal("no-curve", place, f'The curve "{name}" can be read only from a .blend.', remedy)
                track = self.curves(name)
        except InputError as error:
            self.findings += error.findings
        closed = table.get("closed", SWITCH, track.closed)
        return Track(track.points, closed, table.get("bend", SWITCH, True), table.get("repeat", SWITCH, False))


def _prop_problem(row: dict[str, Any]) -> tuple[str, str, str] | None:
    kinds = [kind for kind in KINDS if row.get(kind, "") != ""]
    if len(kinds) != 1:
        return "missing-key", "A prop is one piece, marker or light.", "Give exactly one of those keys."
    if "at" not in row:
        return "missing-key", "It has no place.", "Add at = [x, y, z], with y upwards."
    if kinds == ["light"] and (key := next((key for key in ("properties", "scene") if key in row), "")):
        return "unknown-key", f'A light has no "{key}".', "Put a marker beside it."
    if isinstance(row.get("light"), dict) and "at" in row["light"]:
        return "unknown-key", "This light has two places.", "Keep only the prop's own `at`."
    return None


def _key_problem(word: str, cell_chars: tuple[int, int]) -> tuple[str, str] | None:
    if problem := next(filter(None, map(unfit, word)), None):
        return problem
    if not 0 < len(word) <= cell_chars[0]:
        return f"A key has 1 to {cell_chars[0]} characters, as a cell has.", "Change it, or widen cell_chars."
    if set(word) & set(" " if cell_chars == (1, 1) else FILLER):
        return "It holds filler.", 'Use another character. "." and ":" can be keys only with cell_chars = [1, 1].'
    return None
