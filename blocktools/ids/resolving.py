"""Deciding what a kit's ids are, so that none changes its meaning by accident.

The lock decides for the pieces that it knows, and a .blend remembers it. Where a piece needs a new id, git's default
branch and the last export are asked too: no id that one of them has given to that piece changes, and none that the
last export has given out goes to another.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..base import limits
from ..base.shown_paths import shown_path
from ..files import git
from ..files.paths import path_in, public_path, written_path
from ..files.reading import parse_json
from ..files.writing import checksum_of
from ..kit.findings import Answer, Finding, InputError, listing, refusal
from ..kit.model import Kit, Piece
from . import lockfile
from .evidence import LastExport, combine
from .lock import Changes, Lock
from .model_keys import rekeyed
from .name_checks import pieces_with_tags
from .node_names import holders_in, with_lasting_names
from .shipped import check_against_history, with_reverted_ids, with_shipped_pieces

_OF_ANY_ATLAS = re.compile(r"tile_\d+_\d+.*")  # Such a name does not tell one kit from another.


@dataclass(frozen=True)
class LockOrders:
    """Where the lock is, and what the user allows to happen to it. `Settings` describes each field."""

    path: Path
    locked: bool
    new_lock: bool
    moved: bool
    ids_from: str
    overwrite: bool


@dataclass(frozen=True)
class KnownIds:
    lock: Lock  # With all the evidence.
    stored: Lock | None = None  # As its file has it.
    findings: Sequence[Finding] = ()
    owns_output: bool = True  # False if the table in the output folder is that of another kit with the same name.

    def updated(self, pieces: Sequence[Piece]) -> Lock:
        lock = self.lock.updated(pieces)
        is_unchanged = lock.meanings == self.lock.meanings
        return lock if is_unchanged else with_lasting_names(lock, holders_in(self.lock.claims()))


def find_ids(kit: Kit, orders: LockOrders, last: LastExport) -> KnownIds:
    """Return the kit's ids from all the evidence. Raise InputError where that does not say what they are."""
    stored = _stored_lock(kit, orders)
    remembered = remembered_lock(kit.remembered_lock)
    source = source_for(kit, stored, remembered, orders)
    if not (stored or remembered or orders.new_lock):
        _check_last_table(last, orders)
    own = stored or remembered or Lock()
    remembered, overruled = _unless_overruled(kit, stored, remembered, orders)
    table = last.table
    owns_output = not table or orders.moved or table.resembles(kit.pieces) or _are_of_one_kit(table, own)
    owns_output = owns_output or _may_be_of_another_branch(table, own, orders.path)
    if orders.new_lock:
        restarts = own.restarts + bool(own.rows and git.checkout_of(orders.path.resolve().parent))
        return KnownIds(Lock((), source, overruled, restarts), stored, (), owns_output)

    if kit.of_model_files:
        own = rekeyed(own, kit.pieces, orders.path)
        table = rekeyed(table or Lock(), kit.pieces, orders.path)
    lock = _with_remembered(own, remembered, orders) if stored and remembered else own
    newcomers = [] if orders.locked else _newcomers(kit, lock)
    lock, findings = with_shipped_pieces(lock, newcomers, orders.path) if newcomers else (lock, [])
    if stored and newcomers:
        lock = with_reverted_ids(replace(lock, restarts=own.restarts), orders.path)
    if table and owns_output:
        known = len(lock.rows)
        lock, on_the_table = _with_last_table(lock, table, last.folder, orders.path, adopts=bool(newcomers))
        if stored and len(lock.rows) > known and git.checkout_of(orders.path.resolve().parent):
            lock = _with_absent_retired(lock, known, kit)
        findings += on_the_table
    if owns_output and newcomers:
        for level in last.levels:
            lock = combine(lock, level).lock
    if stored and (orders.locked or newcomers or findings):  # Asking git each time would slow every export.
        check_against_history(replace(lock, restarts=own.restarts), orders.path)
    if not (stored or lock.rows):
        _check_for_a_renamed_kit(kit, orders.path)
    return KnownIds(Lock(lock.rows, source, overruled, own.restarts), stored, findings, owns_output)


def _newcomers(kit: Kit, lock: Lock) -> list[Piece]:
    """Return the pieces that the lock has no id for. Without any, no other evidence may change it."""
    known = {row.tag for row in lock.rows if not row.is_gap}
    if not known:
        return kit.pieces
    if len(known.intersection(piece.tag for piece in kit.pieces)) == len(kit.pieces):
        return []
    return [piece for piece, tag in zip(*pieces_with_tags(kit, lock)) if tag not in known]


def _with_absent_retired(lock: Lock, first_id: int, kit: Kit) -> Lock:
    """Retire the rows from that id on that the kit lacks. They are another branch's, and were not renamed."""
    _, tags = pieces_with_tags(kit, lock)
    rows = (row if row.tag in tags else row._replace(retired=True) for row in lock.rows[first_id:])
    return replace(lock, rows=(*lock.rows[:first_id], *rows))


def remembered_lock(text: str) -> Lock | None:
    return lockfile.parse(parse_json(text, "the .blend"), "the .blend") if text else None


def _stored_lock(kit: Kit, orders: LockOrders) -> Lock | None:
    path = orders.path
    if not path.exists():
        return None
    if any(each.suffix.lower() == ".json" and each.exists() and each.samefile(path) for each in kit.inputs):
        raise refusal("would-overwrite", path, "The lock would replace a source of this kit.", "Name another lock.")
    try:
        return lockfile.read(path)
    except InputError:
        if not orders.new_lock:
            raise
        if orders.overwrite or path.name.endswith(lockfile.SUFFIX):
            return None
        remedy = "Name another lock, or replace this file with --overwrite."
        raise refusal("would-overwrite", path, "This file is no lock.", remedy, Answer.OVERWRITE) from None


def source_for(kit: Kit, stored: Lock | None, remembered: Lock | None, orders: LockOrders) -> str:
    """Return what the lock is to name as its source. Raise InputError if it belongs to another source."""
    if not kit.identities:
        return stored.source if stored else ""
    path = orders.path.resolve()
    source = kit.identities[0].resolve()
    is_its_own_folder = kit.folder and kit.folder.resolve() == path.parent
    own = written_path(source, path.parent) if is_its_own_folder else public_path(source, path.parent)
    if stored is None or orders.moved:
        return own
    if stored.source and os.path.exists(owner := path_in(path, stored.source)):  # noqa: PTH110
        is_saved_as = remembered is not None and remembered.source == stored.source
        if is_saved_as or any(each.exists() and owner.samefile(each) for each in kit.identities):
            return stored.source
        cause = f'It is the lock of {stored.source}, another source with a kit "{kit.name}".'
    elif orders.new_lock or stored.resembles(kit.pieces) or (remembered and _are_of_one_kit(stored, remembered)):
        return own
    else:
        cause = f"It holds few of this kit's pieces, and may be the lock of {stored.source or 'another source'}."
    remedy = "Give this kit another name. If it is the same kit, moved or renamed, export it once with --moved."
    raise refusal("other-source", orders.path, cause, remedy, Answer.MOVED)


def _are_of_one_kit(first: Lock, second: Lock) -> bool:
    return bool(second.rows) and first.resembles(second.rows)


def _may_be_of_another_branch(table: Lock | None, lock: Lock, path: Path) -> bool:
    """Tell whether the two have one tag or one name at id 0, in a checkout. Branches may share little else."""
    if not (table and table.rows and lock.rows and git.checkout_of(path.resolve().parent)):
        return False
    return table.rows[0].tag == lock.rows[0].tag or table.rows[0].name in lock.rows[0].names


def _check_last_table(last: LastExport, orders: LockOrders) -> None:
    """Refuse to replace a damaged table of a kit with no lock, since that is all that is left of its ids."""
    if last.damaged_table and not orders.overwrite:
        cause = "The kit has no lock, and this file, which may have held its ids, is no tag table that can be read."
        remedy = "Restore the lock, or replace the file with --overwrite."
        raise refusal("would-overwrite", last.damaged_table, cause, remedy, Answer.OVERWRITE)


def _unless_overruled(
    kit: Kit, stored: Lock | None, remembered: Lock | None, orders: LockOrders
) -> tuple[Lock | None, str]:
    """Return what the .blend remembers if that still counts, and the lock's `overruled`.

    Choosing the lock over the .blend lasts: the lock notes the checksum of the memory that was set aside.
    """
    checksum = checksum_of([kit.remembered_lock.encode()])
    if stored and stored.overruled == checksum:
        return None, checksum
    if remembered and (orders.new_lock or orders.ids_from == "lock"):
        return remembered, checksum
    return remembered, (stored or remembered or Lock()).overruled


def _with_remembered(stored: Lock, remembered: Lock, orders: LockOrders) -> Lock:
    blend_decides = orders.ids_from == "blend"
    combined = combine(remembered, stored) if blend_decides else combine(stored, remembered)
    if combined.disputed and not orders.ids_from:
        cause = f"It gives other ids than the .blend remembers: {listing(combined.disputed)}."
        remedy = "Choose with --ids-from lock, as after a merge, or --ids-from blend."
        raise refusal("disputed-ids", orders.path, cause, remedy, Answer.IDS_FROM_LOCK, Answer.IDS_FROM_BLEND)
    return stored if orders.locked and not blend_decides else combined.lock


def _with_last_table(lock: Lock, table: Lock, folder: Path, path: Path, adopts: bool) -> tuple[Lock, list[Finding]]:
    combined = combine(lock, table)
    place = shown_path(path)
    findings = []
    if combined.adopted and adopts:
        cause = f"It lacks {listing(combined.adopted)}, so the ids of the table in {shown_path(folder)} are kept."
        findings.append(Finding("adopted-ids", place, cause, "Commit the lock.", "note"))
    if disputed := [each for each in combined.disputed if adopts or each.our_id is not None]:
        cause = f"It gives other ids than the last export in {shown_path(folder)} had: {listing(disputed)}."
        remedy = "That is as it should be after a merge, or on another branch. Otherwise restore the newer lock."
        findings.append(Finding("moved-ids", place, cause, remedy, "warning"))
    return (combined.lock if adopts else lock), findings


def _check_for_a_renamed_kit(kit: Kit, missing: Path) -> None:
    for path in sorted(missing.parent.glob("*" + lockfile.SUFFIX)):
        try:
            other = lockfile.read(path)
        except InputError:  # It is another tool's.
            continue
        owner = path_in(path.resolve(), other.source).resolve() if other.source else None
        has_its_own_source = owner and owner.exists() and owner not in (each.resolve() for each in kit.identities)
        telling = [each for each in kit.pieces if not (has_its_own_source and _OF_ANY_ATLAS.fullmatch(each.name))]
        if other.share_known(telling) > 0.5:
            cause = f"There is no {missing.name}, but this lock holds most of the kit's pieces."
            remedy = f"If the kit was renamed, rename it to {missing.name}. For another kit, use --new-lock."
            raise refusal("renamed-kit", path, cause, remedy, Answer.NEW_LOCK)


def ids_so_far(path: Path, remembered: str, last_table: Lock | None) -> Lock:
    """Return all ids that were ever given out, for proposing new tags. Raise InputError if the lock is damaged."""
    lock = lockfile.read(path) if path.exists() else Lock()
    for other in (remembered_lock(remembered), last_table):
        if other:
            lock = combine(lock, other).lock
    return lock


def change_findings(known: KnownIds, changes: Changes, orders: LockOrders) -> list[Finding]:
    rows = changes.lock.rows
    place = shown_path(orders.path)
    findings = changes.possible_renames()
    if changes.added and len(rows) > limits.IDS:
        cause = f"The kit would have {len(rows):,} ids, retired ones included; the limit is {limits.IDS:,}."
        findings.append(Finding("too-large", place, cause, "Put the new pieces in another kit."))
    survivors = sum(not row.retired for row in rows) - len(changes.added) - len(changes.restored)
    if len(changes.retired) > 2 and not survivors:
        cause = f"None of the {len(changes.retired):,} pieces of the last export is left."
        remedy = "If this is another kit, give it another name. Their ids are kept for their return."
        findings.append(Finding("all-retired", place, cause, remedy, "warning"))
    if orders.locked and (cause := _why_the_lock_would_change(known.stored, changes.lock)):
        findings.append(Finding("locked", place, cause, "Export without --locked, and commit the lock."))
    return findings


def _why_the_lock_would_change(stored: Lock | None, new: Lock) -> str:
    if stored is None:
        return "The lock is missing."
    if stored.meanings == new.meanings:
        return ""
    reason = "; ".join(Changes.between(stored, new).lines()) or "a tag has another id"
    return f"The lock would change: {reason}."


def is_to_be_written(known: KnownIds, lock: Lock, path: Path) -> bool:
    """Tell whether the lock's file must change. A tag table that serves as the lock stays a table while its ids do."""
    if known.stored and path.name.endswith(lockfile.TABLE_SUFFIX):
        return known.stored.meanings != lock.meanings
    return known.stored != lock or known.stored.has_old_keys
