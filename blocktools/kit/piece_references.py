"""How a legend, or a family of joining pieces, names a piece: by its tag or its name, with a turn."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from . import naming
from .findings import Finding, Suggestions, listing
from .model import Kit, Piece
from .options import options_of
from .piece_settings import ROLES, PieceSettings

TURNS = "v>^<"  # Where the front looks on a map, by quarter turns counter-clockwise.


@dataclass(frozen=True)
class Names:
    """The pieces that can be referred to."""

    names: Mapping[str, str]  # By tag.

    @cached_property
    def _tags(self) -> dict[str, list[str]]:
        tags = defaultdict(list)
        for tag, name in self.names.items():
            tags[name].append(tag)
        return {**tags, **{tag: [tag] for tag in self.names}}

    @cached_property
    def _suggest(self) -> Suggestions:
        return Suggestions(self._tags)

    def has_name(self, word: str) -> bool:
        return word in self._tags

    def tags_of(self, word: str) -> list[str]:
        return self._tags.get(word, [])

    def word_for(self, tag: str) -> str:
        """Return the piece's name if that means it alone, and else its tag."""
        name = self.names.get(tag, "")
        return name if name and self._tags[name] == [tag] else tag

    def find(self, text: str) -> tuple[str, int | None]:
        """Return the tag, and the turn if one is written. Raise LookupError with a cause and a remedy."""
        has_turn = text not in self._tags and text[-1:] in tuple(TURNS)
        word = text[:-1] if has_turn else text
        if len(tags := self._tags.get(word, [])) > 1:
            raise LookupError(f'Several pieces are named "{word}".', f"Use the tag of one: {listing(tags)}.")
        if not tags:
            kind = "with the tag" if naming.TAG.fullmatch(word) else "named"
            raise LookupError(f'The kit has no piece to place {kind} "{word}".', self._suggest(word))
        return tags[0], TURNS.index(text[-1]) if has_turn else None


def placeable(pieces: list[Piece]) -> dict[str, str]:
    """Return the names, by tag, of the pieces that a level can place."""
    return {piece.tag: piece.name for piece in pieces if piece.tag and not piece.collider_of}


def settle_joins(kit: Kit) -> tuple[Kit, list[Finding]]:
    """Return the kit with every family given by tags, as in `WE>`, and a finding for each name that is no piece."""
    made: dict[str, dict[str, str]] = defaultdict(dict)  # For a piece such as a fence: the tags that were made for it.
    for piece in kit.pieces:
        if piece.made_for and piece.made_for.part in ROLES:
            made[piece.made_for.whole][piece.made_for.part] = piece.tag

    names = Names(placeable(kit.pieces))
    pieces = list(kit.pieces)
    findings = []
    for index, piece in enumerate(pieces):
        settings = piece.settings
        if not settings or not (settings.joins or piece.source in made):
            continue
        implied = {**made[piece.source], "cubes": True} if piece.source in made else {}
        try:
            joins = _by_tags(implied | (settings.joins or {}), names)
        except LookupError as error:
            cause, remedy = error.args
            findings.append(piece.finding("unknown-tag", f"In its joins: {cause}", remedy))
            continue
        kept = {name: getattr(settings, name) for name in options_of(PieceSettings)}
        settled = replace(PieceSettings(**kept), collision=settings.collides_by, joins=joins)
        pieces[index] = replace(piece, settings=settled)
    return replace(kit, pieces=pieces), findings


def _by_tags(joins: dict[str, Any], names: Names) -> dict[str, Any]:
    settled = dict(joins)
    for role in ROLES:
        if role in joins:
            tag, turn = names.find(joins[role])
            settled[role] = tag + TURNS[turn] if turn else tag
    if "with" in joins:
        settled["with"] = [names.find(text)[0] for text in joins["with"]]
    return settled
