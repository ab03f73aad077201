"""Whole arrays of numbers as text, ten times as fast as Python's own formatting.

A row is built from words of four bytes, looked up three digits at a time. NUL pads the words, and is dropped last.
"""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from ...base.arrays import Array, starts_of

_BATCH = 8192  # Rows that fit the processor's cache.


class Rows:
    """A template, filled in once for each row of some columns. Indexing returns the text of one run of rows.

    In the template, `%d` is a whole number, `%f` has up to six decimals, and `%s` is up to four bytes, such as a tag.
    """

    def __init__(self, template: str, starts: Array, *columns: Array) -> None:
        texts = []
        run_ends: list[int] = []  # Where each run ends in the whole text.
        size = 0
        for first in range(0, int(starts[-1]), _BATCH):
            batch = [column[first : first + _BATCH] for column in columns]
            words = np.stack(list(_words(template, batch)), axis=1)
            ending_here = slice(*np.searchsorted(starts, (first, first + len(words)), "right"))
            parts = _cut_and_unpadded(words, starts[ending_here] - first)
            part_starts = starts_of([len(part) for part in parts]) + size
            run_ends += part_starts[1:-1].tolist()
            size = int(part_starts[-1])
            texts += parts
        self._text = b"".join(texts)
        self._bounds = [0] * (len(starts) - len(run_ends)) + run_ends

    def __getitem__(self, run: int) -> bytes:
        return self._text[self._bounds[run] : self._bounds[run + 1]]


def decimals(values: Array | tuple[float, ...], separator: str = " ") -> str:
    """Return a few numbers as text, with no exponent."""
    return separator.join(f"{value:.6f}".rstrip("0").rstrip(".") for value in values)


def _cut_and_unpadded(words: Array, cuts: Array) -> list[bytes]:
    """Return the text of rows of words, cut before each of the rows in `cuts`."""
    raw = words.tobytes()
    ends = [*(cuts * words.strides[0]).tolist(), len(raw)]
    return [raw[begin:end].translate(None, b"\0") for begin, end in zip([0, *ends], ends)]


def _words(template: str, columns: list[Array]) -> Iterator[Array]:
    """Yield the words of the filled template in order, each as an array with an item for each row."""
    count = len(columns[0])
    values = iter(columns)
    for part in filter(None, re.split("(%[dfs])", template)):
        if part == "%d":
            yield from _whole(next(values), None)
        elif part == "%s":
            yield next(values).view(np.uint32)
        elif part == "%f":
            column = next(values)
            millionths = np.rint(np.abs(column, dtype=np.float64) * 1e6).astype(np.int64)
            whole = millionths // 1_000_000
            yield from _whole(whole, (column < 0) & (millionths > 0))
            fraction = millionths - whole * 1_000_000
            upper = fraction // 1000
            lower = fraction - upper * 1000
            yield _table("upper").take(upper + 1000 * (lower > 0))
            yield _table("lower").take(lower)
        else:
            padded = part.encode() + bytes(-len(part) % 4)
            yield from (np.broadcast_to(word, count) for word in np.frombuffer(padded, np.uint32))


def _whole(values: Array, negative: Array | None) -> Iterator[Array]:
    """Yield the words of whole numbers, the highest three digits first. `negative` says which get a minus sign."""
    leading = 0 if negative is None else 1000 * negative
    for place in reversed(range((len(str(values.max())) + 2) // 3)):
        from_here = values // 1000**place
        above = from_here // 1000
        index = from_here - above * 1000 + np.where(above > 0, 2000, leading)
        yield _table("whole").take(index) * (from_here > 0) if place else _table("whole").take(index)


@cache
def _table(kind: str) -> Array:
    """Return the word for each group of three digits.

    "whole" has leading groups, then those with a minus sign, then inner ones with their zeros. "upper" has the first
    three decimals as the last ones, then as followed by more. "lower" has the last three decimals.
    """
    groups = [f"{number:03}" for number in range(1000)]
    plain = [str(number) for number in range(1000)]
    words = {
        "whole": [*plain, *("-" + digits for digits in plain), *groups],
        "upper": [*(f".{digits}".rstrip("0").rstrip(".") for digits in groups), *("." + digits for digits in groups)],
        "lower": [digits.rstrip("0") for digits in groups],
    }
    return np.array(words[kind], "S4").view(np.uint32)
