"""Joining the two sides of a lock after a merge in version control."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from ..kit import naming
from ..kit.piece_keys import PieceKey
from .lock import Row

Side: TypeAlias = Sequence[tuple[int, Row]]  # Rows with their ids.


@dataclass
class Merged:
    rows: dict[int, Row] = field(default_factory=dict)
    size: int = 0
    report: list[str] = field(default_factory=list)  # A line for each id or tag that changed for one of the sides.

    def append(self, row: Row) -> int:
        """Give the row the next id, and return that."""
        self.rows[self.size] = row
        self.size += 1
        return self.size - 1


def merge(ours: Side, theirs: Side, base: Side = ()) -> Merged:
    """Join the two sides. Ours keeps its ids, and the pieces that are new in theirs get the next ones."""
    merger = _Merger(base, naming.TagProposer(row.tag for _, row in (*ours, *theirs)))
    strays = merger.take_ours(ours)
    for index, row in sorted({*theirs, *strays}):
        merger.take_theirs(index, row)
    return merger.finish()


class _Merger:
    def __init__(self, base: Side, proposer: naming.TagProposer) -> None:
        self.merged = Merged()
        self.base = {row.tag: row for _, row in base}
        self.proposer = proposer
        self.id_of_tag: dict[str, int] = {}
        self.ours_by_key: dict[str, Row] = {}
        self.withdrawn: list[Row] = []  # Tags that the sides disagree on. They get the last ids.

    def take_ours(self, ours: Side) -> list[tuple[int, Row]]:
        """Return the rows that contradict an earlier one. A merge of lines has put them there from the other side."""
        rows = self.merged.rows
        self.merged.size = max((index for index, _ in ours), default=-1) + 1
        strays = []
        for index, row in ours:
            if index in rows or row.tag in self.id_of_tag:
                strays.append((index, row))
            else:
                rows[index] = row
                self.id_of_tag[row.tag] = index
        self.ours_by_key = {row.auto: row for row in rows.values() if row.auto}
        return strays

    def take_theirs(self, index: int, row: Row) -> None:
        has_our_tag = row.tag in self.id_of_tag
        if has_our_tag and self._is_our_piece(index, row):
            self._take_their_change(index, row)
        elif row.is_gap:
            self.merged.size = max(self.merged.size, index + 1)
        elif has_our_tag:
            self._part_two_pieces(index, row)
        elif twin := self.ours_by_key.get(row.auto):
            self._withdraw_second_tag(row, twin)
        else:
            keeps_its_id = index == self.merged.size
            self._add(index, row if keeps_its_id else row._replace(heirs=()))

    def finish(self) -> Merged:
        for row in self.withdrawn:
            self.merged.append(row)
        return self.merged

    def _is_our_piece(self, index: int, theirs: Row) -> bool:
        """Tell whether their row is the same piece as ours with that tag. A side may have renamed it."""
        our_id = self.id_of_tag[theirs.tag]
        ours = self.merged.rows[our_id]
        if theirs.tag in self.base or ours.became or theirs.became:
            return True
        if ours.auto and theirs.auto:
            if our_id == index:
                return PieceKey.parse(ours.auto).whole == PieceKey.parse(theirs.auto).whole
            return ours.auto == theirs.auto
        # Two written tags with one id are a renaming. If they are not, the source has the tag twice: an error.
        is_a_renaming = our_id == index and not (self.base or ours.auto or theirs.auto)
        return ours.name == theirs.name or is_a_renaming

    def _take_their_change(self, index: int, theirs: Row) -> None:
        """Take their row if only they have changed it or, with no base to tell, if only ours is retired."""
        our_id = self.id_of_tag[theirs.tag]
        ours = self.merged.rows[our_id]
        is_theirs_newer = ours == self.base[ours.tag] if ours.tag in self.base else ours.retired and not theirs.retired
        if is_theirs_newer:
            self.merged.rows[our_id] = theirs if our_id == index else theirs._replace(heirs=())
        self._report_move(theirs, index)

    def _part_two_pieces(self, index: int, theirs: Row) -> None:
        """Give new tags to two pieces that the sides gave one tag, so that a map with the old one fails."""
        our_id = self.id_of_tag[theirs.tag]
        ours = self.merged.rows[our_id]
        our_tag = self.proposer.propose(ours.name)
        their_tag = self.proposer.propose(theirs.name)
        self.merged.rows[our_id] = ours._replace(tag=our_tag)
        self.withdrawn.append(Row(theirs.tag, ours.name, retired=True, became=(our_tag, their_tag)))
        line = f'retired {theirs.tag}: "{ours.name}" is {our_tag} now, and "{theirs.name}" is {their_tag}'
        self.merged.report.append(line)
        self._add(index, theirs._replace(tag=their_tag, heirs=()))

    def _withdraw_second_tag(self, theirs: Row, ours: Row) -> None:
        """Retire their tag for a piece that the two sides proposed different tags for."""
        self.withdrawn.append(Row(theirs.tag, theirs.name, retired=True, became=(ours.tag,)))
        line = f'retired {theirs.tag}: "{theirs.name}" is {ours.tag} now, with id {self.id_of_tag[ours.tag]}'
        self.merged.report.append(line)

    def _add(self, their_id: int, row: Row) -> None:
        self.id_of_tag[row.tag] = self.merged.append(row)
        self._report_move(row, their_id)

    def _report_move(self, row: Row, their_id: int) -> None:
        if (new_id := self.id_of_tag[row.tag]) != their_id:
            self.merged.report.append(f"moved {row.tag} ({row.name}) from id {their_id} to id {new_id}")
