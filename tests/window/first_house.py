"""A house is drawn with the level brush alone, and a roof and a post are painted. This runs inside Blender's window."""

import sys
import time
from math import cos, pi, sin
from pathlib import Path

import addon_utils
import bmesh
import bpy
from mathutils import Vector

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]
import driver
from driver import pause, press, screenshot
from hands import count, level, level_text, look, on_screen, settings, shown, start_drawing, stroke
from support import viewport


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
    yield from stroke((-1, 0.45, 3.6), (3, 0.45, 3.6), piece="BR")
    assert (count("RA"), count("BR")) == (10, 5)
    yield from stroke((-2, -3, 1), (-2, -4, 1), (4, -4, 1), piece="FE")
    assert (count(""), count("FE")) == (8, 0)  # Ends, a corner and straight pieces.
    yield from press("E", *on_screen((4, -2, 1)))
    assert bpy.context.window_manager.blocktools_brush.tag == "GB"
    screenshot("house")


def change_undo_and_export():
    house = shown()
    text = level_text().as_string()
    yield from stroke((4, -2, 1), ctrl=True)
    changed = shown()
    assert house - changed == {((4, -2, 0), "GB")}
    yield from driver.press_in_view("Z", ctrl=True)
    assert shown() == house
    assert level_text().as_string() == text
    yield from driver.press_in_view("Z", ctrl=True, shift=True)
    assert shown() == changed
    assert level_text().as_string() != text
    bpy.ops.wm.save_as_mainfile(filepath=str(driver.OUTPUT / "house.blend"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    yield from pause()
    with driver.in_view(), viewport.unlit():
        bpy.ops.blocktools.export_level()
    assert viewport.differences(viewport.shown(level()), viewport.exported("build/meadow/level1.level.glb")) == []
    assert shown() == changed
    level_text().from_string(level_text().as_string().replace("ST..", "CO.."))
    yield from driver.until(lambda: count("CO") == 22)


def paint(origin, *views):
    """Drags over what each view shows, and then measures the pixels along every edge."""
    with driver.in_view():
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="DESELECT")
        bpy.ops.wm.tool_set_by_id(name="blocktools.tile_brush")
    yield from driver.press_in_view("C")
    yield from driver.pick("1-3")
    for (tilt, heading), points in views:
        yield from look(origin, 8, tilt, heading)
        yield from stroke(*points, origin=origin)
    mesh = bmesh.from_edit_mesh(bpy.context.object.data)
    for loop in (loop for face in mesh.faces for loop in face.loops):
        first, second = (
            each[mesh.loops.layers.uv.active].uv * Vector(settings().image.size) for each in (loop, loop.link_loop_next)
        )
        assert abs((first - second).length - 16 * loop.edge.calc_length()) < 0.01


def painted_uvs():
    mesh = bmesh.from_edit_mesh(bpy.context.object.data)
    return [loop[mesh.loops.layers.uv.active].uv[:] for face in mesh.faces for loop in face.loops]


def paint_a_roof_and_a_post():
    roof = Vector((-30, 0, 0))
    post = Vector((-40, 0, 0))
    with driver.in_view():
        bpy.ops.mesh.primitive_cone_add(vertices=4, radius1=3 / 2**0.5, depth=1, end_fill_type="NOTHING", location=roof)
    yield from driver.turn_to("PIECES")
    yield from paint(roof, ((0.4, 0.2), [(x, y, 0) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]))
    assert len(bmesh.from_edit_mesh(bpy.context.object.data).faces) > 20
    screenshot("tiles")
    bpy.context.window_manager.blocktools.paint_tile = "0-0"
    uvs = painted_uvs()
    (x, y) = map(int, on_screen((0.5, 0.5, 0), roof))
    yield from driver.move(x, y)
    driver.window().event_simulate("LEFTMOUSE", "PRESS", x=x, y=y)
    yield from driver.until(lambda: painted_uvs() != uvs)
    yield from press("ESC", x, y)
    yield from driver.until(lambda: painted_uvs() == uvs)
    driver.window().event_simulate("LEFTMOUSE", "RELEASE", x=x, y=y)
    yield from press("E", *on_screen((0.5, 0.5, 0), roof))
    assert bpy.context.window_manager.blocktools.paint_tile == "1-3"
    with driver.in_view():
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.ops.mesh.primitive_cylinder_add(vertices=8, radius=0.3, depth=2, location=post)
    sides = [Vector((0.27 * sin(angle), -0.27 * cos(angle), 0.1)) for angle in ((n + 0.5) * pi / 4 for n in range(8))]
    around = [((pi / 2, (n + 1) * pi / 4), sides[n : n + 2]) for n in range(0, 8, 2)]
    yield from paint(post, *around, ((0.1, 0), [(0, 0, 1)]), ((3, 0), [(0, 0, -1)]))


def paint_selected_faces_with_the_turned_tile():
    with driver.in_view():
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.blocktools.paint_tile(rotate="90")
        turned = painted_uvs()
        bpy.ops.blocktools.paint_tile(rotate="0")
    assert painted_uvs() != turned
    yield from driver.press_in_view("R")
    yield from driver.click("blocktools.paint_tile")
    assert painted_uvs() == turned


def disable_the_add_on():
    """With a picker open. After that, no handler, timer or panel calls any of its code."""
    yield from driver.press_in_view("C")
    calls = []
    with driver.in_view():
        addon_utils.disable(driver.ADDON)
    sys.setprofile(lambda frame, *_: "user_default" in frame.f_code.co_filename and calls.append(frame.f_code))
    yield from driver.press_in_view("TAB")
    deadline = time.monotonic() + 2
    yield from driver.until(lambda: driver.view().tag_redraw() or time.monotonic() > deadline)
    sys.setprofile(None)
    assert calls == []


def script():
    yield from start_drawing()
    screenshot("new-level")
    yield from look(Vector((2, -1, 1)), 15)
    yield from draw_a_house()
    yield from change_undo_and_export()
    yield from paint_a_roof_and_a_post()
    yield from paint_selected_faces_with_the_turned_tile()
    yield from disable_the_add_on()


driver.play(script())
