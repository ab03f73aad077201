"""The one way from a kit to its files, for the panel, the script and the command."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .files.writing import transaction
from .formats import folder, lockfile, output, table
from .kit.alpha import settle_alpha
from .kit.checks import check_shapes
from .kit.findings import Finding, counted, has_errors, stop_on_errors
from .kit.finished import Finished, finish
from .kit.fixes import apply_fixes
from .kit.ids import Changes, Lock
from .kit.model import Kit
from .kit.packing import pack_tiles
from .kit.tagging import check_names
from .locking import find_lock, lock_violations, surprises
from .settings import Settings


@dataclass(frozen=True)
class Review:
    kit: Kit
    findings: list[Finding]
    fixed: list[Finding]


@dataclass(frozen=True)
class Report:
    review: Review
    changes: Changes
    folder: Path
    files: list[str]
    written: list[str]
    removed: list[str]

    def __str__(self) -> str:
        kit, unchanged = self.review.kit, len(self.files) - len(self.written)
        return (
            f"{kit.name}: {counted(len(kit.pieces), 'piece')}, {counted(len(kit.geometry.triangles), 'triangle')}, "
            f"{counted(len(self.files), 'file')}{f' ({unchanged:,} unchanged)' if unchanged else ''} in {self.folder}"
        )


def review(kit: Kit, lock: Lock, fix: bool = False) -> Review:
    """Every finding on a kit. With `fix`, those that have a fix are applied to the kit instead."""
    shapes = check_shapes(kit)
    kit, names = check_names(kit, lock)
    findings = [*kit.findings, *names, *shapes]
    fixed = [finding for finding in findings if fix and finding.fixes]
    if fixed:
        kit, findings = apply_fixes(kit, fixed), [finding for finding in findings if not finding.fixes]
    if not kit.pieces:
        findings.append(Finding("empty-kit", kit.name, "The kit has no pieces.", "Add objects with faces, or blocks."))
    return Review(kit, findings, fixed)


def check(kit: Kit, settings: Settings) -> Review:
    """What an export would find, without writing."""
    lock, notes = find_lock(kit, settings)
    checked = review(kit, lock, settings.fix)
    checked.findings.extend(notes)
    if settings.locked and not has_errors(checked.findings):
        checked.findings.extend(lock_violations(lock, lock.updated(checked.kit.pieces), settings))
    return checked


def export(
    kit: Kit,
    settings: Settings,
    more: Callable[[Finished], output.Output] | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> Report:
    """Raises InputError, having changed nothing, if there is any error. `more` adds files, such as a level's."""
    lock_path = settings.lock.resolve()
    with transaction(lock_path.parent, settings.output) as changing:
        old_lock, notes = find_lock(kit, settings)
        checked = review(kit, old_lock, settings.fix)
        stop_on_errors(checked.findings)
        lock = old_lock.updated(checked.kit.pieces)
        stop_on_errors(lock_violations(old_lock, lock, settings))

        progress(0.4)
        finished = finish(pack_tiles(settle_alpha(checked.kit)), lock, settings.unlit)
        files = output.kit_output(finished, settings.format, settings.table, settings.file_names == "full")
        if more:
            files.files = more(finished).files | files.files
        tables = folder.tables_in(settings.output)
        stop_on_errors(folder.conflicts(settings.output, kit.name, files.files, tables, kit.inputs))

        progress(0.8)
        if not settings.locked and (lock != old_lock or not lock_path.exists()):
            changing.write(lock_path.parent, [(lock_path.name, [lockfile.encode(kit.name, lock)])], durable=True)
        earlier, removed = tables.get(settings.output / table.file_name(kit.name)), []
        if earlier:
            removed = folder.leftovers(settings.output, earlier, files.table)
            notes += folder.left_behind(settings.output, earlier, files)
        changing.remove(settings.output, removed)
        written = changing.write(settings.output, files)
    changes = Changes.between(old_lock, lock)
    notes += [
        *changes.possible_renames(),
        *surprises(changes, earlier, settings),
        *output.losses(finished, settings.format),
    ]
    checked.findings.extend(notes)
    return Report(checked, changes, settings.output, list(files.files), written, removed)
