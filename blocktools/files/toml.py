"""The TOML that users write: parsing it, checking its values, and writing it."""

import json
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..base.shown_paths import shown_place
from ..kit.findings import Finding, refusal, suggestion
from ..kit.options import Kind, options_of

# Patterns, for changing a part of a file and leaving the rest as it was typed.
STRING = r"""(?s:'{3}(?:[^']++|'(?!''))*+'{3}|"{3}.*?"{3}|"(?:\\.|[^"\\\n])*"|'[^'\n]*')"""
HEADING = r"""^[ \t]*\[+[ \t]*["']?[a-z]"""


def parse_toml(text: str, path: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        reason, _, where = str(error).partition(" (at ")
        lines = text.rstrip("\n").split("\n")
        number = min(int(found[1]), len(lines)) if (found := re.match(r"line (\d+)", where)) else len(lines)
        line = lines[number - 1].strip()
        if "\\" in line:
            remedy = "Write paths with / in place of \\."
        elif "overwrite" in reason or "twice" in reason:
            remedy = "Give each name and key only once."
        elif re.search("[“”‘’\u00a0\u3000＝]", line):
            remedy = "Use plain quotes, spaces and signs, not typographic or full-width ones."
        else:
            remedy = 'Put text in "quotes", also names with spaces or outside A-Z, and close each quote and bracket.'
        cause = f"`{line[:80]}` is not valid TOML: {reason}."
        raise refusal("syntax", f"{shown_place(path)}:{number}", cause, remedy) from None


@dataclass
class Table:
    """A table of a file. A key that is not `known` is a finding, as is a wrong value."""

    values: Mapping[str, Any]
    known: Collection[str]
    place: str
    findings: list[Finding]
    lines: Mapping[str, int] = field(default_factory=dict)  # Of its keys, where they are known.

    def __post_init__(self) -> None:
        for key in self.values:
            if key not in self.known:
                self.complain("unknown-key", key, f'"{key}" is not a key here.', suggestion(key, self.known))

    def get(self, key: str, kind: Kind, default: Any = None) -> Any:
        """Return the key's value.

        The default stands in for a wrong one, so that the rest can be checked in the same run.
        """
        if key not in self.values:
            return default
        value = self.values[key]
        try:
            return kind.read(value)
        except ValueError as remedy:
            shown = f'"{value}"' if isinstance(value, str) else str(value)
            self.complain("bad-value", key, f"{key} cannot be {shown[:60]}.", str(remedy))
            return default

    def options(self, owner: type) -> dict[str, Any]:
        """Return the values that the table gives for options of that dataclass."""
        declared = options_of(owner)
        return {key: self.get(key, each.kind, each.default) for key in self.values if (each := declared.get(key))}

    def complain(self, code: str, key: str, cause: str, remedy: str) -> None:
        place = f"{self.place}:{self.lines[key]}" if key in self.lines else self.place
        self.findings.append(Finding(code, place, cause, remedy))


def as_toml_gives(value: Any) -> Any:
    """Return a program's value with lists in place of tuples, and plain numbers in place of NumPy's."""
    if isinstance(value, dict):
        return {key: as_toml_gives(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_toml_gives, value))
    return value.tolist() if hasattr(value, "tolist") else value


def toml_lines(table: Mapping[str, Any], key_width: int = 0) -> str:
    return "".join(f"{toml_key(key):{key_width}} = {toml_value(value)}\n" for key, value in table.items())


def toml_key(key: str) -> str:
    return key if re.fullmatch("[A-Za-z0-9_-]+", key) else toml_value(key)


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{toml_key(key)} = {toml_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    # TOML's strings and numbers are JSON's, but for one control character.
    return "nan" if value is None else json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
