"""Options: the values that users set, each declared once, as a field of a dataclass.

The command's flags, the keys of TOML files and Blender's properties all follow from these declarations.
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any

from ..base import limits
from . import naming
from .findings import suggestion


@dataclass(frozen=True)
class Item:
    """One of the things to choose from."""

    number: int  # What a .blend stores for it. Never change it, or give it to another.
    description: str
    label: str = ""  # In the panel. By default, its key.


@dataclass(eq=False, repr=False)
class Kind:
    """What an option holds. Every kind serves as a key, a flag and a property: see blender/data/options.py."""

    wanted: str
    accepts: Callable[[Any], object]
    convert: Callable[[Any], Any] = lambda value: value

    def read(self, value: Any) -> Any:
        """Return the option's value for a value of TOML. Raise ValueError with the remedy if it is wrong."""
        if not self.accepts(value):
            raise ValueError(f"Make it {self.wanted}.")
        return self.convert(value)


class OneOf(Kind):
    def __init__(self, items: Mapping[Any, Any]) -> None:
        self.items = items

    def read(self, value: Any) -> Any:
        if not isinstance(value, str) or value not in self.items:
            raise ValueError(suggestion(str(value), self.items))
        return value


class SomeOf(OneOf):
    """Several of the items, written as a list or as text with commas."""

    def __init__(self, items: Mapping[str, Item], may_be_empty: bool) -> None:
        self.items = items
        self.may_be_empty = may_be_empty

    def read(self, value: Any) -> tuple[str, ...]:
        words = value if isinstance(value, list) else str(value).split(",")
        chosen = {OneOf.read(self, word) for each in words if (word := str(each).strip().lower().removeprefix("."))}
        if not chosen and not self.may_be_empty:
            raise ValueError(suggestion("", self.items))
        return tuple(key for key in self.items if key in chosen)


def of_type(kind: type, wanted: str) -> Kind:
    return Kind(wanted, lambda value: isinstance(value, kind))


def matching(pattern: str, wanted: str, convert: Callable[[str], str] = str) -> Kind:
    return Kind(wanted, lambda value: isinstance(value, str) and re.fullmatch(pattern, value), convert)


def is_number(value: Any, least: float = -limits.COORDINATE, most: float = limits.COORDINATE) -> bool:
    return type(value) in (int, float) and least <= value <= most


def is_list(value: Any, accepts: Callable[[Any], object], *counts: int) -> bool:
    return isinstance(value, list) and (not counts or len(value) in counts) and all(map(accepts, value))


def _as_json(table: dict[str, Any]) -> Any:
    """Return the table as JSON can hold it: a date becomes text, and `nan` or `inf` becomes null."""
    return json.loads(json.dumps(table, default=str), parse_constant=lambda _: None) or None


def _is_pixels(value: Any, least: int = 0) -> bool:
    return is_number(value, least, limits.IMAGE_SIDE) and value % 1 == 0


def _sides(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value, value]


def _each_way(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] * 3


def _is_box(box: Any) -> bool:
    is_in_cell = isinstance(box, list) and len(box) == 6 and all(is_number(number, 0, 1) for number in box)
    return is_in_cell and all(low + 1e-5 < high for low, high in zip(box[:3], box[3:]))


SWITCH = of_type(bool, "true or false")
TEXT = of_type(str, "text in quotes")
FILE = of_type(str, "a path in quotes")
FOLDER = of_type(str, "a path in quotes")
TAG = matching(naming.TAG.pattern, f"a tag. {naming.TAG_RULE[:-1]}")
COLOR = matching("#[0-9a-fA-F]{6}", 'a colour such as "#ff00ff"', str.lower)
LENGTH = Kind("a number from 0.0001 to 1,000,000, such as 1.0", lambda value: is_number(value, 1e-4, 1e6), float)
STRENGTH = Kind("a number from 0 to 1,000, such as 1.0", lambda value: is_number(value, 0, 1000), float)
SHARE = Kind("a number from 0 to 1, such as 0.5", lambda value: is_number(value, 0, 1), float)
OFFSET = Kind("[x, y, z], with y upwards", lambda value: is_list(value, is_number, 3), tuple)
ANGLES = Kind("[x, y, z] in degrees, with y upwards", lambda value: is_list(value, is_number, 3), tuple)
FACTORS = Kind(
    "a number other than 0, such as 0.01, or [x, y, z] with y upwards",
    lambda value: is_list(_each_way(value), lambda factor: is_number(factor) and factor, 3),
    lambda value: tuple(_each_way(value)),
)
PROPERTIES = Kind("a table, such as { health = 3 }", lambda value: isinstance(value, dict), _as_json)
PIXELS = Kind("a number of pixels, such as 1", _is_pixels, int)
SIZE = Kind(
    "a number of pixels, such as 16, or [width, height]",
    lambda value: len(_sides(value)) == 2 and all(_is_pixels(side, 1) for side in _sides(value)),
    lambda value: tuple(map(int, _sides(value))),
)
BOXES = Kind(
    f"1 to {limits.BOXES} boxes such as [[0, 0, 0, 1, 1, 0.5]]: least x, y, z, then greatest, from 0 to 1",
    lambda value: isinstance(value, list) and 0 < len(value) <= limits.BOXES and all(map(_is_box, value)),
    lambda value: tuple(map(tuple, value)),
)


@dataclass(frozen=True)
class Option:
    kind: Kind
    default: Any
    label: str
    description: str
    is_saved: bool = True  # In a block set and a .blend. Otherwise it is only a flag.
    short_flag: str = ""
    only_for_shape: str = ""


def option(kind: Kind, default: Any, label: str, description: str, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(kind, default, label, description, **more)})


@cache
def options_of(owner: type, saved_only: bool = True) -> dict[str, Option]:
    """Return a dataclass's options by the names of their fields, which also name the flag, the key and the property."""
    declared = {each.name: each.metadata["option"] for each in fields(owner) if each.metadata}
    return {name: each for name, each in declared.items() if each.is_saved or not saved_only}


def changed_options(holder: object) -> dict[str, Any]:
    """Return the options that differ from their defaults. A new option then changes nothing that was written."""
    owner: type = type(holder)
    declared = options_of(owner).items()
    return {name: value for name, each in declared if (value := getattr(holder, name)) != each.default}
