"""Which rows of two versions of a lock are the same piece. A branch may have changed its id, its tag or its name."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property

from ..files.names import folded
from ..kit.piece_keys import PieceKey
from .lock import NAMELESS, Lock, Row


class Side:
    """One version of a lock. No two of its rows have one id or one tag."""

    def __init__(self, rows: Mapping[int, Row]) -> None:
        self.rows = dict(sorted(rows.items()))
        self.pieces = {index: row for index, row in self.rows.items() if row.is_a_piece}

    @classmethod
    def of(cls, lock: Lock) -> "Side":
        return cls(dict(enumerate(lock.rows)))

    @cached_property
    def owners(self) -> dict[int, int]:
        """The id of the piece that each corner of a fence, or each collider, is made for."""
        ids = {row.tag: index for index, row in self.pieces.items()}
        keys = {index: PieceKey.parse(row.auto) for index, row in self.pieces.items()}
        return {index: ids[key.whole] for index, key in keys.items() if key.part and key.whole in ids}

    @cached_property
    def _withdrawn_for(self) -> dict[str, list[str]]:
        earlier = defaultdict(list)
        for row in self.rows.values():
            for tag in row.became:
                earlier[tag].append(row.tag)
        return earlier

    def tags_of(self, index: int) -> list[str]:
        """Return a piece's tag, and those that merges have taken from it."""
        tags = [self.rows[index].tag]
        for tag in tags:  # The list grows meanwhile.
            tags.extend(each for each in self._withdrawn_for.get(tag, ()) if each not in tags)
        return tags


def same_pieces(
    ours: Side, theirs: Side, known: Mapping[int, int] | None = None, one_is_older: bool = False
) -> dict[int, int]:
    """Return our id for each of their ids that we have too. The surest signs are tried first."""
    found = dict(known or {})

    def match(signs_of: Callable[[Side, int], Iterable[Hashable]], made_for_another: bool = False) -> None:
        taken = set(found.values())
        free = defaultdict(list)
        for index in ours.pieces:
            if index not in taken and (index in ours.owners) == made_for_another:
                for sign in signs_of(ours, index):
                    free[sign].append(index)
        for index, row in theirs.pieces.items():
            if index not in found and (index in theirs.owners) == made_for_another:
                candidates = (each for sign in signs_of(theirs, index) for each in free.get(sign, ()))
                for each in candidates:
                    if each not in taken and not _are_two_files(ours.rows[each], row):
                        found[index] = each
                        taken.add(each)
                        break

    def role(side: Side, index: int) -> list[Hashable]:
        owner = side.owners[index]
        return [(owner if side is ours else found.get(owner), PieceKey.parse(side.rows[index].auto).part)]

    match(lambda side, index: [(side.rows[index].tag, side.rows[index].names[0])])  # The first name never changes.
    match(lambda side, index: [(tag, side.rows[index].names[0]) for tag in side.tags_of(index)])
    match(lambda side, index: filter(None, [side.rows[index].auto]))
    match(role, made_for_another=True)

    # A tag table and a lock of version 1 keep no earlier names, and a level tells no name at all.
    taken = set(found.values())
    for index in (ours.pieces.keys() - taken) & (theirs.pieces.keys() - found.keys()):
        first, second = ours.rows[index], theirs.rows[index]
        is_adopted = (first.retired or second.retired) and len({first.name, second.name} - {NAMELESS}) < 2
        is_renamed = one_is_older and not (first.auto and second.auto and first.name != second.name)
        if first.tag == second.tag and (is_renamed or (is_adopted and not _are_two_files(first, second))):
            found[index] = index
    return found


def _are_two_files(first: Row, second: Row) -> bool:
    """Tell whether these are models of one name in two folders."""
    files = {folded(PieceKey.parse(row.auto).whole) for row in (first, second) if row.auto}
    return len(files) == 2 and any("/" in file for file in files)
