"""The lock as git's default branch has it. Its ids are those that a game may have shipped with.

A lock from before the ids were started afresh does not count.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..base.shown_paths import shown_path
from ..files import git
from ..files.reading import decoded_text, parse_json
from ..kit.findings import Finding, InputError, Severity, listing, refusal
from ..kit.model import Piece
from . import lockfile
from .evidence import combine
from .lock import Lock
from .matching import Side, same_pieces
from .merging import agreement, merge, sides_in


def shipped_at(path: Path, restarts: int) -> list[Side]:
    """Return the server's version of that lock and this clone's, as far as they exist."""
    path = path.resolve()
    return _readable((git.file_on(ref, path) for ref in git.default_branch(path.parent)), restarts)


def shipped_like(kit_name: str, restarts: int, sides: Iterable[Side], folder: Path) -> list[Side]:
    """Return the same for a lock whose path is not known: git hands its merge driver only temporary files."""
    sides = list(sides)

    def likeness(lock: Side) -> tuple[int, int]:
        return max(agreement(side, lock) for side in sides), -len(lock.rows)

    head = f'"kit": {json.dumps(kit_name, ensure_ascii=False)}'
    on_each = (git.files_holding(head, "*.json", ref, folder) for ref in git.default_branch(folder.resolve()))
    return [max(locks, key=likeness) for files in on_each if (locks := _readable(files, restarts))]


def with_shipped_pieces(lock: Lock, newcomers: Sequence[Piece], path: Path) -> tuple[Lock, list[Finding]]:
    """Join this lock with one that has a newcomer, as after a conflict that was ended by taking a side."""
    signs = {sign for piece in newcomers for sign in ((piece.tag, piece.name), piece.source)}
    signs -= {sign for row in lock.rows for sign in ((row.tag, row.name), row.auto)}
    for whose, side, shipped in _other_sides(path.resolve(), lock.restarts):
        if any((row.tag, row.name) in signs or row.auto in signs for row in side.pieces.values()):
            sides = (side, Side.of(lock)) if side in shipped else (Side.of(lock), side)
            merged = merge(*sides, Side({}), shipped)
            changes = f": {listing(merged.report)}" if merged.report else ""
            cause = f"It lacks pieces of {whose}, so the two locks are merged{changes}."
            severity: Severity = "warning" if changes else "note"
            return merged.lock, [Finding("adopted-ids", shown_path(path), cause, "Commit the lock.", severity)]
    return lock, []


def _other_sides(path: Path, restarts: int) -> Iterator[tuple[str, Side, list[Side]]]:
    """Yield the locks that a merge may have dropped: whose each is, and the shipped ones that decide how to join it."""
    refs = git.default_branch(path.parent)
    if not refs:
        return
    shipped = _readable((git.file_on(ref, path) for ref in refs), restarts)
    yield from (("git's default branch", side, shipped) for side in shipped)

    for side in _before_the_last_merge(refs[-1], path, restarts):
        on_the_server = _readable((git.file_on(ref, path) for ref in refs[:-1]), restarts)
        yield "git's default branch before its last merge", side, [*on_the_server, side]

    unmerged = git.stages_of(path)
    merged = (git.file_on(commit, path) for commit in git.parents_of_last_merge("HEAD", path.parent))
    for side in _readable((unmerged.ours, unmerged.theirs) if unmerged else merged, restarts):
        yield "the other side of the last merge", side, shipped


def _before_the_last_merge(ref: str, path: Path, restarts: int) -> list[Side]:
    """Return the lock that a branch of this clone had then. What a server has counts as it is now."""
    commits = git.parents_of_last_merge(ref, path.parent)[:1] if ref.startswith("refs/heads/") else []
    return _readable((git.file_on(commit, path) for commit in commits), restarts)


def with_reverted_ids(lock: Lock, path: Path) -> Lock:
    """Retire the ids beyond the lock's end that the default branch once had, as before a `git revert`."""
    path = path.resolve()
    for ref in git.default_branch(path.parent) if lock.rows else ():
        while sides := _readable([git.file_before_last_change(f'"id": {len(lock.rows)},', ref, path)], lock.restarts):
            lost = {
                index: row._replace(retired=True) for index, row in sides[0].rows.items() if index >= len(lock.rows)
            }
            if not lost:
                break
            lock = combine(lock, Lock().with_rows(lost)).lock
    return lock


def contradicted_history(lock: Lock, path: Path) -> Side | None:
    """Return the shipped lock if an id has another meaning in this one, and git would put this one in its place.

    That happens, with no merge to mend it, when the default branch has not changed its lock since this branch left it,
    or has reverted its changes.
    """
    path = path.resolve()
    ref = next(iter(git.default_branch(path.parent)), "")
    commit = ref and git.last_shared_commit(ref, path.parent)
    if not commit or (data := git.file_on(ref, path)) != git.file_on(commit, path):
        return None
    now = Side.of(lock)
    for side in _readable([data], lock.restarts):
        history = Side.of(with_reverted_ids(Lock(restarts=lock.restarts).with_rows(side.rows), path))
        if _moved_pieces(history, now):
            earlier = _before_the_last_merge(ref, path, lock.restarts)
            return None if any(_mends(now, each, history) for each in earlier) else history
    return None


def _mends(now: Side, earlier: Side, history: Side) -> bool:
    """Tell whether a lock gives back the ids that a merge into the default branch has moved."""
    return bool(_moved_pieces(earlier, history)) and not _moved_pieces(earlier, now)


def check_against_history(lock: Lock, path: Path) -> None:
    if earlier := contradicted_history(lock, path):
        cause = f"It gives other ids than git's default branch has: {listing(_moved_pieces(earlier, Side.of(lock)))}."
        remedy = f"Run `blocktools merge {shown_path(path)}` to give those back, or start afresh with --new-lock."
        raise refusal("moved-ids", path, cause, remedy)


def _moved_pieces(earlier: Side, now: Side) -> list[str]:
    ids = same_pieces(now, earlier, one_is_older=True)

    def has_moved(index: int) -> bool:
        return ids[index] != index if index in ids else index in now.pieces

    return [f"{row.tag} ({row.name}, id {index})" for index, row in earlier.pieces.items() if has_moved(index)]


def _readable(files: Iterable[bytes], restarts: int) -> list[Side]:
    sides = []
    for data in dict.fromkeys(files):
        with suppress(InputError):
            document = parse_json(decoded_text(data, Path()), "")
            rows = lockfile.listed_rows(document, "")
            if "formats" not in document and lockfile.head_of(document).restarts == restarts:  # No tag table counts.
                sides.append(sides_in(rows, ())[0])
    return sides
