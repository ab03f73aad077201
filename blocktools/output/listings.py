"""The files of an output folder that say what we wrote there: tag tables, and the JSON of levels and sprites.

A killed export leaves one more, its unfinished note. Each has `files`, the CRC-32 of each file by its name.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..base import limits
from ..files.names import LEVEL, safe_name
from ..files.reading import has_conflict_marks, parse_json, read_bytes, read_with_conflicts, sides_of
from ..formats.tables import tag_table
from ..kit.findings import InputError
from . import version_1

LEVEL_SUFFIX = f"{LEVEL}.json"
UNFINISHED_SUFFIX = ".unfinished.json"
_KIT = re.compile(r'{\s*"version": ?1,\s*"kit": ?("(?:[^"\\]|\\.)*")')


@dataclass
class Listing:
    name: str  # Of its own file.
    kit: str
    document: tag_table.Table = field(default_factory=dict)  # Of a level, only its first line.
    files: dict[str, set[str]] = field(default_factory=dict)  # A conflict in version control leaves several checksums.

    def listed(self, *keys: str) -> list[str]:
        """Return what its head lists under those keys."""
        return [str(each) for key in keys if isinstance(self.document.get(key), list) for each in self.document[key]]


def unfinished_name(kit_name: str) -> str:
    return f".{safe_name(kit_name)}{UNFINISHED_SUFFIX}"


def listings_in(folder: Path, suffix: str = ".json") -> list[Listing]:
    """Return the folder's listings. A file that is only named like one is not among them."""
    found = []
    for path in sorted(folder.glob(f"*{suffix}")):
        is_a_listing = path.name.endswith((tag_table.SUFFIX, LEVEL_SUFFIX, UNFINISHED_SUFFIX, ".sprites.json"))
        if is_a_listing and not path.is_symlink():
            with suppress(InputError):
                if listing := _listing(path):
                    found.append(listing)
    return found


def _listing(path: Path) -> Listing | None:
    documents = [each for each in _documents(path) if isinstance(each, dict) and isinstance(each.get("kit"), str)]
    if not documents or "version" not in documents[0]:
        return None
    listing = Listing(path.name, documents[0]["kit"], documents[0])
    for document in documents:
        files = document["files"] if isinstance(document.get("files"), dict) else version_1.files_of(document, path)
        for name, checksum in files.items():
            if not re.search(r"(^|/)\.{0,2}(/|$)|[\\:\0]", name):  # A name must not lead out of the folder.
                listing.files.setdefault(name, set()).add(str(checksum))
    return listing


def _documents(path: Path) -> Iterator[Any]:
    """Yield what the file holds: both sides, if it has conflict marks."""
    if path.name.endswith(LEVEL_SUFFIX):  # It may be very long, and its first line holds all but its rows.
        with suppress(OSError, UnicodeError), path.open(encoding="utf-8-sig") as file:
            yield parse_json(file.readline(limits.TEXT_BYTES).rstrip().rstrip(",") + "}", path)
        return
    text = read_with_conflicts(path)
    for side in sides_of(text) if has_conflict_marks(text) else [text]:
        try:
            yield parse_json(side, path)
        except InputError:  # What is left of a damaged table is still ours.
            if found := _KIT.match(side):
                yield {"version": 1, "kit": parse_json(found[1], path), "pieces": []}


def placed_tags(level: Listing, folder: Path) -> dict[str, Any]:
    """Return the id that the level has for each tag that it places."""
    if isinstance(level.document.get("pieces"), dict):
        return dict(level.document["pieces"])
    rows = re.findall(rb'{"id": (\d+), "tag": "(\w+)"', read_bytes(folder / level.name))  # Of version 1.
    return {tag.decode(): int(index) for index, tag in set(rows)}


def encode_unfinished(kit_name: str, files: dict[str, str]) -> bytes:
    return json.dumps({"version": 1, "kit": kit_name, "files": files}).encode()
