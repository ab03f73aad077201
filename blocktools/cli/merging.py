"""`blocktools merge`: by hand after a merge that has stopped, or as git's merge driver."""

import re
from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.shown_paths import shown_path
from ..files import git
from ..files.reading import decoded_text, has_conflict_marks, parse_json, read_bytes, read_with_conflicts, sides_of
from ..files.writing import write_file
from ..ids import lockfile
from ..ids.matching import Side
from ..ids.merging import merge, sides_in
from ..ids.shipped import contradicted_history, shipped_at, shipped_like
from ..kit.findings import InputError, counted, refusal
from .host import Host

_NO_BASE = Side({})


def run_merge(arguments: Namespace, _: Host) -> int:
    path: Path = arguments.lock
    stages = _stages(path, arguments.other, arguments.base)
    try:
        _merge_locks(path, stages, is_a_driver=arguments.other is not None)
    except InputError as error:
        if stages.ours == stages.theirs or has_conflict_marks(read_with_conflicts(path)):
            raise
        return _merge_lines(path, stages, error)
    return 0


def _stages(path: Path, other: Path | None, base: Path | None) -> git.Stages:
    """Return the two sides and their base. Git's index has all three whole, also if its driver has failed."""
    if other:
        return git.Stages(read_bytes(base) if base else b"", read_bytes(path), read_bytes(other))
    text = read_with_conflicts(path)
    if stages := git.stages_of(path):
        return stages if has_conflict_marks(text) else stages._replace(ours=read_bytes(path))
    ours, theirs = sides_of(text)
    return git.Stages(b"", ours.encode(), theirs.encode())


def _merge_locks(path: Path, stages: git.Stages, is_a_driver: bool) -> None:
    ours, theirs = (_document(data, path) for data in (stages.ours, stages.theirs))
    listed = [lockfile.listed_rows(document, path) for document in (ours, theirs)]
    base = _NO_BASE
    with suppress(InputError):
        base = sides_in(lockfile.listed_rows(_document(stages.base, path), path), ())[0]
    if ours.get("kit") != theirs.get("kit") and not base.rows:
        raise refusal("bad-lock", path, "The two sides are the locks of different kits.", "Name two sides of one lock.")
    if "formats" in ours:
        raise refusal("bad-lock", path, "This is a tag table.", "Merge the lock, then export again.")

    name = str(ours.get("kit", ""))
    head, their_head = map(lockfile.head_of, (ours, theirs))
    restarts = max(head.restarts, their_head.restarts)
    shipped = shipped_at(path, restarts)
    if is_a_driver and not shipped:
        shipped = shipped_like(name, restarts, (sides_in(rows, ())[0] for rows in listed), path.parent)
    (first, *our_strays), (second, *their_strays) = (sides_in(rows, shipped) for rows in listed)
    if their_head.restarts > head.restarts:
        first, second = second, first
    merged = merge(first, second, base, shipped)
    report = merged.report
    for stray in our_strays + their_strays * (listed[0] != listed[1]):
        merged = merge(Side.of(merged.lock), stray, _NO_BASE, shipped)
        report += merged.report

    has_old_keys = head.has_old_keys or their_head.has_old_keys
    head = replace(head, source=head.source or their_head.source, restarts=restarts, has_old_keys=has_old_keys)
    lock = replace(head, rows=merged.lock.rows)
    if not is_a_driver and (history := contradicted_history(lock, path)):
        merged = merge(history, Side.of(lock), _NO_BASE, ())
        report += merged.report
        lock = replace(head, rows=merged.lock.rows)
    write_file(path, lockfile.encode(name, lock))
    print(*report, f"{name or path}: {counted(len(lock.rows), 'id')}", sep="\n")
    if not is_a_driver and git.stages_of(path):
        print(f"Export, and then finish with `git add {shown_path(path)}`.")


def _document(data: bytes, path: Path) -> Any:
    """Parse one side of a conflict. Two branches rarely agree on their commas, so those between rows are made anew."""
    side = decoded_text(data, path)
    with suppress(InputError):
        return parse_json(side, path)
    side = re.sub(r"(?<=}),?[ \t]*\n(?=\s*{)", ",\n", side)
    return parse_json(re.sub(r"(?<=}),[ \t]*\n(?=\s*])", "\n", side), path)


def _merge_lines(path: Path, stages: git.Stages, error: InputError) -> int:
    """Merge a file that is no lock of ours as git would have, such as NuGet's. Git drops the other side otherwise."""
    text, has_conflicts = git.merged_lines(stages)
    write_file(path, text)
    if has_conflicts:
        cause = f"{error.first.cause} Its lines are merged instead, with conflicts."
        raise refusal("merge-conflict", path, cause, "Resolve them by hand.")
    return 0
