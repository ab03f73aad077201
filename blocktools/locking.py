"""Finding a kit's lock, so that ids never restart by accident."""

from .files.reading import read_json
from .formats import lockfile, table
from .kit.findings import Finding, InputError, listing, refusal
from .kit.ids import Changes, Lock
from .kit.model import Kit
from .settings import Settings


def known_ids(kit_name: str, settings: Settings) -> Lock | None:
    """The kit's lock or, where that is missing, the ids of its table in the output folder."""
    if settings.lock.exists():
        return lockfile.read(settings.lock)
    earlier = settings.output / table.file_name(kit_name)
    if earlier.exists():
        document = read_json(earlier)
        lock = lockfile.parse(document, earlier)
        if document.get("kit") == kit_name:
            return lock
    return None


def find_lock(kit: Kit, settings: Settings) -> tuple[Lock, list[Finding]]:
    if settings.new_lock:
        return Lock(), []
    if (lock := known_ids(kit.name, settings)) is not None:
        if settings.lock.exists():
            return lock, []
        cause = f"The lock is missing, so the ids of the table in {settings.output} are kept."
        return lock, [Finding("adopted-ids", str(settings.lock), cause, "Put the lock in version control.", "note")]
    for path in sorted(settings.lock.parent.glob("*" + lockfile.SUFFIX)):
        try:
            share = lockfile.read(path).share_known(kit.pieces)
        except InputError:  # Another kit's, or another tool's.
            continue
        if share > 0.5:
            cause = f"There is no {settings.lock.name}, but this lock holds most of the kit's pieces."
            remedy = (
                f"If the kit was renamed, rename it to {settings.lock.name}. If this is another kit, use --new-lock."
            )
            raise refusal("renamed-kit", path, cause, remedy)
    return Lock(), []


def surprises(changes: Changes, earlier: table.Table | None, settings: Settings) -> list[Finding]:
    """Signs that the lock or the source is not the one that was meant."""
    rows, findings = changes.lock.rows, []
    if len(changes.retired) > 2 and sum(not row.retired for row in rows) == len(changes.added) + len(changes.restored):
        cause = f"None of the {len(changes.retired):,} pieces of the last export is left."
        remedy = "If this is another kit, give it another name. Their ids are kept for their return."
        findings.append(Finding("all-retired", str(settings.lock), cause, remedy, "warning"))
    if earlier and not settings.new_lock:
        ids = {row.tag: index for index, row in enumerate(rows)}
        stated = ((str(row.get("tag")), row.get("id")) for row in earlier["pieces"] if isinstance(row, dict))
        if moved := [f"{tag} ({old} to {ids[tag]})" for tag, old in stated if ids.get(tag, old) != old]:
            cause = f"It gives other ids than the last export in {settings.output} had: {listing(moved)}."
            remedy = "If the lock is out of date, restore the newer one and export again."
            findings.append(Finding("moved-ids", str(settings.lock), cause, remedy, "warning"))
    return findings


def lock_violations(old: Lock, new: Lock, settings: Settings) -> list[Finding]:
    """Where a tag came from is no reason to fail: the panel has written tags for a block set that has none."""
    if not settings.locked:
        return []
    before, after = ([row._replace(auto="") for row in lock.rows] for lock in (old, new))
    if before == after and settings.lock.exists():
        return []
    reason = "; ".join(Changes.between(old, new).lines()) or "a piece was renamed"
    cause = f"The lock would change: {reason}." if settings.lock.exists() else "The lock is missing."
    return [Finding("locked", str(settings.lock), cause, "Export without --locked, and commit the lock.")]
