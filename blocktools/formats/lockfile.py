"""The lock, `<kit>.lock.json`. Any tag table reads as one too."""

from pathlib import Path
from typing import Any

from ..files.names import safe_name
from ..files.reading import read_json
from ..kit import limits, naming
from ..kit.findings import InputError, refusal
from ..kit.ids import Lock, Row
from . import table

VERSION = 2
SUFFIX = ".lock.json"


def file_name(kit_name: str) -> str:
    return safe_name(kit_name) + SUFFIX


def encode(kit_name: str, lock: Lock) -> bytes:
    head = {"version": 1 if lock.has_old_keys else VERSION, "kit": kit_name, "source": lock.source}
    head["overruled"] = lock.overruled
    document: table.Table = {key: value for key, value in head.items() if value} | {"pieces": [], "retired": []}
    for index, (tag, name, auto, retired, heirs, became, was) in enumerate(lock.rows):
        row = {"id": index, "tag": tag, "name": name}
        if auto or became or was:
            row |= {
                key: value
                for key, value in (("auto", auto), ("heirs", heirs), ("became", became), ("was", was))
                if value
            }
        document["retired" if retired else "pieces"].append(row)
    return table.encode(document)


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
    return head_of(document).with_rows(rows)


def head_of(document: table.Table) -> Lock:
    """The lock without its rows."""
    return Lock(
        (),
        str(document.get("source", "")),
        str(document.get("overruled", "")),
        document.get("version", 1) == 1 and "files" not in document,
    )


def listed_rows(document: Any, place: object) -> list[tuple[int, Row]]:
    """Each with its id. They may contradict each other."""
    if not isinstance(document, dict) or not isinstance(document.get("pieces"), list):
        raise _damaged(place, 'It has no list of "pieces", so it is no lock or tag table.')
    if document.get("version", 1) not in (1, VERSION):
        raise refusal(
            "bad-lock", place, f"Its version is {document['version']!r}, not {VERSION}.", "Update blocktools."
        )
    if not isinstance(document.get("retired", []), list):
        raise _damaged(place, '"retired" is not a list.')
    return [_row(item, key == "retired", place) for key in ("pieces", "retired") for item in document.get(key, [])]


def _row(item: Any, retired: bool, place: object) -> tuple[int, Row]:
    match item:
        # Version 1 could give out ids past the limit.
        case {"id": int(index), "tag": str(tag)} if 0 <= index < 2 * limits.IDS and naming.TAG.fullmatch(tag):
            row = Row(tag, str(item.get("name") or "piece"), str(item.get("auto") or ""), retired)
        case _:
            raise _damaged(place, f"The row {str(item)[:80]} needs an id from 0 to {limits.IDS - 1:,} and a valid tag.")
    match item:
        case {"heirs": [int(first), int(last)]} if retired:
            row = row._replace(heirs=(first, last))
        case {"became": [*tags]} if retired:
            row = row._replace(became=tuple(map(str, tags)))
    for earlier in item["was"] if isinstance(item.get("was"), list) else ():
        match earlier:
            case [str(name), int(size)]:
                row = row._replace(was=(*row.was, (name, size)))
    return index, row


def _damaged(place: object, cause: str) -> InputError:
    remedy = (
        "After a merge, run `blocktools merge` on it. Otherwise restore it. --new-lock starts afresh, with new ids."
    )
    return refusal("bad-lock", place, cause, remedy)
