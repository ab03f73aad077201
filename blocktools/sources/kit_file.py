"""A kit file: a block set with `models` in place of `atlas`. It holds what a bought kit cannot say itself."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..base.arrays import Array, moves
from ..base.shown_paths import shown_path
from ..blocks.block_set import Style
from ..files.paths import expanded, path_in
from ..files.patterns import Patterns
from ..files.reading import read_text
from ..files.toml import Table, parse_toml, toml_key, toml_lines
from ..kit.findings import Finding, Suggestions, refusal, stop_on_errors
from ..kit.options import ANGLES, COLOR, FACTORS, OFFSET, SWITCH, TAG, TEXT, Kind, is_list, of_type, option, options_of
from ..kit.piece_settings import PieceSettings
from ..mesh import axes
from ..settings import read_saved

_NO_TINT = "#ffffff"
_KEYS = ("name", "models", "unit", "origin", "exclude", "beneath", "export", "pieces")
_TABLE = of_type(dict, "a table")
_PATHS = Kind(
    "a path in quotes, or a list of them",
    lambda value: isinstance(value, str) or is_list(value, TEXT.accepts),
    lambda value: [value] if isinstance(value, str) else value,
)


@dataclass(slots=True, kw_only=True)
class ModelSettings(PieceSettings):
    tag: str = option(TAG, "", "Tag", "The code for maps and games")
    scale: tuple[float, ...] = option(FACTORS, (1, 1, 1), "Scale", "Scales it about its origin")
    rotate: tuple[float, ...] = option(ANGLES, (0, 0, 0), "Rotate", "Turns it by degrees about x, then y, then z")
    center: bool = option(SWITCH, False, "Center", "Stand its bounds on the middle of its cell's floor")
    offset: tuple[float, ...] = option(OFFSET, (0, 0, 0), "Offset", "Moves the geometry from its origin")
    tint: str = option(COLOR, "", "Tint", "The color of the faces that ask for one, as grass and leaves do")
    split: bool = option(SWITCH, False, "Split", "Make a piece of each of its objects")

    @property
    def is_turned_or_scaled(self) -> bool:
        return any(self.rotate) or self.scale != (1, 1, 1)

    @property
    def matrix(self) -> Array:
        """Its scale and rotation, in Blender's axes."""
        return axes.matrices_from_gltf(moves((0, 0, 0), axes.euler_turn(self.rotate) * self.scale))


@dataclass
class Rules:
    """The settings of models, by name, by path or by a pattern."""

    place: str = ""
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    placed: set[str] = field(default_factory=set)  # The keys of those that a rule has given a place.
    # Those of all the models. A rule with a tag is for the model whose key it is, and not for that one's namesakes.
    keys: set[str] = field(default_factory=set)
    _seen: set[str] = field(default_factory=set)
    _used: set[str] = field(default_factory=set)

    def settings(self, name: str, key: str, inherited: ModelSettings, whole: Sequence[str] = ()) -> ModelSettings:
        """Return the settings of a model or a part. Where several rules give a value, the most specific one wins.

        `whole` holds the name and key of a part's model. The part has inherited the patterns that fit those already.
        """

        rules = self._patterns.fitting(name, key)
        rules = [pattern for pattern in rules if pattern not in self._patterns.fitting(*whole)] if whole else rules
        is_of_another = name != key and name in self.keys and "tag" in self.tables.get(name, ())
        rules += [exact for exact in ((key,) if is_of_another else (name, key)) if exact in self.tables]
        self._seen.add(name)
        self._used.update(rules)
        values = {option: value for rule in rules for option, value in self.tables[rule].items()}
        if values.keys() & {"center", "offset"}:
            self.placed.add(key)
        if name in whole:  # The part is named as its model, which the same rule has scaled and turned.
            values = {option: value for option, value in values.items() if option not in ("scale", "rotate")}
        return replace(inherited, **values)

    def changed_by(self, changes: Mapping[str, Mapping[str, Any]]) -> "Rules":
        """Return these rules with other values, as JSON gives them."""
        tables = dict(self.tables)
        for rule, values in changes.items():
            own = {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
            tables[rule] = tables.get(rule, {}) | own
        return Rules(self.place, tables)

    def as_written(self) -> dict[str, dict[str, Any]]:
        def written(name: str, value: Any) -> Any:
            return {} if value is None else (value or _NO_TINT) if name == "tint" else value

        return {rule: {name: written(name, each) for name, each in own.items()} for rule, own in self.tables.items()}

    @cached_property
    def _patterns(self) -> Patterns:
        """The rules that have wildcards, the least specific first."""
        patterns = [rule for rule in self.tables if re.search(r"[*?\[]", rule)]
        return Patterns(sorted(patterns, key=lambda pattern: len(re.sub(r"[*?]", "", pattern))))

    def unused(self) -> list[Finding]:
        cause = "No model or part has this name."
        suggest = Suggestions(sorted(self._seen))
        return [
            Finding("unused-rule", f'{self.place}: "{each}"', cause, suggest(each), "warning")
            for each in self.tables
            if each not in self._used
        ]


@dataclass(frozen=True)
class KitFile:
    path: Path
    name: str
    patterns: list[Path]  # Of the models, which may be plain paths.
    exclude: Sequence[str]
    beneath: list[Path]
    style: Style
    rules: Rules
    saved: dict[str, Any]  # Fields of Settings.

    @property
    def models(self) -> list[Path]:
        return [each for pattern in self.patterns for each in expanded(pattern)]


def read_kit_file(path: Path) -> KitFile:
    table = Table(parse_toml(read_text(path), path), _KEYS, shown_path(path), [])
    rules = Rules(shown_path(path))
    for key, values in table.get("pieces", _TABLE, {}).items():
        values = values if isinstance(values, dict) else {"tag": values}
        own = Table(values, options_of(ModelSettings), f'{shown_path(path)}: "{key}"', table.findings)
        rules.tables[key.replace("\\", "/")] = own.options(ModelSettings)
    export = {key.replace("-", "_"): value for key, value in table.get("export", _TABLE, {}).items()}
    kit = KitFile(
        path=path,
        name=table.get("name", TEXT, "").strip() or path.stem,
        patterns=[path_in(path, written) for written in table.get("models", _PATHS, [])],
        exclude=table.get("exclude", _PATHS, []),
        beneath=[path_in(path, written) for written in table.get("beneath", _PATHS, [])],
        style=Style(**table.options(Style)),
        rules=rules,
        saved=read_saved(export, path, table.findings),
    )
    stop_on_errors(table.findings)
    missing = (
        [shown_path(each) for each in kit.models if not os.path.lexists(each)] if kit.models else ["Its list of models"]
    )
    if missing:
        remedy = "Check the path, which is relative to the kit file."
        raise refusal("missing-file", path, f"{missing[0]} is missing.", remedy)
    return kit


def kit_file_text(
    head: Mapping[str, Any], export: Mapping[str, Any], rules: Sequence[tuple[str, Mapping[str, Any]]]
) -> str:
    """Return a kit file. Its rules come in groups, each under a comment if it has one."""
    groups = [
        (f"# {comment}\n" if comment else "") + toml_lines(group, max(map(len, map(toml_key, group)), default=0))
        for comment, group in rules
    ]
    sections = [
        toml_lines(head),
        *(["[export]\n" + toml_lines(export)] if export else []),
        "[pieces]\n" + "\n".join(groups),
    ]
    return "\n".join(sections)
