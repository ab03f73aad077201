"""The options of kit/options.py as Blender's properties."""

import json
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy import props
from bpy.types import PropertyGroup

from ...base import limits
from ...files.toml import toml_value
from ...kit import options as kinds
from ...kit.findings import refusal
from ...kit.options import BOXES, COLOR, SWITCH, Kind, OneOf, Option, SomeOf, options_of
from ...kit.piece_settings import CORNERS, JOINS, LIGHT, MEMBER, NAME, SCENE, TERRAIN
from .paths import absolute, stored

# Blender 4.5 and later flag a `//` path as wrong unless the property says that it may be one.
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()

# Each is called with the owner and the name of a property that the artist has changed.
listeners: list[Callable[[PropertyGroup, str], None]] = []


class Declared:
    """A class whose properties are its attributes from fields.py, and the options of its OPTIONS."""

    OPTIONS: tuple[type, ...] = ()
    FOLLOWED: tuple[type, ...] = ()  # Listeners hear of these. Blender evaluates the scene again after each change.

    def __init_subclass__(cls) -> None:
        declared = {name: value for name, value in vars(cls).items() if hasattr(value, "keywords")}
        for name in declared:  # Blender looks for them among the annotations.
            delattr(cls, name)
        for owner in cls.OPTIONS:
            for name, option in options_of(owner).items():
                assert name not in declared, f"Two options are named {name}."
                declared |= _properties(name, option, owner in cls.FOLLOWED)
        cls.__annotations__ = declared


def telling(name: str) -> Callable[[PropertyGroup, object], None]:
    """Return the `update` function of a property that listeners are to hear of."""

    def update(owner: PropertyGroup, _: object) -> None:
        for listener in listeners[:]:
            listener(owner, name)

    return update


@contextmanager
def quietly() -> Iterator[None]:
    """Keep listeners from hearing of the changes that are made inside the block."""
    silenced = listeners[:]
    listeners[:] = []
    try:
        yield
    finally:
        listeners[:] = silenced


def as_float32(length: float) -> float:
    """Return the number as a .blend gives it back: 0.1 is 0.1 again, but longer numbers lose digits."""
    return float(f"{np.float32(length):.7g}")


class _Storage(NamedTuple):
    make: Callable[..., object]
    keywords: dict[str, object]
    load: Callable[[Any], object] = lambda value: value
    save: Callable[[Any], object] = lambda value: value


def _table_as_text(kind: Kind) -> _Storage:
    """Store a table as it is typed in TOML, without the braces."""

    def load(text: str) -> object:
        written = text if text.strip() in ("true", "false") else f"{{ {text} }}"
        return kind.read(tomllib.loads(f"table = {written}")["table"]) if text else None

    def save(table: object) -> str:
        return toml_value(table).removeprefix("{ ").removesuffix(" }") if table else ""

    return _Storage(props.StringProperty, {}, load, save)


def _load_member(text: str) -> object:
    """One name needs no quotes."""
    is_toml = text.strip().startswith(("[", '"'))
    return MEMBER.read(tomllib.loads(f"value = {text}")["value"] if is_toml else text.strip())


def _save_member(member: object) -> str:
    is_plain = isinstance(member, str) and not member.startswith(("[", '"'))
    return "" if member is None else str(member) if is_plain else toml_value(member)


_PATH = (lambda text: absolute(text) if text else None, lambda path: stored(path) if path else "")
_VECTOR = _Storage(props.FloatVectorProperty, {"size": 3}, lambda vector: tuple(map(as_float32, vector)))
_STORAGES = {
    kinds.SWITCH: _Storage(props.BoolProperty, {}),
    kinds.TEXT: _Storage(props.StringProperty, {}),
    kinds.TAG: _Storage(props.StringProperty, {}),
    kinds.FILE: _Storage(props.StringProperty, {"subtype": "FILE_PATH", "options": RELATIVE}, *_PATH),
    kinds.FOLDER: _Storage(props.StringProperty, {"subtype": "DIR_PATH", "options": RELATIVE}, *_PATH),
    kinds.PIXELS: _Storage(props.IntProperty, {"min": 0, "max": limits.IMAGE_SIDE}),
    kinds.SIZE: _Storage(props.IntVectorProperty, {"size": 2, "min": 1, "max": limits.IMAGE_SIDE}, tuple),
    kinds.LENGTH: _Storage(props.FloatProperty, {"min": 1e-4, "max": 1e6}, as_float32),
    kinds.STRENGTH: _Storage(props.FloatProperty, {"min": 0, "max": 1000, "soft_max": 4}, as_float32),
    kinds.SHARE: _Storage(props.FloatProperty, {"min": 0, "max": 1, "subtype": "FACTOR"}, as_float32),
    **dict.fromkeys((kinds.OFFSET, kinds.ANGLES, kinds.FACTORS), _VECTOR),
    kinds.PROPERTIES: _table_as_text(kinds.PROPERTIES),
    **{kind: _table_as_text(kind) for kind in (JOINS, TERRAIN, CORNERS, LIGHT)},
    MEMBER: _Storage(props.StringProperty, {}, _load_member, _save_member),
    **dict.fromkeys((NAME, SCENE), _Storage(props.StringProperty, {})),
    kinds.BOXES: _Storage(props.StringProperty, {}, lambda text: BOXES.read(json.loads(text)), json.dumps),
    kinds.COLOR: _Storage(  # With a switch beside it, `use_<name>`, since a colour cannot be empty.
        props.FloatVectorProperty,
        {"subtype": "COLOR_GAMMA", "min": 0, "max": 1},
        lambda color: "#" + bytes(round(part * 255) for part in color).hex(),
        lambda text: [part / 255 for part in bytes.fromhex(text[1:] or "ff00ff")],
    ),
}


def _storage(kind: Kind) -> _Storage:
    if kind not in _STORAGES:
        _STORAGES[kind] = _choice(kind) if isinstance(kind, OneOf) else _toml_text(kind)
    return _STORAGES[kind]


def _choice(kind: OneOf) -> _Storage:
    items = [
        (key, item.label or key.replace("_", " ").capitalize(), item.description, item.number)
        for key, item in kind.items.items()
    ]
    if not isinstance(kind, SomeOf):
        return _Storage(props.EnumProperty, {"items": items})

    def in_order(keys: set[str]) -> tuple[str, ...]:
        return tuple(key for key in kind.items if key in keys)

    return _Storage(props.EnumProperty, {"items": items, "options": {"ENUM_FLAG"}}, in_order, set)


def _toml_text(kind: Kind) -> _Storage:
    """Store a kind that has no property of its own as it is typed in a file. Empty text is None."""

    def load(text: str) -> object:
        return kind.read(tomllib.loads(f"value = {text}")["value"]) if text else None

    return _Storage(props.StringProperty, {}, load, lambda value: "" if value is None else toml_value(value))


def _properties(name: str, option: Option, is_followed: bool) -> dict[str, object]:
    storage = _storage(option.kind)
    shared: dict[str, object] = {"name": option.label, "description": option.description}
    if is_followed:
        shared["update"] = telling(name)
    made = {name: storage.make(default=storage.save(option.default), **shared, **storage.keywords)}
    return made | {f"use_{name}": _storage(SWITCH).make(**shared)} if option.kind is COLOR else made


def applies(owner: PropertyGroup, option: Option) -> bool:
    return not option.only_for_shape or option.only_for_shape == getattr(owner, "shape", "")


def load(owner: PropertyGroup, declaring: type, place: str = "") -> dict[str, Any]:
    """Return the values of that dataclass's options. Raise InputError for text that cannot be read."""
    values = {}
    for name, option in options_of(declaring).items():
        if not applies(owner, option) or (option.kind is COLOR and not getattr(owner, f"use_{name}")):
            continue
        try:
            values[name] = _STORAGES[option.kind].load(getattr(owner, name))
        except ValueError:
            cause = f"Its {name} cannot be read."
            raise refusal("bad-value", place or owner.name, cause, f"Give {option.kind.wanted}.") from None
    return values


def save(owner: PropertyGroup, declaring: type, values: Mapping[str, object]) -> None:
    """Store those of the values that are options of that dataclass. Call it `quietly`."""
    for name, option in options_of(declaring).items():
        if name not in values or not applies(owner, option):
            continue
        if option.kind is COLOR:
            setattr(owner, f"use_{name}", bool(values[name]))
        is_switched_off = option.kind is COLOR and not values[name]
        if not is_switched_off and getattr(owner, name) != (value := _STORAGES[option.kind].save(values[name])):
            setattr(owner, name, value)
