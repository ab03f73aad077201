"""The one way from kits to their files, for the panel, the script and the command: plan, then write."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from .files.writing import Transaction, transaction
from .formats import lockfile, ownership, registry, table
from .formats.output import Output
from .kit.alpha import settle_alpha
from .kit.checks import check_shapes
from .kit.findings import Finding, InputError, counted, stop_on_errors
from .kit.fixes import apply_fixes
from .kit.ids import Changes, Lock
from .kit.model import Kit
from .kit.packing import pack_tiles
from .kit.tagging import check_names
from .kit.welded_kit import WeldedKit, weld_kit
from .locking import find_lock, lock_violations, surprises
from .settings import Settings


@dataclass(frozen=True)
class Review:
    kit: Kit  # With its tags settled, and its fixes applied.
    lock: Lock  # As it was found.
    findings: list[Finding]
    fixed: list[Finding]


@dataclass
class Plan:
    """All that an export will do, and all that it has found."""

    review: Review
    settings: Settings
    welded: WeldedKit
    changes: Changes
    output: Output
    removed: list[str]
    findings: list[Finding]
    inputs: set[Path]
    summaries: list[str] = field(default_factory=list)  # A line for each level.
    written: list[str] = field(default_factory=list)  # After the export: the files that were not there already.

    def __str__(self) -> str:
        kit, unchanged = self.review.kit, len(self.output.files) - len(self.written)
        files = counted(len(self.output.files), "file") + (f" ({unchanged:,} unchanged)" if unchanged else "")
        triangles = counted(len(kit.geometry.triangles), "triangle")
        return f"{kit.name}: {counted(len(kit.pieces), 'piece')}, {triangles}, {files} in {self.settings.output}"


Job: TypeAlias = tuple[Kit, Settings]
Planner: TypeAlias = Callable[[Kit, Settings], Plan]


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
    return Review(kit, lock, findings, fixed)


def review_with_lock(kit: Kit, settings: Settings) -> Review:
    lock, notes = find_lock(kit, settings)
    reviewed = review(kit, lock, settings.fix)
    reviewed.findings.extend(notes)
    return reviewed


def plan_files(reviewed: Review, settings: Settings) -> Plan:
    """Raises InputError if the review has errors."""
    kit, folder = reviewed.kit, settings.output
    stop_on_errors(reviewed.findings)
    lock = reviewed.lock.updated(kit.pieces)
    stop_on_errors(reviewed.findings + lock_violations(reviewed.lock, lock, settings))
    welded = weld_kit(pack_tiles(settle_alpha(kit)), lock, settings.unlit)
    output, tags = registry.kit_output(welded, settings.format, settings.table, settings.file_names == "full")

    changes = Changes.between(reviewed.lock, lock)
    earlier = ownership.tables_in(folder).get(folder / table.file_name(kit.name))
    findings = reviewed.findings + changes.possible_renames() + surprises(changes, earlier, settings) + output.findings
    removed = ownership.leftovers(folder, earlier, tags) if earlier else []
    findings += ownership.left_behind(folder, earlier, tags, output) if earlier else []
    return Plan(reviewed, settings, welded, changes, output, removed, findings, set(kit.inputs))


def plan_kit(kit: Kit, settings: Settings) -> Plan:
    return plan_files(review_with_lock(kit, settings), settings)


def check(jobs: Sequence[Job], planner: Planner = plan_kit) -> tuple[list[Plan], list[Finding]]:
    """The plans that can be made, and every finding. Nothing is written."""
    plans, findings = [], []
    for kit, settings in jobs:
        try:
            plans.append(plan := planner(kit, settings))
            tables = ownership.tables_in(settings.output)
            plan.findings += ownership.conflicts(settings.output, kit.name, plan.output.files, tables, plan.inputs)
            findings += plan.findings
        except InputError as error:
            findings += error.findings
    return plans, findings + ownership.clashes(
        [(plan.review.kit.name, plan.settings.output, plan.output) for plan in plans]
    )


def export(jobs: Sequence[Job], planner: Planner = plan_kit) -> list[Plan]:
    """Writes all kits. Raises InputError, having changed nothing, if any has an error."""
    with transaction(*_folders(settings for _, settings in jobs)) as files:
        plans, findings = check(jobs, planner)
        stop_on_errors(findings)
        for plan in plans:
            _write(plan, files)
    return plans


def _folders(all_settings: Iterable[Settings]) -> list[Path]:
    return [folder for settings in all_settings for folder in (settings.lock.resolve().parent, settings.output)]


def _write(plan: Plan, files: Transaction) -> None:
    settings, lock, path = plan.settings, plan.changes.lock, plan.settings.lock.resolve()
    if not settings.locked and (lock != plan.review.lock or not path.exists()):
        files.write(path.parent, [(path.name, [lockfile.encode(plan.review.kit.name, lock)])], durable=True)
    files.remove(settings.output, plan.removed)
    plan.written = files.write(settings.output, plan.output)
