"""The tree of records that an .fbx is. Damage raises one of DAMAGE."""

import base64
import re
import struct
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...base import limits
from ...base.arrays import Array

DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, struct.error, zlib.error)
_BINARY = b"Kaydara FBX Binary"
_NUMBERS = {ord(code): struct.Struct(f"<{kind}") for code, kind in zip("YCBZIFDL", "hB?bifdq")}
_ARRAYS = {ord(code): np.dtype(kind) for code, kind in zip("fdlibc", ("<f4", "<f8", "<i8", "<i4", "u1", "u1"))}
_UNREAD = {"Takes", "AnimationCurve", "AnimationCurveNode", "Pose", "Edges", "LayerElementBinormal"}
_TOKEN = re.compile(
    r';.*|\*\d+\s*\{\s*(?:a:)?(?P<array>[^}]*)\}|(?P<name>[\w|]+):|"(?P<text>[^"]*)"|(?P<brace>[{}])|(?P<word>[^\s,{}]+)'
)


@dataclass(slots=True)
class Record:
    name: str
    values: list[Any] = field(default_factory=list)
    children: list["Record"] = field(default_factory=list)

    def all(self, name: str) -> list["Record"]:
        return [child for child in self.children if child.name == name]

    def child(self, name: str) -> "Record":
        """Return the first child of that name, or an empty one."""
        return next((child for child in self.children if child.name == name), None) or Record(name)

    def value(self, name: str, default: Any = "") -> Any:
        return next(iter(self.child(name).values), default)

    def array(self, name: str, width: int = 0) -> Array:
        values = np.asarray(self.value(name, ()))
        return values.reshape(-1, width) if width else values

    def indices(self, name: str) -> Array:
        return self.array(name).astype(np.int64)

    def data(self, name: str) -> bytes:
        """Return a child's bytes, which a text file has in Base64."""
        parts = self.child(name).values
        return b"".join(base64.b64decode(part) if isinstance(part, str) else part for part in parts)


def read_records(data: bytes) -> tuple[int, Record]:
    """Return the file's version, and a record that holds all others."""
    if data.startswith(_BINARY):
        (version,) = struct.unpack_from("<I", data, 23)
        header = struct.Struct("<QQQB" if version >= 7500 else "<IIIB")
        return version, Record("", [], _binary_records(data, 27, len(data), header))
    root = _text_records(data.decode("utf-8-sig", "replace"))
    if not (version := root.child("FBXHeaderExtension").value("FBXVersion")):
        raise ValueError("it does not start like one")
    return int(version), root


def _binary_records(data: bytes, at: int, limit: int, header: struct.Struct) -> list[Record]:
    records = []
    while at < limit:
        end, count, size, name_size = header.unpack_from(data, at)
        if not end:
            break
        first_value = at + header.size + name_size
        if not first_value + size <= end <= limit or count > size:
            raise ValueError(f"its record at byte {at:,} is cut off")
        record = Record(data[at + header.size : first_value].decode())
        if record.name not in _UNREAD:
            record.values = _binary_values(data, first_value, count)
            if first_value + size < end:
                record.children = _binary_records(data, first_value + size, end, header)
        records.append(record)
        at = end
    return records


def _binary_values(data: bytes, at: int, count: int) -> list[Any]:
    values: list[Any] = []
    for _ in range(count):
        code = data[at]
        at += 1
        if code in b"SR":
            end = at + 4 + int.from_bytes(data[at : at + 4], "little")
            values.append(data[at + 4 : end].decode(errors="replace") if code == ord("S") else data[at + 4 : end])
            at = end
        elif code in _NUMBERS:
            values += _NUMBERS[code].unpack_from(data, at)
            at += _NUMBERS[code].size
        else:
            length, is_packed, size = struct.unpack_from("<III", data, at)
            values.append(_binary_array(data[at + 12 : at + 12 + size], _ARRAYS[code], length, is_packed))
            at += 12 + size
    return values


def _binary_array(data: bytes, kind: np.dtype[Any], length: int, is_packed: bool) -> Array:
    if length > 12 * limits.MODEL_TRIANGLES:
        raise ValueError(f"an array has {length:,} items")
    if is_packed:
        data = zlib.decompressobj().decompress(data, length * kind.itemsize + 1)
    return np.frombuffer(data, kind, length)


def _text_records(text: str) -> Record:
    last = Record("")
    open_records = [last]
    for token in _TOKEN.finditer(text):
        match token.lastgroup:
            case "name":
                last = Record(token["name"])
                open_records[-1].children.append(last)
            case "text":
                last.values.append(token["text"].replace("&quot;", '"'))
            case "word":
                last.values.append(_text_number(token["word"]))
            case "array":
                last.values.append(_text_array(token["array"]))
            case "brace" if token[0] == "{":
                open_records.append(last)
            case "brace":
                open_records.pop()
    if len(open_records) != 1:
        raise ValueError("it ends in the middle of a record")
    return open_records[0]


def _text_number(word: str) -> int | float | str:
    try:
        return int(word) if word.lstrip("-").isdigit() else float(word)
    except ValueError:
        return word


def _text_array(text: str) -> Array:
    """Return the numbers. A line may end in the middle of the list, before or after a comma."""
    words = re.sub(r"(?i)-?1\.#\w+|-?nan\(\w*\)", "nan", text) if "#" in text or "(" in text else text
    words = " ".join(words.replace(",", " ").splitlines())
    return np.loadtxt([words], ndmin=1) if words.strip() else np.zeros(0)
