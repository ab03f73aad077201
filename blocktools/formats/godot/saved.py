"""Reading a .tres or .tscn, to tell what a user has changed in it from what Godot changes whenever it saves one."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from math import isclose
from typing import Any, NamedTuple

import numpy as np

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'(?s);[^\n]*|[&^]?{_STRING}|\w+\([^()"\[{{]*\)|[^\s"()\[\]{{}},:=]+|[^\s,:]')
_UID = re.compile(rb'\A(\[gd_[^\]\n]*?)( uid="uid://\w+")?(?=\])')
_UNMOVED = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]
# Of the properties that we write and Godot leaves out, or the other way round.
_DEFAULTS: dict[str, Any] = {
    "albedo_color": [1, 1, 1, 1],
    "alpha_antialiasing_mode": 0,
    "alpha_scissor_threshold": 0.5,
    "cell_size": [2, 2, 2],
    "emission": [0, 0, 0, 1],
    "emission_energy_multiplier": 1,
    "light_color": [1, 1, 1, 1],
    "light_energy": 1,
    "mesh_cast_shadow": 1,
    "mesh_transform": _UNMOVED,
    "metallic": 0,
    "navigation_layers": 1,
    "navigation_mesh_transform": _UNMOVED,
    "normal_scale": 1,
    "omni_range": 5,
    "render_priority": 0,
    "roughness": 1,
    "size": [1, 1, 1],
    "texture_filter": 3,
    "texture_repeat": True,
    "transform": _UNMOVED,
    "uv_scale": [0, 0, 0, 0],
}
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError, StopIteration)
_OF_THE_EDITOR = ("metadata/_edit", "unique_id", "index", "load_steps", "format", "uid")


def changes_between(exported: bytes, saved: bytes) -> list[str]:
    """Return the nodes and items that differ."""
    try:
        before, after = map(_parts_of, (exported, saved))
    except _UNREADABLE:
        return ["its text"]
    return [key for key in before | after if not _is_same(key, before.get(key), after.get(key))]


def painted_items(scene: bytes, library_name: str) -> set[int]:
    """Return the items in the scene's GridMaps that use that library."""
    try:
        maps = (node for node in _parts_of(scene).values() if node.get("mesh_library") == library_name)
        cells = b"".join(node.get("data", {}).get("cells", b"") for node in maps)
    except _UNREADABLE:
        return set()
    return set((np.frombuffer(cells, np.int64)[2::3] & 0xFFFF).tolist())


def _parts_of(data: bytes) -> dict[str, Any]:
    return _Reader(data.decode().replace("\r\n", "\n")).parts()


def with_uid_of(other: bytes, data: bytes) -> bytes:
    """Return the file with the uid that Godot has given the other, by which scenes refer to it, or with none."""
    uid = found[2] or b"" if (found := _UID.match(other)) else b""
    return _UID.sub(lambda head: head[1] + uid, data)


def _is_same(key: object, first: Any, second: Any) -> bool:
    default = _DEFAULTS.get(str(key).rpartition("/")[2])
    first, second = (default if each is None else each for each in (first, second))
    match first, second:
        case dict(), dict():
            return all(_is_same(each, first.get(each), second.get(each)) for each in first | second)
        case list(), list():
            return len(first) == len(second) and all(_is_same("", *pair) for pair in zip(first, second))
        case int(), int():
            return bool(first == second)
        case int() | float(), int() | float():
            return isclose(first, second, rel_tol=1e-5, abs_tol=1e-5)
    return bool(first == second)


class _Section(NamedTuple):
    kind: str
    head: dict[str, Any]
    properties: dict[str, Any]


class _Reader:
    def __init__(self, text: str) -> None:
        self.tokens = (found[0] for found in _TOKEN.finditer(text) if found[0][0] != ";")
        self.resources: dict[tuple[str, str], Any] = {}

    def parts(self) -> dict[str, Any]:
        """Return each node by its path, and each property of the main resource, with what they refer to filled in."""
        parts: dict[str, Any] = {}
        for kind, head, properties in self._sections():
            own = {key: value for key, value in (head | properties).items() if not key.startswith(_OF_THE_EDITOR)}
            if kind == "ext_resource":
                self.resources["ExtResource", head["id"]] = head["path"].rpartition("/")[2]
            elif kind == "sub_resource":
                self.resources["SubResource", own.pop("id")] = own
            elif kind == "resource":
                parts |= own
            elif kind == "node":
                parts[f"{head.get('parent', '.')}/{head['name']}".removeprefix("./")] = own
            elif not kind.startswith("gd_"):
                parts[f"{kind} {len(parts)}"] = own
        return parts

    def _sections(self) -> Iterator[_Section]:
        section = None
        for token in self.tokens:
            if token == "[":
                if section:
                    yield section
                section = _Section(next(self.tokens), {}, {})
                while (key := next(self.tokens)) != "]":
                    section.head[key] = self._assigned()
            elif section:
                section.properties[token.strip('"')] = self._assigned()
        if section:
            yield section

    def _assigned(self) -> Any:
        if next(self.tokens) != "=":
            raise ValueError
        return self._value(next(self.tokens))

    def _value(self, token: str) -> Any:
        if token.endswith('"'):
            return json.loads(token.lstrip("&^").replace("\\'", "'"), strict=False)
        if token == "[":
            return self._values("]")
        if token == "{":
            values = self._values("}")
            return dict(zip(map(str, values[::2]), values[1::2]))
        if token.endswith(")"):
            return _numbers(*token[:-1].split("("))
        if token[0].isupper():
            return self._call(token)
        return json.loads(token.replace("inf", "Infinity").replace("nan", "NaN"))

    def _values(self, end: str) -> list[Any]:
        return [self._value(token) for token in iter(self.tokens.__next__, end)]

    def _call(self, kind: str) -> Any:
        if next(self.tokens) != "(":
            raise ValueError
        arguments = self._values(")")
        if kind == "PackedByteArray":
            return b64decode(arguments[0])
        return self.resources[kind, arguments[0]] if kind.endswith("Resource") else [kind, *arguments]


def _numbers(kind: str, text: str) -> Any:
    """Return the numbers of a vector or a packed array. Whole ones become bytes, since they must agree exactly."""
    numbers = np.array(text.split(",") if text.strip() else [], float)
    if kind in ("PackedByteArray", "PackedInt32Array"):
        return numbers.astype(np.uint8 if kind == "PackedByteArray" else np.int64).tobytes()
    return numbers.tolist()
