"""A village is drawn and revised: stamps, moves, swaps, a mirrored wing, a slice. This runs inside Blender's window."""

import sys
from pathlib import Path

import bpy
from mathutils import Vector

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]
import driver
from driver import pause, press, screenshot
from hands import count, level, level_text, look, on_screen, shown, start_drawing, stroke
from support import viewport

TREES = [(-7, -6), (-3, -7), (8, -7), (9, 6), (-7, 1)]


def tag_named(name):
    return next(item.tag for item in bpy.data.collections["meadow"].blocktools.blocks if item.name == name)


def choose(name):
    yield from driver.press_in_view("C")
    yield from driver.pick(tag_named(name))


def click(point, **keys):
    yield from press("LEFTMOUSE", *on_screen(point), **keys)


def key(name, point=(0, -4, 1), **keys):
    yield from press(name, *on_screen(point), **keys)


def cells_of(*names):
    tags = set(map(tag_named, names))
    return {cell for cell, tag in shown() if tag in tags}


def is_one_step(script):
    """It changes the level, one undo takes all of it back, and the export is what is shown."""
    before = shown(), level_text().as_string()
    yield from script
    after = shown(), level_text().as_string()
    assert after[1] != before[1]
    yield from key("Z", ctrl=True)
    assert (shown(), level_text().as_string()) == before
    yield from key("Z", ctrl=True, shift=True)
    assert (shown(), level_text().as_string()) == after
    seen = viewport.shown(level())
    with driver.in_view(), viewport.unlit():
        bpy.ops.blocktools.export_level()
    assert viewport.differences(seen, viewport.exported("build/meadow/level1.level.glb")) == []


def plant_six_trees():
    yield from stroke((-9, 9, 0), (11, -9, 0), piece="GB", shift=True)
    yield from stroke((-7, 6, 1), (-7, 6, 1), piece=tag_named("oak_log"), wheel=1, shift=True)
    yield from stroke((-7, 6, 3), (-6, 5, 3), piece=tag_named("leaves"), shift=True)
    tree = cells_of("oak_log", "leaves")
    assert len(tree) == 6

    yield from key("W")
    yield from click((-6, 5, 4))  # The first click.
    yield from key("K")
    yield from key("RET")
    yield from key("RET")
    assert [each.name for each in bpy.data.collections["meadow"].blocktools.stamps] == ["stamp"]
    yield from driver.move(*on_screen((*TREES[0], 1)))
    yield from pause()
    screenshot("stamp")
    yield from is_one_step(click((*TREES[0], 1)))
    for place in TREES[1:]:
        yield from click((*place, 1))
    copies = {(x + 7 + at[0], y - 6 + at[1], z) for x, y, z in tree for at in TREES}
    assert cells_of("oak_log", "leaves") == tree | copies


def build_a_house():
    yield from key("FOUR")
    yield from stroke((-2, 3, 1), (2, -1, 1), piece="ST", wheel=1)
    assert count("ST") == 2 * 16
    yield from key("ONE")
    yield from stroke((0, -1, 3), (0, -1, 3), wheel=1, shift=True, ctrl=True)
    yield from stroke((-2, 3, 3), (2, -1, 3), piece="BR", shift=True)
    yield from stroke((-2, -2, 1), (-2, -3, 1), (-1, -3, 1), piece="FE")
    assert (count("ST"), count("BR"), count("")) == (30, 25, 3)


def move_the_house():
    def above_the_ground():  # Grass turns to dirt under the walls.
        return {(cell, tag) for cell, tag in shown() if cell[2] > 0}

    house = {each for each in shown() if each[1] in ("ST", "BR", "")}
    rest = above_the_ground() - house

    def move():
        yield from click((0, 1, 4))
        yield from key("G", (0, 1, 2.5))
        yield from driver.move(*on_screen((3, 1, 2.5)))
        yield from pause()
        screenshot("moving")
        yield from click((3, 1, 2.5))

    yield from key("W")
    yield from is_one_step(move())
    assert above_the_ground() == rest | {((x + 3, y, z), tag) for (x, y, z), tag in house}


def swap_the_walls():
    walls = cells_of("stone")
    yield from choose("oak_planks")
    yield from is_one_step(key("H", (4, -1.5, 1.5), ctrl=True))
    assert (cells_of("oak_planks"), cells_of("stone")) == (walls, set())


def mirror_a_wing():
    yield from key("W")
    yield from key("R")
    yield from stroke((6, 2, 1), (6, 0, 1), piece="RA")
    wing = {cell for cell, tag in shown() if tag == "RA"}
    assert len(wing) == 3
    yield from key("W")

    def mirror():
        yield from stroke((6.2, -1, 1), (6.2, 3, 1))
        yield from key("D", (6, 1, 1.5), shift=True)
        yield from key("M", (0, 1, 1.5))
        yield from click((0, 1, 1.5))

    yield from is_one_step(mirror())
    fronts = {}
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance and viewport.tag_of(each.object.original) == "RA":
            x, y, _ = map(round, each.matrix_world.translation)
            fronts[x, y] = round((each.matrix_world.to_3x3() @ Vector((0, -1, 0))).x)
    assert fronts == {(x, y): 1 if x else -1 for x in (0, 6) for y in range(3)}
    screenshot("mirrored")


def furnish_under_the_roof():
    yield from key("A", alt=True)
    yield from key("W")
    yield from key("R", alt=True)
    yield from choose("glass")
    roofed = driver.screen_pixels().copy()
    yield from key("H", (4, -1.5, 1.5))
    yield from driver.move(*on_screen((3, 2, 1)))
    yield from driver.rest(0.5)
    screenshot("slice")
    x, y = map(int, on_screen((4, 1, 4)))
    assert (roofed[y, x] != driver.screen_pixels()[y, x]).any()
    yield from is_one_step(click((3, 2, 1)))
    assert cells_of("glass") == {(3, 2, 1)}
    yield from raise_the_slice_in_a_smoothed_view(x, y)
    yield from key("H")
    assert count("BR") == 25


def raise_the_slice_in_a_smoothed_view(x, y):
    bpy.context.preferences.system.viewport_aa = "5"
    yield from driver.rest(2)
    before = driver.screen_pixels()[y, x].astype(int)
    for _ in range(2):
        yield from key("PAGE_UP")
    yield from driver.rest(1)
    assert abs(driver.screen_pixels()[y, x] - before).max() > 10
    for _ in range(2):
        yield from key("PAGE_DOWN")
    bpy.context.preferences.system.viewport_aa = "OFF"


def hand_on_the_tag(tag, heir, new_tag):
    blocks = bpy.data.collections["meadow"].blocktools.blocks
    next(item for item in blocks if item.tag == tag).tag = new_tag
    blocks[heir].tag = tag


def paste_into_another_level():
    yield from key("W")
    yield from click((3, 1, 4))
    yield from key("C", ctrl=True)
    text = level_text().as_string()
    assert (text.count("[[layer]]"), text.count("legend"), text.count("FE..")) == (4, 0, 3)
    with driver.in_view():
        bpy.ops.blocktools.new_level("EXEC_DEFAULT", True)
        hand_on_the_tag("BR", "glass", "BRK")
    yield from look(Vector((1, 0, 1)), 30)
    yield from key("V", (0, 0, 0), ctrl=True)
    yield from key("RET", (0, 0, 0))
    counts = count("BRK"), count("BR"), count("RA"), count("GB")
    assert counts == (25, 1, 6, 0), counts


def keep_the_stamp():
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    yield from pause()
    with driver.in_view():
        hand_on_the_tag(tag_named("oak_log"), "glass", "LOG2")
        bpy.ops.wm.tool_set_by_id(name="blocktools.level_brush")
    yield from driver.press_in_view("C")
    screenshot("picker")
    yield from driver.pick("stamp:stamp")
    yield from click((-8, 0, 0))
    assert len(cells_of("oak_log", "leaves")) == 6


def script():
    bpy.context.preferences.system.viewport_aa = "OFF"  # It halves the time, where no graphics card draws.
    yield from start_drawing()
    bpy.ops.wm.save_as_mainfile(filepath=str(driver.OUTPUT / "village.blend"))
    yield from look(Vector((3, -1, 1)), 34)
    yield from plant_six_trees()
    yield from build_a_house()
    yield from move_the_house()
    yield from swap_the_walls()
    yield from mirror_a_wing()
    yield from furnish_under_the_roof()
    yield from paste_into_another_level()
    yield from keep_the_stamp()


driver.play(script())
