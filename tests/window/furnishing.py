"""A room of a pack is furnished with one pick and one click for each thing. This runs inside Blender's window.

The pack is made of boxes here. PACK may name a folder of real models with the same names instead, with cells of 4 units.
"""

import os
import shutil
import sys
from itertools import combinations
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]
import driver
from driver import pause, press, screenshot
from hands import assert_shown_as_exported, level, level_text, look, stroke
from support.models import write_boxes

BOXES = {
    "floor_tile_large": ((-2, -0.1, -2), (2, 0.05, 2)),
    "wall": ((-2, 0, -0.5), (2, 4, 0.5)),
    "torch_mounted": ((-0.3, -0.4, 0), (0.3, 0.7, 0.6)),
    "banner_red": ((-0.75, 0.5, 0.4), (0.75, 3.7, 0.7)),
    "table_medium": ((-1, 0, -1), (1, 1, 1)),
    "candle_lit": ((-0.2, 0, -0.2), (0.2, 1, 0.2)),
    "chair": ((-0.4, 0, -0.4), (0.4, 1.2, 0.4)),
    "barrel_large": ((-0.9, 0, -0.9), (0.9, 2, 0.9)),
}
KIT = """models = "models"
unit = 4
[pieces]
wall = { offset = [0, 0, -2] }
torch_mounted = { light = { color = "#ffb060", range = 12 } }
"""


def open_the_pack():
    Path("models").mkdir()
    for name, box in BOXES.items():
        if "PACK" in os.environ:
            shutil.copy(next(Path(os.environ["PACK"]).rglob(f"{name}.*glb")), f"models/{name}.glb")
        else:
            write_boxes(f"models/{name}.obj", {name: box})
    Path("dungeon.toml").write_text(KIT)
    yield from pause()
    bpy.data.batch_remove(bpy.data.objects[:])
    bpy.ops.wm.save_as_mainfile(filepath=str(driver.OUTPUT / "room.blend"))
    with driver.in_view():
        bpy.ops.blocktools.generate("EXEC_DEFAULT", True, filepath=str(driver.OUTPUT / "dungeon.toml"))
        bpy.ops.blocktools.start_drawing("EXEC_DEFAULT", True)
    yield from driver.open_tab()
    yield from driver.turn_to("LEVEL")


def tag_of(name):
    return next(
        each.present_tag for each in bpy.data.collections["dungeon"].blocktools.models if each.piece_name == name
    )


def on_screen(point):
    return driver.on_screen(Vector(point) + level().instance_offset)


def place(key, point):
    yield from driver.press_in_view("C")
    yield from driver.pick(key if ":" in key else tag_of(key))
    yield from press("LEFTMOUSE", *on_screen(point))


def prop(name):
    return next(obj for obj in level().objects if obj.name.startswith(name))


def points_of(obj):
    return np.array([obj.matrix_world @ each.co - level().instance_offset for each in obj.data.vertices])


def bounds(name):
    points = points_of(prop(name))
    return points.min(axis=0), points.max(axis=0)


def build_a_room():
    origin = level().instance_offset
    yield from look(origin + Vector((5, -3, 1)), 26, tilt=0.75)
    yield from stroke((0, 0, 0), (8, -4, 0), piece=tag_of("floor_tile_large"), origin=origin, shift=True)
    yield from driver.press_in_view("FOUR")
    yield from stroke((0, 0, 0), (8, -4, 0), piece=tag_of("wall"), origin=origin)
    yield from driver.press_in_view("ONE")
    yield from stroke((0, -5.8, 4), (8, -5.8, 4), origin=origin, ctrl=True)


def furnish():
    yield from place("torch_mounted", (1, 1.5, 2.5))
    yield from place("banner_red", (4.5, 1.5, 2.3))
    yield from place("table_medium", (3, -2, 0))
    yield from place("candle_lit", (3, -2, 1))
    yield from place("chair", (4.3, -2, 0))
    yield from place("barrel_large", (8, 1.2, 0))
    yield from place("marker:spawn", (7, -4, 0))
    yield from driver.move(*on_screen((0, -3, 0)))
    yield from pause()
    screenshot("furnished")
    props = [obj for obj in level().objects if obj.type == "MESH" and obj.data.polygons]
    assert (len(props), level_text().as_string().count("\n  { ")) == (6, 7)
    for name in ("torch", "banner"):
        assert 1.3 < bounds(name)[1][1] < 1.8
        assert bounds(name)[1][2] < 4.1
    assert bounds("barrel")[1][1] < 1.8
    assert abs(bounds("candle")[0][2] - bounds("table")[1][2]) < 0.06
    assert all(abs(bounds(name)[0][2]) < 0.11 for name in ("table", "chair", "barrel"))

    def tree(obj):
        points = points_of(obj)
        shrunk = points.mean(axis=0) + 0.95 * (points - points.mean(axis=0))
        return BVHTree.FromPolygons(shrunk.tolist(), [face.vertices[:] for face in obj.data.polygons])

    assert [pair for pair in combinations(props, 2) if tree(pair[0]).overlap(tree(pair[1]))] == []
    yield from assert_shown_as_exported("dungeon")


def show_the_light():
    def colors():
        spots = (np.array(on_screen(point), int) for point in ((1, 1.5, 1.5), (10, -6, 2)))
        return [driver.screen_pixels()[y, x] for x, y in spots]

    settings = level().blocktools_level_settings
    settings.use_sky, settings.sky = True, (0, 0, 0.3)
    bpy.context.window_manager.blocktools_show_light = True
    yield from driver.until(lambda: colors()[0][0] > 1.15 * colors()[0][2] and colors()[1][2] > 1.3 * colors()[1][0])
    screenshot("lit")


def use_blenders_own_tools():
    before = level_text().as_string()
    with driver.in_view():
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
        bpy.ops.object.select_all(action="DESELECT")
        prop("chair").select_set(True)
        bpy.context.view_layer.objects.active = prop("chair")
    yield from driver.press_in_view("D", shift=True)
    for key, character in (("X", ""), ("MINUS", "-"), ("THREE", "3"), ("RET", "")):
        yield from driver.press_in_view(key, **({"unicode": character} if character else {}))
    yield from driver.until(lambda: level_text().as_string().count("chair") == 2)
    yield from assert_shown_as_exported("dungeon")
    screenshot("prop-page")
    yield from driver.press_in_view("Z", ctrl=True)
    yield from driver.until(lambda: level_text().as_string() == before)
    yield from assert_shown_as_exported("dungeon")


def change_ones_mind():
    before = level_text().as_string()
    with driver.in_view():
        bpy.ops.wm.tool_set_by_id(name="blocktools.level_brush")
    yield from driver.press_in_view("C")
    yield from driver.pick(tag_of("table_medium"))
    yield from driver.press_in_view("SIX")
    yield from press("LEFTMOUSE", *on_screen(np.mean(bounds("barrel"), axis=0)))
    assert level_text().as_string() == before.replace("barrel_large", "table_medium")

    yield from driver.press_in_view("ONE")
    yield from press("LEFTMOUSE", *on_screen((4, 2.2, 4)))  # The wall's top reaches into the next cell.
    assert level_text().as_string().count(tag_of("table_medium")) == 1
    for _ in range(2):
        yield from driver.press_in_view("Z", ctrl=True)
    yield from driver.until(lambda: level_text().as_string() == before)

    brush = driver.module("brushes.settings").brush_of(bpy.context)
    yield from driver.press_in_view("PAGE_UP")
    yield from press("H", *on_screen((4, 1.5, 1)))
    assert brush.storey == 0
    yield from driver.press_in_view("H")


def move_the_room_and_name_a_wall():
    table = bounds("table")[0]
    with driver.in_view():
        bpy.ops.wm.tool_set_by_id(name="blocktools.level_select")
    yield from press("LEFTMOUSE", *on_screen((7, 1.5, 3.5)), alt=True)
    with driver.in_view():
        bpy.ops.blocktools.name_cells("EXEC_DEFAULT", True, name="secret", table="opens = true")
    assert 'name = "secret", properties = { opens = true }' in level_text().as_string()
    yield from press("LEFTMOUSE", *on_screen((0, -4, 0)))
    for key, character in (("G", ""), ("X", ""), ("ONE", "1"), ("RET", "")):
        yield from driver.press_in_view(key, **({"unicode": character} if character else {}))
    assert np.allclose(bounds("table")[0] - table, (4, 0, 0), atol=1e-3)
    yield from driver.press_in_view("R")
    yield from driver.press_in_view("RET")
    screenshot("turned")
    assert (level_text().as_string().count("\n  { "), level_text().as_string().count("secret")) == (7, 1)
    yield from assert_shown_as_exported("dungeon")


def script():
    bpy.context.preferences.system.viewport_aa = "OFF"
    yield from open_the_pack()
    yield from build_a_room()
    yield from furnish()
    yield from show_the_light()
    yield from use_blenders_own_tools()
    yield from change_ones_mind()
    yield from move_the_room_and_name_a_wall()


driver.play(script())
