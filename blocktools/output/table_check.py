"""Checking a tag table, and the tables in code, against the .glb beside them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..base.shown_paths import shown_path
from ..files.json_rows import has_a_broken_seal
from ..files.names import LEVEL
from ..files.reading import read_bytes, read_json, read_text
from ..files.writing import PARTLY_WRITTEN
from ..formats.gltf import table_reader
from ..formats.tables import code_tables, tag_table
from ..ids import lockfile
from ..ids.lock import Lock
from ..kit.findings import Finding, InputError, refusal
from .godot_saves import painted_with_retired
from .kept_levels import is_noted_as_stale, level_findings
from .leftovers import stale_files
from .listings import Listing, unfinished_name
from .ownership import Folder

_REMEDY = "Export again."
_EXACT = ("id", "name", "mesh", "first_primitive", "primitives", "triangles", *table_reader.FACTS)


def check_table(path: Path) -> tuple[tag_table.Table, list[Finding]]:
    """Return the table that the .glb should have, and what is wrong with the one that it has."""
    if path.stem.endswith(LEVEL):
        remedy = "Check the kit's .glb beside it, which checks its levels too."
        raise refusal("not-a-kit", path, "This is a level.", remedy)
    actual = table_reader.read_table(path)
    table_path = path.with_suffix(tag_table.SUFFIX)
    if not table_path.exists():
        remedy = "Export the kit again. To check models as a source, name their folder, or add --name."
        raise refusal("missing-table", table_path, "The .glb has no tag table beside it.", remedy)
    stated = read_json(table_path)
    findings = []
    remedy = "Export again, with --overwrite." if has_a_broken_seal(read_bytes(table_path)) else _REMEDY
    try:
        lockfile.parse(stated, table_path)
    except InputError as error:
        findings.append(Finding("bad-table", shown_path(table_path), error.first.cause, remedy))
    else:
        findings += [
            Finding(code, shown_path(table_path), cause, remedy) for code, cause in _differences(stated, actual)
        ]
    if not actual["flat"]:
        findings.append(Finding("not-flat", shown_path(path), "Node i does not show mesh i at the origin.", _REMEDY))
    return actual, findings


def check_glb(path: Path) -> tuple[tag_table.Table, list[Finding]]:
    """Return the same as `check_table`, and also what is wrong with the kit's other files."""
    actual, findings = check_table(path)
    lock = lockfile.parse(actual, path)
    findings += _around(path.parent, path.with_suffix(tag_table.SUFFIX).name, str(actual["kit"]), lock)
    named = actual | {"kit": str(actual["kit"])}
    for language in code_tables.LANGUAGES:
        code = path.with_name(code_tables.file_name(path.stem, language))
        if code.exists() and read_text(code).encode() != code_tables.encode(named, language):
            remedy = f"Export again with --table {language}, or delete it."
            findings.append(Finding("stale-table", str(code), f"It does not match {path.name}.", remedy))
    return actual, findings


def _around(folder: Path, table_name: str, kit_name: str, lock: Lock) -> Iterator[Finding]:
    """Yield the findings on an unfinished export, on stale files and on stale levels."""
    found = Folder.of(folder, kit_name)
    if unfinished_name(kit_name) in found.ours:
        yield Finding(PARTLY_WRITTEN, shown_path(folder), "An export was stopped before it had finished.", _REMEDY)
    table = found.ours.get(table_name) or Listing("", "")
    stale = [name for each in (table, *found.levels) for name in each.listed("stale") if (folder / name).exists()]
    yield from stale_files(stale, found, "error")
    outdated = [level.name for level in found.levels if is_noted_as_stale(level, table)]
    yield from level_findings(found, found.levels, outdated, lock, "error")
    yield from painted_with_retired(found, lock)


def _differences(stated: tag_table.Table, actual: tag_table.Table) -> Iterator[tuple[str, str]]:
    for key in ("kit", "unit", "forward", "up"):
        if stated.get(key) != actual[key]:
            yield "other-export", f"Its {key} is {stated.get(key)}, and the .glb's is {actual[key]}."
    if stated.get("glb_crc32", None if "formats" in stated else actual["glb_crc32"]) != actual["glb_crc32"]:
        yield "other-export", "It is from another export than the .glb, or the .glb was changed."
    for key, word in (("pieces", "piece"), ("retired", "retired id")):
        rows = {row["tag"]: row for row in stated.get(key, [])}
        for real in actual[key]:
            if (row := rows.pop(real["tag"], None)) is None:
                yield "missing-tag", f"It lacks the {word} {real['tag']}, which is mesh {real['id']} of the .glb."
            else:
                yield from _row_differences(row, real)
        for tag in rows:
            yield "extra-tag", f"It lists the {word} {tag}, which the .glb does not have."


def _row_differences(row: dict[str, Any], real: dict[str, Any]) -> Iterator[tuple[str, str]]:
    properties = row["properties"] if isinstance(row.get("properties"), dict) else {}
    # In the .glb, a custom property that has the name of one of our facts stands where that fact would.
    row = {key: properties[key] for key in table_reader.FACTS if key in properties} | row
    row["properties"] = {key: value for key, value in properties.items() if key not in table_reader.FACTS} or None
    for key in (*_EXACT, "properties", "min", "max"):
        stated = row.get(key)
        actual = real.get(key)
        if stated != actual and not (key in ("min", "max") and _close(stated, actual)):
            code = {"id": "wrong-id", "min": "wrong-bounds", "max": "wrong-bounds"}.get(key, "wrong-value")
            yield code, f"{real['tag']} has {key} {stated}, and in the .glb it is {actual}."


def _close(stated: Any, actual: Any) -> bool:
    try:
        return all(abs(a - b) <= 1e-5 * max(1, abs(b)) for a, b in zip(stated, actual, strict=True))
    except (TypeError, ValueError, OverflowError):
        return False
