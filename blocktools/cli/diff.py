"""`blocktools diff`."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..files.reading import read_json
from ..formats.gltf import table_reader
from ..formats.tables import tag_table
from ..ids import lockfile
from ..ids.diff import compare
from ..kit.findings import counted
from .host import Host


def run_diff(arguments: Namespace, _: Host) -> int:
    changes = compare(_table(arguments.old), _table(arguments.new))
    is_ok = not changes["changed_ids"] and (arguments.allow_retired or not changes["retired"])
    if arguments.json:
        print(json.dumps({"ok": is_ok} | changes, indent=1))
    else:
        lines = [_line(verb, row) for verb, rows in changes.items() for row in rows]
        counts = counted(len(lines), "change"), counted(len(changes["changed_ids"]), "id"), len(changes["retired"])
        print(*lines, "{}; {} with another meaning, {:,} retired".format(*counts), sep="\n")
    return int(not is_ok)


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
