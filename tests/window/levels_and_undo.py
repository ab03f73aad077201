"""From factory settings to exported levels, with undo on the way, a trackpad and Quad View. This runs in Blender's window."""

import sys
from pathlib import Path

import bpy
import numpy as np

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]

import driver
from driver import pause, press, press_in_view, rest, screenshot
from support import viewport
from support.levels import level_json

spots = {}


def level():
    return bpy.context.scene.blocktools_active_level


def blocks():
    return bpy.data.collections["meadow"].blocktools.blocks


def tags():
    return {tag: len(triangles) // 12 for tag, triangles in viewport.shown(level()).items()}


def send(kind, value, at, **keys):
    driver.window().event_simulate(kind, value, x=int(at[0]), y=int(at[1]), **keys)
    yield from pause(2)


def swipe(kind, at, by, **keys):
    """Blender gives a gesture as the way from the event before it."""
    yield from send("MOUSEMOVE", "NOTHING", at)
    yield from send(kind, "NOTHING", np.add(at, by), **keys)


def click(button, across=0.4):
    """The buttons stay where they are, and finding one takes seconds."""
    if button not in spots:
        spots[button] = yield from driver.find(button, across)
    yield from press("LEFTMOUSE", *spots[button])


def place(tag, cell):
    yield from press_in_view("C")
    yield from driver.pick(tag)
    yield from press("LEFTMOUSE", *driver.on_screen(cell))


def assert_exported_as_shown():
    """The levels here are lit, and so baked. Their JSON still has each cell."""
    exported = level_json(level().blocktools_level_name, "meadow")
    cells = exported["cells"]
    offsets = [layer["offset"] for layer in exported["layers"]]
    middles = {tag: points.reshape(-1, 12, 3).mean(axis=1) for tag, points in viewport.shown(level()).items()}
    for each in exported["placements"]:
        column, line, layer = each["cell"]
        middle = np.add(cells["center"], offsets[layer]) + np.array([column, 0.5, line])
        assert np.abs(middles[each["tag"]] - middle).max(axis=1).min() < 1e-3
    assert (exported["lit"], len(exported["placements"])) == (True, sum(map(len, middles.values())))


def draw_rename_and_undo():
    """Undoing a new name with the brush in hand once crashed Blender."""
    yield from click("blocktools.generate")
    yield from driver.turn_to("LEVEL")
    screenshot("no-level")
    yield from click("blocktools.start_drawing")
    yield from place("ST", (2, -3, 0))
    yield from place("DI", (4, -3, 0))
    for name in ("turf", "lawn"):
        blocks()[0].name = name
        bpy.ops.ed.undo_push(message="Name")
        yield from rest()
    for shift, after in ((False, {}), (True, {"ST": 1, "DI": 1})):
        for _ in range(4):
            yield from press_in_view("Z", ctrl=True, shift=shift)
            yield from rest(0.3)
        assert tags() == after
    assert blocks()[0].name == "lawn"
    yield from press_in_view("Z", ctrl=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(driver.OUTPUT / "first.blend"))
    yield from click("blocktools.export_level(", across=0.2)
    assert_exported_as_shown()


def move_it_and_take_a_stroke_back():
    with driver.in_view():
        bpy.ops.object.select_all(action="DESELECT")
    level().objects[0].select_set(True)
    for key, letter in (("G", ""), ("Y", ""), ("MINUS", "-"), ("TWO", "2"), ("RET", "")):
        yield from press_in_view(key, **{"unicode": letter} if letter else {})
    assert level().objects[0].location[:] == (0, -2, 0)
    yield from send("LEFTMOUSE", "PRESS", at := driver.on_screen((6, -3, 0)))
    assert tags() == {"ST": 1, "DI": 2}
    yield from send("ESC", "PRESS", at)
    yield from send("LEFTMOUSE", "RELEASE", at)
    assert tags() == {"ST": 1, "DI": 1}
    yield from click("blocktools.export_level(", across=0.2)
    assert_exported_as_shown()


def raise_boxes_without_a_wheel():
    yield from click("blocktools.new_level", across=0.84)
    at = driver.on_screen((2, -3, 0))
    yield from send("MOUSEMOVE", "NOTHING", at)
    yield from send("LEFTMOUSE", "PRESS", at, shift=True)
    for key in ("UP_ARROW", "PAGE_UP", "NUMPAD_PLUS", "DOWN_ARROW"):
        yield from send(key, "PRESS", at)
        yield from send(key, "RELEASE", at)
    yield from send("LEFTMOUSE", "RELEASE", at)
    assert tags() == {"DI": 3}
    at = driver.on_screen((5, -3, 0))
    yield from send("MOUSEMOVE", "NOTHING", at)
    yield from send("LEFTMOUSE", "PRESS", at, shift=True)
    yield from swipe("TRACKPADPAN", at, (0, 120))
    yield from send("LEFTMOUSE", "RELEASE", at)
    assert tags() == {"DI": 7}


def switch_and_rename_in_the_list():
    x, y = spots["blocktools.new_level"]
    yield from press("LEFTMOUSE", x - 130, y - 5)
    assert level().name == "level1 level"
    yield from press("LEFTMOUSE", x - 130, y - 5, ctrl=True)
    yield from driver.type_in("yard", x - 130, y - 5)
    left, bottom = spots["blocktools.export_level("]
    yield from press("LEFTMOUSE", left + 130, bottom)  # Export All is beside it.
    assert {path.name for path in Path("build/meadow").glob("*.level.json")} >= {"yard.level.json", "level2.level.json"}
    assert_exported_as_shown()
    screenshot("list")
    yield from press_in_view("Z", ctrl=True)
    assert level().blocktools_level_name == "level1"


def move_the_picker_without_a_wheel():
    yield from press_in_view("C")
    view = driver.picker()
    at = driver.in_picker("LE")
    yield from swipe("TRACKPADZOOM", at, (150, 0))
    assert view.zoom == 2
    for move in (lambda: swipe("TRACKPADPAN", at, (30, 0)), lambda: press("RIGHT_ARROW", *at)):
        before = view.middle[0]
        yield from move()
        assert view.middle[0] != before
    yield from press("PAGE_UP", *at)
    assert view.zoom == 2.5
    yield from press("HOME", *at)
    assert (view.zoom, view.search) == (1, "")
    yield from press("ESC", *at)


def pick_in_quad_view():
    def picker_pixels():
        x, y = driver.in_picker("DO")
        return driver.screen_pixels()[y - 150 : y + 150, x - 150 : x + 400].astype(int)

    yield from press_in_view("C")
    once = picker_pixels()
    yield from press_in_view("ESC")
    with driver.in_view():
        bpy.ops.screen.region_quadview()
    yield from pause()
    yield from press_in_view("C")
    screenshot("quad")
    assert (np.abs(picker_pixels() - once).max(axis=2) < 8).mean() > 0.97  # Blender draws lines between the views.
    yield from driver.pick("GL")
    assert bpy.context.window_manager.blocktools_brush.tag == "GL"


def save_a_copy_and_the_startup_file():
    bpy.data.collections["meadow"].blocktools.export_on_save = True
    with driver.in_view():
        bpy.ops.wm.save_homefile()
        bpy.ops.wm.save_as_mainfile(filepath=str(driver.OUTPUT / "second.blend"))
        bpy.ops.wm.save_mainfile()
    yield from pause()
    screenshot("copy")
    assert [row.name for row in bpy.context.window_manager.blocktools.rows] == ["meadow copied-file"]


def script():
    yield from driver.open_tab()
    yield from draw_rename_and_undo()
    yield from move_it_and_take_a_stroke_back()
    yield from raise_boxes_without_a_wheel()
    yield from switch_and_rename_in_the_list()
    yield from move_the_picker_without_a_wheel()
    yield from pick_in_quad_view()
    yield from save_a_copy_and_the_startup_file()


driver.play(script())
