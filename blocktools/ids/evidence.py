"""What a lock learns from the other places that know ids: the last export, and the .blend."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .lock import Lock, Row
from .node_names import holders_in, with_lasting_names


class LastExport(NamedTuple):
    """The ids that an output folder has for a kit's name."""

    folder: Path
    table: Lock | None
    damaged_table: Path | None  # The file that has the table's name, if it cannot be read as one.
    levels: Sequence[Lock]  # One that was built on another branch keeps its ids after the table is built again.


class Dispute(NamedTuple):
    tag: str
    their_id: int
    our_id: int | None  # None if the lock lacks the tag, and has that id for another.

    def __str__(self) -> str:
        return f"{self.tag} ({self.their_id} to {'a new id' if self.our_id is None else self.our_id})"


class Combined(NamedTuple):
    lock: Lock
    adopted: list[str]  # The tags that only the other knew, and that keep their ids.
    disputed: list[Dispute]  # What the other says that the lock contradicts.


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
            ids_now = _ids_of_pieces(lock, row, id_of_tag)
            if index not in ids_now:
                disputed.append(Dispute(row.tag, index, next(iter(ids_now), None)))
    if adopted or len(other.rows) > len(lock.rows):
        own_names = holders_in(lock.claims())
        lock = lock.with_rows(rows, max(len(lock.rows), len(other.rows)))
        lock = with_lasting_names(lock, own_names, holders_in(rows))
    return Combined(lock, adopted, disputed)


def _ids_of_pieces(lock: Lock, row: Row, id_of_tag: Mapping[str, int]) -> list[int]:
    """Return the id that the row's tag has in the lock or, if a merge has withdrawn it, those of its namesakes."""
    if row.tag not in id_of_tag:
        return []
    own = lock.rows[id_of_tag[row.tag]]
    successors = lock.successors_of(own) if own.became and not row.became else []
    return [id_of_tag[each.tag] for each in successors if row.name in each.names] or [id_of_tag[row.tag]]
