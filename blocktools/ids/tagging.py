"""Deciding which piece has which tag."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

from ..kit import naming
from ..kit.model import Piece
from ..kit.piece_keys import PieceKey
from .lock import Lock, Row


def settle_tags(pieces: Sequence[Piece], lock: Lock) -> list[str]:
    """Return a different tag for each piece: its own, else the one that the lock remembers, else a new one."""
    if refused := refused_claims(pieces, lock):
        pieces = [replace(piece, tag="") if piece.source in refused else piece for piece in pieces]
    locked_names = {row.tag: row.name for row in lock.rows}
    times_written = Counter(piece.tag for piece in pieces)
    if len(times_written) == len(pieces) and "" not in times_written:  # As in most kits.
        return list(times_written)
    tag_of_key = {normalize("NFC", row.auto): row.tag for row in lock.rows if row.auto}  # An editor may part accents.

    def recalled(piece: Piece) -> str:
        is_its_own = piece.tag and times_written[piece.tag] == 1
        return "" if is_its_own else tag_of_key.get(normalize("NFC", piece.source), "")

    # The claims, from the strongest: a written tag that the lock has for this name, a remembered tag, any written tag.
    tags = _Tags(len(pieces))
    tags.grant(piece.tag if locked_names.get(piece.tag) == piece.name else "" for piece in pieces)
    _grant_successors(pieces, refused, lock, tags, by_name=True)
    tags.grant(map(recalled, pieces))
    tags.grant(piece.tag for piece in pieces)
    if len(tags.given) < len(pieces):
        _grant_successors(pieces, refused, lock, tags, by_name=False)
        tag_of_name = _free_tags_by_name(lock, tags.given)
        tags.grant("" if piece.tag else tag_of_name.get(piece.name, "") for piece in pieces)
        _propose_the_rest(pieces, tags.by_piece, naming.TagProposer([*locked_names, *tags.given]))
    return tags.by_piece


class _Tags:
    def __init__(self, count: int) -> None:
        self.by_piece = [""] * count
        self.given: set[str] = set()

    def grant(self, wishes: Iterable[str]) -> None:
        """Give each piece that has no tag yet the one that it wishes for, unless another has that."""
        for index, tag in enumerate(wishes):
            if tag and not self.by_piece[index] and tag not in self.given:
                self.by_piece[index] = tag
                self.given.add(tag)

    def grant_the_only(self, index: int, tags: Sequence[str]) -> None:
        if len(tags) == 1:
            self.by_piece[index] = tags[0]
            self.given.add(tags[0])


def _grant_successors(
    pieces: Sequence[Piece], refused: Mapping[str, Row], lock: Lock, tags: _Tags, by_name: bool
) -> None:
    """Give a piece that writes a withdrawn tag the one that a merge has given it, if only one can be meant."""
    claims = ((index, row) for index, piece in enumerate(pieces) if (row := refused.get(piece.source)) and row.became)
    for index, withdrawn in claims if refused else ():
        free = [row for row in lock.successors_of(withdrawn) if not (row.tag in tags.given or tags.by_piece[index])]
        tags.grant_the_only(index, [row.tag for row in free if pieces[index].name in row.names or not by_name])


def _free_tags_by_name(lock: Lock, given: set[str]) -> dict[str, str]:
    """Return the written tags that no piece has now, by the name that each had. A name that two had gets neither.

    Earlier names of a piece that was there until now count too, so that a renaming can be taken back.
    """
    free = [row for row in lock.rows if row.is_a_piece and not (row.tag in given or row.auto)]
    earlier = [(name, row.tag) for row in free if not row.retired for name in {name for name, _ in row.was}]
    tags: dict[str, str] = {}
    for names in (earlier, [(row.name, row.tag) for row in free]):
        namesakes = Counter(name for name, _ in names)
        tags |= {name: tag for name, tag in names if namesakes[name] == 1}
    return tags


def _propose_the_rest(pieces: Sequence[Piece], tags: list[str], proposer: naming.TagProposer) -> None:
    """Fill the empty places of `tags`. `stone` comes before `sand_tile`, so that plain names get the plain tags."""
    prefix = naming.shared_prefix([piece.name for piece in pieces if not piece.made_for])
    names = {index: pieces[index].name.removeprefix(prefix) for index, tag in enumerate(tags) if not tag}

    def rank(index: int) -> tuple[bool, int, tuple[str, str]]:
        separators = len(re.findall("[_ -]", names[index]))
        return bool(pieces[index].made_for), separators, naming.natural(pieces[index].source)

    for index in sorted(names, key=rank):
        tags[index] = proposer.propose(names[index])


def refused_claims(pieces: Sequence[Piece], lock: Lock) -> dict[str, Row]:
    """Return the `source` of each piece that writes a tag which is kept for another, with the row of that tag."""
    kept = {row.tag: row for row in lock.rows if row.became or (row.retired and row.auto)}
    claims = ((piece, kept[piece.tag]) for piece in pieces if piece.tag in kept)
    return {piece.source: row for piece, row in claims if row.became or not _may_be(piece.name, row, lock)}


def _may_be(name: str, row: Row, lock: Lock) -> bool:
    """Tell whether a piece of that name can be the one that the row was made for."""
    return name == row.name or any(name == heir.name for heir in lock.heirs_of(row))


def keyed_by_their_owners(pieces: Sequence[Piece], lock: Lock) -> list[Piece]:
    """Give each piece that is made for another, such as a fence's corner, a key with that one's tag.

    A tag outlives a name, so renaming a fence keeps the ids of its corners.
    """
    if not any(piece.made_for for piece in pieces):
        return list(pieces)
    owners = [piece for piece in pieces if not piece.made_for]
    tag_of_owner = {piece.source: tag for piece, tag in zip(owners, settle_tags(owners, lock))}

    def keyed(piece: Piece) -> Piece:
        if piece.made_for is None:
            return piece
        return replace(piece, source=str(PieceKey(tag_of_owner[piece.made_for.whole], piece.made_for.part)))

    return [keyed(piece) for piece in pieces]


def with_tags_from_file_names(pieces: Sequence[Piece], lock: Lock) -> list[Piece]:
    """Read the end of a model file's name as a tag if all files have one, or if it renames a piece that is gone.

    A piece that the lock knows stays as it is, whatever comes or goes beside it.
    """
    splits = [naming.split(piece.name) for piece in pieces]
    all_have_one = all(
        piece.made_for or (tag and not PieceKey.parse(piece.source).part) for piece, (_, tag) in zip(pieces, splits)
    )
    locked = {(row.name, row.tag) for row in lock.rows}
    locked_keys = {row.auto for row in lock.rows}
    present = {*(piece.source for piece in pieces), *splits}
    gone = {row.tag: row for row in lock.rows if row.auto not in present and (row.name, row.tag) not in present}

    def read(piece: Piece, name: str, tag: str) -> Piece:
        if piece.tag or piece.made_for:
            return piece
        renames = tag in gone and (not gone[tag].retired or _may_be(name, gone[tag], lock))
        is_new = piece.source not in locked_keys
        holds_a_tag = (name, tag) in locked or (is_new and (all_have_one or renames))
        return replace(piece, name=name, tag=tag) if holds_a_tag else piece

    return [read(piece, *split) for piece, split in zip(pieces, splits)]
