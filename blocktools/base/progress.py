"""How far long work has come, on one line of a terminal. A log gets none of it."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")
_QUIET, _BETWEEN = 0.5, 0.1  # Seconds before the first line, and between two.


def counting(items: Iterable[_Item], total: int, work: str) -> Iterator[_Item]:
    """Yield the items, and show how many of them are done once the work has taken half a second."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield from items
        return
    due = time.monotonic() + _QUIET
    line = ""
    try:
        for done, item in enumerate(items):
            if time.monotonic() > due:
                due = time.monotonic() + _BETWEEN
                line = f"{work}: {done:,} of {total:,}"
                print(line, end="\r", file=sys.stderr, flush=True)
            yield item
    finally:
        if line:
            print(" " * len(line), end="\r", file=sys.stderr, flush=True)
