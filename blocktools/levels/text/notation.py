"""How cells are written as text, in both directions."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...base.distinct_rows import distinct_rows
from ...kit import naming
from ...kit.collision_grids import FILLER, unfit
from ...kit.findings import Finding, counted, refusal, stop_on_errors, suggestion
from ...kit.piece_references import TURNS
from .legend import Entry
from .palette import Palette, fate_of

HELD = 4  # The turn of a joining piece that is written with "v", and so is not to join.
ENTRY = "~"  # A map holds an Entry of its legend as this and a number, in place of a tag.
_PIECE = re.compile(f"({naming.TAG.pattern})([{TURNS}]?)")
_WORD = re.compile(f"[^{FILLER}]+")
_MOST_ERRORS = 200  # A file that is no map has one in every cell.
_MOST_PLACES = 1000  # Of one retired tag, in one kind of cell.


@dataclass(frozen=True)
class Notation:
    cell_chars: tuple[int, int] = (4, 2)  # Characters across, and lines down.
    legend: Mapping[str, str | Entry] = field(default_factory=dict)  # To a tag with its turn, or "" for nothing.

    @cached_property
    def stand_ins(self) -> dict[str, str]:
        """For each word of the legend that means an Entry, what a map holds for it."""
        words = (word for word, meaning in self.legend.items() if isinstance(meaning, Entry))
        return {word: ENTRY + np.base_repr(number, 36) for number, word in enumerate(words)}

    def with_room_for(self, letters: int) -> "Notation":
        """Return a notation whose cells hold a tag of that length with its turn.

        In wider cells, tags are written as they are. The rest of the legend keeps its order, by which maps hold it.
        """
        if letters < self.cell_chars[0]:
            return self
        entries = [(word, each) for word, each in self.legend.items() if isinstance(each, Entry)]
        legend = {f"e{n}" if set(word) & set(FILLER) else word: each for n, (word, each) in enumerate(entries)}
        return replace(self, cell_chars=(max(letters + 1, 5), 1), legend=legend)

    def decode(self, text: str, name: str, known: Collection[str] | None, first_line: int) -> tuple[Array, Array]:
        """The tags and turns of a Map."""
        lines = [line.rstrip(" \t") for line in re.split("\r\n?|\n", text.removeprefix("\ufeff").rstrip(" \t\r\n"))]
        self._check_layout(lines, name, known, first_line)
        cells = self._cells(lines, name)
        (width, height), columns = self.cell_chars, cells.shape[1]
        firsts, kinds = distinct_rows(cells.reshape(-1, width * height))
        tags, turns = np.zeros(len(firsts), "S4"), np.zeros(len(firsts), np.uint8)
        counts, cases, patience = np.bincount(kinds), Counter[str](), _MOST_ERRORS
        findings: dict[str, Finding] = {}
        for kind in np.argsort(firsts).tolist():  # Each different cell is read once, where it first occurs.
            row, column = divmod(int(firsts[kind]), columns)
            try:
                tags[kind], turns[kind] = self._read_cell(lines[row * height : (row + 1) * height], column, known)
            except _Mistake as mistake:
                # Each use of a retired tag needs a decision of its own. Any other mistake is named once.
                is_retired = mistake.code == "retired-tag"
                for cell in np.flatnonzero(kinds == kind)[: _MOST_PLACES if is_retired else 1].tolist():
                    line = first_line + cell // columns * height + mistake.line
                    place = f"{name}:{line}:{mistake.column + (cell % columns - column) * width + 1}"
                    key = place if is_retired else mistake.cause
                    findings.setdefault(key, Finding(mistake.code, place, mistake.cause, mistake.remedy))
                cases[key] += max(int(counts[kind]) - _MOST_PLACES + 1, 1) if is_retired else int(counts[kind])
                if (patience := patience - 1) == 0:
                    break
        stop_on_errors([_repeated(finding, max(cases[key] - 1, 0)) for key, finding in findings.items()])
        grid = kinds.reshape(cells.shape[:2])
        # A ruler that closes the map below or on the right starts no new cells.
        if len(lines) % height and (tags[grid[-1]] == b"").all():
            grid = grid[:-1]
        if max(map(len, lines)) % width == 1 and (tags[grid[:, -1]] == b"").all():
            grid = grid[:, :-1]
        return tags[grid], turns[grid]

    def encode(self, tags: Array, turns: Array) -> str:
        """Each tag on the last line of its cell, under a ruler."""
        width, height = self.cell_chars
        blank = ":".ljust(width, ".") if width > 1 else next(each for each in FILLER if not self.legend.get(each))
        short = {self._meaning(word): word for word in reversed(list(self.legend))}
        words_of = {stand_in: word for word, stand_in in self.stand_ins.items()}
        firsts, kinds = distinct_rows(np.column_stack([tags.ravel().view(np.uint32), turns.ravel()]))
        words = []
        for tag, turn in zip(tags.ravel()[firsts].astype(str).tolist(), turns.ravel()[firsts].tolist()):
            word = short.get((tag, turn), piece_text(words_of.get(tag, tag), turn)) if tag else blank
            if tag and (len(word) > width or self._meaning(word) != (tag, turn % HELD)):
                cause = f'"{word}" cannot be written in a cell of {counted(width, "character")} with this legend.'
                raise refusal("narrow-cell", "map", cause, "Widen cell_chars, or add it to the legend.")
            words.append(word.ljust(width, "."))
        rulers = (blank * tags.shape[1] + "\n") * (height - 1)
        cells = np.array(words, f"U{width}").take(kinds)
        rows = cells.view(f"U{width * tags.shape[1]}").tolist() if tags.size else [""] * len(tags)
        return "".join(f"{rulers}{row}\n" for row in rows)

    def _check_layout(self, lines: list[str], name: str, known: Collection[str] | None, first_line: int) -> None:
        """A tab or a title shifts every cell after it, so it is named alone."""
        for number, line in enumerate(lines, first_line):
            if "\t" in line:
                place = f"{name}:{number}:{line.index(chr(9)) + 1}"
                raise refusal("stray-character", place, *unfit("\t") or ("", ""))
        number, top = next(((n, line) for n, line in enumerate(lines, first_line) if line), (0, ""))
        strange = [word for word in _WORD.findall(top) if self._meaning(word, known) is None]
        if self.cell_chars[0] == 1:
            is_title = any(
                self.legend.keys().isdisjoint(word) or len(set(word) - set(self.legend)) > 2
                for word in re.findall(r"[^\W\d]{3,}", top)
            )
        else:
            is_title = any(re.match(r"#|//|[^\W\d]{3,}[a-z]|[a-z]{3}", word) for word in strange)
            is_title &= not any(word in (known or ()) for word in _WORD.findall(top)) or top.lstrip()[0] in "#/"
        if is_title and len(lines) > 1 and ":.." not in top:
            cause = f'"{top.strip()[:40]}" looks like a title or a comment, and a map holds only cells.'
            raise refusal(
                "stray-character", f"{name}:{number}:1", cause, "Delete the line. A level file can have comments."
            )

    def _cells(self, lines: list[str], name: str) -> Array:
        """(rows, columns, height, width) character codes."""
        width, height = self.cell_chars
        rows, columns = -(-len(lines) // height), -(-max(map(len, lines)) // width)
        check_size(name, columns, rows)
        if rows * height * columns * width > 8 * limits.CELLS:
            cause = f"Filled to its longest line, it has over {8 * limits.CELLS:,} characters."
            raise refusal("too-large", name, cause, "Split it.")
        padded = "".join(line.ljust(columns * width) for line in lines).ljust(rows * height * columns * width)
        codes = np.frombuffer(padded.encode(), np.uint8) if padded.isascii() else np.array([padded]).view(np.uint32)
        return codes.reshape(rows, height, columns, width).transpose(0, 2, 1, 3)

    def _read_cell(self, lines: list[str], column: int, known: Collection[str] | None) -> tuple[str, int]:
        width = self.cell_chars[0]
        if self.cell_chars == (1, 1):  # Only here can the legend give filler a meaning.
            character = "".join(lines)[column : column + 1]
            words = [(0, column, character)] if character in self.legend or character not in FILLER else []
        else:
            words = [
                (number, found.start(), found[0])
                for number, line in enumerate(lines)
                for found in _WORD.finditer(line, column * width, (column + 1) * width)
            ]
        piece = ("", 0)
        for index, (number, start, word) in enumerate(words):
            meaning = self._meaning(word, known)
            if meaning and meaning[0].startswith(ENTRY):
                entry = self.legend.get(word) or self.legend[word[:-1]]
                for text in entry.pieces() if isinstance(entry, Entry) else ():
                    if fate := fate_of(text.rstrip(TURNS), known):
                        raise _Mistake("retired-tag", number, start, *fate)
            elif meaning is None or (meaning[0] and known is not None and meaning[0] not in known):
                raise self._explain(lines[number], number, start, word, known)
            elif isinstance(known, Palette) and meaning[0] in known.joins and not meaning[1]:
                is_held = str(self.legend.get(word, word))[-1] in TURNS
                meaning = meaning[0], HELD if is_held else 0
            assert meaning
            if index:
                remedy = f"A cell is {width} characters wide and {counted(self.cell_chars[1], 'line')} high: "
                remedy += "space the tags out, set cell_chars in a level file, or use another layer."
                raise _Mistake("crowded-cell", number, start, f'"{word}" shares a cell with "{words[0][2]}".', remedy)
            piece = meaning
        return piece

    def _meaning(self, word: str, known: Collection[str] | None = None) -> tuple[str, int] | None:
        if word in self.legend:
            return (self.stand_ins[word], 0) if word in self.stand_ins else parse_piece(str(self.legend[word]))
        if word[-1] in TURNS and self.legend.get(word[:-1]) and (piece := self._meaning(word[:-1])):
            return piece[0], (piece[1] + TURNS.index(word[-1])) % 4
        if known is None or not word.isascii() or parse_piece(word):
            return parse_piece(word)
        # In lower case, a last "v" may be a turn or a letter.
        readings = {parse_piece(word.upper()), parse_piece(word[:-1].upper() + word[-1])}
        pieces = [piece for piece in readings if piece and (piece[0] in known or fate_of(piece[0], known))]
        return pieces[0] if len(pieces) == 1 and self.cell_chars[0] > 1 else None

    def _explain(self, line: str, number: int, start: int, word: str, known: Collection[str] | None) -> "_Mistake":
        for offset, character in enumerate(word):
            if problem := unfit(character):
                return _Mistake("stray-character", number, start + offset, *problem)
        width, choices = self.cell_chars[0], [*(known or ()), *self.legend]
        run = next((found for found in _WORD.finditer(line) if found.end() > start), None)
        if run and width > 1 and run[0] != word and run[0].rstrip(TURNS) in choices:
            cause = f'"{run[0]}" crosses the edge of a cell. One starts every {width} characters.'
            remedy = "Move it into one cell." if len(run[0]) <= width else "Widen cell_chars, or use the legend."
            return _Mistake("split-tag", number, run.start(), cause, remedy)
        meaning = self._meaning(word, known)
        if meaning and (fate := fate_of(meaning[0], known)):
            return _Mistake("retired-tag", number, start, *fate)
        if meaning:
            return _Mistake("unknown-tag", number, start, *unknown_tag(meaning[0], known or ()))
        if width == 1:
            remedy = f"Add it to [legend]. {suggestion(word, self.legend) if self.legend else ''}"
            return _Mistake("stray-character", number, start, f'"{word}" is not in the legend.', remedy.strip())
        good = found.end() if (found := _PIECE.match(word)) else 0
        cause = f'"{word[good]}" is stray in "{word}".' if good else f'"{word}" is no tag, turn or filler.'
        remedy = _nearest(word, choices) or f"{naming.TAG_RULE} Other characters need a level file with a [legend]."
        return _Mistake("stray-character", number, start + good, cause, remedy)


@dataclass
class _Mistake(Exception):
    code: str
    line: int  # From the cell's first.
    column: int
    cause: str
    remedy: str


def _repeated(finding: Finding, more: int) -> Finding:
    cause = f"{finding.cause} The same holds in {counted(more, 'more cell')}."
    return replace(finding, cause=cause) if more else finding


def parse_piece(text: str) -> tuple[str, int] | None:
    """The tag and quarter turns of text such as `A1>`. The empty text is an empty cell."""
    if found := _PIECE.fullmatch(text):
        return found[1], TURNS.index(found[2])
    return None if text else ("", 0)


def piece_text(tag: str, turn: int) -> str:
    return tag + TURNS[turn % HELD] if turn else tag


def unknown_tag(tag: str, known: Collection[str]) -> tuple[str, str]:
    """The cause and remedy."""
    return f"The kit has no piece to place with the tag {tag}.", _nearest(tag, known) or suggestion(tag, known)


def _nearest(word: str, choices: Collection[str]) -> str:
    """Tags are so short that one wrong character is half of one, which `suggestion` would not call close."""
    from difflib import get_close_matches

    close = get_close_matches(word.upper(), choices, n=1, cutoff=0.5)
    return f'Did you mean "{close[0]}"?' if close else ""


def check_size(place: str, columns: int, lines: int, layers: int = 1) -> None:
    if columns * lines * layers > limits.CELLS:
        size = f"{columns:,} x {lines:,}" + (f" x {layers:,}" if layers > 1 else "")
        raise refusal("too-large", place, f"It has {size} cells; the limit is {limits.CELLS:,}.", "Split it.")
