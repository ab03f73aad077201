"""The lines of an .obj or .mtl. Those that hold numbers are read many at a time."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from io import IncrementalNewlineDecoder
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.shown_paths import shown_path
from ...files.reading import read_bytes
from ...kit.findings import InputError, refusal

_LINE = re.compile(r"(?P<key>[^ \n]+).*")
_RUN_ENDS = {key: re.compile(rf"\n(?!{key} )") for key in ("v", "vt", "vn", "f")}
_CONTINUED = re.compile(r"(?m)^(?!#)(?:.*\\ *\n)+.*")
_COMMENT = re.compile(r"(?<!\.)#.*")  # Microsoft's C writes `1.#IND` for what is no number.
_NO_NUMBER = re.compile(r"(?i)-?1\.#\w+|-?nan\(\w*\)")
_CORNER = re.compile(r"[-+]?0*[1-9]\d{0,9}(/([-+]?\d{1,10})?){0,2}", re.ASCII)
_NEW_ROW = 7.7e77  # Stands for the key of a line among the numbers.


class Run(NamedTuple):
    """One line or, of vertices and faces, all that follow each other with the same key."""

    key: str
    text: str
    line: int
    length: int  # In lines.

    @property
    def rest(self) -> str:
        return self.text[len(self.key) :].strip()


def runs_in(path: Path) -> Iterator[Run]:
    data = read_bytes(path)
    # Comments and names come in any code page, and the numbers are the same in all.
    text = data.decode(json.detect_encoding(data), "replace")
    text = IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    text = text.replace("\t", " ").rstrip("\0\x1a") + "\n"
    if "\0" in text:
        raise damaged(path, text.count("\n", 0, text.index("\0")) + 1, "This is not text.")
    if "\\" in text:
        text = _CONTINUED.sub(_as_one_line, text)
    text = re.sub(r"\n +", "\n", text).lstrip(" ")

    line = 1
    end = 0
    while found := _LINE.search(text, end):
        key = found["key"]
        line += found.start() - end  # Only line ends lie between.
        end = found.end()
        if key in _RUN_ENDS and (run_end := _RUN_ENDS[key].search(text, end)):
            end = run_end.start()
        run = Run(key, text[found.start() : end], line, text.count("\n", found.start(), end) + 1)
        line += run.length - 1
        if not key.startswith("#"):
            yield run


def _as_one_line(continued: re.Match[str]) -> str:
    """Join the lines, and add empty ones so that those after them keep their numbers."""
    joined, count = re.subn(r"\\ *\n", " ", continued[0])
    return joined + "\n" * count


def damaged(path: Path, line: int, cause: str) -> InputError:
    return refusal("bad-obj", f"{shown_path(path)}:{line}", cause, "Mend that line, or export the model again.")


def shown(word: str) -> str:
    return json.dumps(word[:40], ensure_ascii=False)


@dataclass
class Lines:
    """All lines of one key, each of which is a row."""

    path: Path
    key: str
    runs: list[Run] = field(default_factory=list)
    count: int = 0

    def add(self, run: Run) -> None:
        if not run.text.startswith(f"{self.key} "):
            run = run._replace(text=f"{self.key} {run.text[len(self.key) :]}")
        self.runs.append(run)
        self.count += run.length

    def fault(self, row: int, cause: str) -> InputError:
        return damaged(self.path, list(self._words_by_line())[row], cause)

    def numbers(self, least: int, width: int) -> tuple[Array, Array]:
        """Return up to `width` numbers of each row, with zeros for those that it lacks, and how many each has."""
        if not self.runs:
            return np.zeros((0, width)), np.zeros(0, int)
        with suppress(ValueError):  # Rows of one length, as nearly all files have, take half the time.
            rows = np.loadtxt(self._text().replace(self.key, "0" * len(self.key)).split("\n"), comments=None, ndmin=2)
            if rows.shape[1] > least:
                return rows[:, 1 : width + 1], np.full(self.count, rows.shape[1] - 1)
        return self._ragged_numbers(least, width)

    def _ragged_numbers(self, least: int, width: int) -> tuple[Array, Array]:
        text = self._joined(f" {_NEW_ROW} ")
        try:
            values = np.loadtxt([_NO_NUMBER.sub("nan", text) if "#" in text or "(" in text else text], ndmin=1)
        except ValueError:
            raise self._first_fault(_is_number, "is no number. Its decimal mark must be a point") from None
        firsts = np.flatnonzero(values == _NEW_ROW) + 1
        if len(firsts) != self.count:
            raise self._first_fault(lambda word: _NO_NUMBER.match(word) or float(word) != _NEW_ROW, "is too large")
        counts = np.diff(firsts, append=len(values) + 1) - 1
        if counts.min() < least:
            raise self.fault(int(np.argmax(counts < least)), f'A line "{self.key}" needs {least} numbers.')
        columns = np.arange(width)
        return np.where(columns < counts[:, None], values.take(firsts[:, None] + columns, mode="clip"), 0), counts

    def corners(self) -> tuple[Array, Array]:
        """Return each corner's vertex, UV and normal as they are written, or 0, and where each face's corners start."""
        text = self._joined(" f ").replace("//", "/0/")
        try:
            rows = _corner_rows(text, self.count)
            if rows is None:
                words = (word if word == "f" else _with_two_slashes(word) for word in text.split())
                rows = _corner_rows(" ".join(words), self.count)
        except (ValueError, OverflowError):
            rows = None
        if rows is None or (is_key := rows[:, 0] == 0).sum() != self.count:
            raise self._first_fault(_CORNER.fullmatch, "is no corner, such as 7, 7/2 or 7/2/5")
        corners = np.zeros((len(rows) - self.count, 3), np.int64)
        corners[:, : rows.shape[1]] = rows.compress(~is_key, axis=0)
        return corners, np.append(np.flatnonzero(is_key) - np.arange(self.count), len(corners))

    def _text(self) -> str:
        return "\n".join(run.text for run in self.runs)

    def _joined(self, for_key: str) -> str:
        text = "\n" + self._text()
        text = _COMMENT.sub("", text) if "#" in text else text
        return text.replace(f"\n{self.key} ", for_key)

    def _words_by_line(self) -> dict[int, list[str]]:
        lines = ((number, line) for run in self.runs for number, line in enumerate(run.text.split("\n"), run.line))
        return {number: _COMMENT.sub("", line).split()[1:] for number, line in lines if line}

    def _first_fault(self, accepts: Callable[[str], object], problem: str) -> InputError:
        for line, words in self._words_by_line().items():
            for word in words:
                if not accepts(word):
                    return damaged(self.path, line, f"{shown(word)} {problem}.")
        return self.fault(0, f'The lines "{self.key}" from here on cannot be read.')


def _is_number(word: str) -> bool:
    try:
        np.loadtxt([_NO_NUMBER.sub("nan", word)], comments=None)
    except ValueError:
        return False
    return True


def _corner_rows(text: str, faces: int) -> Array | None:
    """Return a row for each corner, and one of zeros for each `f`. Return None unless all corners have one form."""
    slashes = "".join(text.split(maxsplit=2)[1:2]).count("/")
    could_be_mixed = slashes == 1 and re.search(r"/\S*/", text)  # Corners with none and with two make the same sum.
    if slashes > 2 or could_be_mixed or "/ " in text or text.endswith("/"):
        return None
    numbers = _whole_numbers(text.replace("/", " ").replace("f", "0 " * (slashes + 1)))
    corners, rest = divmod(len(numbers) - faces * (slashes + 1), slashes + 1)
    return numbers.reshape(-1, slashes + 1) if not rest and text.count("/") == slashes * corners else None


def _whole_numbers(text: str) -> Array:
    if text.encode().translate(None, b"0123456789 "):
        return np.loadtxt([text], np.int64, ndmin=1)
    return np.fromstring(text, np.int64, sep=" ")  # Twice as fast, but it does not refuse all that is no number.


def _with_two_slashes(corner: str) -> str:
    parts = corner.split("/")
    return "/".join(part or "0" for part in parts + [""] * (3 - len(parts)))
