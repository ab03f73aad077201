"""The lock, `<kit>.lock.json`. Any tag table reads as one too."""

from pathlib import Path
from typing import Any

from ..files.names import safe_name
from ..files.reading import read_json
from ..kit import limits, naming
from ..kit.findings import InputError, refusal
from ..kit.ids import Lock, Row
from . import table

VERSION = 1
SUFFIX = ".lock.json"


def file_name(kit_name: str) -> str:
    return safe_name(kit_name) + SUFFIX


def encode(kit_name: str, lock: Lock) -> bytes:
    document: table.Table = {"version": VERSION, "kit": kit_name, "pieces": [], "retired": []}
    for index, (tag, name, auto, retired) in enumerate(lock.rows):
        row = {"id": index, "tag": tag, "name": name}
        document["retired" if retired else "pieces"].append(row | {"auto": auto} if auto else row)
    return table.encode(document)


def read(path: Path) -> Lock:
    return parse(read_json(path), path)


def parse(document: Any, path: Path) -> Lock:
    def damaged(cause: str) -> InputError:
        remedy = "Mend it or restore it from version control. --new-lock starts afresh, and gives new ids."
        return refusal("bad-lock", path, cause, remedy)

    if not isinstance(document, dict) or not isinstance(document.get("pieces"), list):
        raise damaged('It has no list of "pieces", so it is no lock or tag table.')
    if document.get("version", VERSION) != VERSION:
        raise refusal("bad-lock", path, f"Its version is {document['version']}, not {VERSION}.", "Update blocktools.")
    if not isinstance(document.get("retired", []), list):
        raise damaged('"retired" is not a list.')
    rows: dict[int, Row] = {}
    ids: dict[str, int] = {}
    for key in ("pieces", "retired"):
        for item in document.get(key, []):
            match item:
                case {"id": int(index), "tag": str(tag)} if 0 <= index < limits.IDS and naming.TAG.fullmatch(tag):
                    name, auto = str(item.get("name") or "piece"), str(item.get("auto") or "")
                case _:
                    raise damaged(f"The row {str(item)[:80]} needs an id from 0 to {limits.IDS - 1:,} and a valid tag.")
            if index in rows:
                raise damaged(f"The id {index} is given to both {rows[index].tag} and {tag}.")
            if tag in ids:
                raise damaged(f"The tag {tag} has both id {ids[tag]} and id {index}.")
            rows[index], ids[tag] = Row(tag, name, auto, key == "retired"), index
    # An id that no row has may still be in a game's code, so it is never given out.
    proposer = naming.TagProposer(ids)
    indices = range(max(rows, default=-1) + 1)
    return Lock(tuple(rows.get(i) or Row(proposer.propose("unused"), "unused", retired=True) for i in indices))
