"""What stands in a cell of a map, apart from any one legend, so that it can go from map to map."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from ...kit import naming
from ...mesh import orientations
from .legend import Entry, parse_entry


class Content(NamedTuple):
    what: str  # A tag, or a value of a legend as JSON.
    turn: int = 0  # As a map holds it.

    @classmethod
    def of_value(cls, written: Any, turn: int = 0) -> "Content":
        return cls(json.dumps(written, ensure_ascii=False, default=str), turn)

    @classmethod
    def of_piece(cls, word: str, orientation: int) -> "Content":
        """Return a piece, by its tag or name, in any of the 24 orientations."""
        turn = orientation % 4
        if orientation >= 4:
            return cls.of_value({"piece": word, "rotate": orientations.in_degrees(orientation - turn)}, turn)
        return cls(word, turn) if naming.TAG.fullmatch(word) else cls.of_value(word, turn)

    @property
    def is_a_tag(self) -> bool:
        return self.what[0] not in '"[{'

    @property
    def entry(self) -> Entry:
        return _entry(self.what) if not self.is_a_tag else Entry(self.what, piece=self.what)


@lru_cache(maxsize=1024)
def _entry(text: str) -> Entry:
    return parse_entry(json.loads(text))


def rewritten(entry: Entry, change: Callable[[Entry], Any]) -> Any:
    """Return the entry as a legend writes it, with each piece and marker as `change` writes it."""
    if entry.choices:
        return {"any": [rewritten(each, change) for each in entry.choices]}
    return change(entry) if entry.piece or entry.marker else [rewritten(each, change) for each in entry.stack]
