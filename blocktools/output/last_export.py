"""Reading the ids that an output folder has given out."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..files.reading import read_json
from ..formats.tables import tag_table
from ..ids import lockfile
from ..ids.evidence import LastExport
from ..ids.lock import Lock
from ..kit.findings import InputError
from .listings import LEVEL_SUFFIX, listings_in, placed_tags


def read_last_export(folder: Path, kit_name: str) -> LastExport:
    levels = list(_levels(folder, kit_name))
    try:
        return LastExport(folder, read_last_table(folder, kit_name), None, levels)
    except InputError:
        return LastExport(folder, None, folder / tag_table.file_name(kit_name), levels)


def read_last_table(folder: Path, kit_name: str) -> Lock | None:
    """Return None if there is none, or if it is that of a kit with a like name. Raise InputError if it is damaged."""
    path = folder / tag_table.file_name(kit_name)
    document = read_json(path) if path.is_file() else None
    if not document:
        return None
    table = lockfile.parse(document, path)
    return table if document.get("kit") == kit_name else None


def _levels(folder: Path, kit_name: str) -> Iterator[Lock]:
    """Yield the pieces that each level places, as retired rows: they hold their ids, and claim nothing else."""
    for level in listings_in(folder, LEVEL_SUFFIX):
        if level.kit == kit_name:
            with suppress(InputError):
                rows = [{"id": index, "tag": tag} for tag, index in placed_tags(level, folder).items()]
                yield lockfile.parse({"pieces": [], "retired": rows}, level.name)
