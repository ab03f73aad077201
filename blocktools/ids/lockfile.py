"""The lock, `<kit>.lock.json`. Any tag table reads as one too."""

import re
from pathlib import Path
from typing import Any, TypeAlias

from ..base import limits
from ..files.json_rows import Encoded, json_file, json_lines, json_rows
from ..files.names import safe_name
from ..files.reading import read_json
from ..kit import naming
from ..kit.findings import InputError, refusal
from .lock import NAMELESS, Lock, Row
from .node_names import name_held_twice

VERSION = 2
SUFFIX = ".lock.json"
TABLE_SUFFIX = ".tags.json"
_NODE_NAME = re.compile("[a-z0-9_]{1,100}")
Document: TypeAlias = dict[str, Any]  # The JSON of a lock or a tag table.


def file_name(kit_name: str) -> str:
    return safe_name(kit_name) + SUFFIX


def encode(kit_name: str, lock: Lock) -> bytes:
    version = 1 if lock.has_old_keys else VERSION
    head = {"version": version, "kit": kit_name, "source": lock.source, "overruled": lock.overruled}
    head["restarts"] = lock.restarts
    document: Document = _without_empty_values(head) | {"pieces": [], "retired": []}
    for index, row in enumerate(lock.rows):
        written = {"id": index, "tag": row.tag, "name": row.name}
        if row.auto or row.became or row.was or row.nodes:
            written |= _without_empty_values(
                {"auto": row.auto, "heirs": row.heirs, "became": row.became, "was": row.was, "nodes": row.nodes}
            )
        document["retired" if row.retired else "pieces"].append(written)
    return document_text(document)


def _without_empty_values(members: Document) -> Document:
    return {key: value for key, value in members.items() if value}


def document_text(document: Document) -> bytes:
    """Write a lock or a tag table: its head on the first line, and then a line for each row and file."""
    body = {}
    for key in ("pieces", "retired"):
        rows = document[key]
        body[key] = rows if isinstance(rows, Encoded) else json_rows(rows)
    if "files" in document:
        body["files"] = json_lines(document["files"])
    head = {key: value for key, value in document.items() if key not in body}
    return b"".join(json_file(head, **body))


def read(path: Path) -> Lock:
    return parse(read_json(path), path)


def parse(document: Any, place: object) -> Lock:
    rows: dict[int, Row] = {}
    ids: dict[str, int] = {}
    for index, row in listed_rows(document, place):
        if index in rows:
            raise _damaged(place, f"The id {index} is given to both {rows[index].tag} and {row.tag}.")
        if ids.setdefault(row.tag, index) != index:
            raise _damaged(place, f"The tag {row.tag} has both id {ids[row.tag]} and id {index}.")
        rows[index] = row
    if name := name_held_twice(rows):
        raise _damaged(place, f'Two pieces hold the node name "{name}".')
    return head_of(document).with_rows(rows)


def head_of(document: Document) -> Lock:
    """Return the lock without its rows. A tag table is at version 1 too, but one that lists its files has new keys."""
    return Lock(
        source=str(document.get("source", "")),
        overruled=str(document.get("overruled", "")),
        restarts=restarts if isinstance(restarts := document.get("restarts"), int) else 0,
        has_old_keys=document.get("version", 1) == 1 and "files" not in document,
    )


def listed_rows(document: Any, place: object) -> list[tuple[int, Row]]:
    """Return each row with its id. After a merge of lines, they may contradict each other."""
    if not isinstance(document, dict) or not isinstance(document.get("pieces"), list):
        raise _damaged(place, 'It has no list of "pieces", so it is no lock or tag table.')
    if document.get("version", 1) not in (1, VERSION):
        raise refusal(
            "bad-lock", place, f"Its version is {document['version']!r}, not {VERSION}.", "Update blocktools."
        )
    if not isinstance(document.get("retired", []), list):
        raise _damaged(place, '"retired" is not a list.')
    rows = [_row(item, key == "retired", place) for key in ("pieces", "retired") for item in document.get(key, [])]
    if isinstance(of_a_table := document.get("nodes"), dict):
        return [(index, _with_nodes(row, of_a_table.get(row.tag))) for index, row in rows]
    return rows


def _with_nodes(row: Row, names: Any) -> Row:
    if not isinstance(names, list):
        return row
    return row._replace(nodes=tuple(filter(_NODE_NAME.fullmatch, map(str, names))))


def _row(item: Any, retired: bool, place: object) -> tuple[int, Row]:
    match item:
        # Version 1 could give out ids past the limit.
        case {"id": int(index), "tag": str(tag)} if 0 <= index < 2 * limits.IDS and naming.TAG.fullmatch(tag):
            row = Row(tag, str(item.get("name") or NAMELESS), str(item.get("auto") or ""), retired)
        case _:
            raise _damaged(place, f"The row {str(item)[:80]} needs an id from 0 to {limits.IDS - 1:,} and a valid tag.")
    match item:
        case {"heirs": [int(first), int(last)]} if retired:
            row = row._replace(heirs=(first, last))
        case {"became": [*tags]} if retired:
            row = row._replace(became=tuple(map(str, tags)))
    if isinstance(item.get("was"), list):
        for earlier in item["was"]:
            match earlier:
                case [str(name), int(size)]:
                    row = row._replace(was=(*row.was, (name, size)))
    return index, _with_nodes(row, item.get("nodes"))


def _damaged(place: object, cause: str) -> InputError:
    remedy = (
        "After a merge, run `blocktools merge` on it. Otherwise restore it. --new-lock starts afresh, with new ids."
    )
    return refusal("bad-lock", place, cause, remedy)
