"""The one way from kits to their files, for the panel, the script and the command: plan, then write."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from .base.progress import counting
from .base.shown_paths import shown_path
from .families.settling import settle_families, unfit_members
from .files.json_rows import sealed
from .files.names import folded
from .files.writing import Content, Transaction, transaction
from .formats import registry
from .formats.common.output import Output
from .formats.common.welded_kit import WeldedKit, weld_kit
from .formats.tables import code_tables, tag_table
from .ids import lockfile
from .ids.lock import Changes, Lock
from .ids.name_checks import check_names
from .ids.resolving import KnownIds, change_findings, find_ids, is_to_be_written
from .kit.alpha import settle_alpha
from .kit.checks import check_shapes
from .kit.findings import Finding, InputError, counted, has_errors, stop_on_errors
from .kit.fixes import apply_fixes, to_be_fixed
from .kit.model import Kit
from .output.godot_saves import painted_with_retired, settle_saves
from .output.kept_levels import KitNow, is_noted_as_stale, level_findings, outdated_levels
from .output.last_export import read_last_export
from .output.leftovers import Leftovers, sort_leftovers, stale_files
from .output.listings import Listing, encode_unfinished, unfinished_name
from .output.ownership import Folder, clashes
from .settings import Settings
from .sheets.gathering import gather_loose_images
from .sheets.packing import pack_tiles


@dataclass(frozen=True)
class Review:
    kit: Kit  # With its tags settled, and its fixes applied.
    known: KnownIds
    findings: list[Finding]
    fixed: list[Finding]


@dataclass
class Plan:
    """All that an export will do, and all that it has found."""

    review: Review
    settings: Settings
    folder: Folder
    welded: WeldedKit
    changes: Changes
    output: Output
    removed: list[str]
    findings: list[Finding]
    inputs: set[Path]
    table: tag_table.Table = field(default_factory=dict)  # Without its files. Empty if it is not written again.
    summaries: list[str] = field(default_factory=list)  # A line for each level.
    written: list[str] = field(default_factory=list)  # After the export: the files that were not there already.

    @cached_property
    def lock_file(self) -> bytes:
        return lockfile.encode(self.review.kit.name, self.changes.lock)

    @property
    def last_table(self) -> Listing:
        return self.folder.ours.get(tag_table.file_name(self.welded.name)) or Listing("", "")

    @cached_property
    def table_as_read(self) -> tag_table.Table:
        return tag_table.decoded(self.table) if self.table else self.last_table.document

    @property
    def kept_levels(self) -> list[Listing]:
        """Those in the output folder that this export does not build."""
        built = set(map(folded, self.output.files)) if self.folder.levels else ()
        return [level for level in self.folder.levels if folded(level.name) not in built]

    @cached_property
    def outdated_levels(self) -> dict[str, str]:
        if not self.table:
            return {each.name: "" for each in self.kept_levels if is_noted_as_stale(each, self.last_table)}
        now = KitNow(lambda: self.table_as_read, self.with_only)
        return outdated_levels(self.folder.path, self.kept_levels, self.last_table, now)

    def with_only(self, tags: Collection[str]) -> WeldedKit:
        """Return the kit with only those pieces, on a sheet of their own. The other ids have no mesh."""
        kit = self.review.kit
        unused = {piece.source for piece in kit.pieces if piece.tag not in tags and not piece.collider_of}
        return finished(kit.without(unused), self.changes.lock, self.settings) if unused else self.welded

    @property
    def changes_the_lock(self) -> bool:
        return not self.settings.locked and is_to_be_written(self.review.known, self.changes.lock, self.settings.lock)

    def __str__(self) -> str:
        kit = self.review.kit
        unchanged = len(self.output.files) - len(self.written)
        files = counted(len(self.output.files), "file") + (f" ({unchanged:,} unchanged)" if unchanged else "")
        triangles = counted(len(kit.geometry.triangles), "triangle")
        pieces = counted(len(kit.pieces), "piece")
        return f"{kit.name}: {pieces}, {triangles}, {files} in {shown_path(self.settings.output)}"


Job: TypeAlias = tuple[Kit, Settings]
Planner: TypeAlias = Callable[[Kit, Settings], Plan]
LastLook: TypeAlias = Callable[[list[Plan]], None]  # It may raise InputError just before the files change.


def review(kit: Kit, known: KnownIds, fix: bool = False, fix_warnings: Collection[str] = ()) -> Review:
    """Return every finding on a kit.

    With `fix`, errors that have a fix are mended instead, as are warnings of those codes.
    """
    shapes = check_shapes(kit)
    sources = [piece.source for piece in kit.pieces]
    kit, names = check_names(kit, known.lock)
    findings = [*kit.findings, *known.findings, *names, *shapes]
    fixed = [each for each in to_be_fixed(findings, fix_warnings) if fix or each.severity != "error"]
    if fixed:
        mended = set(fixed)
        source_now = {old: piece.source for old, piece in zip(sources, kit.pieces)}  # A collider's follows a tag now.
        kit = apply_fixes(kit, [replace(each, piece=source_now.get(each.piece, each.piece)) for each in fixed])
        findings = [finding for finding in findings if finding not in mended]
    if not has_errors(findings) and any(piece.settings for piece in kit.pieces):
        kit, unsettled = settle_families(kit)
        findings += unsettled or unfit_members(kit)
    if not kit.pieces and not has_errors(findings):
        findings.append(Finding("empty-kit", kit.name, "The kit has no pieces.", "Add objects with faces, or blocks."))
    return Review(kit, known, findings, fixed)


def review_with_lock(kit: Kit, settings: Settings) -> Review:
    known = find_ids(kit, settings.lock_orders, read_last_export(settings.output, kit.name))
    return review(kit, known, settings.fix, settings.fix_warnings)


def plan_files(reviewed: Review, settings: Settings) -> Plan:
    """Give out the ids, and plan every file of the kit. Raise InputError if there are errors."""
    kit = reviewed.kit
    known = reviewed.known
    stop_on_errors(reviewed.findings)

    changes = Changes.between(known.lock, known.updated(kit.pieces))
    findings = reviewed.findings + change_findings(known, changes, settings.lock_orders)
    stop_on_errors(findings)

    welded = finished(kit, changes.lock, settings)
    folder = Folder.of(settings.output, kit.name if known.owns_output else None)
    plan = Plan(reviewed, settings, folder, welded, changes, Output(), [], findings, set(kit.inputs))
    is_there_already = kit.is_exported and settings.output.resolve() == settings.lock.resolve().parent
    if not is_there_already:
        _add_kit_files(plan)
    return plan


def _add_kit_files(plan: Plan) -> None:
    """Add each format's files and the tag table, and say what becomes of the files of earlier exports."""
    settings = plan.settings
    output, plan.table = registry.kit_output(
        plan.welded, settings.format, settings.table, settings.file_names == "full"
    )
    leftovers = _leftovers_of_the_kit(plan, output)
    settle_saves(plan.folder, output, settings.overwrite)
    own_files = list(output.files)
    unlit = [name for name in (*output.facts["formats"], *leftovers.formats) if _is_unlit(plan, name)]

    def table_file() -> Content:
        notes = {key: value for key, value in {"unlit": unlit, "stale_levels": plan.outdated_levels}.items() if value}
        checksums = leftovers.kept | {name: output.checksum(name) for name in own_files}
        return sealed([tag_table.encode(plan.table | output.facts | notes | leftovers.facts | {"files": checksums})])

    # The table comes last, so that a program that watches it finds the other files ready.
    output.files[tag_table.file_name(plan.welded.name)] = table_file
    plan.output = output
    plan.removed = list(leftovers.gone)
    plan.findings += output.findings + stale_files(leftovers.stale, plan.folder, "warning")


def _leftovers_of_the_kit(plan: Plan, output: Output) -> Leftovers:
    last = plan.last_table
    unfinished = plan.folder.ours.get(unfinished_name(plan.welded.name)) or Listing("", "")
    of_others = {name for each in plan.folder.ours.values() if each not in (last, unfinished) for name in each.files}
    earlier = {name: known for name, known in last.files.items() if name not in of_others}

    def make(name: str) -> Output:
        if name not in registry.FORMATS:
            return registry.code_output(plan.table, [name])
        kit = plan.welded
        if _is_unlit(plan, name) != plan.settings.unlit:
            settings = replace(plan.settings, unlit=not plan.settings.unlit)
            kit = replace(finished(plan.review.kit, plan.changes.lock, settings), file_names=kit.file_names)
        made = registry.FORMATS[name].writer.kit_output(kit)
        made.facts["formats"] = [name]
        return made

    # Before version 0.3.0, a table did not say which formats it kept.
    formats = registry.in_order(last.listed("formats", "kept") if "own_crc32" in last.document else registry.FORMATS)
    languages = [each for each in code_tables.LANGUAGES if code_tables.file_name(plan.welded.name, each) in earlier]
    others = [each for each in (*formats, *languages) if each not in (*plan.settings.format, *plan.settings.table)]
    leftovers = sort_leftovers(plan.folder, earlier, output, others, make)
    leftovers.gone.update(unfinished.files.keys() - of_others - leftovers.kept.keys() - plan.folder.ours.keys())
    return leftovers


def _is_unlit(plan: Plan, format_: str) -> bool:
    """Tell whether the format is written unlit: as the settings say or, if it is only kept, as it was."""
    return plan.settings.unlit if format_ in plan.settings.format else format_ in plan.last_table.listed("unlit")


def finished(kit: Kit, lock: Lock, settings: Settings) -> WeldedKit:
    """Gather small images, settle the alpha, pack the tiles and weld the meshes, which is all that writers need."""
    return weld_kit(pack_tiles(settle_alpha(gather_loose_images(kit))), lock, vars(settings))


def plan_kit(kit: Kit, settings: Settings) -> Plan:
    return plan_files(review_with_lock(kit, settings), settings)


def check(jobs: Sequence[Job], planner: Planner = plan_kit) -> tuple[list[Plan], list[Finding]]:
    """Return the plans that can be made, and every finding. Nothing is written."""
    plans = []
    findings = []
    inputs = {path for kit, _ in jobs for path in kit.inputs}
    for kit, settings in jobs:
        try:
            plan = planner(kit, settings)
            plans.append(plan)
            _check_folder(plan, inputs | plan.inputs)
            findings += plan.findings
        except InputError as error:
            findings += error.findings
    return plans, findings + clashes([(plan.review.kit.name, plan.settings.output, plan.output) for plan in plans])


def _check_folder(plan: Plan, inputs: set[Path]) -> None:
    """Hold the plan against what its output folder has already, and add the findings on that."""
    folder = plan.folder
    files = plan.output.files
    plan.removed = folder.removable(set(plan.removed) - files.keys(), inputs)
    plan.findings += folder.conflicts(plan.output, inputs, plan.settings.overwrite)
    plan.findings += level_findings(folder, plan.kept_levels, plan.outdated_levels, plan.changes.lock, "warning")
    plan.findings += painted_with_retired(folder, plan.changes.lock)


def export(jobs: Sequence[Job], planner: Planner = plan_kit, last_look: LastLook = lambda _: None) -> list[Plan]:
    """Write all kits. If any has an error, raise InputError and change nothing."""
    with transaction(*_folders(settings for _, settings in jobs)) as files:
        plans, findings = check(jobs, planner)
        stop_on_errors(findings)
        for plan in plans:
            _write(plan, files)
        last_look(plans)
    for plan in plans:
        plan.output.let_go()
    return plans


def _folders(all_settings: Iterable[Settings]) -> list[Path]:
    return [folder for settings in all_settings for folder in (settings.lock.resolve().parent, settings.output)]


def _write(plan: Plan, files: Transaction) -> None:
    settings = plan.settings
    lock = settings.lock.resolve()
    if plan.changes_the_lock:
        files.write(lock.parent, [(lock.name, [plan.lock_file])], durable=True)
    files.remove(settings.output, plan.removed)

    missing_seeds = {
        name: seed for name, seed in plan.output.seeds.items() if not os.path.lexists(settings.output / name)
    }
    files.write(settings.output, missing_seeds.items())  # Before the files that they describe.
    plan.written = files.write(settings.output, counting(plan.output, len(plan.output.files), "Writing"))
    _note_unfinished(plan, files)


def _note_unfinished(plan: Plan, files: Transaction) -> None:
    """Enclose the changes in a note of the new files. Until the table has landed, only that says that they are ours."""
    kit_name = plan.review.kit.name
    earlier = plan.folder.ours.get(unfinished_name(kit_name))
    if not plan.written and not earlier:
        return
    checksums = {name: min(known) for name, known in earlier.files.items()} if earlier else {}
    checksums |= {name: plan.output.checksum(name) for name in plan.written}
    files.enclose(plan.settings.output, unfinished_name(kit_name), encode_unfinished(kit_name, checksums))
