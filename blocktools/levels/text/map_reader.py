"""Reading the text of a map, with a finding for each mistake in it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from math import ceil
from typing import NamedTuple

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...base.distinct_rows import distinct_rows
from ...kit import naming
from ...kit.collision_grids import FILLER, unfit
from ...kit.findings import MOST_SUGGESTIONS, Finding, counted, refusal, stop_on_errors, suggestion
from ...kit.piece_references import TURNS
from .legend import Entry
from .notation import ENTRY, HELD, PIECE, Notation, check_size, nearest_tag, unknown_tag
from .palette import Palette, fate_of

_WORD = re.compile(f"[^{FILLER}]+")
_LETTERS = re.compile(r"[^\W\d]{3,}")
_PROSE = re.compile(r"#|//|[^\W\d]{3,}[a-z]|[a-z]{3}")
_MOST_ERRORS = 200  # A file that is no map has one in every cell.
_MOST_PLACES = 1000  # Of one retired tag, in one kind of cell.


class _Word(NamedTuple):
    text: str
    line: int  # In the map's text, from 0.
    start: int


@dataclass
class _Mistake(Exception):
    code: str
    word: _Word
    cause: str
    remedy: str


def read_cells(
    text: str, notation: Notation, known: Collection[str] | None, name: str, first_line: int
) -> tuple[Array, Array]:
    """Return the tags and turns of a Map. Raise InputError for each mistake, and each tag that is not `known`."""
    lines = re.split("\r\n?|\n", text.removeprefix("\ufeff").rstrip(" \t\r\n"))
    return _Reader([line.rstrip(" \t") for line in lines], notation, known, name, first_line).read()


@dataclass
class _Reader:
    lines: list[str]
    notation: Notation
    known: Collection[str] | None
    name: str
    first_line: int
    findings: dict[str, Finding] = field(default_factory=dict)  # By what makes two the same mistake.
    repeats: Counter[str] = field(default_factory=Counter)  # How many more cells have each of those.

    def read(self) -> tuple[Array, Array]:
        """Read each different cell once, where it first occurs."""
        self._refuse_tabs()
        self._refuse_a_title()
        cells = self._cells()
        rows, columns, height, width = cells.shape
        firsts, kinds = distinct_rows(cells.reshape(-1, width * height))
        grid = kinds.reshape(rows, columns)

        tags = np.zeros(len(firsts), "S4")
        turns = np.zeros(len(firsts), np.uint8)
        mistakes = 0
        for kind in np.argsort(firsts).tolist():
            try:
                tags[kind], turns[kind] = self._read_cell(*divmod(int(firsts[kind]), columns))
            except _Mistake as mistake:
                self._note(mistake, np.flatnonzero(kinds == kind), columns)
                mistakes += 1
                if mistakes == _MOST_ERRORS:
                    break
        stop_on_errors([_repeated(finding, self.repeats[key]) for key, finding in self.findings.items()])

        # A ruler that closes the map below or on the right starts no new cells.
        if len(self.lines) % height and (tags[grid[-1]] == b"").all():
            grid = grid[:-1]
        if max(map(len, self.lines)) % width == 1 and (tags[grid[:, -1]] == b"").all():
            grid = grid[:, :-1]
        return tags[grid], turns[grid]

    def _note(self, mistake: _Mistake, cells: Array, columns: int) -> None:
        """Note a mistake that was found in the first of those equal cells.

        Each use of a retired tag needs a decision of its own, and so gets a finding. Any other mistake is named once.
        """
        width, height = self.notation.cell_chars
        is_retired = mistake.code == "retired-tag"
        named = np.column_stack(np.divmod(cells[: _MOST_PLACES if is_retired else 1], columns))
        for down, across in (named - named[0]).tolist():
            line = self.first_line + mistake.word.line + down * height
            place = f"{self.name}:{line}:{mistake.word.start + across * width + 1}"
            key = place if is_retired else mistake.cause
            if key in self.findings:
                self.repeats[key] += 1
            else:
                self.findings[key] = Finding(mistake.code, place, mistake.cause, mistake.remedy)
        self.repeats[key] += len(cells) - len(named)

    def _refuse_tabs(self) -> None:
        """Refuse the first tab alone, since it shifts every cell after it."""
        for number, line in enumerate(self.lines, self.first_line):
            if (column := line.find("\t")) >= 0:
                raise refusal("stray-character", f"{self.name}:{number}:{column + 1}", *unfit("\t") or ("", ""))

    def _refuse_a_title(self) -> None:
        """Refuse a title alone, since it shifts every cell below it."""
        number, top = next(((number, line) for number, line in enumerate(self.lines, self.first_line) if line), (0, ""))
        if len(self.lines) > 1 and ":.." not in top and self._looks_like_a_title(top):
            cause = f'"{top.strip()[:40]}" looks like a title or a comment, and a map holds only cells.'
            remedy = "Delete the line. A level file can have comments."
            raise refusal("stray-character", f"{self.name}:{number}:1", cause, remedy)

    def _looks_like_a_title(self, line: str) -> bool:
        legend = self.notation.legend.keys()
        if self.notation.cell_chars[0] == 1:  # Then a row of cells is a word too, but of the legend's letters.
            return any(legend.isdisjoint(word) or len(set(word) - legend) > 2 for word in _LETTERS.findall(line))
        width = self.notation.cell_chars[0]
        in_cells = (word for start in range(0, len(line), width) for word in _WORD.findall(line, start, start + width))
        if all(word.rstrip(TURNS) in legend or word in legend for word in in_cells):
            return False
        words = _WORD.findall(line)
        if not any(_PROSE.match(word) and self.notation.meaning(word, self.known) is None for word in words):
            return False
        return line.lstrip()[0] in "#/" or not any(word in (self.known or ()) for word in words)

    def _cells(self) -> Array:
        """Return the codes of the characters as (rows, columns, height, width)."""
        width, height = self.notation.cell_chars
        rows = ceil(len(self.lines) / height)
        columns = ceil(max(map(len, self.lines)) / width)
        check_size(self.name, columns, rows)
        size = rows * height * columns * width
        if size > 8 * limits.CELLS:
            cause = f"Filled to its longest line, it has over {8 * limits.CELLS:,} characters."
            raise refusal("too-large", self.name, cause, "Split it.")
        padded = "".join(line.ljust(columns * width) for line in self.lines).ljust(size)
        codes = np.frombuffer(padded.encode(), np.uint8) if padded.isascii() else np.array([padded]).view(np.uint32)
        return codes.reshape(rows, height, columns, width).transpose(0, 2, 1, 3)

    def _read_cell(self, row: int, column: int) -> tuple[str, int]:
        """Return the cell's tag and turn. Raise _Mistake."""
        words = list(self._words_in(row, column))
        if not words:
            return "", 0
        piece = self._read_word(words[0])
        if len(words) > 1:
            self._read_word(words[1])  # If that is no piece, the cell is not crowded, but has a stray character.
            width, height = self.notation.cell_chars
            remedy = (
                f"A cell is {width} characters wide and {counted(height, 'line')} high: "
                "space the tags out, set cell_chars in a level file, or use another layer."
            )
            raise _Mistake("crowded-cell", words[1], f'"{words[1].text}" shares a cell with "{words[0].text}".', remedy)
        return piece

    def _words_in(self, row: int, column: int) -> Iterator[_Word]:
        width, height = self.notation.cell_chars
        if (width, height) == (1, 1):  # Only here can the legend give filler a meaning.
            character = self.lines[row][column : column + 1]
            if character in self.notation.legend or character not in FILLER:
                yield _Word(character, row, column)
            return
        for number, line in enumerate(self.lines[row * height : (row + 1) * height], row * height):
            for found in _WORD.finditer(line, column * width, (column + 1) * width):
                yield _Word(found[0], number, found.start())

    def _read_word(self, word: _Word) -> tuple[str, int]:
        meaning = self.notation.meaning(word.text, self.known)
        if meaning is None:
            raise self._explain(word)
        tag, turn = meaning
        if tag.startswith(ENTRY):
            self._check_entry(word)
        elif tag and self.known is not None and tag not in self.known:
            raise self._explain(word)
        elif turn == 0 and isinstance(self.known, Palette) and tag in self.known.turn_themselves:
            has_written_turn = str(self.notation.legend.get(word.text, word.text))[-1] in TURNS
            return tag, HELD if has_written_turn else 0
        return tag, turn

    def _check_entry(self, word: _Word) -> None:
        """Raise _Mistake if the word's entry in the legend uses a retired tag."""
        entry = self.notation.legend.get(word.text) or self.notation.legend[word.text[:-1]]
        assert isinstance(entry, Entry)
        for piece in entry.pieces():
            if fate := fate_of(piece.rstrip(TURNS), self.known):
                raise _Mistake("retired-tag", word, *fate)

    def _explain(self, word: _Word) -> _Mistake:
        """Return the likeliest reason that the word is no piece of the kit."""
        for offset, character in enumerate(word.text):
            if problem := unfit(character):
                return _Mistake("stray-character", word._replace(start=word.start + offset), *problem)

        legend = self.notation.legend
        width, _ = self.notation.cell_chars
        known = (self.known or ()) if len(self.findings) < MOST_SUGGESTIONS else ()
        choices = [*known, *legend]
        run = next((found for found in _WORD.finditer(self.lines[word.line]) if found.end() > word.start), None)
        if run and width > 1 and run[0] != word.text and run[0].rstrip(TURNS) in choices:
            cause = f'"{run[0]}" crosses the edge of a cell. One starts every {width} characters.'
            remedy = "Move it into one cell." if len(run[0]) <= width else "Widen cell_chars, or use the legend."
            return _Mistake("split-tag", word._replace(start=run.start()), cause, remedy)

        if meaning := self.notation.meaning(word.text, self.known):
            tag, _ = meaning
            if fate := fate_of(tag, self.known):
                return _Mistake("retired-tag", word, *fate)
            return _Mistake("unknown-tag", word, *unknown_tag(tag, known))

        if width == 1:
            remedy = f"Add it to [legend]. {suggestion(word.text, legend)}" if legend else "Add it to [legend]."
            return _Mistake("stray-character", word, f'"{word.text}" is not in the legend.', remedy)
        return _stray_character(word, choices)


def _stray_character(word: _Word, choices: Collection[str]) -> _Mistake:
    remedy = nearest_tag(word.text, choices) or f"{naming.TAG_RULE} Other characters need a level file with a [legend]."
    if start := PIECE.match(word.text):
        cause = f'"{word.text[start.end()]}" is stray in "{word.text}".'
        return _Mistake("stray-character", word._replace(start=word.start + start.end()), cause, remedy)
    return _Mistake("stray-character", word, f'"{word.text}" is no tag, turn or filler.', remedy)


def _repeated(finding: Finding, more: int) -> Finding:
    cause = f"{finding.cause} The same holds in {counted(more, 'more cell')}."
    return replace(finding, cause=cause) if more else finding
