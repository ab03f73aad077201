"""Joining the two sides of a lock after a merge in version control."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from ..kit import naming
from ..kit.ids import Row

Side: TypeAlias = Sequence[tuple[int, Row]]  # Rows with their ids.


@dataclass
class Merged:
    rows: dict[int, Row] = field(default_factory=dict)
    size: int = 0
    report: list[str] = field(default_factory=list)  # A line for each id or tag that changed for one of the sides.

    def append(self, row: Row) -> int:
        self.rows[self.size] = row
        self.size += 1
        return self.size - 1


def merge(first: Side, second: Side, base: Side = ()) -> Merged:
    """The first side keeps its ids, and the second's new pieces get the next ones.

    A merge of lines can leave rows of both sides in `first`. Of those that contradict each other, the earlier counts.
    """
    merged = Merged(size=max((index for index, _ in first), default=-1) + 1)
    ids: dict[str, int] = {}
    others = dict.fromkeys(second)
    for index, row in first:
        if index in merged.rows or row.tag in ids:
            others[index, row] = None
        else:
            merged.rows[index], ids[row.tag] = row, index
    before, by_auto = {row.tag: row for _, row in base}, {row.auto: row for row in merged.rows.values() if row.auto}
    proposer = naming.TagProposer(row.tag for _, row in (*first, *second))
    withdrawn = []
    for index, row in sorted(others):
        ours = merged.rows[ids[row.tag]] if row.tag in ids else None
        if ours and _are_one(ours, row, ids[row.tag] == index, row.tag in before, bool(base)):
            if ours == before[row.tag] if row.tag in before else ours.retired > row.retired:
                merged.rows[ids[row.tag]] = row if ids[row.tag] == index else row._replace(heirs=())
        elif row.is_gap:
            merged.size = max(merged.size, index + 1)
            continue
        elif ours:
            own, tags = ids[row.tag], (proposer.propose(ours.name), proposer.propose(row.name))
            merged.rows[own] = ours._replace(tag=tags[0])
            withdrawn.append(Row(row.tag, ours.name, retired=True, became=tags))
            merged.report.append(f'retired {row.tag}: "{ours.name}" is {tags[0]} now, and "{row.name}" is {tags[1]}')
            row = row._replace(tag=tags[1], heirs=())
            ids[row.tag] = merged.append(row)
        elif twin := by_auto.get(row.auto):
            withdrawn.append(Row(row.tag, row.name, retired=True, became=(twin.tag,)))
            merged.report.append(f'retired {row.tag}: "{row.name}" is {twin.tag} now, with id {ids[twin.tag]}')
            continue
        else:
            ids[row.tag] = merged.append(row if index == merged.size else row._replace(heirs=()))
        if ids[row.tag] != index:
            merged.report.append(f"moved {row.tag} ({row.name}) from id {index} to id {ids[row.tag]}")
    for row in withdrawn:
        merged.append(row)
    return merged


def _are_one(ours: Row, theirs: Row, share_the_id: bool, is_in_base: bool, has_base: bool) -> bool:
    """Whether two rows with one tag are one piece, which a side may have renamed."""
    if is_in_base or ours.became or theirs.became:
        return True
    if ours.auto and theirs.auto:
        return (
            ours.auto.partition(":")[0] == theirs.auto.partition(":")[0] if share_the_id else ours.auto == theirs.auto
        )
    # Two written tags with one id are a renaming. If they are not, the source has the tag twice: an error.
    return ours.name == theirs.name or (share_the_id and not (has_base or ours.auto or theirs.auto))
