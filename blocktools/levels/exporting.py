"""From a kit and levels to their files."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .. import pipeline
from ..base.arrays import Array
from ..files.json_rows import sealed
from ..files.names import folded, safe_name
from ..files.writing import Content
from ..formats.common.output import Output
from ..formats.common.scene import Scene
from ..formats.common.welded_kit import WeldedKit
from ..formats.registry import FORMATS, in_order
from ..formats.tables import tag_table
from ..kit.findings import Finding, InputError, counted, refusal, stop_on_errors
from ..kit.model import Kit
from ..output.godot_saves import settle_saves
from ..output.kept_levels import meshes_checksum, table_checksum
from ..output.leftovers import sort_leftovers, stale_files
from ..output.level_sources import gone_sources, other_source, source_fact
from ..output.listings import Listing
from ..settings import Settings
from .building import level_json
from .building.checks import baking_notes, check_instances, many_nodes, origin_warnings, overlaps, track_warnings
from .building.collision import Collision, find_collision
from .building.furnishing import furnish
from .building.laying_out import lay_out
from .building.layout import Layout
from .scenes import scene_of
from .text.level import Level
from .text.notation import unknown_tag
from .text.palette import Palette


@dataclass(frozen=True)
class LevelJob:
    """A level to export beside its kit."""

    read: Callable[[Palette], Level | None]  # It is given the pieces that the level may use. None leaves it out.
    settings: Mapping[str, Any] = field(default_factory=dict)  # Fields of BuildSettings, in place of the level's own.
    findings: Sequence[Finding] = ()  # What its source has noticed already.
    path: Path | None = None  # Its file, if the command has named one.


@dataclass(frozen=True)
class LevelReport:
    kit: pipeline.Plan

    def __str__(self) -> str:
        return "\n".join(self.kit.summaries)


def export_level(kit: Kit, level: Level, settings: Settings | None = None, bake: bool = False) -> LevelReport:
    """Export the kit with the level beside it. If there is any error, raise InputError and change nothing."""
    level.check_values()
    planner = partial(plan_with_levels, jobs=[LevelJob(lambda _: level, {"bake": bake or level.bake})])
    return LevelReport(*pipeline.export([(kit, settings or Settings.for_kit(kit))], planner))


def lay_out_levels(reviewed: pipeline.Review, jobs: Sequence[LevelJob]) -> list[tuple[LevelJob, Layout]]:
    """Return each level that can be laid out. All findings are added to the review."""
    kit = reviewed.kit
    palette = Palette.of(kit, reviewed.known.lock)
    laid_out = []
    for job in jobs:
        reviewed.findings.extend(job.findings)
        try:
            if level := job.read(palette):
                laid_out.append((job, lay_out(replace(level, **job.settings), palette, kit.unit, kit.origin)))
        except InputError as error:
            reviewed.findings.extend(error.findings)
    for stem, count in Counter(folded(safe_name(layout.level.name)) for _, layout in laid_out).items():
        if count > 1:
            remedy = "Give each a `name` of its own, or another file name."
            reviewed.findings.append(Finding("would-overwrite", stem, f"{count} levels have this name.", remedy))
    return laid_out


def plan_with_levels(kit: Kit, settings: Settings, jobs: Sequence[LevelJob]) -> pipeline.Plan:
    """Plan the kit and its levels. Raise InputError with the kit's errors and those of all levels."""
    reviewed = pipeline.review_with_lock(kit, settings)
    laid_out = lay_out_levels(reviewed, jobs)
    plan = pipeline.plan_files(reviewed, settings)
    _check_kit_files(plan)
    for job, layout in laid_out:
        _add_level(plan, layout, job.path)
    if not kit.is_exported:
        plan.findings += gone_sources(plan.folder, plan.kept_levels, plan.settings.lock)
    if (table_name := tag_table.file_name(kit.name)) in plan.output.files:
        plan.output.files[table_name] = plan.output.files.pop(table_name)  # It stays last.
    return plan


def _check_kit_files(plan: pipeline.Plan) -> None:
    """Refuse a level whose format needs files of the kit that are not there. An exported kit is not written again."""
    present = plan.output.facts.get("formats") or plan.last_table.listed("formats", "kept")
    for name in plan.settings.format:
        if FORMATS[name].level_needs_kit and name not in present:
            cause = f"A level in the format {name} needs the kit in that format, which was not exported."
            raise refusal(
                "missing-file", plan.settings.output, cause, f"Export the kit with --format glb,{name} first."
            )


def _add_level(plan: pipeline.Plan, layout: Layout, path: Path | None) -> None:
    """Add the level's files and findings to the kit's plan."""
    formats = in_order(plan.settings.format)
    ids = _ids(layout, plan.welded)
    furniture, findings = furnish(layout)
    tags = {*layout.tags.astype(str).tolist(), *(prop.tag for prop in furniture.pieces)}
    placed_kit = plan.with_only(tags)
    output = Output(findings=findings + _findings_on(layout, placed_kit, ids, formats), facts={"formats": formats})
    collision = find_collision(layout, placed_kit, ids)
    scene = scene_of(layout, plan.welded, placed_kit, ids, furniture)

    def make(name: str) -> Output:
        made = FORMATS[name].writer.level_output(scene)
        made.facts = {"formats": [name]}
        return made

    for name in formats:
        output.include(make(name))
    file_name = f"{scene.stem}.json"
    earlier = next((each for each in plan.folder.levels if folded(each.name) == folded(file_name)), Listing("", ""))
    others = in_order(set(earlier.listed("formats", "kept")).difference(formats)) if earlier.name == file_name else ()
    leftovers = sort_leftovers(plan.folder, earlier.files, output, others, make)
    settle_saves(plan.folder, output, plan.settings.overwrite)
    if not plan.settings.overwrite:
        output.findings += other_source(plan.folder, earlier, path, plan.settings.lock)
    output.findings += baking_notes(layout, scene, ids)
    written = output.facts.pop("formats")

    def level_file() -> Content:
        holds_meshes = not all(FORMATS[name].level_needs_kit for name in written + leftovers.formats)
        holds_meshes = holds_meshes or scene.is_lit or not scene.cells
        holds_meshes = holds_meshes or bool(furniture.pieces or scene.see_through_masses.any())
        facts = {"formats": written, **leftovers.facts, **source_fact(path, plan.settings.lock)}
        facts["made_from"] = _made_from(plan, tags, placed_kit if holds_meshes else None)
        facts |= {"baked": layout.is_baked} | ({"lit": True} if scene.is_lit else {})
        facts["files"] = leftovers.kept | {name: plan.output.checksum(name) for name in output.files}
        return sealed(level_json.encode(layout, placed_kit, collision, furniture, facts))

    plan.output.include(output)
    plan.output.files[file_name] = level_file  # After the models, for a program that watches it.
    plan.removed += [*leftovers.gone, *filter(None, [earlier.name])]
    plan.findings += output.findings + stale_files(leftovers.stale, plan.folder, "warning")
    plan.inputs |= layout.level.inputs
    plan.summaries.append(_summary(layout, scene, collision))


def _made_from(plan: pipeline.Plan, tags: set[str], placed_kit: WeldedKit | None) -> dict[str, str]:
    """Return the checksums by which a later export sees if the level still fits. The kit is given if it holds that."""
    table = plan.table_as_read
    checksums = {"table": table_checksum(table, tags)}
    if placed_kit and not plan.review.kit.is_exported:
        checksums["meshes"] = meshes_checksum(placed_kit)
    elif placed_kit and "glb_crc32" in table:  # Meshes that were read back are not those of the source, bit for bit.
        checksums["glb"] = table["glb_crc32"]
    return checksums


def _findings_on(layout: Layout, kit: WeldedKit, ids: Array, formats: Sequence[str]) -> list[Finding]:
    """Return the warnings on how the pieces stand. Raise InputError if there are errors."""
    meshes = [kit.entries[index].mesh or 0 for index in ids.tolist()]
    low, high = (bound[meshes] for bound in kit.meshes.bounds)
    findings = track_warnings(layout) + origin_warnings(layout, low, high) + overlaps(layout, low, high)
    stop_on_errors(findings)
    if not layout.is_baked:
        check_instances(layout)
        if any(
            FORMATS[name].has_a_node_for_each
            for name in set(formats) - ({"glb"} if layout.level.gpu_instances else set())
        ):
            findings += many_nodes(layout)
    return findings


def _summary(layout: Layout, scene: Scene, collision: Collision) -> str:
    furniture = scene.furniture
    chunks = (
        f" in {counted(len(scene.model.placements.ids) - len(furniture.actors), 'chunk')}" if scene.is_baked else ""
    )
    parts = [counted(int(layout.plane_counts.sum()) + len(furniture.pieces), "placed piece")]
    parts += [counted(len(furniture.lights), "light")] * bool(furniture.lights)
    parts.append(counted(scene.triangles, "triangle") + chunks)
    parts.append(f"{len(collision.low):,} collision {'box' if len(collision.low) == 1 else 'boxes'}")
    if frames := layout.frames:
        parts.append(f"a track of {counted(frames.lines, 'line')}, {frames.lines * frames.step:,.1f} long")
    return f"{layout.level.name}: {', '.join(parts)}, as {scene.stem}.*"


def _ids(layout: Layout, kit: WeldedKit) -> Array:
    """Return each variant's id."""
    ids = kit.ids
    tags = layout.tags.astype(str).tolist()
    findings = []
    for tag in sorted(set(tags) - ids.keys()):
        plane, line, column = np.argwhere(layout.whole_grid == tags.index(tag))[0].tolist()
        place = f"{layout.level.name}: layer {layout.layers[plane] + 1}, cell ({column}, {line})"
        findings.append(Finding("unknown-tag", place, *unknown_tag(tag, ids)))
    stop_on_errors(findings)
    return np.array([ids[tag] for tag in tags], int)
