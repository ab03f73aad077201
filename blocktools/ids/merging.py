"""Joining the two sides of a lock after a merge in version control."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..kit import naming
from ..kit.piece_keys import PieceKey
from .lock import Lock, Row
from .matching import Side, same_pieces
from .node_names import Holders, holders_in, with_lasting_names


@dataclass(frozen=True)
class Merged:
    lock: Lock
    report: list[str]  # A line for each id or tag that has changed for one of the sides.


def merge(ours: Side, theirs: Side, base: Side, shipped: Sequence[Side]) -> Merged:
    """Join the two sides. The one that agrees best with the shipped locks keeps its ids, and else ours does."""
    first, second = sorted((ours, theirs), key=lambda side: [-agreement(side, each) for each in shipped])
    merger = _Merger(first, second, base)
    merger.join_rows()
    merger.settle_tags()
    merger.settle_keys()

    result = Side(merger.rows)
    names = [_names_for(same_pieces(result, each), each) for each in shipped]
    names += holders_in(first.rows), _names_for(merger.new_ids, second)
    return Merged(with_lasting_names(Lock().with_rows(merger.rows, merger.size), *names), merger.report)


def agreement(side: Side, shipped: Side) -> int:
    """Return for how many of the shipped ids the side has the same piece, or the same withdrawn tag."""
    withdrawn = ((index, row.tag) for index, row in shipped.rows.items() if row.became)
    same_tags = sum(index in side.rows and side.rows[index].tag == tag for index, tag in withdrawn)
    return same_tags + sum(ours == theirs for theirs, ours in same_pieces(side, shipped).items())


def sides_in(rows: Iterable[tuple[int, Row]], shipped: Sequence[Side]) -> list[Side]:
    """Part rows that a merge of lines has mixed, so that no side has an id or a tag twice. Shipped rows come first."""

    def is_unshipped(listed: tuple[int, Row]) -> list[bool]:
        index, row = listed
        return [index not in each.rows or each.rows[index][:2] != row[:2] for each in shipped]

    sides: list[tuple[dict[int, Row], set[str]]] = [({}, set())]
    for index, row in sorted(rows, key=is_unshipped):
        if all(index in own or row.tag in tags for own, tags in sides):
            sides.append(({}, set()))
        own, tags = next((own, tags) for own, tags in sides if index not in own and row.tag not in tags)
        own[index] = row
        tags.add(row.tag)
    return [Side(own) for own, _ in sides]


def _names_for(new_ids: Mapping[int, int], side: Side) -> Holders:
    return {name: new_ids[index] for name, index in holders_in(side.rows).items() if index in new_ids}


class _Merger:
    """The first side keeps its ids, and what only the second has gets the next ones."""

    def __init__(self, first: Side, second: Side, base: Side) -> None:
        self.first = first
        self.second = second
        self.rows = first.rows.copy()
        self.size = max(first.rows, default=-1) + 1
        self.report: list[str] = []

        in_first, in_second = (same_pieces(side, base, one_is_older=True) for side in (first, second))
        self.base_of_first = {own: base.rows[index] for index, own in in_first.items()}
        self.base_of_second = {own: base.rows[index] for index, own in in_second.items()}
        through_the_base = {in_second[index]: in_first[index] for index in in_first.keys() & in_second.keys()}
        self.new_ids = same_pieces(first, second, through_the_base)  # For each piece of the second side.

    def _append(self, row: Row) -> int:
        self.rows[self.size] = row
        self.size += 1
        return self.size - 1

    def join_rows(self) -> None:
        """Give each piece an id, and the changes of both sides. One whose row a side has dropped is retired."""
        shared = {own: index for index, own in self.new_ids.items()}
        withdrawn = {row.tag for row in self.first.rows.values() if row.became}
        for index, row in self.second.rows.items():
            if row.is_gap:
                self.size = max(self.size, index + 1)
            elif row.became and row.tag not in withdrawn:
                self._append(row)
            elif row.is_a_piece and index not in self.new_ids:
                self.new_ids[index] = self._append(row._replace(retired=row.retired or index in self.base_of_second))

        for index, own in self.new_ids.items():
            theirs = self.second.rows[index]
            heirs = [self.new_ids[each] for each in theirs.heirs if each in self.new_ids]
            theirs = theirs._replace(heirs=(min(heirs), max(heirs)) if heirs else ())
            if own in shared:
                self.rows[own] = _with_both_changes(self.rows[own], theirs, self.base_of_second.get(index))
            else:
                self.rows[own] = self.rows[own]._replace(heirs=theirs.heirs)
        for own in self.base_of_first.keys() - shared.keys():
            self.rows[own] = self.rows[own]._replace(retired=True)

    def settle_tags(self) -> None:
        """Withdraw each tag that the sides disagree on, so that a map with it fails and shows no other piece."""
        meanings: dict[str, list[int]] = defaultdict(list)
        for index, row in self.first.pieces.items():
            meanings[row.tag].append(index)
        for index, row in self.second.pieces.items():
            is_of_no_weight = row.retired and row.tag in meanings  # No map of that side can use it.
            if not is_of_no_weight and self.new_ids[index] not in meanings[row.tag]:
                meanings[row.tag].append(self.new_ids[index])

        withdrawn = {row.tag: index for index, row in self.rows.items() if row.became}
        undisputed = {ids[0]: tag for tag, ids in reversed(meanings.items()) if len(ids) == 1 and tag not in withdrawn}
        proposer = naming.TagProposer(row.tag for side in (self.first, self.second) for row in side.rows.values())
        for index, row in self.rows.items():
            if row.is_a_piece:
                self.rows[index] = row._replace(tag=undisputed.get(index) or proposer.propose(row.name))

        for tag, ids in meanings.items():
            if undisputed.get(ids[0]) != tag:
                self._withdraw(tag, [self.rows[index] for index in ids], withdrawn.get(tag))
        for index, own in self.new_ids.items():
            if own != index and not (row := self.rows[own]).retired:
                self.report.append(f"moved {row.tag} ({row.name}) from id {index} to id {own}")

    def _withdraw(self, tag: str, pieces: list[Row], index: int | None) -> None:
        """Note which tags those pieces have instead. `index` is the id of the tag's row, if it has one already."""
        earlier = () if index is None else self.rows[index].became
        became = tuple(dict.fromkeys([*earlier, *(row.tag for row in pieces)]))
        if index is None:
            self._append(Row(tag, pieces[0].name, retired=True, became=became))
        else:
            self.rows[index] = self.rows[index]._replace(became=became)
        if became != earlier:
            now = [f'"{row.called_among(pieces)}" is {row.tag}' for row in pieces]
            self.report.append(f"retired {tag}: " + ", and ".join([f"{now[0]} now", *now[1:]]))

    def settle_keys(self) -> None:
        """Let the key of a fence's corner follow the fence's tag, and leave each key to one row: a live one first."""
        owners = {self.new_ids[index]: self.new_ids[owner] for index, owner in self.second.owners.items()}
        for index, owner in (owners | self.first.owners).items():
            key = PieceKey(self.rows[owner].tag, PieceKey.parse(self.rows[index].auto).part)
            self.rows[index] = self.rows[index]._replace(auto=str(key))
        holders: dict[str, int] = {}
        for index, row in sorted(self.rows.items(), key=lambda item: item[1].retired):
            if row.auto and holders.setdefault(row.auto, index) != index:
                self.rows[index] = row._replace(auto="")


def _with_both_changes(ours: Row, theirs: Row, base: Row | None) -> Row:
    """Return our row with what only they have changed. With no base to tell, a piece that either side has is there."""
    if base is None:
        return ours._replace(retired=False, heirs=()) if ours.retired and not theirs.retired else ours
    if ours.retired == base.retired != theirs.retired:
        ours = ours._replace(retired=theirs.retired, heirs=theirs.heirs)
    if ours.name == base.name != theirs.name:
        ours = ours._replace(name=theirs.name, was=ours.was + theirs.was[len(base.was) :])
    return ours._replace(auto=theirs.auto) if ours.auto == base.auto else ours
