"""What has changed between two exports of a kit."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from ..kit.piece_keys import PieceKey
from .lock import GAP
from .lockfile import Document

_Row: TypeAlias = dict[str, Any]  # As a tag table has it, with `is_retired`.
_KINDS = ("added", "restored", "retired", "renamed", "reshaped", "changed_ids")
_SHAPE = ("triangles", "min", "max", "shape_crc32")


def compare(old: Document, new: Document) -> dict[str, list[_Row]]:
    """Return the changed pieces by kind of change, each with `id`, `tag` and `name`, and with `was` if those differ."""
    before = _rows_by_id(old)
    after = _rows_by_id(new)
    old_by_tag = {row["tag"]: row for row in before.values()}
    new_by_tag = {row["tag"]: row for row in after.values()}
    changes: dict[str, list[_Row]] = {kind: [] for kind in _KINDS}
    for index in sorted(before.keys() | after.keys()):
        was = before.get(index)
        now = after.get(index)
        for kind in _kinds_of_change(was, now, old_by_tag, new_by_tag):
            row = {"id": index, "tag": now and now["tag"], "name": now and now["name"]}
            if was and kind in ("renamed", "changed_ids"):
                row["was"] = {"tag": was["tag"], "name": was["name"]}
            changes[kind].append(row)
    return changes


def _rows_by_id(table: Document) -> dict[int, _Row]:
    lists = {False: table["pieces"], True: table.get("retired", [])}
    return {row["id"]: {"name": ""} | row | {"is_retired": key} for key, rows in lists.items() for row in rows}


def _kinds_of_change(
    was: _Row | None, now: _Row | None, old_by_tag: Mapping[str, _Row], new_by_tag: Mapping[str, _Row]
) -> Iterator[str]:
    if was is None:
        if now and not now["is_retired"]:
            yield "added"
        elif now and now["tag"] in old_by_tag and not old_by_tag[now["tag"]]["is_retired"]:
            yield "retired"  # A merge has withdrawn the tag, and a game that asks for it finds nothing.
        return
    if now and now["is_retired"] and was["is_retired"] and was["name"] == GAP:
        return
    if now is None or not _means_the_same(was, now, old_by_tag, new_by_tag):
        yield "changed_ids"
        return
    if was["is_retired"] != now["is_retired"]:
        yield "retired" if now["is_retired"] else "restored"
    if (was["tag"], was["name"]) != (now["tag"], now["name"]):
        yield "renamed"
    if any(was[key] != now[key] for key in _SHAPE if key in was and key in now):
        yield "reshaped"


def _means_the_same(was: _Row, now: _Row, old_by_tag: Mapping[str, _Row], new_by_tag: Mapping[str, _Row]) -> bool:
    if was["tag"] != now["tag"]:  # A merge gives a piece a new tag, and retires the old one.
        is_withdrawn = new_by_tag.get(was["tag"], {}).get("is_retired", False)
        return is_withdrawn and was["name"] == now["name"] and now["tag"] not in old_by_tag
    # Two branches may propose one tag for different pieces.
    sources = {PieceKey.parse(str(row["auto"])).whole for row in (was, now) if "auto" in row}
    return was["name"] == now["name"] or len(sources) < 2
