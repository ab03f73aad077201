"""The names of a kit's nodes in Luanti. A saved world knows a node by its name, so a name never passes on.

Most pieces hold one name, their own in plain letters. Any other has all that it holds in its row of the lock.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from ..files.names import ascii_name
from ..kit import naming
from .lock import Lock, Row

Holders: TypeAlias = dict[str, int]  # The id that holds each name.
_LONGEST = 60


def plain(name: str) -> str:
    name = name.lower()
    is_plain = name.isascii() and name.isidentifier()
    return (name if is_plain else re.sub("[^a-z0-9_]", "_", ascii_name(name)))[:_LONGEST]


def claim(holders: Holders, index: int, name: str, tag: str) -> str:
    """Return the node name for a piece of that name, which it holds from now on."""
    wanted = plain(name)
    if holders.setdefault(wanted, index) != index:
        wanted = naming.unique(wanted, lambda each: holders.setdefault(each, index) != index, f"_{tag.lower()}")
    return wanted


def holders_in(rows: Mapping[int, Row]) -> Holders:
    holders = {name: index for index, row in reversed(list(rows.items())) for name in row.nodes}
    for each in sorted(_unwritten_claims(rows)):
        claim(holders, each.id, each.name, rows[each.id].tag)
    return holders


class _Claim(NamedTuple):
    """A name that a piece has had. Claims sort by when they were made."""

    is_retired: bool  # Version 0.2.0 has given such a piece's name to the next that wanted it.
    time: float  # In ids given out. A renaming lies half way between two.
    renamings: int  # Of this piece, until it had this name.
    id: int
    name: str


def _unwritten_claims(rows: Mapping[int, Row]) -> Iterator[_Claim]:
    for index, row in rows.items():
        if row.is_a_piece and not row.nodes:
            times = [index, *(lock_size - 0.5 for _, lock_size in row.was)]
            for renamings, (time, name) in enumerate(zip(times, row.names)):
                yield _Claim(row.retired, max(time, index), renamings, index, name)


def unusual_names(rows: Sequence[Row], holders: Holders) -> dict[int, list[str]]:
    """Return all names of each id that holds another than its own, or has been renamed."""
    held = defaultdict(list)
    for name, index in holders.items():
        held[index].append(name)
    return {i: sorted(names) for i, names in held.items() if rows[i].was or names != [plain(rows[i].name)]}


def with_lasting_names(lock: Lock, *earlier: Holders) -> Lock:
    """Return the lock in which each id still holds its earlier names. The first of the holders counts most."""
    holders = {name: index for each in reversed(earlier) for name, index in each.items()}
    if _are_all_usual(lock.rows, holders):
        return lock
    for index, row in enumerate(lock.rows):
        if row.is_a_piece:
            claim(holders, index, row.name, row.tag)
    names = unusual_names(lock.rows, holders)
    rows = list(lock.rows)
    for index, row in enumerate(rows):
        if row.nodes or index in names:
            rows[index] = row._replace(nodes=tuple(names.get(index, ())))
    return replace(lock, rows=tuple(rows))


def _are_all_usual(rows: Sequence[Row], holders: Holders) -> bool:
    """Tell whether each piece can hold its own name and has held no other, as in most kits."""
    if any(row.was or row.nodes or row.retired for row in rows):
        return False
    own = {plain(row.name): index for index, row in enumerate(rows)}
    return len(own) == len(rows) and holders.items() <= own.items()


def name_held_twice(rows: Mapping[int, Row]) -> str | None:
    """Return a name that two rows hold, as they may after a merge of lines."""
    written = {name: index for index, row in rows.items() for name in row.nodes}
    for index, row in rows.items() if written else ():
        for name in row.nodes or [plain(row.name)] * row.is_a_piece:
            if written.get(name, index) != index:
                return name
    return None
