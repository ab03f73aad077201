"""The lock: which tag has which id."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from . import naming
from .findings import Finding, listing
from .model import Piece

_PART_OF_A_TAG = re.compile(f"{naming.TAG.pattern}:")
GAP = "unused"  # The name of a row that only keeps an id from being given out.


class Row(NamedTuple):
    tag: str
    name: str
    auto: str = ""  # The source's name for the piece, where its tag was proposed.
    retired: bool = False
    # Of a proposed tag: the first and last id of the pieces that came as it went. One of them may be it, renamed.
    heirs: tuple[int, ...] = ()
    became: tuple[str, ...] = ()  # Of a tag that a merge has withdrawn: the tags that its pieces have now.
    was: tuple[tuple[str, int], ...] = ()  # Each earlier name, with the number of ids that there were when it went.

    @property
    def is_gap(self) -> bool:
        return self.retired and self.name == GAP and not self.auto


@dataclass(frozen=True)
class Lock:
    """A row's id is its index."""

    rows: tuple[Row, ...] = ()
    source: str = ""  # Whose lock it is, as a path from its folder. Empty if it does not say.
    overruled: str = ""  # The checksum of what a .blend remembered, when the lock was chosen over it.
    has_old_keys: bool = field(default=False, compare=False)  # `auto` names model files as version 1 did.

    def updated(self, pieces: Sequence[Piece]) -> "Lock":
        """The lock for these pieces: known tags keep their ids, missing ones retire, and new ones come last."""
        unseen = {piece.tag: piece for piece in pieces}
        proposed = {piece.source for piece in pieces if piece.auto}
        rows = list(self._with_gaps_clear_of(unseen))
        new_tags = sorted(unseen.keys() - {row.tag for row in rows}, key=naming.natural)
        heirs = (len(rows), len(rows) + len(new_tags) - 1) if new_tags else ()
        for index, row in enumerate(rows):
            # Writing the tag into one source leaves `auto`, since another source of the kit may still lack it.
            auto = "" if row.auto in proposed else row.auto
            if (piece := unseen.get(row.tag)) is None:
                rows[index] = row._replace(
                    auto=auto, retired=True, heirs=row.heirs if row.retired or not auto else heirs
                )
            elif piece.name == row.name:
                rows[index] = Row(row.tag, piece.name, piece.source if piece.auto else auto, was=row.was)
            else:
                was = (*row.was, (row.name, len(self.rows)))
                rows[index] = Row(row.tag, piece.name, piece.source if piece.auto else "", was=was)
        rows += (Row(tag, unseen[tag].name, unseen[tag].source if unseen[tag].auto else "") for tag in new_tags)
        return Lock(tuple(rows), self.source, self.overruled)

    def _with_gaps_clear_of(self, pieces: Mapping[str, Piece]) -> Iterable[Row]:
        """A gap's tag means nothing, so it gives way to a piece that wants it."""
        wanted = {row.tag for row in self.rows if row.is_gap and row.tag in pieces and pieces[row.tag].name != GAP}
        proposer = naming.TagProposer([*pieces, *(row.tag for row in self.rows)] if wanted else ())
        return (row._replace(tag=proposer.propose(GAP)) if row.tag in wanted else row for row in self.rows)

    def with_rows(self, rows: Mapping[int, Row], size: int = 0) -> "Lock":
        """With these rows, by id. An id that has no row may still be in a game's code, so it becomes a gap."""
        proposer = naming.TagProposer(row.tag for row in rows.values())
        ids = range(max(size, max(rows, default=-1) + 1))
        return replace(self, rows=tuple(rows.get(i) or Row(proposer.propose(GAP), GAP, retired=True) for i in ids))

    def claims(self) -> dict[int, Row]:
        """Its rows by id, without the gaps."""
        return {index: row for index, row in enumerate(self.rows) if not row.is_gap}

    def heirs_of(self, row: Row) -> Sequence[Row]:
        return self.rows[row.heirs[0] : row.heirs[1] + 1] if row.heirs else ()

    def fates(self) -> dict[str, tuple[str, str]]:
        """For each retired tag, the cause and remedy for a map that uses it."""
        live = {row.tag: row for row in self.rows if not row.retired}
        namesakes = {row.name: row for row in live.values()}
        fates = {}
        for row in (row for row in self.rows if row.retired and not row.is_gap):
            cause, now = f'The tag {row.tag} is retired. It was that of "{row.name}".', self.heirs_of(row)[:4]
            if row.became:
                cause = f"The tag {row.tag} is retired, since two branches did not agree on it."
                now = [live[tag] for tag in row.became if tag in live]
            elif row.name in namesakes:
                now = [namesakes[row.name]]
            tags = " or ".join(f'{each.tag} ("{each.name}")' for each in now if not each.retired)
            fates[row.tag] = cause, f"It may be {tags} now." if tags else "Place another piece, or bring that one back."
        return fates

    def share_known(self, pieces: Sequence[Piece]) -> float:
        """The part of these pieces that the lock holds."""
        known = {(row.name, tag) for row in self.rows for tag in (row.tag, "")} | {(row.auto, "") for row in self.rows}
        untagged = (
            naming.split(piece.name) in known for piece in pieces if not piece.tag and (piece.name, "") not in known
        )
        return (sum((piece.name, piece.tag) in known for piece in pieces) + sum(untagged)) / max(len(pieces), 1)

    def resembles(self, others: Sequence[Piece] | Sequence[Row]) -> bool:
        """Whether half of the smaller of the two is in the other. A tag without its name counts half."""
        names = {name for row in self.rows for name in (row.name, row.auto, naming.join(row.name, row.tag))}
        tags = {row.tag for row in self.rows}
        shared = sum(1 if each.name in names else 0.5 if each.tag in tags else 0 for each in others)
        return 2 * shared >= min(len(others), sum(not row.retired for row in self.rows))


@dataclass(frozen=True)
class Changes:
    """The ids that an export adds, brings back and retires."""

    lock: Lock
    added: list[int]
    restored: list[int]
    retired: list[int]
    renamed: list[int]

    @classmethod
    def between(cls, old: Lock, new: Lock) -> "Changes":
        flipped = [i for i, (before, after) in enumerate(zip(old.rows, new.rows)) if before.retired != after.retired]
        return cls(
            new,
            added=list(range(len(old.rows), len(new.rows))),
            restored=[i for i in flipped if old.rows[i].retired],
            retired=[i for i in flipped if new.rows[i].retired],
            renamed=[i for i, (before, after) in enumerate(zip(old.rows, new.rows)) if before.name != after.name],
        )

    def lines(self, most: int = 100) -> list[str]:
        def spell(index: int) -> str:
            return f"{self.lock.rows[index].tag} ({self.lock.rows[index].name}, id {index})"

        verbs = {"added": self.added, "restored": self.restored, "renamed": self.renamed, "retired": self.retired}
        return [f"{verb} {listing(ids, most, spell)}" for verb, ids in verbs.items() if ids]

    def possible_renames(self) -> list[Finding]:
        rows = self.lock.rows
        newcomers = [f'"{rows[i].auto}"' for i in self.added if rows[i].auto]
        return [
            Finding(
                "renamed",
                rows[i].auto,
                f"It is gone and its id {i} is retired. New without a tag: {listing(newcomers, 3)}.",
                f'If it was renamed, write its tag {rows[i].tag} in the source (tag = "{rows[i].tag}", or at the '
                "end of the object's or the file's name) to keep the id.",
                "warning",
            )
            for i in self.retired
            if rows[i].auto and newcomers and not _PART_OF_A_TAG.match(rows[i].auto)
        ]
