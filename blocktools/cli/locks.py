"""`blocktools merge` and `blocktools diff`."""

import json
import re
from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..files.reading import parse_json, read_json, read_with_conflicts, sides_of
from ..files.writing import write_file
from ..formats.gltf import table_reader
from ..formats.tables import tag_table
from ..ids import lockfile
from ..ids.diff import compare
from ..ids.merging import merge
from ..kit.findings import InputError, counted, refusal
from .host import Host


def run_merge(arguments: Namespace, _: Host) -> int:
    path: Path = arguments.lock
    first, second = (_document(text, path) for text in sides_of(read_with_conflicts(path)))
    if arguments.other:
        second = read_json(arguments.other)
    # The base is empty if both sides made the lock.
    has_base = arguments.base and read_with_conflicts(arguments.base).strip()
    base = lockfile.listed_rows(read_json(arguments.base), arguments.base) if has_base else []
    merged = merge(lockfile.listed_rows(first, path), lockfile.listed_rows(second, arguments.other or path), base)
    if first.get("kit") != second.get("kit") and not base:
        raise refusal("bad-lock", path, "The two sides are the locks of different kits.", "Name two sides of one lock.")
    if "formats" in first:
        raise refusal("bad-lock", path, "This is a tag table.", "Merge the lock, then export again.")
    ours = lockfile.head_of(first)
    theirs = lockfile.head_of(second)
    head = replace(ours, source=ours.source or theirs.source, has_old_keys=ours.has_old_keys or theirs.has_old_keys)
    write_file(path, lockfile.encode(str(first.get("kit", "")), head.with_rows(merged.rows, merged.size)))
    print(*merged.report, f"{first.get('kit', path)}: {counted(merged.size, 'id')}", sep="\n")
    return 0


def _document(side: str, path: Path) -> Any:
    """Parse one side of a conflict. Two branches rarely agree on their commas, so those between rows are made anew."""
    with suppress(InputError):
        return parse_json(side, path)
    side = re.sub(r"(?<=}),?[ \t]*\n(?=\s*{)", ",\n", side)
    return parse_json(re.sub(r"(?<=}),[ \t]*\n(?=\s*])", "\n", side), path)


def run_diff(arguments: Namespace, _: Host) -> int:
    changes = compare(_table(arguments.old), _table(arguments.new))
    if arguments.json:
        print(json.dumps({"ok": not changes["changed_ids"]} | changes, indent=1))
    else:
        lines = [_line(verb, row) for verb, rows in changes.items() for row in rows]
        moved = len(changes["changed_ids"])
        print(*lines, f"{counted(len(lines), 'change')}; {counted(moved, 'id')} with another meaning", sep="\n")
    return int(bool(changes["changed_ids"]))


def _table(path: Path) -> tag_table.Table:
    if path.suffix.lower() == ".glb":
        return table_reader.read_table(path, with_checksums=True)
    document: tag_table.Table = read_json(path)
    lockfile.parse(document, path)
    return document


def _line(verb: str, row: dict[str, Any]) -> str:
    now = f"{row['tag']} ({row['name']})" if row["tag"] else "nothing"
    was = f"{row['was']['tag']} ({row['was']['name']}) is now " if "was" in row else ""
    return f"{verb.removesuffix('_ids')} id {row['id']}: {was}{now}"
