"""When the system refuses to write."""

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from ..kit.findings import refusal

_Result = TypeVar("_Result")


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    """Turn the system's refusal to write into a finding."""
    try:
        yield
    except OSError as error:
        remedy = "Check that the folder can be written to and that the disk has room."
        raise refusal("cannot-write", place, f"It cannot be written: {reason_for(error)}.", remedy) from None


@contextmanager
def spelling() -> Iterator[None]:
    """Turn a path that the system cannot spell, or that is too long for it, into a finding."""
    try:
        yield
    except UnicodeEncodeError as error:
        cause = f"The system's encoding, {error.encoding}, cannot spell it."
        raise refusal("cannot-write", error.object[-200:], cause, "Use a UTF-8 locale, or set PYTHONUTF8=1.") from None
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        raise refusal("missing-file", f"{str(error.filename)[:100]}...", "The path is too long.", "Check it.") from None


def reason_for(error: OSError) -> str:
    return (error.strerror or str(error)).rstrip(".")


def patiently(action: Callable[..., _Result], *arguments: object, seconds: float = 2) -> _Result:
    """Try the action again for a while: a virus scanner or an editor holds a file for a moment after each change."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action(*arguments)
        except PermissionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)
