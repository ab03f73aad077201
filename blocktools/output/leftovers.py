"""What an earlier export left in the output folder: what goes, what stays, and what is out of date."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..files.names import folded, safe_name
from ..formats.common.output import Output
from ..formats.tables import tag_table
from ..ids.lock import Lock
from ..kit.findings import Finding, Severity, listing
from .listings import LEVEL_SUFFIX, Listing, placed_tags, unfinished_name
from .ownership import Folder


class Leftovers(NamedTuple):
    gone: set[str]  # To be removed, if they are still ours.
    kept: dict[str, str]  # Of formats and tables that were not asked for this time, with their checksums.
    stale: list[str]  # Those of the kept that show the kit as it was.


def sort_leftovers(folder: Folder, tags: tag_table.Table, stems: Iterable[str], output: Output) -> Leftovers:
    """Decide about each file that the kit's last export wrote and this one does not. `stems` name its pieces' files.

    Two exports may share a folder, each with formats of its own, so a format that is not asked for stays.
    """
    kit_name = tags["kit"]
    earlier = folder.ours.get(tag_table.file_name(kit_name)) or Listing("", "")
    unfinished = folder.ours.get(unfinished_name(kit_name)) or Listing("", "")
    of_levels = {name for each in folder.ours.values() if each not in (earlier, unfinished) for name in each.files}
    left = {
        name: checksums
        for name, checksums in (unfinished.files | earlier.files).items()
        if name not in of_levels and name not in output.files and name not in folder.ours
    }

    staying = _staying(left, kit_name, _stems_in(earlier).difference(stems), output) & earlier.files.keys()
    kept = {name: min(left[name]) for name in left if name in staying and (folder.path / name).exists()}
    has_changed = bool(kept) and _has_other_pieces(earlier.document, tag_table.decoded(tags))
    stale = sorted(name for name in kept if has_changed or name in earlier.stale)
    return Leftovers(left.keys() - staying, kept, stale)


def _staying(names: Collection[str], kit_name: str, gone_stems: set[str], output: Output) -> set[str]:
    """Return the files that belong to a format which this export does not write, and to no piece that has gone."""
    rewritten_folders = tuple({name.partition("/")[0] + "/" for name in output.files if "/" in name})
    names = [name for name in names if not name.startswith(rewritten_folders)]
    staying = {name for name in names if not _is_image(name) and name.rpartition(".")[0] not in gone_stems}
    # An image stays while any file stays that could name it, which a table in code cannot.
    if any(not name.startswith(f"{safe_name(kit_name)}_tags.") for name in staying):
        staying.update(filter(_is_image, names))
    written = {folded(name) for name in output.files}
    return {name for name in staying if folded(name) not in written}


def _stems_in(table: Listing) -> set[str]:
    rows = table.document.get("pieces")
    if not isinstance(rows, list):
        return set()
    return {str(row.get("file")) for row in rows if isinstance(row, dict)}


def _has_other_pieces(old: tag_table.Table, new: tag_table.Table) -> bool:
    return any(old.get(key) != new.get(key) for key in ("pieces", "retired"))


def _is_image(name: str) -> bool:
    return name.endswith((".png", ".jpg"))


def stale_files(names: list[str], place: Path, severity: Severity) -> list[Finding]:
    cause = f"These are from an earlier export, and may be out of date: {listing(names)}."
    return [Finding("stale-files", str(place), cause, "Export them too, or delete them.", severity)] if names else []


def outgrown_scenes(folder: Path, levels: Iterable[Listing], unit: float) -> Iterator[Finding]:
    """Warn of each Godot scene whose grid does not fit the kit's unit. It has no meshes of its own to keep it right."""
    for level in levels:
        if any(name.endswith(".tscn") for name in level.files) and level.document.get("unit") != unit:
            cause = f"Its grid is for the unit {level.document.get('unit')}, and the kit's is now {unit:g}."
            yield Finding("stale-files", str(folder / level.name), cause, "Build the level again.", "warning")


def stale_levels(folder: Path, levels: Iterable[Listing], lock: Lock, severity: Severity) -> Iterator[Finding]:
    """Yield a finding for each tag that a level places, and that the kit has no more or has under another id."""
    ids = {row.tag: index for index, row in enumerate(lock.rows) if not row.retired}
    fates = cache(lock.fates)
    for level in levels:
        if not level.name.endswith(LEVEL_SUFFIX):
            continue
        for tag, index in sorted(placed_tags(level, folder).items()):
            if ids.get(tag) != index:
                cause, remedy = fates().get(tag, (f"The kit has no piece {tag} with the id {index}.", ""))
                remedy = f"{remedy} Then build the level again." if remedy else "Build the level again."
                yield Finding("retired-tag", str(folder / level.name), cause, remedy, severity)
