"""The one way in which messages name a path."""

import os
from contextlib import suppress
from pathlib import Path


def shown_path(path: Path) -> str:
    """Return the way to it from the current folder, or the whole path where that is shorter."""
    with suppress(ValueError, OSError):  # It is on another drive, or the current folder is gone.
        whole = os.path.abspath(path)  # noqa: PTH100 (A link keeps its own name.)
        current = Path.cwd()
        return whole if current == current.parent else min(os.path.relpath(whole), whole, key=len)
    return str(path)


def shown_place(place: object) -> str:
    return shown_path(place) if isinstance(place, Path) else str(place)
