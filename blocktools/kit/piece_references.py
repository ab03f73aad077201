"""How a legend, or a family, names a piece: by its tag or its name, with a turn."""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from . import naming
from .findings import Suggestions, listing
from .model import Piece

TURNS = "v>^<"  # Where the front looks on a map, by quarter turns counter-clockwise.


def split_turn(text: str, words: Container[str] = ()) -> tuple[str, int | None]:
    """Return the word, and the turn if one is written. Those `words` are whole, though one may end in a "v"."""
    if text not in words and text[-1:] in tuple(TURNS):
        return text[:-1], TURNS.index(text[-1])
    return text, None


@dataclass(frozen=True)
class Names:
    """The pieces that can be referred to."""

    names: Mapping[str, str]  # By tag.
    renamed: Mapping[str, str] = field(default_factory=dict)  # The tag of the piece that has had each earlier name.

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

    def split_turn(self, text: str) -> tuple[str, int | None]:
        return split_turn(text, self._tags)

    def find(self, text: str) -> tuple[str, int | None]:
        """Return the tag, and the turn if one is written. Raise LookupError with a cause and a remedy."""
        word, turn = self.split_turn(text)
        if len(tags := self._tags.get(word, [])) > 1:
            raise LookupError(f'Several pieces are named "{word}".', f"Use the tag of one: {listing(tags)}.")
        if not tags and (tag := self.renamed.get(word, "")) in self.names:
            raise LookupError(f'"{word}" is named "{self.names[tag]}" now.', f"Use that name, or its tag {tag}.")
        if not tags:
            kind = "with the tag" if naming.TAG.fullmatch(word) else "named"
            raise LookupError(f'The kit has no piece to place {kind} "{word}".', self._suggest(word))
        return tags[0], turn


def placeable(pieces: list[Piece]) -> dict[str, str]:
    """Return the names, by tag, of the pieces that a level can place."""
    return {piece.tag: piece.name for piece in pieces if piece.tag and not piece.collider_of}
