"""From a kit and a level to their files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from .. import pipeline
from ..files.names import safe_name
from ..formats.output import Output, scene_output
from ..kit import limits
from ..kit.arrays import Array
from ..kit.findings import Finding, InputError, counted, refusal, stop_on_errors
from ..kit.finished import Finished, Placements
from ..kit.model import Kit
from ..settings import Settings
from . import level_json
from .baking import bake as baked_chunks
from .checks import check_instances, origin_warnings, track_warnings
from .collision import find_collision
from .layout import Layout, lay_out
from .level import Level
from .notation import unknown_tag


@dataclass(frozen=True)
class LevelReport:
    kit: pipeline.Report
    summary: str

    def __str__(self) -> str:
        return self.summary


def read_for(kit: Kit, settings: Settings, read: Callable[[set[str]], Level]) -> Level:
    """Calls `read` with the tags that a map may use. Raises InputError with the kit's errors and the level's."""
    checked = pipeline.check(kit, settings)  # This settles the tags that the source does not give.
    try:
        level = read({piece.tag for piece in checked.kit.pieces if piece.tag and not piece.collider_of})
    except InputError as error:
        raise InputError(checked.findings + error.findings) from None
    stop_on_errors(checked.findings)
    return level


def export_level(kit: Kit, level: Level, settings: Settings | None = None, bake: bool = False) -> LevelReport:
    """Exports the kit with the level beside it. Raises InputError, having changed nothing, if there is any error."""
    settings = settings or Settings.for_kit(kit)
    layout = lay_out(level, kit.unit, kit.origin)
    stem, baked, summary = safe_name(level.name) + ".level", bake or layout.bent, []
    if not baked:
        check_instances(layout)

    warnings = track_warnings(layout)

    def level_files(finished: Finished) -> Output:
        ids = _ids(layout, finished)
        meshes = [finished.entries[index].mesh or 0 for index in ids.tolist()]
        warnings.extend(origin_warnings(layout, *(bound[meshes] for bound in finished.meshes.bounds)))
        placements = Placements(ids[layout.variants], *layout.poses)
        model, nodes = baked_chunks(layout, finished, ids) if baked else (finished, placements)
        triangles = _count_triangles(model, nodes)
        _check_text_size(level.name, triangles, {"x", "egg"} if baked else {"x"}, settings.format)
        collision = find_collision(layout, finished, ids)
        output = scene_output(stem, model, nodes, settings.format)
        # Last, so that a program that watches it finds the models ready.
        output.add(f"{stem}.json", level_json.encode(layout, finished, placements, collision, settings.format, baked))
        summary.append(f"{level.name}: {counted(len(placements.ids), 'placed piece')}")
        summary.append(counted(triangles, "triangle") + f" in {counted(len(nodes.ids), 'chunk')}" * baked)
        summary.append(f"{len(collision.low):,} collision {'box' if len(collision.low) == 1 else 'boxes'}")
        if frames := layout.frames:
            summary.append(f"a track of {counted(frames.lines, 'line')}, {frames.lines * frames.step:,.1f} long")
        return output

    report = pipeline.export(replace(kit, inputs=kit.inputs | level.inputs), settings, level_files)
    report.review.findings.extend(warnings)
    return LevelReport(report, f"{', '.join(summary)}, as {stem}.*")


def _ids(layout: Layout, kit: Finished) -> Array:
    """Of each variant."""
    ids = {e.tag: index for index, e in enumerate(kit.entries) if e.mesh is not None and not e.fact("collider_of")}
    tags, findings = layout.tags.astype(str).tolist(), []
    for tag in sorted(set(tags) - ids.keys()):
        layer, line, column = np.argwhere(layout.grid == tags.index(tag))[0].tolist()
        place = f"{layout.level.name}: layer {layer + 1}, cell ({column}, {line})"
        findings.append(Finding("unknown-tag", place, *unknown_tag(tag, ids)))
    stop_on_errors(findings)
    return np.array([ids[tag] for tag in tags])


def _count_triangles(model: Finished, nodes: Placements) -> int:
    sizes = np.diff(model.meshes.triangle_starts[model.meshes.primitive_starts])
    return int(sizes[[entry.mesh or 0 for entry in model.entries]][nodes.ids].sum())


def _check_text_size(place: str, triangles: int, written_out: set[str], formats: Iterable[str]) -> None:
    if triangles > limits.TEXT_TRIANGLES and (names := sorted(written_out.intersection(formats))):
        cause = f"It has {triangles:,} triangles; the limit for .{' and .'.join(names)} is {limits.TEXT_TRIANGLES:,}."
        raise refusal("too-large", place, cause, "Use --format glb, or split it.")
