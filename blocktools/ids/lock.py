"""The lock: which tag has which id."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ..kit import naming
from ..kit.findings import Finding, listing
from ..kit.model import Piece
from ..kit.piece_keys import PieceKey

GAP = "unused"  # The name of a row that only keeps an id from being given out.
NAMELESS = "piece"  # The name of a row that is known from a level alone.

_SHOWN_AT_FIRST = 4


class Row(NamedTuple):
    tag: str
    name: str
    auto: str = ""  # The piece's key, where its tag was proposed and is not written in the source.
    retired: bool = False
    # Of a proposed tag: the first and last id of the pieces that came as it went. One of them may be it, renamed.
    heirs: tuple[int, ...] = ()
    became: tuple[str, ...] = ()  # Of a tag that a merge has withdrawn: the tags that its pieces have now.
    was: tuple[tuple[str, int], ...] = ()  # Each earlier name, with the number of ids that there were when it went.
    nodes: tuple[str, ...] = ()  # The names that it holds in Luanti, unless that is only its own.

    @property
    def is_gap(self) -> bool:
        return self.retired and self.name == GAP and not self.auto

    @property
    def is_a_piece(self) -> bool:
        return not self.retired or not (self.is_gap or self.became)

    def called_among(self, rows: Iterable["Row"]) -> str:
        """Return its name or, if another of those rows has that too, its key."""
        return self.auto if self.auto and any(each.name == self.name and each != self for each in rows) else self.name

    @property
    def names(self) -> list[str]:
        """All that it has had, the present one last."""
        return [*(name for name, _ in self.was), self.name]


@dataclass(frozen=True)
class Lock:
    """The rows of all ids that a kit has given out. A row's id is its index."""

    rows: tuple[Row, ...] = ()
    source: str = ""  # Whose lock it is, as a path from its folder. Empty if it does not say.
    overruled: str = ""  # The checksum of what a .blend remembered, when the lock was chosen over it.
    restarts: int = 0  # How often the ids were started afresh in a checkout. No earlier commit binds them then.
    has_old_keys: bool = field(default=False, compare=False)  # `auto` names model files as version 1 did.

    def updated(self, pieces: Sequence[Piece]) -> "Lock":
        """Return the lock for these pieces: known tags keep their ids, missing ones retire, and new ones come last."""
        by_tag = {piece.tag: piece for piece in pieces}
        keys_in_use = set(map(_key_of, pieces))
        old_rows = list(self._with_gaps_clear_of(by_tag))
        new_tags = sorted(by_tag.keys() - {row.tag for row in old_rows}, key=naming.natural)
        new_ids = (len(old_rows), len(old_rows) + len(new_tags) - 1) if new_tags else ()
        rows = []
        for row in old_rows:
            # A row keeps its key when its tag gets written, since another source of the kit may still lack the tag.
            key = "" if row.auto in keys_in_use else row.auto
            piece = by_tag.get(row.tag)
            if piece is None:
                may_be_renamed = key and not row.retired
                rows.append(row._replace(auto=key, retired=True, heirs=new_ids if may_be_renamed else row.heirs))
            elif piece.name == row.name:
                rows.append(Row(row.tag, piece.name, _key_of(piece) or key, was=row.was, nodes=row.nodes))
            else:
                rows.append(Row(row.tag, piece.name, _key_of(piece), was=(*row.was, (row.name, len(old_rows)))))
        rows += (Row(tag, by_tag[tag].name, _key_of(by_tag[tag])) for tag in new_tags)
        return Lock(tuple(rows), self.source, self.overruled, self.restarts)

    def _with_gaps_clear_of(self, pieces: Mapping[str, Piece]) -> Iterable[Row]:
        """Return the rows, with a new tag for each gap whose tag a piece wants. A gap's tag means nothing."""
        wanted = {row.tag for row in self.rows if row.is_gap and row.tag in pieces and pieces[row.tag].name != GAP}
        proposer = naming.TagProposer([*pieces, *(row.tag for row in self.rows)] if wanted else ())
        return (row._replace(tag=proposer.propose(GAP)) if row.tag in wanted else row for row in self.rows)

    def with_rows(self, rows: Mapping[int, Row], size: int = 0) -> "Lock":
        """Return the lock with these rows, by id.

        An id that has no row may still be in a game's code, so it becomes a gap.
        """
        proposer = naming.TagProposer(row.tag for row in rows.values())
        ids = range(max(size, max(rows, default=-1) + 1))
        return replace(self, rows=tuple(rows.get(i) or Row(proposer.propose(GAP), GAP, retired=True) for i in ids))

    @property
    def meanings(self) -> list[tuple[str, str, bool]]:
        """What each id means. Where its tag came from is left out, since writing a proposed tag changes no id."""
        return [(row.tag, row.name, row.retired) for row in self.rows]

    @cached_property
    def _by_tag(self) -> dict[str, Row]:
        return {row.tag: row for row in self.rows}

    def claims(self) -> dict[int, Row]:
        """Return the rows by id, without the gaps."""
        return {index: row for index, row in enumerate(self.rows) if not row.is_gap}

    def successors_of(self, withdrawn: Row) -> list[Row]:
        """Return the pieces that have had that tag, through however many merges."""
        rows = self._by_tag
        tags = [withdrawn.tag]
        for tag in tags:  # The list grows meanwhile.
            tags.extend(each for each in rows[tag].became if each in rows and each not in tags)
        return [rows[tag] for tag in tags if rows[tag].is_a_piece]

    def heirs_of(self, row: Row) -> Sequence[Row]:
        return self.rows[row.heirs[0] : row.heirs[1] + 1] if row.heirs else ()

    def fates(self) -> dict[str, tuple[str, str]]:
        """Return for each retired tag the cause and remedy for a map that uses it."""
        namesakes = {row.name: row for row in self.rows if not row.retired}
        fates = {}
        for row in self.rows:
            if not row.retired or row.is_gap:
                continue
            if row.became:
                cause = f"The tag {row.tag} is retired, since two branches did not agree on it."
                successors: Sequence[Row] = self.successors_of(row)
            else:
                cause = f'The tag {row.tag} is retired. It was that of "{row.name}".'
                successors = [namesakes[row.name]] if row.name in namesakes else self.heirs_of(row)[:4]
            tags = " or ".join(
                f'{each.tag} ("{each.called_among(successors)}")' for each in successors if not each.retired
            )
            fates[row.tag] = cause, f"It may be {tags} now." if tags else "Place another piece, or bring that one back."
        return fates

    def share_known(self, pieces: Sequence[Piece]) -> float:
        """Return the share of these pieces that the lock holds, from 0 to 1."""
        tagged = {(row.name, row.tag) for row in self.rows}
        names = {name for row in self.rows for name in (row.name, row.auto)}

        def is_known(piece: Piece) -> bool:
            if piece.tag:
                return (piece.name, piece.tag) in tagged
            return piece.name in names or naming.split(piece.name) in tagged

        return sum(map(is_known, pieces)) / max(len(pieces), 1)

    def resembles(self, others: Sequence[Piece] | Sequence[Row]) -> bool:
        """Tell whether half of the smaller of the two is in the other. A tag without its name counts half."""
        names = {name for row in self.rows for name in (row.name, row.auto, naming.join(row.name, row.tag))}
        tags = {row.tag for row in self.rows}
        by_name = sum(each.name in names for each in others)
        by_tag_alone = sum(each.name not in names and each.tag in tags for each in others)
        smaller = min(len(others), sum(not row.retired for row in self.rows))
        return by_name + by_tag_alone / 2 >= smaller / 2


def _key_of(piece: Piece) -> str:
    return piece.source if piece.auto else piece.key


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
        if len(self.added) == len(self.lock.rows) > _SHOWN_AT_FIRST:  # The tag table is the place to read them all.
            return [f"added {listing(self.added, min(most, _SHOWN_AT_FIRST), spell)}"]
        return [f"{verb} {listing(ids, most, spell)}" for verb, ids in verbs.items() if ids]

    def possible_renames(self) -> list[Finding]:
        """Warn of each piece without a written tag that has gone while another such has come."""
        rows = self.lock.rows
        newcomers = [f'"{rows[index].auto}"' for index in self.added if rows[index].auto]
        findings = []
        for index in self.retired:
            row = rows[index]
            if newcomers and row.auto and not _is_made_for_another(row):
                cause = f"It is gone and its id {index} is retired. New without a tag: {listing(newcomers, 3)}."
                remedy = (
                    f'If it was renamed, write its tag {row.tag} in the source (tag = "{row.tag}", or at the '
                    "end of the object's or the file's name) to keep the id."
                )
                findings.append(Finding("renamed", row.auto, cause, remedy, "warning"))
        return findings


def _is_made_for_another(row: Row) -> bool:
    key = PieceKey.parse(row.auto)
    return bool(key.part and naming.TAG.fullmatch(key.whole))
