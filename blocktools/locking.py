"""Finding a kit's ids, so that none changes its meaning by accident.

The evidence is the lock, what the .blend remembers of it, and the tag table in the output folder.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .files.paths import path_in, written_path
from .files.reading import parse_json, read_json
from .formats import lockfile, table
from .formats.listings import LEVEL_SUFFIX, listings_in, placed_tags
from .formats.output import checksum_of
from .identity.evidence import combine
from .identity.model_keys import rekeyed
from .kit import limits
from .kit.findings import Finding, InputError, listing, refusal
from .kit.ids import Changes, Lock
from .kit.model import Kit
from .settings import Settings


@dataclass(frozen=True)
class Known:
    lock: Lock  # With all the evidence.
    stored: Lock | None = None  # As its file has it.
    findings: Sequence[Finding] = ()
    owns_output: bool = True  # False if the table in the output folder is that of another kit with the same name.


def find_ids(kit: Kit, settings: Settings) -> Known:
    """Raises InputError where the evidence does not say what the ids are."""
    stored, remembered = _stored(kit, settings), remembered_lock(kit.remembered_lock)
    source = source_for(kit, stored, remembered, settings)
    earlier = _last_table(kit.name, settings, is_needed=stored is None and not (remembered or settings.new_lock))
    own, overruled = stored or remembered or Lock(), checksum_of([kit.remembered_lock.encode()])
    if stored and stored.overruled == overruled:
        remembered = None
    elif not (remembered and (settings.new_lock or settings.ids_from == "lock")):
        overruled = own.overruled
    owns_output = not earlier or settings.moved or earlier.resembles(kit.pieces) or _agree(earlier, own)
    if settings.new_lock:
        return Known(Lock((), source, overruled), stored, (), owns_output)
    if kit.of_model_files:
        own, earlier = (rekeyed(lock, kit.pieces, settings.lock) for lock in (own, earlier or Lock()))
    lock, findings = _with_remembered(own, remembered, settings) if stored and remembered else own, []
    if earlier and owns_output:
        combined = combine(lock, earlier)
        lock = lock if settings.locked else combined.lock
        if combined.adopted and not settings.locked:
            cause = f"It lacks {listing(combined.adopted)}, so the ids of the table in {settings.output} are kept."
            findings.append(Finding("adopted-ids", str(settings.lock), cause, "Put it in version control.", "note"))
        if combined.disputed:
            cause = f"It gives other ids than the last export in {settings.output} had: {listing(combined.disputed)}."
            remedy = "That is as it should be after a merge, or on another branch. Otherwise restore the newer lock."
            findings.append(Finding("moved-ids", str(settings.lock), cause, remedy, "warning"))
    for level in _levels(kit.name, settings) if owns_output and not settings.locked else ():
        lock = combine(lock, level).lock
    if not (stored or lock.rows):
        _check_for_renaming(kit, settings)
    return Known(Lock(lock.rows, source, overruled), stored, findings, owns_output)


def remembered_lock(text: str) -> Lock | None:
    return lockfile.parse(parse_json(text, "the .blend"), "the .blend") if text else None


def _stored(kit: Kit, settings: Settings) -> Lock | None:
    path = settings.lock
    if not path.exists():
        return None
    if any(each.suffix.lower() == ".json" and each.exists() and each.samefile(path) for each in kit.inputs):
        raise refusal("would-overwrite", path, "The lock would replace a source of this kit.", "Name another lock.")
    try:
        return lockfile.read(path)
    except InputError:
        if settings.new_lock and (settings.overwrite or path.name.endswith(lockfile.SUFFIX)):
            return None
        if settings.new_lock:
            remedy = "Name another lock, or replace this file with --overwrite."
            raise refusal("would-overwrite", path, "This file is no lock.", remedy) from None
        raise


def source_for(kit: Kit, stored: Lock | None, remembered: Lock | None, settings: Settings) -> str:
    """What the lock is to name as its source. Raises InputError if it belongs to another."""
    path = settings.lock.resolve()
    if not kit.identities:
        return stored.source if stored else ""
    own = written_path(kit.identities[0].resolve(), path.parent)
    if stored is None or settings.moved:
        return own
    if stored.source and os.path.exists(owner := path_in(path, stored.source)):  # noqa: PTH110
        is_saved_as = remembered is not None and remembered.source == stored.source
        if is_saved_as or any(each.exists() and owner.samefile(each) for each in kit.identities):
            return stored.source
        cause = f'It is the lock of {stored.source}, another source with a kit "{kit.name}".'
    elif settings.new_lock or stored.resembles(kit.pieces) or (remembered and _agree(stored, remembered)):
        return own
    else:
        cause = f"It holds few of this kit's pieces, and may be the lock of {stored.source or 'another source'}."
    remedy = "Give this kit another name. If it is the same kit, moved or renamed, export it once with --moved."
    raise refusal("other-source", settings.lock, cause, remedy)


def _agree(first: Lock, second: Lock) -> bool:
    return bool(second.rows) and first.resembles(second.rows)


def _last_table(kit_name: str, settings: Settings, is_needed: bool) -> Lock | None:
    path = settings.output / table.file_name(kit_name)
    try:
        document = read_json(path) if path.is_file() else None
        lock = document and lockfile.parse(document, path)
    except InputError:
        if is_needed and not settings.overwrite:
            cause = "The kit has no lock, and this file, which may have held its ids, is no tag table that can be read."
            remedy = "Restore the lock, or replace the file with --overwrite."
            raise refusal("would-overwrite", path, cause, remedy) from None
        return None
    return lock if lock and document and document.get("kit") == kit_name else None


def _levels(kit_name: str, settings: Settings) -> Iterator[Lock]:
    """A level that was built on another branch still has its ids, after the table has been built again."""
    for level in listings_in(settings.output, LEVEL_SUFFIX):
        with suppress(InputError):
            placed = placed_tags(level, settings.output) if level.kit == kit_name else {}
            rows = [{"id": index, "tag": tag} for tag, index in placed.items()]
            yield lockfile.parse({"pieces": [], "retired": rows}, level.name)


def _with_remembered(stored: Lock, remembered: Lock, settings: Settings) -> Lock:
    combined = combine(remembered, stored) if settings.ids_from == "blend" else combine(stored, remembered)
    if combined.disputed and not settings.ids_from:
        cause = f"It gives other ids than the .blend remembers: {listing(combined.disputed)}."
        remedy = "Choose with --ids-from lock, as after a merge, or --ids-from blend."
        raise refusal("disputed-ids", settings.lock, cause, remedy)
    return stored if settings.locked and settings.ids_from != "blend" else combined.lock


def _check_for_renaming(kit: Kit, settings: Settings) -> None:
    for path in sorted(settings.lock.parent.glob("*" + lockfile.SUFFIX)):
        try:
            share = lockfile.read(path).share_known(kit.pieces)
        except InputError:  # Another tool's.
            continue
        if share > 0.5:
            cause = f"There is no {settings.lock.name}, but this lock holds most of the kit's pieces."
            remedy = f"If the kit was renamed, rename it to {settings.lock.name}. For another kit, use --new-lock."
            raise refusal("renamed-kit", path, cause, remedy)


def ids_so_far(kit_name: str, settings: Settings, remembered: str) -> Lock:
    """All the evidence, with the lock deciding, for proposing tags. Raises InputError if the lock is damaged."""
    lock = lockfile.read(settings.lock) if settings.lock.exists() else Lock()
    for other in filter(None, (remembered_lock(remembered), _last_table(kit_name, settings, is_needed=False))):
        lock = combine(lock, other).lock
    return lock


def change_findings(known: Known, changes: Changes, settings: Settings) -> list[Finding]:
    rows, place, findings = changes.lock.rows, str(settings.lock), changes.possible_renames()
    if changes.added and len(rows) > limits.IDS:
        cause = f"The kit would have {len(rows):,} ids, retired ones included; the limit is {limits.IDS:,}."
        findings.append(Finding("too-large", place, cause, "Put the new pieces in another kit."))
    if len(changes.retired) > 2 and sum(not row.retired for row in rows) == len(changes.added) + len(changes.restored):
        cause = f"None of the {len(changes.retired):,} pieces of the last export is left."
        remedy = "If this is another kit, give it another name. Their ids are kept for their return."
        findings.append(Finding("all-retired", place, cause, remedy, "warning"))
    if settings.locked and (known.stored is None or _meanings(known.stored) != _meanings(changes.lock)):
        reason = "; ".join(Changes.between(known.stored or Lock(), changes.lock).lines()) or "a tag has another id"
        cause = f"The lock would change: {reason}." if known.stored else "The lock is missing."
        findings.append(Finding("locked", place, cause, "Export without --locked, and commit the lock."))
    return findings


def _meanings(lock: Lock) -> list[tuple[str, str, bool]]:
    """Where a tag came from is no reason to fail: the panel has written tags for a block set that has none."""
    return [(row.tag, row.name, row.retired) for row in lock.rows]


def is_to_be_written(known: Known, lock: Lock, path: Path) -> bool:
    """A tag table that serves as the lock stays a table for as long as its ids do."""
    if known.stored and path.name.endswith(table.SUFFIX):
        return _meanings(known.stored) != _meanings(lock)
    return known.stored != lock or known.stored.has_old_keys
