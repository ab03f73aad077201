"""What an earlier export left in the output folder: what goes, what stays, and what is out of date."""

from collections.abc import Iterable, Iterator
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
    """Two exports may share a folder, each with formats of its own, so a format that is not asked for stays."""
    earlier = folder.ours.get(tag_table.file_name(tags["kit"])) or Listing("", "")
    unfinished = folder.ours.get(unfinished_name(tags["kit"])) or Listing("", "")
    of_others = {name for each in folder.ours.values() if each not in (earlier, unfinished) for name in each.files}
    left = {name: known for name, known in (unfinished.files | earlier.files).items() if name not in of_others}
    left = {name: known for name, known in left.items() if name not in output.files and name not in folder.ours}
    rows = earlier.document.get("pieces")
    old_stems = {str(row.get("file")) for row in rows if isinstance(row, dict)} if isinstance(rows, list) else set()
    gone_stems = old_stems.difference(stems)
    written = {folded(name) for name in output.files}
    rewritten = tuple({name.partition("/")[0] + "/" for name in output.files if "/" in name})  # Folders of one format.
    # An image goes once no format that could name it is left over.
    models = [name for name in left if name.rpartition(".")[0] not in gone_stems and not _is_image(name)]
    models = [name for name in models if not name.startswith(rewritten)]
    keeps_images = any(not name.startswith(f"{safe_name(tags['kit'])}_tags.") for name in models)
    gone = {
        name
        for name in left
        if folded(name) in written
        or name.startswith(rewritten)
        or name not in earlier.files
        or not (keeps_images if _is_image(name) else name in models)
    }
    kept = {name: min(known) for name, known in left.items() if name not in gone and (folder.path / name).exists()}
    now = tag_table.decoded(tags) if kept else earlier.document
    has_changed = any(earlier.document.get(key) != now.get(key) for key in ("pieces", "retired"))
    return Leftovers(gone, kept, sorted(name for name in kept if has_changed or name in earlier.stale))


def _is_image(name: str) -> bool:
    return name.endswith((".png", ".jpg"))


def stale_files(names: list[str], place: Path, severity: Severity) -> list[Finding]:
    cause = f"These are from an earlier export, and may be out of date: {listing(names)}."
    return [Finding("stale-files", str(place), cause, "Export them too, or delete them.", severity)] if names else []


def outgrown_scenes(folder: Path, levels: Iterable[Listing], unit: float) -> Iterator[Finding]:
    """A level for Godot has no meshes of its own, so its grid must fit the kit as it is now."""
    for level in levels:
        if any(name.endswith(".tscn") for name in level.files) and level.document.get("unit") != unit:
            cause = f"Its grid is for the unit {level.document.get('unit')}, and the kit's is now {unit:g}."
            yield Finding("stale-files", str(folder / level.name), cause, "Build the level again.", "warning")


def stale_levels(folder: Path, levels: Iterable[Listing], lock: Lock, severity: Severity) -> Iterator[Finding]:
    """Of the levels that place a tag which the kit has no more, or has under another id."""
    ids, fates = {row.tag: index for index, row in enumerate(lock.rows) if not row.retired}, None
    for level in (each for each in levels if each.name.endswith(LEVEL_SUFFIX)):
        for tag, index in sorted(placed_tags(level, folder).items()):
            if ids.get(tag) != index:
                fates = fates or lock.fates()
                cause, remedy = fates.get(tag, (f"The kit has no piece {tag} with the id {index}.", ""))
                remedy = f"{remedy} Then build the level again." if remedy else "Build the level again."
                yield Finding("retired-tag", str(folder / level.name), cause, remedy, severity)
