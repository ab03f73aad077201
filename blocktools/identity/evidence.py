"""What a lock learns from the other places that know ids: the last tag table, and the .blend."""

from typing import NamedTuple

from ..kit.ids import Lock


class Combined(NamedTuple):
    lock: Lock
    adopted: list[str]  # The tags that only the other knew, and that keep their ids.
    disputed: list[str]  # What the other says that the lock contradicts.


def combine(lock: Lock, other: Lock) -> Combined:
    """The lock decides for the pieces that it knows. No id of the other is left free for a new piece."""
    rows = lock.claims()
    ids, autos = {row.tag: index for index, row in rows.items()}, {row.auto for row in rows.values()}
    adopted, disputed = [], []
    for index, row in other.claims().items():
        if row.tag not in ids and index not in rows:
            rows[index] = row._replace(auto="") if row.auto in autos else row
            adopted.append(row.tag)
        elif ids.get(row.tag) != index:
            disputed.append(f"{row.tag} ({index} to {ids.get(row.tag, 'a new id')})")
    if not adopted and len(other.rows) <= len(lock.rows):
        return Combined(lock, adopted, disputed)
    return Combined(lock.with_rows(rows, max(len(lock.rows), len(other.rows))), adopted, disputed)
