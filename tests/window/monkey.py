"""A seeded run of whatever an artist might do, in the real window. monkey_actions.py has the actions.

After each step, each level in the viewport equals what an export would write, unless that export is a finding. Now and
then, undoing to the start and redoing to the end must give the same bytes.
"""

import faulthandler
import os
import random
import shutil
import sys
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]

import driver
import monkey_actions as actions
from support import viewport
from support.gltf import files_in

PATIENCE = 10  # Seconds for the scene to catch up.
LONGEST_STEP = 240  # Seconds, after which Blender counts as hung.
STEPS_BETWEEN_REWINDS = 40
counts = Counter()


def ours(name):
    return sys.modules[f"{driver.ADDON}.{name}"]


def export(level, folder, formats=("glb",)):
    """Return the codes of the errors. The operator would first bring the viewport up to date, so it is passed by."""
    shutil.rmtree(folder, ignore_errors=True)
    Path(folder).mkdir()
    job = driver.module("levels.exporting").job_for(level, may_be_empty=False)
    if not (actions.memory.has_edited_a_file and bpy.ops.ed.redo.poll()):  # Else the viewport has no excuse to lag.
        job = replace(job, findings=[each for each in job.findings if each.remedy != "Press Build Level."])
    if formats == ("glb",):  # Without light it has a node for each piece, to compare with the viewport.
        job = replace(job, settings={**job.settings, "light": False})
    try:
        kit = driver.module("read.kits").read_kit(driver.module("levels.listed").kit_of(level))
        kit = replace(kit, remembered_lock="")
        where = {"output": Path(folder).resolve(), "lock": Path(folder, "lock.json").resolve()}
        settings = ours("settings").Settings.for_kit(kit, format=formats, **where)
        ours("pipeline").export([(kit, settings)], partial(ours("levels.exporting").plan_with_levels, jobs=[job]))
    except ours("kit.findings").InputError as error:
        codes = {each.code for each in error.findings if each.severity == "error"}
        assert codes, "An export stopped with no error."
        return codes
    return set()


def compare(level):
    """Return what came of it, and the tags that differ."""
    own = level.blocktools_level_settings.object
    findings = driver.module("levels.exporting").job_for(level, may_be_empty=False).findings
    is_warned_of = any(each.code == "not-exported" for each in findings)
    seen = viewport.shown(
        level, [own, *(obj for obj in level.objects if obj.blocktools_prop.is_listed or not is_warned_of)]
    )
    if codes := export(level, "oracle"):
        return ("empty", list(seen)) if codes == {"empty-level"} else (f"finding {min(codes)}", [])
    (path,) = Path("oracle").glob("*.level.glb")
    return "equal", viewport.differences(seen, viewport.exported(path))


def check():
    """Blender evaluates no hidden level, and a monkey soon switches to each."""
    deadline = time.monotonic() + PATIENCE
    while True:
        yield
        outcome, tags = compare(level) if (level := actions.level_in_sight()) else ("no level", [])
        if not tags:
            counts[outcome] += 1
            return outcome
        assert time.monotonic() < deadline, f"The viewport and the export differ in {tags}."
        yield from driver.rest(0.1)


def all_exports():
    """Every file of every level, or its errors."""
    levels = sorted(actions.levels(), key=lambda level: level.name)
    return [(export(level, "whole", ("glb", "egg", "godot")), files_in("whole")) for level in levels]


def rewind_and_replay():
    yield from actions.redo_all()
    yield from actions.object_mode()
    yield from driver.rest(0.3)
    before = all_exports()
    yield from actions.undo_all()
    yield from driver.rest(0.3)
    yield from actions.redo_all()
    assert all_exports() == before, "Undoing and redoing everything has changed the export."
    counts["rewinds"] += 1


def script():
    chance = random.Random(int(os.environ["SEED"]))
    steps = int(os.environ["STEPS"])
    yield from actions.set_the_stage()
    uncompared = 0  # Steps in a row.
    for step in range(1, steps + 1):
        action = actions.mend if uncompared > 3 else actions.choose(chance)
        print(f"step {step}: {action.__name__}", flush=True)
        faulthandler.dump_traceback_later(LONGEST_STEP, exit=True)
        yield from action(chance)
        outcome = yield from check()
        uncompared = 0 if outcome == "equal" or action is actions.mend else uncompared + 1
        if step % STEPS_BETWEEN_REWINDS == 0:
            yield from rewind_and_replay()
            yield from check()
            yield from actions.reopen(chance)
    driver.screenshot("end")
    print(f"The monkey took {steps} steps: {dict(counts.most_common())}")
    assert counts["equal"] > steps / 3, "Too few steps could be compared."


driver.play(script())
