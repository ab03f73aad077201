"""A house is drawn with the level brush alone, and its roof piece is painted. This runs inside Blender's window."""

import json
import sys
from pathlib import Path

import addon_utils
import bmesh
import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

sys.path.append(str(Path(__file__).parent))
import driver
from driver import pause, press, screenshot

ADDON = "bl_ext.user_default.blocktools"


def settings():
    return bpy.data.collections["meadow"].blocktools


def on_screen(point, origin=None):
    region = next(each for each in driver.view().regions if each.type == "WINDOW")
    point = Vector(point) + (bpy.data.objects["level1: origin"].location if origin is None else origin)
    spot = location_3d_to_region_2d(region, driver.view().spaces[0].region_3d, point)
    return region.x + spot.x, region.y + spot.y


def look(at, distance, tilt=0.55):
    view = driver.view().spaces[0].region_3d
    view.view_location, view.view_distance, view.view_rotation = at, distance, Euler((tilt, 0, 0.2)).to_quaternion()
    yield from pause()


def stroke(*points, piece=None, wheel=0, origin=None, **keys):
    if piece:
        bpy.context.window_manager.blocktools_brush.piece = piece
    spots = [tuple(map(int, on_screen(point, origin))) for point in points]
    events = [("MOUSEMOVE", "NOTHING", spots[0]), ("LEFTMOUSE", "PRESS", spots[0])]
    events += [("MOUSEMOVE", "NOTHING", spot) for spot in spots[1:]] + [("WHEELUPMOUSE", "PRESS", spots[-1])] * wheel
    for kind, value, (x, y) in [*events, ("LEFTMOUSE", "RELEASE", spots[-1])]:
        driver.window().event_simulate(kind, value, x=x, y=y, **keys)
        yield
    yield from pause(2)


def shown():
    clouds = (obj for obj in bpy.data.collections["level1 level"].objects if "blocktools_tag" in obj)
    return {(tuple(round(part) for part in v.co), obj["blocktools_tag"]) for obj in clouds for v in obj.data.vertices}


def count(tag):
    return sum(each == tag for _, each in shown())


def draw_a_house():
    yield from stroke((-2, 2, 0), (4, -4, 0), piece="GB", shift=True)
    assert count("GB") == 49
    yield from stroke((-1, 1, 1), (3, -1, 1), piece="ST", wheel=1, shift=True)
    yield from stroke((0, 0, 3), (2, 0, 3), wheel=1, shift=True, ctrl=True)
    yield from stroke((1, -1, 3), (1, -1, 3), wheel=1, shift=True, ctrl=True)
    assert count("ST") == 30 - 6 - 2
    yield from stroke((1, -1.3, 1), piece="DO")
    assert ((1, -1, 1), "DO") in shown()
    yield from stroke((-1, -1, 3), (3, -1, 3), piece="RA")
    for _ in range(2):
        yield from press("R", *on_screen((-1, 1, 3)))
    yield from stroke((-1, 1.2, 3), (3, 1, 3))
    assert count("RA") == 10
    yield from stroke((-2, -3, 1), (-2, -4, 1), (4, -4, 1), piece="FE")
    assert len({tag for (_, y, z), tag in shown() if y < -2 and z == 1}) == 3  # Ends, a corner and straight pieces.
    yield from press("E", *on_screen((4, -2, 1)))
    assert bpy.context.window_manager.blocktools_brush.tag == "GB"
    screenshot("house")


def change_undo_and_export():
    house, text = shown(), settings().level_text.as_string()
    yield from stroke((4, -2, 1), ctrl=True)
    changed = shown()
    assert house - changed == {((4, -2, 0), "GB")}
    yield from driver.press_in_view("Z", ctrl=True)
    assert shown() == house and settings().level_text.as_string() == text
    yield from driver.press_in_view("Z", ctrl=True, shift=True)
    assert shown() == changed and settings().level_text.as_string() != text
    bpy.ops.wm.save_as_mainfile(filepath=str(driver.OUTPUT / "house.blend"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    yield from pause()
    with driver.in_view():
        bpy.ops.blocktools.export_level()
    level = json.loads((driver.OUTPUT / "build/meadow/level1.level.json").read_text(encoding="utf-8"))
    placed = ((*map(round, each["position"]), each["tag"]) for each in level["placements"])
    assert {((x, -z, y), tag) for x, y, z, tag in placed} == changed
    settings().level_text.from_string(settings().level_text.as_string().replace("ST..", "CO.."))
    yield from driver.until(lambda: count("CO") == 22)


def paint_a_long_face():
    with driver.in_view():
        bpy.ops.mesh.primitive_plane_add(size=3, location=(-30, 0, 0))
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.wm.tool_set_by_id(name="blocktools.tile_brush")
    yield from look((-30, 0, 0), 8)
    yield from stroke((0, 0, 0), (1, 1, 0), origin=Vector((-30, 0, 0)))
    assert len(bmesh.from_edit_mesh(bpy.context.object.data).faces) == 9
    yield from press("E", *on_screen((0, 0, 0), Vector((-30, 0, 0))))
    assert bpy.context.window_manager.blocktools.paint_tile == "0-0"
    screenshot("tiles")


def script():
    yield from pause()
    with driver.in_view():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.blocktools.generate()
        bpy.ops.blocktools.start_drawing()
        bpy.ops.ed.undo_push()
    yield from look(bpy.data.objects["level1: origin"].location + Vector((1, -1, 1)), 17)
    yield from draw_a_house()
    yield from change_undo_and_export()
    yield from paint_a_long_face()
    watch = sys.modules[f"{ADDON}.blender.levels.watching"].follow_text
    with driver.in_view():
        addon_utils.disable(ADDON)
    assert not bpy.app.timers.is_registered(watch)
    yield from pause()


driver.play(script())
