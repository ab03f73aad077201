"""JSON with a row on each line, so that a change to one piece is one line of a diff."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from .writing import Content, checksum_of

BETWEEN_ROWS = ",\n  "
_SEAL = b',\n "own_crc32": "%b"}\n'
_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Encoded(list[bytes | memoryview]):
    """A value that is JSON already."""


def json_file(head: Mapping[str, Any], **body: Any) -> Content:
    """Return a file with the head on its first line, and each key of the body starting another."""
    return [b"{", *_members(head, b", "), b",\n ", *_members(body, b",\n "), b"}\n"]


def sealed(content: Content) -> Content:
    """Return a file of `json_file` with a last key that has the checksum of all before it."""
    *parts, last = content
    parts.append(bytes(last).removesuffix(b"}\n"))
    return [*parts, _SEAL % checksum_of(parts).encode()]


def has_a_broken_seal(data: bytes) -> bool:
    """Tell whether a sealed file was changed. Other line endings and a BOM are no change."""
    data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip() + b"\n"
    size = len(data) - len(_SEAL % bytes(8))
    return b'"own_crc32"' in data and data[size:] != _SEAL % checksum_of([memoryview(data)[:size]]).encode()


def json_object(members: Mapping[str, Any]) -> Encoded:
    return Encoded([b"{", *_members(members, b", "), b"}"])


def json_lines(members: Mapping[str, str]) -> Encoded:
    """Encode an object with a member on each line."""
    text = json.dumps(members, ensure_ascii=False, separators=(BETWEEN_ROWS, ": "))
    return Encoded([b"{\n  ", text[1:-1].encode(), b"\n }"])


def json_rows(rows: Sequence[Mapping[str, Any]]) -> Encoded:
    """Encode a list with an object on each line. All objects must start with the same key.

    One call encodes them several times faster than a call for each, so the text is broken into lines afterwards.
    """
    start = "{" + _json(next(iter(rows[0]))) + ": " if rows else "{"
    # A quote within a string is escaped, so this can only open an object. That may be one in a row's properties.
    text = _json(rows)[1:-1].replace(", " + start, BETWEEN_ROWS + start)
    is_split_right = text.count(BETWEEN_ROWS) == len(rows) - 1
    return joined_rows((text if is_split_right else BETWEEN_ROWS.join(map(_json, rows))).encode())


def joined_rows(text: bytes | memoryview) -> Encoded:
    return Encoded([b"[\n  ", text, b"\n ]"] if len(text) else [b"[]"])


def _members(members: Mapping[str, Any], separator: bytes) -> Content:
    parts: list[bytes | memoryview] = []
    for key, value in members.items():
        encoded = value if isinstance(value, Encoded) else [_json(value).encode()]
        parts += [separator, f"{_json(key)}: ".encode(), *encoded]
    return parts[1:]
