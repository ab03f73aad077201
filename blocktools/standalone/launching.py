"""Running the same command again inside Blender."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..base.shown_paths import shown_path
from ..files.system_errors import reason_for
from ..files.watching import stamps_of, wait_for_change
from ..kit.findings import refusal
from .connection import Blender
from .finding_blender import named_blender

_REMEDY = "Install Blender 4.2 or newer, and set BLENDER to its program if it is not on PATH."


def run_in_blender(argv: Sequence[str], source: Path, blender: Blender) -> int:
    """Run the command there and return its status. What it prints is passed on, without Blender's own chatter."""
    request = {"argv": list(argv), "folder": str(Path.cwd()), "terminal": sys.stderr.isatty()}
    is_opened_ahead = source.suffix.lower() == ".blend" and "--watch" not in argv  # A watch looks before it reads.
    request["blend"] = str(source.absolute()) if is_opened_ahead else ""
    pauses = iter((1, 2, 5, 15, 30))  # Seconds, after each crash of a watch.
    while True:
        _check_start(blender, source)
        if (status := blender.ask(request)) is not None:
            return status
        cause = f"{blender.program} stopped before it was done:\n{blender.log.strip()[-2000:]}\n"
        if not (blender.has_called and "--watch" in argv):
            raise refusal("blender-failed", source, cause, _REMEDY)
        print(
            f"error [blender-failed] {shown_path(source)}: {cause}Blender will be started again.",
            file=sys.stderr,
            flush=True,
        )
        look = partial(stamps_of, [source], bool)
        wait_for_change(look, look(), next(pauses, 60))
        request["argv"] = [each for each in argv if each != "--new-lock"]
        blender = Blender()


def _check_start(blender: Blender, source: Path) -> None:
    if blender.program is None:
        named = f" at {named_blender()}" if named_blender() else ""
        raise refusal("no-blender", source, f"Reading it needs Blender, which was not found{named}.", _REMEDY)
    if blender.failure:
        cause = f"{blender.program} cannot be run: {reason_for(blender.failure)}."
        raise refusal("blender-failed", source, cause, _REMEDY)
