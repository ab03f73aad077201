"""Reading level files, and plain maps as levels."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from ..files.paths import path_in
from ..files.reading import parse_toml, read_text, unknown_keys
from ..files.toml_values import Value
from ..kit import limits, naming
from ..kit.findings import Finding, InputError, refusal, stop_on_errors
from ..kit.grids import FILLER, unfit
from .layout import FLOOR_CENTERS
from .level import Layer, Level
from .maps import Map
from .notation import Notation, check_size, parse_piece, unknown_tag
from .tracks import Track

# The track along the Blender curve of a name.
CurveReader: TypeAlias = Callable[[str], Track]

_KEYS = ("name", "map", "layer", "cell_chars", "legend", "cell_size", "origin", "chunk", "track", "properties")
_LAYER_KEYS = ("map", "name", "height", "offset", "solid", "cell_chars", "legend")
_TRACK_KEYS = ("points", "curve", "closed", "bend", "repeat")
_INLINE_MAP = re.compile(r"""map\s*=\s*('{3}|"{3})(?![^\n]*\1)\n?""")


def read_level(path: Path | str, known: Collection[str] | None = None, curves: CurveReader | None = None) -> Level:
    """A level file or a plain map. Raises InputError with all that is wrong, such as a tag that is not `known`."""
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
    """The text of the file at `path`. `read` gives the maps that it names."""
    name = path.stem.removesuffix(".level")
    if path.suffix.lower() != ".toml":
        return Level(name, [Layer(Map.parse(text, known=known, name=str(path)))])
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

    def level(self, name: str) -> Level:
        document = parse_toml(self.text, self.path)
        if "blocks" in document:
            raise refusal("not-a-level", self.path, "This is a block set.", "Name the kit first, and the level last.")
        value = self._values(document, _KEYS, str(self.path))
        notation = self._notation(value, Notation())
        tables = value("layer").tables("a line [[layer]] above the keys of each layer")
        if "map" in document:
            tables = [{"map": document["map"]}, *tables]
        if len(tables) > limits.LAYERS:
            cause = f"It has {len(tables):,} layers; the limit is {limits.LAYERS:,}."
            raise refusal("too-large", self.path, cause, "Split it.")
        if not tables and "layer" not in document:
            remedy = 'Add map = "FILE" above the first [table], or a [[layer]] with its map.'
            self.findings.append(Finding("missing-key", str(self.path), "It has no map.", remedy))
        properties = value("properties").of_type(dict, {}, "a table")
        return Level(
            value("name").of_type(str, "", "text in quotes").strip() or name,
            list(self._layers(tables, notation)),
            self._track(value("track").of_type(dict, None, "a table: a line [track], then its keys")),
            value("cell_size").sizes(),
            value("origin").choice(FLOOR_CENTERS, "") or None,
            value("chunk").count(16),
            json.loads(json.dumps(properties, default=str), parse_constant=lambda _: None),
            frozenset(self.inputs),
        )

    def _values(self, table: dict[str, Any], keys: Collection[str], place: str) -> Callable[[str], "_Value"]:
        self.findings += unknown_keys(table, keys, place)
        return lambda key: _Value(table, key, place, self.findings)

    def _layers(self, tables: list[dict[str, Any]], shared: Notation) -> Iterator[Layer]:
        values = [self._values(table, _LAYER_KEYS, f"{self.path}: layer {n}") for n, table in enumerate(tables, 1)]
        notations = [self._notation(value, shared) for value in values]
        # Where layers share a map, what only the others have in their legends is empty.
        blanks: dict[str, dict[str, str]] = {}
        for table, notation in zip(tables, notations):
            blanks.setdefault(str(table.get("map")), {}).update(dict.fromkeys(notation.legend, ""))
        columns = lines = 0
        for table, value, notation in zip(tables, values, notations):
            legend = {**blanks[str(table.get("map"))], **notation.legend}
            map_ = self._map(value("map"), replace(notation, legend=legend))
            columns, lines = max(columns, map_.size[0]), max(lines, map_.size[1])
            check_size(str(self.path), columns, lines, len(tables))
            name = value("name").of_type(str, "", "text in quotes")
            yield Layer(map_, value("height").number(), value("offset").vector(), name, value("solid").switch(True))

    def _notation(self, value: Callable[[str], "_Value"], shared: Notation) -> Notation:
        """A layer's legend adds to the level's."""
        cell_chars, entries = value("cell_chars").cell_chars(shared.cell_chars), value("legend")
        legend = dict(shared.legend)
        for word, piece in entries.of_type(dict, {}, 'a table: a line [legend], then lines such as "#" = "A1"').items():
            problem = self._legend_problem(word, piece, cell_chars)
            if problem:
                self.findings.append(Finding("bad-legend", f'{entries.place}: legend "{word}"', *problem))
            legend[word] = "" if problem else piece  # So that its cells do not each report it again.
        return Notation(cell_chars, legend)

    def _legend_problem(self, word: str, piece: Any, cell_chars: tuple[int, int]) -> tuple[str, str] | None:
        if problem := next(filter(None, map(unfit, word)), None):
            return problem
        if not 0 < len(word) <= cell_chars[0]:
            return f"A key has 1 to {cell_chars[0]} characters, as a cell has.", "Change it, or widen cell_chars."
        if set(word) & set(" " if cell_chars == (1, 1) else FILLER):
            return "It holds filler.", 'Use another character. "." and ":" can be keys only with cell_chars = [1, 1].'
        if not isinstance(piece, str) or (parsed := parse_piece(piece)) is None:
            return f"It cannot be {piece!r}.", f'Make it a tag in quotes, as in "A1" or "A1>". {naming.TAG_RULE}'
        return unknown_tag(parsed[0], self.known) if piece and self.known and parsed[0] not in self.known else None

    def _map(self, value: "_Value", notation: Notation) -> Map:
        """Text of several lines is the map itself, and any other is its path."""
        written = value.of_type(str, None, "a path in quotes, or the map between two lines of '''")
        try:
            if value.value is None:
                raise refusal("missing-key", value.place, "It has no map.", 'Add map = "FILE".')
            if written and "\n" in written:
                return Map.parse(written, notation, self.known, str(self.path), self._next_map_line())
            if written:
                self.inputs.add(path := path_in(self.path, written))
                return Map.parse(self.read(path), notation, self.known, str(path))
        except InputError as error:
            self.findings += error.findings
        return Map.empty(0, 0)

    def _next_map_line(self) -> int:
        """Where the next map that is written in the file starts, which tomllib does not tell."""
        for found in _INLINE_MAP.finditer(self.text, self.position):
            if not self.text[self.text.rfind("\n", 0, found.start()) + 1 : found.start()].lstrip().startswith("#"):
                self.position = found.end()
                break
        return self.text.count("\n", 0, self.position) + 1

    def _track(self, table: dict[str, Any] | None) -> Track | None:
        if table is None:
            return None
        place = f"{self.path}: [track]"
        value = self._values(table, _TRACK_KEYS, place)
        track = Track(value("points").points())
        try:
            if ("points" in table) == ("curve" in table):
                raise refusal("missing-key", place, "It needs either points or a curve.", "Give one of the two.")
            if name := value("curve").matching("(?s).+", "the name of a curve object, in quotes"):
                if self.curves is None:
                    remedy = "Use the .blend that holds it as the source, or give points."
                    raise refusal("no-curve", place, f'The curve "{name}" can be read only from a .blend.', remedy)
                track = self.curves(name)
        except InputError as error:
            self.findings += error.findings
        closed = value("closed").switch(track.closed)
        return Track(track.points, closed, value("bend").switch(True), value("repeat").switch(False))


class _Value(Value):
    def switch(self, default: bool) -> bool:
        return bool(self.of_type(bool, default, "true or false"))

    def tables(self, what: str) -> list[dict[str, Any]]:
        is_right = isinstance(self.value, list) and all(isinstance(item, dict) for item in self.value)
        return list(self.checked(is_right, [], f"Write {what}."))

    def count(self, default: int) -> int:
        is_right = type(self.value) is int and 0 < self.value <= limits.CELLS
        return int(self.checked(is_right, default, f"Make it a number of cells, such as {default}."))

    def number(self) -> Any:
        return self.checked(_are_numbers([self.value], 1), None, "Make it a number, such as 0.5.")

    def vector(self) -> Any:
        return tuple(self.checked(_are_numbers(self.value, 3), (0.0,) * 3, "Make it [x, y, z], with y upwards."))

    def sizes(self) -> Any:
        sizes = self.value if isinstance(self.value, list) else [self.value] * 3
        is_right = _are_numbers(sizes, 3) and all(1e-4 <= (size or 0) <= 1e6 for size in sizes)
        self.checked(is_right, None, "Make it a length from 0.0001 to 1,000,000, or [x, y, z] with y upwards.")
        return tuple(sizes) if is_right else None

    def cell_chars(self, default: tuple[int, int]) -> Any:
        pair: Any = self.value
        is_right = _are_numbers(pair, 2) and all(type(n) is int and 0 < n <= limits.CELL_CHARS for n in pair)
        remedy = f"Make it [characters, lines], each from 1 to {limits.CELL_CHARS}, such as [1, 1]."
        return tuple(self.checked(is_right, default, remedy))

    def points(self) -> Any:
        points = self.of_type(list, [], "a list of points, such as [[0, 0, 0], [0, 0, 40]]")
        for number, point in enumerate(points, 1):
            remedy = "Make it [x, y, z] with y upwards, or [x, y, z, bank]."
            key = f"point {number}"
            Value({key: point}, key, self.place, self.findings).checked(_are_numbers(point, 3, 4), None, remedy)
        return points


def _are_numbers(values: Any, *counts: int) -> bool:
    return (
        isinstance(values, list)
        and len(values) in counts
        and all(type(value) in (int, float) and abs(value) <= limits.COORDINATE for value in values)
    )
