"""What the panel shows that is not part of the kit: the last findings and the last export."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

import bpy
from bpy.types import PropertyGroup

from ... import pipeline
from ...ids.resolving import KnownIds
from ...kit.findings import Finding, InputError, tally
from ...levels.exporting import lay_out_levels, plan_with_levels
from ...settings import Settings
from ..data import fields
from ..data.options import Declared
from ..data.properties import Holder
from ..data.stubs import Context, shows_our_tab
from ..levels.exporting import job_for, ticked_levels
from ..levels.listed import active_level
from ..read.active import active_kit, lock_of
from ..read.kits import kit_name, read_kit
from .selection import select_only

PAGES = ("Blocks", "Pieces", "Level", "Settings", "Output", "Findings")

# In the order of the list in the panel.
findings: list[Finding] = []


@dataclass
class _Memory:
    step: int = 0  # The scene's `blocktools_fixes`, when the list was filled.
    findings: dict[int, tuple[str, Sequence[Finding]]] = field(default_factory=dict)  # By step, with their kit's name.


_memory = _Memory()


def _finding_chosen(state: "State", context: Context) -> None:
    if 0 <= state.active_finding < len(findings):
        select_only(context, bpy.data.objects.get(findings[state.active_finding].piece))


class FindingRow(PropertyGroup):
    """Stands for a finding in the list. Its name is what the search looks at."""


class State(Declared, PropertyGroup):
    checked_kit = fields.text("Checked Kit", "")
    rows = fields.list_of(FindingRow)
    active_finding = fields.integer("Finding", "Click to select its object", update=_finding_chosen)
    last_export = fields.text("Last Export", "The one that a finding offers to run again", default="blocktools.export")
    summary = fields.text("Summary", "")
    status = fields.text("Status", "What the last button did")
    warning = fields.text("Warning", "What is wrong with the grid of the tiles that are being chosen")
    page = fields.choice("Page", "What the panels below show", items=[(each.upper(), each, "") for each in PAGES])
    paint_tile = fields.text("Paint Tile", "")
    show_overlay = fields.switch("Tags and Arrows", "Show each piece's tag and front in the viewport", default=True)


def state_of(context: Context) -> State:
    return cast(State, context.window_manager.blocktools)


def show_findings(context: Context, kit: Holder, found: Sequence[Finding]) -> None:
    _memory.step = cast(Any, context.scene).blocktools_fixes
    _memory.findings[_memory.step] = kit_name(kit), found
    _list(context, kit_name(kit), found)


def _list(context: Context, checked_kit: str, found: Sequence[Finding]) -> None:
    state = state_of(context)
    findings[:] = sorted(found, key=lambda finding: ("error", "warning", "note").index(finding.severity))
    state.checked_kit = checked_kit
    state.rows.clear()
    for finding in findings:
        state.rows.add().name = f"{finding.piece or finding.place} {finding.code}"


def turn_to_findings(context: Context) -> bool:
    """Turn the panel to its findings. Return whether our tab is in sight."""
    state_of(context).page = "FINDINGS"
    state_of(context).status = tally(findings)
    return shows_our_tab(context.area)


def check(context: Context) -> list[Finding]:
    """Check the active kit, its ticked levels and the panel's level, and list the findings in the panel."""
    holder = active_kit(context)
    levels = dict.fromkeys(filter(None, [*ticked_levels(holder), active_level(context, holder)]))
    jobs = [job_for(level, may_be_empty=True) for level in levels]
    try:
        kit = read_kit(holder)
        if kit.folder:
            settings = Settings.for_kit(kit, fix=False, fix_warnings=(), locked=False)
            found = pipeline.check([(kit, settings)], partial(plan_with_levels, jobs=jobs))[1]
        else:
            reviewed = pipeline.review(kit, KnownIds(lock_of(holder)))
            lay_out_levels(reviewed, jobs)
            found = reviewed.findings
    except InputError as error:
        found = error.findings
    show_findings(context, holder, found)
    return found


def begin_fixing(context: Context) -> None:
    """Number this undo step, so that undoing it brings back the findings that it has fixed."""
    scene: Any = context.scene
    scene.blocktools_fixes = _memory.step = max([scene.blocktools_fixes, *_memory.findings]) + 1


def recall_findings(context: Context) -> None:
    """After Undo or Redo has passed a fix, list the findings as they were on this side of it."""
    step = cast(Any, context.scene).blocktools_fixes
    if step != _memory.step:
        _memory.step = step
        _list(context, *_memory.findings.get(step, ("", [])))


def is_checked(context: Context) -> bool:
    state = state_of(context)
    return state.checked_kit == kit_name(active_kit(context)) and len(state.rows) == len(findings)


def forget(context: Context) -> None:
    state = state_of(context)
    findings.clear()
    _memory.findings.clear()
    state.rows.clear()
    state.checked_kit = state.summary = state.status = ""


ATTACHED = {
    (bpy.types.WindowManager, "blocktools"): fields.pointer(State),
    (bpy.types.Scene, "blocktools_fixes"): fields.integer("Fixes", "The number of the last undo step that was a fix"),
}
