"""The `blocktools` command. It also runs inside Blender, which then hands in its own Host."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from ..files.refusals import spelling
from ..kit.findings import InputError, UsageError
from . import reporting
from .arguments import build_parser
from .host import Host, NeedsBlender

__all__ = ["Host", "main", "run"]


def main(argv: Sequence[str], host: Host) -> int:
    """The exit status: 0 done, 1 the input has errors, 2 wrong usage."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write to a file or a pipe in a code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = build_parser(host.has_viewer)
    try:
        arguments = parser.parse_args(argv)
        try:
            with spelling():
                return int(arguments.run(arguments, host))
        except NeedsBlender as needed:
            return host.run_in_blender(argv, needed.source)
        except UsageError as error:
            arguments.parser.error(str(error))
            raise
    except InputError as error:
        reporting.print_failure(error.findings, getattr(arguments, "json", False))
        return 1
    except SystemExit as stop:  # How argparse ends. Blender would swallow it in a command.
        return int(stop.code or 0)


def run() -> None:
    gc.set_threshold(50_000)  # Importing makes many objects and no garbage.
    try:
        sys.exit(main(sys.argv[1:], Host()))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
