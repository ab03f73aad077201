"""Where the command prints."""

import io
import sys


def print_in_utf_8() -> None:
    """Make the command print UTF-8. Windows would write to a file or a pipe in a code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
