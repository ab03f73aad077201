"""The levels in an output folder that an export does not build: whether they still fit the kit.

A level's JSON has `made_from`: a checksum of each part of the kit that its files hold.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..files.writing import checksum_of
from ..formats.common.output import is_a_copy
from ..formats.common.welded_kit import WeldedKit
from ..formats.tables.tag_table import Table
from ..ids.lock import Lock
from ..kit.findings import Finding, Severity, listing
from ..kit.naming import TAG
from ..kit.piece_settings import FAMILY_SETTINGS
from ..mesh.materials import MAPS
from .leftovers import what_to_delete
from .listings import Listing, placed_tags
from .ownership import Folder

_IN_EVERY_LEVEL = ("id", "tag", "boxes", "grid", "collision", *FAMILY_SETTINGS, "sockets", "light", "scene")


class KitNow(NamedTuple):
    """What a level would be built from."""

    table: Callable[[], Table]
    with_only: Callable[[Collection[str]], WeldedKit]  # Those tags.


def table_checksum(table: Table, tags: Collection[str]) -> str:
    """Return a checksum of what the table says of those pieces, and of the families that they belong to."""

    def matters(row: Any) -> bool:
        members = re.findall(TAG.pattern, json.dumps([row[key] for key in FAMILY_SETTINGS if key in row]))
        return row.get("tag") in tags or any(member in tags for member in members)

    rows = [{key: row[key] for key in _IN_EVERY_LEVEL if key in row} for row in table["pieces"] if matters(row)]
    return _of_text([float(table["unit"]), table.get("origin"), rows])


def meshes_checksum(kit: WeldedKit) -> str:
    """Return a checksum of all that a model would hold of the kit."""
    meshes = kit.meshes
    arrays = meshes.positions, meshes.normals, meshes.uvs, meshes.indices, meshes.materials, meshes.colors
    content = (np.ascontiguousarray(each).tobytes() for each in (*arrays, *meshes.layers.values()) if each is not None)
    pieces = [(each.label, each.fact("properties"), each.fact("inner_faces")) for each in kit.entries if each.piece]
    materials: list[Any] = []
    for material in kit.materials:
        materials += (value for key, value in vars(material).items() if key not in (*MAPS, "more_maps", "unlit"))
        materials += (vars(each) | {"texture": checksum_of([each.texture.encoded])} for each in material.all_maps)
    return _of_text([checksum_of(list(content)), pieces, materials])


def _of_text(value: Any) -> str:
    return checksum_of([json.dumps(value, sort_keys=True).encode()])


def stamp_of(level: Listing) -> str:
    """Return a text that changes when the level is built again from something else."""
    return _of_text(level.document)


def outdated_levels(folder: Path, levels: Iterable[Listing], earlier: Listing, kit: KitNow) -> dict[str, str]:
    """Return the stamp of each level that the kit's changes have left behind. `earlier` is the kit's last table."""

    def has_changed(level: Listing) -> bool:
        tags = placed_tags(level, folder)
        made_from = level.document.get("made_from")
        if not isinstance(made_from, dict):  # It is of an earlier version, so only the last table can tell.
            return is_noted_as_stale(level, earlier) or _has_other_rows(earlier.document, kit.table(), tags)
        now: dict[str, Callable[[], Any]] = {
            "table": lambda: table_checksum(kit.table(), tags),
            "meshes": lambda: meshes_checksum(kit.with_only(tags)),
            "glb": lambda: kit.table().get("glb_crc32", made_from["glb"]),
        }
        return any(now[key]() != checksum for key, checksum in made_from.items() if key in now)

    return {level.name: stamp_of(level) for level in levels if has_changed(level)}


def _has_other_rows(old: Table, new: Table, tags: Collection[str]) -> bool:
    try:
        return table_checksum(old, tags) != table_checksum(new, tags)
    except (LookupError, TypeError, ValueError, AttributeError):  # There is no table, or a damaged one.
        return False


def is_noted_as_stale(level: Listing, table: Listing) -> bool:
    noted = table.document.get("stale_levels")
    return isinstance(noted, dict) and noted.get(level.name) == stamp_of(level)


def level_findings(
    folder: Folder, levels: Iterable[Listing], outdated: Collection[str], lock: Lock, severity: Severity
) -> Iterator[Finding]:
    """Yield a finding for each tag that a level places and the kit has lost or moved, or else if it is outdated."""
    ids = {row.tag: index for index, row in enumerate(lock.rows) if not row.retired}
    fates = cache(lock.fates)
    for level in levels:
        place = str(folder.path / level.name)
        placed: Mapping[str, Any] = placed_tags(level, folder.path)
        lost = sorted(tag for tag, index in placed.items() if ids.get(tag) != index)
        for tag in lost:
            cause, remedy = fates().get(tag, (f"The kit has no piece {tag} with the id {placed[tag]}.", ""))
            yield Finding("retired-tag", place, cause, f"{remedy} {rebuild_or_delete(level, folder)}".strip(), severity)
        if not lost and level.name in outdated:
            cause = "The kit's unit, or pieces that it places, have changed since it was built."
            yield Finding("stale-files", place, cause, rebuild_or_delete(level, folder), severity)


def rebuild_or_delete(level: Listing, folder: Folder) -> str:
    files = [level.name, *filterfalse(is_a_copy, level.files)]
    return (
        f"Build the level again. If it is gone or renamed, delete {what_to_delete(files, folder, listing(files, 12))}."
    )
