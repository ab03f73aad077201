"""What an export may replace or remove in its output folder."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from ..files.names import folded, safe_name
from ..files.reading import read_bytes, read_json
from ..kit.findings import Finding, InputError, listing
from . import code_tables, table
from .output import Output
from .text_models import SIGNATURE

TEXT_WRITERS = ("egg", "x")


def tables_in(folder: Path) -> dict[Path, table.Table]:
    """The tag tables that can be read. A damaged one is output like any other, and is simply replaced."""
    tables = {}
    for path in sorted(folder.glob("*" + table.SUFFIX)):
        try:
            document = read_json(path)
        except InputError:
            continue
        if isinstance(document, dict) and isinstance(document.get("pieces"), list):
            tables[path] = document
    return tables


def conflicts(
    folder: Path, kit_name: str, names: Iterable[str], tables: dict[Path, table.Table], inputs: Iterable[Path]
) -> list[Finding]:
    """A finding for each file that would replace a source or another kit's file."""
    resolved = folder.resolve()
    owners = {folded(path.name): "a source of this kit" for path in inputs if path.parent.resolve() == resolved}
    for path, other in tables.items():
        if other.get("kit") != kit_name:
            stem = path.name.removesuffix(table.SUFFIX)
            theirs = [
                path.name,
                f"{stem}.glb",
                *_listed(other, "textures"),
                *_piece_files(other, _listed(other, "formats")),
            ]
            owners |= dict.fromkeys(map(folded, theirs), f'a file of the kit "{other.get("kit")}" ({path.name})')
    for path in folder.glob("*.level.json"):
        if (owner := _kit_of_level(path)) not in (kit_name, None):
            owners[folded(path.name)] = f'a level of the kit "{owner}"'
    taken = defaultdict(list)
    for name in names if owners else ():
        if owner := owners.get(folded(name)):
            taken[owner].append(name)
    remedy = "Choose another output folder, or another name. If that kit is this one's old name, delete its files."
    return [
        Finding("would-overwrite", str(folder), f"{listing(found)} would replace {owner}.", remedy)
        for owner, found in taken.items()
    ]


def clashes(outputs: Sequence[tuple[str, Path, Output]]) -> list[Finding]:
    """Between the kits of one run, each given with its name and folder."""
    findings = []
    for (first, folder, ours), (second, other_folder, theirs) in combinations(outputs, 2):
        taken = set(map(folded, ours.files)) if folder.resolve() == other_folder.resolve() else set()
        if names := [name for name in theirs.files if folded(name) in taken]:
            cause = f'The kits "{first}" and "{second}" would both write {listing(names)}.'
            findings.append(Finding("would-overwrite", str(folder), cause, "Give each an output folder of its own."))
    return findings


def _kit_of_level(path: Path) -> str | None:
    """From the start of the file, which may be very long."""
    found = re.search(rb'"kit": (".*?(?<!\\)")', read_bytes(path, 4096))
    return json.loads(found[1]) if found else None


def leftovers(folder: Path, earlier: table.Table, current: table.Table) -> list[str]:
    """What we wrote for the pieces of the earlier table that are gone or renamed."""
    kept = {folded(row["file"]) for row in current["pieces"]}
    gone = {name for name in _piece_files(earlier, TEXT_WRITERS) if folded(name.rpartition(".")[0]) not in kept}
    # Going by what the folder holds keeps a name from the table from leading anywhere else.
    return sorted(path.name for path in folder.iterdir() if path.name in gone and _is_ours(path)) if gone else []


def left_behind(folder: Path, earlier: table.Table, current: table.Table, files: Output) -> list[Finding]:
    """A finding if the kit has changed, and the folder has files of it that this export did not write."""
    if all(earlier.get(key) == current[key] for key in ("pieces", "retired")):
        return []
    name = current["kit"]
    known = [f"{safe_name(name)}.glb", *(code_tables.file_name(name, language) for language in code_tables.LANGUAGES)]
    stale = sorted(
        {*known, *_piece_files(current, TEXT_WRITERS)}.intersection(path.name for path in folder.iterdir())
        - files.files.keys()
    )
    cause = f"These are from an earlier export, and may be out of date: {listing(stale)}."
    return [Finding("stale-files", str(folder), cause, "Export them too, or delete them.", "warning")] if stale else []


def _is_ours(path: Path) -> bool:
    return path.is_file() and SIGNATURE in read_bytes(path, 100)


def _piece_files(tags: table.Table, formats: Collection[str]) -> list[str]:
    suffixes = [suffix for suffix in TEXT_WRITERS if suffix in formats]
    return [f"{row.get('file')}.{suffix}" for row in tags["pieces"] if isinstance(row, dict) for suffix in suffixes]


def _listed(tags: table.Table, key: str) -> list[str]:
    value: Any = tags.get(key)
    return [str(item) for item in value] if isinstance(value, list) else []
