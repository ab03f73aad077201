"""The `blocktools` command. This module imports little, so that Blender is started before NumPy would have loaded."""

import gc
import os
import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from .streams import print_in_utf_8


def run() -> None:
    gc.set_threshold(200_000)  # Importing and exporting make many objects and little garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads would only spin on the cores that ours need.
    try:
        status = _status(sys.argv[1:])
        gc.freeze()  # Or Python would look for garbage once more as it ends.
        sys.exit(status)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _status(argv: Sequence[str]) -> int:
    # Only what stands before any option is surely a source. Without Blender, the command finds the others by itself.
    sources = takewhile(lambda each: not each.startswith("-"), argv)
    blends = [Path(each) for each in sources if each.lower().endswith(".blend") and os.path.isfile(each)]  # noqa: PTH113
    if blends and argv[0] in ("export", "level", "check") and {"-h", "--help"}.isdisjoint(argv):
        from ..standalone.connection import Blender

        blender = Blender()
        from ..kit.findings import InputError
        from ..standalone.launching import run_in_blender

        try:
            print_in_utf_8()
            return run_in_blender(argv, blends[0], blender)
        except InputError as error:
            from .reporting import print_failure

            print_failure(error.findings, "--json" in argv)
            return 1
    from .command import main
    from .host import Host

    return main(argv, Host())
