"""`--watch`: exporting again and again in one process, which is Blender's if the source needs it."""

import gc
import os
import signal
import sys
import time
import traceback
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path

from ..base.shown_paths import shown_path
from ..files import git
from ..files.system_errors import reason_for, spelling
from ..files.watching import Stamps, stamps_of, stamps_of_files, wait_for_change
from ..image import images
from ..kit.findings import Finding, InputError, UsageError, refusal
from ..pipeline import LastLook, Plan
from ..sources.model_formats import MODEL_FORMATS
from ..tiles import mcmeta
from .host import Host, NeedsBlender
from .reporting import print_failure, print_report

_IN_FOLDERS = (*images.SUFFIXES, *MODEL_FORMATS, mcmeta.SUFFIX)
# After a failure, any file may be the cure. So the export is also tried again unasked, for a tenth of the time at most.
_LEAST_WAIT, _IDLE = 1, 10
_UNKNOWN = (0, 0, 0)  # A stamp that no file has.


@dataclass
class _Watched:
    read: set[Path] = field(default_factory=set)
    own: set[str] = field(default_factory=set)  # What a round itself writes: the locks and the output.
    written: set[str] = field(default_factory=set)

    def look(self) -> Stamps:
        stamps = stamps_of(self.read, lambda file: file.lower().endswith(_IN_FOLDERS))
        return {file: each for file, each in stamps.items() if file not in self.written} | stamps_of_files(self.own)

    def follow(self, plans: list[Plan]) -> None:
        self.read = {_whole(path) for plan in plans for path in plan.inputs}
        folders = ((str(_whole(plan.settings.output)), plan.output.files) for plan in plans)
        output = {os.path.join(folder, *name.split("/")) for folder, names in folders for name in names}  # noqa: PTH118
        self.own = output | {str(_whole(plan.settings.lock)) for plan in plans}
        self.written |= output

    def guard_the_locks(self, before: Stamps, plans: list[Plan]) -> None:
        """Refuse to change a lock in the middle of a checkout, when it and the source may be of two branches."""
        for lock in (_whole(plan.settings.lock) for plan in plans if plan.changes_the_lock):
            if git.is_busy(lock.parent) or stamps_of_files(before) != before:
                cause = "The sources are being changed, or git is at work, so the lock is left as it is."
                raise InputError(
                    [Finding("changing", shown_path(lock), cause, "The export follows by itself.", "note")]
                )

    def as_read(self, before: Stamps, start: int) -> Stamps:
        """Return the stamps of the files as the round read them, so that a save during it starts another round.

        `before` is the look that was taken when it began, at the time `start`.
        """
        now = self.look()
        end = time.time_ns()
        stamps = {}
        for file, stamp in now.items():
            if file in self.own:
                stamps[file] = stamp
            elif file in before:
                stamps[file] = before[file]
            else:  # The round has come to know of this file. If it is as new as the round, it may have changed since.
                stamps[file] = _UNKNOWN if start <= stamp[0] <= end else stamp
        for file in before.keys() - now.keys() - self.written:
            if not Path(file).exists():
                stamps[file] = before[file]
        return stamps


def _whole(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100


def watch(export: Callable[[LastLook], list[Plan]], arguments: Namespace, host: Host) -> int:
    """Export after every change, until Ctrl+C. A failure that repeats with no file changed is printed only once."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # Blender's own would only set a flag.
    sources = arguments.sources or [host.open_blend() or Path("blocks.toml")]
    named = {_whole(path) for path in (*sources, getattr(arguments, "level", None)) if path}
    watched = _Watched(set(named))
    last_failure: list[Finding] = []
    has_changed = True
    try:
        for round_number in count():
            before = watched.look()
            start = time.time_ns()
            clock = time.monotonic()
            host.followed.clear()
            failure = []
            try:
                this_round = partial(export, partial(watched.guard_the_locks, before))
                watched.follow(_reported(this_round, arguments, is_first=round_number == 0))
            except InputError as error:
                failure = error.findings
            seconds = time.monotonic() - clock

            arguments.sources = sources  # From now on, a .blend that was open at the start is opened again.
            watched.read |= named | set(map(_whole, host.followed))
            known = watched.as_read(before, start)
            if has_changed or not failure or failure != last_failure:
                _print_end_of_round(failure, seconds)
            last_failure = failure

            gc.collect()
            patience = max(_LEAST_WAIT, _IDLE * seconds) if failure else float("inf")
            has_changed = wait_for_change(watched.look, known, patience)
    except KeyboardInterrupt:
        pass
    return 130


def _print_end_of_round(failure: list[Finding], seconds: float) -> None:
    if failure:
        print_failure(failure, as_json=False)
    print(f"{time.strftime('%X')}, in {seconds:.2f} s. Watching for changes; Ctrl+C stops.", flush=True)
    sys.stderr.flush()


def _reported(export: Callable[[], list[Plan]], arguments: Namespace, is_first: bool) -> list[Plan]:
    """Export once and print the report. Whatever goes wrong becomes an InputError, so that the watch goes on."""
    try:
        with spelling():
            plans = export()
    except UsageError as error:  # Later, it is the files that have changed, as when a .blend gains a second kit.
        if is_first:
            raise
        raise refusal("unknown-source", "blocktools", f"{error}.", "") from None
    except OSError as error:  # A file has gone while it was read, as in a checkout.
        raise refusal("unreadable", error.filename, f"It cannot be read: {reason_for(error)}.", "") from None
    except (InputError, NeedsBlender):
        raise
    except Exception as error:  # A fault of ours ends the round, and the next save may avoid it.
        raise refusal("internal", "blocktools", traceback.format_exc().strip(), "Please report this.") from error
    arguments.new_lock = arguments.moved = arguments.ids_from = None  # They answer a question once.
    for plan in plans:
        print_report(plan)
    return plans
