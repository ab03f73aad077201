"""Drawing a level with the sample's blocks, and seeing what it holds. This runs inside Blender's window."""

import itertools

import bpy
import driver
from driver import pause, screenshot
from mathutils import Euler, Vector
from support import viewport

frames = itertools.count()


def settings():
    return bpy.data.collections["meadow"].blocktools


def level():
    return bpy.data.collections["level1 level"]


def level_text():
    return level().blocktools_level_settings.text


def on_screen(point, origin=(0, 0, 0)):
    return driver.on_screen(Vector(point) + Vector(origin))


def look(at, distance, tilt=0.55, heading=0.2):
    view = driver.view().spaces[0].region_3d
    view.view_location = at
    view.view_distance = distance
    view.view_rotation = Euler((tilt, 0, heading)).to_quaternion()
    yield from pause()


def stroke(*points, piece=None, wheel=0, origin=(0, 0, 0), **keys):
    if piece:
        yield from driver.press_in_view("C")
        yield from driver.move(*driver.in_picker(piece))
        yield from pause(2)
        screenshot(f"frame-{next(frames):03}-picker")
        yield from driver.pick(piece)
    spots = [tuple(map(int, on_screen(point, origin))) for point in points]
    events = [("MOUSEMOVE", "NOTHING", spots[0]), ("LEFTMOUSE", "PRESS", spots[0])]
    events += [("MOUSEMOVE", "NOTHING", spot) for spot in spots[1:]] + [("WHEELUPMOUSE", "PRESS", spots[-1])] * wheel
    for kind, value, (x, y) in [*events, ("LEFTMOUSE", "RELEASE", spots[-1])]:
        driver.window().event_simulate(kind, value, x=x, y=y, **keys)
        yield from pause(2)
        screenshot(f"frame-{next(frames):03}")


def shown():
    """Each piece's cell, with its tag. A fence's corner has none."""
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    in_sight = (each for each in instances if each.is_instance and each.parent.original.visible_get())
    pieces = (each for each in in_sight if each.object.type == "MESH" and each.object.data.polygons)
    return {
        (tuple(map(round, each.matrix_world.translation)), viewport.tag_of(each.object.original)) for each in pieces
    }


def count(tag):
    return sum(each == tag for _, each in shown())


def assert_shown_as_exported(kit):
    yield from driver.rest()
    seen = viewport.shown(level())
    with driver.in_view(), viewport.unlit():
        bpy.ops.blocktools.export_level()
    assert viewport.differences(seen, viewport.exported(f"build/{kit}/level1.level.glb")) == []


def start_drawing():
    yield from pause()
    with driver.in_view():
        bpy.data.batch_remove(bpy.data.objects[:])
        bpy.ops.blocktools.generate()
        bpy.ops.ed.undo_push()
    yield from driver.open_tab()
    yield from driver.turn_to("LEVEL")
    yield from driver.click("blocktools.start_drawing")
