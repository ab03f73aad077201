"""How cells are written as text. map_reader.py reads them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from string import ascii_lowercase

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...base.distinct_rows import ranked
from ...kit import naming
from ...kit.collision_grids import FILLER
from ...kit.findings import counted, refusal, suggestion
from ...kit.piece_references import TURNS
from .contents import Content
from .legend import Entry
from .palette import fate_of

HELD = 4  # The turn of a joining piece that is written with "v", and so is not to join.
ENTRY = "~"  # A map holds an Entry of its legend as this and a number, in place of a tag.
OWN_KEY = re.compile(r"[a-z]\d\d?")  # A key of the legend that `holding` has made up.
PIECE = re.compile(f"({naming.TAG.pattern})([{TURNS}]?)")


@dataclass(frozen=True)
class Notation:
    cell_chars: tuple[int, int] = (4, 2)  # Characters across, and lines down.
    legend: Mapping[str, str | Entry] = field(default_factory=dict)  # To a tag with its turn, or "" for nothing.

    @cached_property
    def stand_ins(self) -> dict[str, str]:
        """What a map holds in place of a tag, for each word of the legend that means an Entry."""
        words = (word for word, meaning in self.legend.items() if isinstance(meaning, Entry))
        return {word: ENTRY + np.base_repr(number, 36) for number, word in enumerate(words)}

    @cached_property
    def values(self) -> dict[str, str]:
        """The `what` of a Content for each of those."""
        entries = ((stand_in, self.legend[word]) for word, stand_in in self.stand_ins.items())
        return {stand_in: Content.of_value(each.written).what for stand_in, each in entries if isinstance(each, Entry)}

    def holding(self, content: Content) -> tuple["Notation", str]:
        """Return a notation that can write the content, and what a map then holds for it."""
        if content.is_a_tag:
            word = next((word for word in self.legend if self.meaning(word) == content), None)
            return self if word else self.with_room_for(len(content.what)), content.what
        stand_in = next((stand_in for stand_in, what in self.values.items() if what == content.what), None)
        if stand_in:
            is_turned = content.turn % HELD > 0
            return self.with_room_for(max(map(len, self.stand_ins))) if is_turned else self, stand_in
        notation = self.with_room_for(3)
        leaf = next(content.entry.leaves(), content.entry)
        initials = (
            each for each in f"{leaf.piece}{leaf.marker}".lower()[:1] + ascii_lowercase if each in ascii_lowercase
        )
        key = next(
            key for letter, n in product(initials, range(1, 100)) if (key := f"{letter}{n}") not in notation.legend
        )
        notation = replace(notation, legend={**notation.legend, key: content.entry})
        return notation, notation.stand_ins[key]

    def with_room_for(self, letters: int) -> "Notation":
        """Return a notation whose cells hold a tag of that length with its turn.

        In wider cells, tags are written as they are. The rest of the legend keeps its order, by which maps hold it.
        """
        if letters < self.cell_chars[0]:
            return self
        entries = [(word, each) for word, each in self.legend.items() if isinstance(each, Entry)]
        legend = {f"e{n}" if set(word) & set(FILLER) else word: each for n, (word, each) in enumerate(entries)}
        return replace(self, cell_chars=(max(letters + 1, 5), 1), legend=legend)

    def encode(self, tags: Array, turns: Array) -> str:
        """Return the text of a map, with each tag on the last line of its cell, under a ruler."""
        width, height = self.cell_chars
        blank = ":".ljust(width, ".") if width > 1 else next(each for each in FILLER if not self.legend.get(each))
        short = {self.meaning(word): word for word in reversed(list(self.legend))}
        words_of = {stand_in: word for word, stand_in in self.stand_ins.items()}
        codes, kinds = ranked(tags.ravel().view(np.uint32).astype(np.int64) << 8 | turns.ravel())
        words = []
        for tag, turn in zip((codes >> 8).astype(np.uint32).view("S4").astype(str).tolist(), (codes & 255).tolist()):
            word = short.get((tag, turn), piece_text(words_of.get(tag, tag), turn)) if tag else blank
            if tag and (len(word) > width or self.meaning(word) != (tag, turn % HELD)):
                cause = f'"{word}" cannot be written in a cell of {counted(width, "character")} with this legend.'
                raise refusal("narrow-cell", "map", cause, "Widen cell_chars, or add it to the legend.")
            words.append(word.ljust(width, "."))
        rulers = (blank * tags.shape[1] + "\n") * (height - 1)
        cells = np.array(words, f"U{width}").view(np.uint32).reshape(-1, width).take(kinds, axis=0).ravel()
        rows = cells.view(f"U{width * tags.shape[1]}").tolist() if tags.size else [""] * len(tags)
        return "".join(f"{rulers}{row}\n" for row in rows)

    def meaning(self, word: str, known: Collection[str] | None = None) -> tuple[str, int] | None:
        """Return the tag and turn that a word in a cell stands for, or None. A `known` tag may be in lower case."""
        if word in self.stand_ins:
            return self.stand_ins[word], 0
        if word in self.legend:
            return parse_piece(str(self.legend[word]))
        if word[-1] in TURNS and self.legend.get(word[:-1]) and (piece := self.meaning(word[:-1])):
            tag, turn = piece
            return tag, (turn + TURNS.index(word[-1])) % 4
        piece = parse_piece(word)
        if piece or known is None or not word.isascii() or self.cell_chars[0] == 1:
            return piece
        # In lower case, a last "v" may be a turn or a letter.
        readings = {parse_piece(word.upper()), parse_piece(word[:-1].upper() + word[-1])}
        pieces = [piece for piece in readings if piece and (piece[0] in known or fate_of(piece[0], known))]
        return pieces[0] if len(pieces) == 1 else None


def parse_piece(text: str) -> tuple[str, int] | None:
    """Return the tag and quarter turns of text such as `A1>`, or None. The empty text is an empty cell."""
    if found := PIECE.fullmatch(text):
        return found[1], TURNS.index(found[2])
    return None if text else ("", 0)


def piece_text(tag: str, turn: int) -> str:
    return tag + TURNS[turn % HELD] if turn else tag


def unknown_tag(tag: str, known: Collection[str]) -> tuple[str, str]:
    """Return the cause and remedy for a tag that the kit does not have."""
    remedy = (nearest_tag(tag, known) or suggestion(tag, known)) if known else "Check its spelling."
    return f"The kit has no piece to place with the tag {tag}.", remedy


def nearest_tag(word: str, choices: Collection[str]) -> str:
    """Suggest a tag.

    They are so short that one wrong character is half of one, which `suggestion` would not call close.
    """
    from difflib import get_close_matches

    close = get_close_matches(word.upper(), choices, n=1, cutoff=0.5)
    return f'Did you mean "{close[0]}"?' if close else ""


def check_size(place: str, columns: int, lines: int, layers: int = 1) -> None:
    if columns * lines * layers > limits.CELLS:
        size = f"{columns:,} x {lines:,}" + (f" x {layers:,}" if layers > 1 else "")
        raise refusal("too-large", place, f"It has {size} cells; the limit is {limits.CELLS:,}.", "Split it.")
