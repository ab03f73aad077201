"""What a lock learns from the other places that know ids: the last export, and the .blend."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .lock import Lock


class LastExport(NamedTuple):
    """The ids that an output folder has for a kit's name."""

    folder: Path
    table: Lock | None
    damaged_table: Path | None  # The file that has the table's name, if it cannot be read as one.
    levels: Sequence[Lock]  # One that was built on another branch keeps its ids after the table is built again.


class Combined(NamedTuple):
    lock: Lock
    adopted: list[str]  # The tags that only the other knew, and that keep their ids.
    disputed: list[str]  # What the other says that the lock contradicts.


def combine(lock: Lock, other: Lock) -> Combined:
    """Add the other's ids to the lock, so that none is left free for a new piece.

    The lock decides for what it knows.
    """
    rows = lock.claims()
    id_of_tag = {row.tag: index for index, row in rows.items()}
    keys = {row.auto for row in rows.values()}
    adopted = []
    disputed = []
    for index, row in other.claims().items():
        if row.tag not in id_of_tag and index not in rows:
            rows[index] = row._replace(auto="") if row.auto in keys else row
            adopted.append(row.tag)
        elif id_of_tag.get(row.tag) != index:
            disputed.append(f"{row.tag} ({index} to {id_of_tag.get(row.tag, 'a new id')})")
    if adopted or len(other.rows) > len(lock.rows):
        lock = lock.with_rows(rows, max(len(lock.rows), len(other.rows)))
    return Combined(lock, adopted, disputed)
