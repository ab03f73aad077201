"""Matching many names against many patterns such as `wall_*`, without trying each pair."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import translate
from functools import cache

_CLUE = 6  # Characters.
_WILD = re.compile(r"[*?]|\[!?\]?[^\]]*\]")


class Patterns:
    """Each pattern is filed under some of its plain characters, which any name that fits it must hold."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns
        self._matcher = cache(lambda number: re.compile(translate(patterns[number])).match)
        self._by_clue: dict[str, list[int]] = defaultdict(list)
        for number, pattern in enumerate(patterns):
            plain = max(_WILD.split(pattern), key=len)
            clues = [plain[start : start + _CLUE] for start in range(max(len(plain) - _CLUE, 0) + 1)]
            self._by_clue[min(clues, key=lambda clue: len(self._by_clue.get(clue, ())))].append(number)
        self._lengths = set(map(len, self._by_clue))

    def fitting(self, *names: str) -> list[str]:
        """Return the patterns that fit one of the names, in their order."""
        clues = {
            name[start : start + size] for name in names for size in self._lengths for start in range(len(name) + 1)
        }
        numbers = sorted(number for clue in clues for number in self._by_clue.get(clue, ()))
        return [self._patterns[number] for number in numbers if any(map(self._matcher(number), names))]
