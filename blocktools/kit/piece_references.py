"""How a legend, or a family of joining pieces, names a piece: by its tag or its name, with a turn."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from . import naming
from .findings import Finding, listing, suggestion
from .model import Kit, Piece
from .piece_settings import ROLES, PieceSettings

TURNS = "v>^<"  # Where the front looks on a map, by quarter turns counter-clockwise.


@dataclass(frozen=True)
class Names:
    names: Mapping[str, str]  # By tag.

    @cached_property
    def _tags(self) -> dict[str, list[str]]:
        tags = defaultdict(list)
        for tag, name in self.names.items():
            tags[name].append(tag)
        return {**tags, **{tag: [tag] for tag in self.names}}

    def find(self, text: str) -> tuple[str, int | None]:
        """The tag, and the turn if one is written. Raises LookupError with a cause and a remedy."""
        has_turn = text not in self._tags and text[-1:] in tuple(TURNS)
        word = text[:-1] if has_turn else text
        if len(tags := self._tags.get(word, [])) > 1:
            raise LookupError(f'Several pieces are named "{word}".', f"Use the tag of one: {listing(tags)}.")
        if not tags:
            kind = "with the tag" if naming.TAG.fullmatch(word) else "named"
            raise LookupError(f'The kit has no piece to place {kind} "{word}".', suggestion(word, self._tags))
        return tags[0], TURNS.index(text[-1]) if has_turn else None


def placeable(pieces: list[Piece]) -> dict[str, str]:
    return {piece.tag: piece.name for piece in pieces if piece.tag and not piece.collider_of}


def settle_joins(kit: Kit) -> tuple[Kit, list[Finding]]:
    """The kit with every family given by tags, as in `WE>`."""
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for piece in kit.pieces:
        if piece.made_for and piece.made_for.part in ROLES:
            families[piece.made_for.whole][piece.made_for.part] = piece.tag
    pieces, findings, names = list(kit.pieces), [], Names(placeable(kit.pieces))
    for index, piece in enumerate(pieces):
        if not (piece.settings and (piece.settings.joins or piece.source in families)):
            continue
        own = families.get(piece.source, {})
        joins: dict[str, Any] = {**own, **({"cubes": True} if own else {}), **(piece.settings.joins or {})}
        try:
            for role in ROLES.keys() & joins.keys():
                tag, turn = names.find(joins[role])
                joins[role] = tag + TURNS[turn] if turn else tag
            if "with" in joins:
                joins["with"] = [names.find(text)[0] for text in joins["with"]]
        except LookupError as error:
            findings.append(piece.finding("unknown-tag", f"In its joins: {error.args[0]}", error.args[1]))
            continue
        settings = PieceSettings(
            collision=piece.settings.collides_by, inner_faces=piece.settings.inner_faces, joins=joins
        )
        pieces[index] = replace(piece, settings=settings)
    return replace(kit, pieces=pieces), findings
