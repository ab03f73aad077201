"""The lock: which tag has which id."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from . import naming
from .findings import Finding, listing
from .model import Piece


class Row(NamedTuple):
    tag: str
    name: str
    auto: str = ""  # The source's name for the piece, where its tag was proposed.
    retired: bool = False


@dataclass(frozen=True)
class Lock:
    """A row's id is its index."""

    rows: tuple[Row, ...] = ()

    def updated(self, pieces: Sequence[Piece]) -> "Lock":
        """The lock for these pieces: known tags keep their ids, missing ones retire, and new ones come last."""
        unseen = {piece.tag: piece for piece in pieces}
        proposed = {piece.source for piece in pieces if piece.auto}
        rows = []
        for row in self.rows:
            # Writing the tag into one source leaves `auto`, since another source of the kit may still lack it.
            auto = "" if row.auto in proposed else row.auto
            if (piece := unseen.pop(row.tag, None)) is None:
                rows.append(Row(row.tag, row.name, auto, retired=True))
            elif piece.auto:
                rows.append(Row(row.tag, piece.name, piece.source))
            else:
                rows.append(Row(row.tag, piece.name, auto if piece.name == row.name else ""))
        for tag in sorted(unseen, key=naming.natural):
            piece = unseen[tag]
            rows.append(Row(tag, piece.name, piece.source if piece.auto else ""))
        return Lock(tuple(rows))

    def share_known(self, pieces: Sequence[Piece]) -> float:
        """The part of these pieces that the lock holds."""
        known = {(row.name, tag) for row in self.rows for tag in (row.tag, "")} | {(row.auto, "") for row in self.rows}
        held = (
            (piece.name, piece.tag) in known or (not piece.tag and naming.split(piece.name) in known)
            for piece in pieces
        )
        return sum(held) / max(len(pieces), 1)


@dataclass(frozen=True)
class Changes:
    """The ids that an export adds, brings back and retires."""

    lock: Lock
    added: list[int]
    restored: list[int]
    retired: list[int]

    @classmethod
    def between(cls, old: Lock, new: Lock) -> "Changes":
        flipped = [i for i, (before, after) in enumerate(zip(old.rows, new.rows)) if before.retired != after.retired]
        return cls(
            new,
            added=list(range(len(old.rows), len(new.rows))),
            restored=[i for i in flipped if old.rows[i].retired],
            retired=[i for i in flipped if new.rows[i].retired],
        )

    def lines(self, most: int = 100) -> list[str]:
        rows = self.lock.rows
        return [
            f"{verb} {listing([f'{rows[i].tag} ({rows[i].name}, id {i})' for i in ids], most)}"
            for verb, ids in (("added", self.added), ("restored", self.restored), ("retired", self.retired))
            if ids
        ]

    def possible_renames(self) -> list[Finding]:
        rows = self.lock.rows
        newcomers = [f'"{rows[i].auto}"' for i in self.added if rows[i].auto]
        return [
            Finding(
                "renamed",
                rows[i].auto,
                f"It is gone and its id {i} is retired. New without a tag: {listing(newcomers, 3)}.",
                f'If it was renamed, write its tag {rows[i].tag} in the source (tag = "{rows[i].tag}", or at the '
                "end of the object's name) to keep the id.",
                "warning",
            )
            for i in self.retired
            if rows[i].auto and newcomers
        ]
