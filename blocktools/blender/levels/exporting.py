"""The listed levels as an export takes them. What stands in a level's collection is exported there, or is a finding."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import filterfalse

import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ...kit.findings import Finding, Fix, InputError, Severity, counted, listing
from ...levels import Level
from ...levels.exporting import LevelJob
from ...levels.text.palette import Palette
from ...levels.text.tracks import Vector
from ...mesh.axes import to_gltf
from ..data.options import as_float32
from ..data.properties import Holder, level_settings, prop_settings
from ..read.families import world_of
from . import version_2, view
from .following_props import present_props
from .listed import levels_of, name_of, object_of, was_deleted
from .prop_objects import added_objects, is_listed, standing_in
from .reading import reading_of
from .sources import Reader
from .updating import Lag, is_being_edited, lag_of


def ticked_levels(kit: Holder) -> list[Collection]:
    return [level for level in levels_of(kit) if level_settings(level).is_ticked]


def jobs_for_a_build(kit: Holder, every: bool) -> list[LevelJob]:
    """Return the levels for the command, which has no viewport to agree with and no button for a fix."""
    if every:
        version_2.list_levels()
    return [_job(level, is_for_the_panel=False) for level in (levels_of(kit) if every else ticked_levels(kit))]


def job_for(level: Collection, may_be_empty: bool) -> LevelJob:
    """Return a level for the panel to export.

    With `may_be_empty`, one that places nothing is left out, and is no error.
    """
    job = _job(level, is_for_the_panel=True, may_be_empty=may_be_empty)
    if lag_of(level) is Lag.NONE:
        return job
    cause = "The viewport shows it as it was before its file or text changed."
    behind = Finding("not-shown", name_of(level), cause, "Press Build Level.", piece=level.name)
    return replace(job, findings=[*job.findings, behind])


def _job(level: Collection, is_for_the_panel: bool, may_be_empty: bool = True) -> LevelJob:
    findings = [*_object_findings(level), *_other_objects(level)]
    if was_deleted(level):
        cause = "Its object was deleted, so the level is not exported."
        remedy = "Build Level brings it back. Or remove the level from the list."
        findings.append(Finding("not-shown", name_of(level), cause, remedy, "warning" if may_be_empty else "error"))
        return LevelJob(lambda _: None, findings=findings)
    read = partial(_read, level, is_for_the_panel, may_be_empty)
    return LevelJob(read, level_settings(level).changed, findings if is_for_the_panel else _without_fixes(findings))


def _read(collection: Collection, is_for_the_panel: bool, may_be_empty: bool, palette: Palette) -> Level | None:
    settings = level_settings(collection)
    reader = Reader()
    try:
        level = reader.level(settings, palette)
    except InputError as error:
        reading = reading_of(collection)
        findings = reading.problem if reading.renames else _once_for_each_tag(error.findings)
        raise InputError(findings if is_for_the_panel else _without_fixes(findings)) from None
    if level:
        level = replace(reader.on_its_track(settings, level), inputs=frozenset(reader.paths))
        level.props = present_props(collection, level, palette)
    if level is None or level.is_empty:
        cause = "The level has no pieces."
        severity: Severity = "note" if may_be_empty else "error"
        raise InputError([Finding("empty-level", name_of(collection), cause, "Draw it, or choose its file.", severity)])
    shift = _shift_of(collection)
    return level.moved(shift) if any(shift) else level


def _without_fixes(findings: list[Finding]) -> list[Finding]:
    return [replace(finding, fixes=()) for finding in findings]


def _once_for_each_tag(findings: list[Finding]) -> list[Finding]:
    """Keep one finding for each retired tag. The viewport shows each of its cells as a small cube."""
    cells = Counter(finding.cause for finding in findings if finding.code == "retired-tag")
    kept = []
    for finding in findings:
        more = cells.pop(finding.cause, 0) - 1 if finding.code == "retired-tag" else 0
        if more > 0:
            kept.append(replace(finding, cause=f"{finding.cause} The same holds in {counted(more, 'more cell')}."))
        elif more == 0:
            kept.append(finding)
    return kept


def _shift_of(level: Collection) -> Vector:
    """Return how far the level's object stands from the level's origin, in the .glb's axes."""
    obj = object_of(level)
    if obj is None:
        return 0, 0, 0
    places = zip(world_of(obj).translation[:], level.instance_offset[:])
    x, y, z = to_gltf(np.array([round(as_float32(at) - as_float32(origin), 5) for at, origin in places])).tolist()
    return x, y, z


def _object_findings(level: Collection) -> Iterator[Finding]:
    obj = object_of(level)
    name = name_of(level)
    if obj is None:
        return
    if not np.allclose(np.array(world_of(obj))[:3, :3], np.eye(3), atol=1e-5):
        cause = "Its object is turned or scaled, and a level can only be moved."
        fix = Fix("straighten_level", "Clear rotation and scale")
        yield Finding("turned-level", name, cause, "Clear its rotation and scale.", piece=obj.name, fixes=(fix,))
    if is_being_edited(level):
        cause = "Its object is not in Object Mode. Its points follow its text, and changes to them are not kept."
        yield Finding("not-shown", name, cause, "Go back to Object Mode, and use the brush.", piece=obj.name)
    if others := [each.name for each in obj.modifiers if each.name != view.MODIFIER and each.show_viewport]:
        cause = f"These modifiers of its object are not exported: {listing(others)}."
        yield Finding("not-exported", name, cause, "Remove them, and draw what they add.", "warning", obj.name)


def _other_objects(level: Collection) -> Iterator[Finding]:
    if not added_objects(level):
        return
    with suppress(InputError):  # Reading the level names the cause.
        standing = standing_in(level)
        written = reading_of(level).level
        unwritten = [] if written and not written.track else list(filterfalse(is_listed, standing.objects))
        if changed := [obj.name for obj in standing.objects if obj.modifiers and prop_settings(obj).is_ours]:
            cause = f"These props are exported without their modifiers: {listing(changed)}."
            remedy = "Remove those, or give them to the piece."
            yield Finding("not-exported", name_of(level), cause, remedy, "warning", changed[0])
        if others := sorted(obj.name for obj in (*standing.others, *unwritten)):
            cause = f"These stand in its collection, but are no props: {listing(others)}."
            remedy = (
                "A prop is an unchanged, unmirrored copy of a piece, an empty or a point light, in a level with no "
                "track. Move them out, or turn on their Leave Out."
            )
            yield Finding("not-exported", name_of(level), cause, remedy, "warning", others[0])


def straighten(obj: Object) -> None:
    """Leave the object its place in the world, and nothing else."""
    place = world_of(obj).translation
    obj.parent = None
    obj.constraints.clear()
    obj.delta_location = obj.delta_rotation_euler = 0, 0, 0
    obj.delta_rotation_quaternion = 1, 0, 0, 0
    obj.delta_scale = 1, 1, 1
    obj.matrix_basis = Matrix.Translation(place)
