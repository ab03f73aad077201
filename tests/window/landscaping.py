"""A roof in one stroke, rolling ground in a few, and a family with no typing. This runs inside Blender's window.

The family's pieces are made of boxes here. PACK may name a kit file instead, and PIECES those of its pieces to select.
"""

import os
import sys
from collections import Counter
from pathlib import Path

import bpy
import numpy as np

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]
import driver
from driver import screenshot
from hands import assert_shown_as_exported, count, look, shown, start_drawing, stroke
from support.models import write_boxes

ARMS = {"front": ((-0.1, 0, 0), (0.1, 1, 0.5)), "right": ((0, 0, -0.1), (0.5, 1, 0.1))}
ARMS |= {"back": ((-0.1, 0, -0.5), (0.1, 1, 0)), "left": ((-0.5, 0, -0.1), (0, 1, 0.1))}
WALLS = {"wall": "left right", "bend": "back left", "fork": "front back right", "crossing": " ".join(ARMS)}


def roof():
    yield from look((-6, -6, 0), 22)
    yield from driver.press_in_view("SEVEN")
    yield from stroke((-10, -10, 0), (-2, -2, 0), piece="OS")
    screenshot("roof")
    tags = Counter(tag for _, tag in shown())
    assert (tags["OS"], sorted(tags.values())) == (64, [1, 16, 64]), tags
    yield from assert_shown_as_exported("meadow")
    yield from driver.press_in_view("Z", ctrl=True)
    yield from driver.until(lambda: not shown())


def ground():
    yield from look((-13, -13, 0), 45)
    yield from driver.press_in_view("ONE")
    yield from stroke((-25, -25, 0), (-2, -2, 0), piece="GB", shift=True)
    yield from driver.press_in_view("EIGHT")
    yield from stroke((-20, -20, 1), (-17, -14, 1), (-19, -8, 1))
    yield from stroke((-8, -9, 1), (-9, -15, 1))
    yield from stroke((-8, -10, 3))
    yield from stroke((-18, -14, 3), ctrl=True)
    screenshot("ground")
    heights = np.zeros((24, 24), int)
    for (x, y, z), tag in shown():
        heights[x + 25, y + 25] += z * (tag == "GB")
    assert count("GB") == 24 * 24
    assert count("DI") == heights.sum() > 100
    assert max(np.abs(np.diff(heights, axis=axis)).max() for axis in (0, 1)) <= 2
    yield from assert_shown_as_exported("meadow")


def family():
    for name, sides in WALLS.items():
        write_boxes(f"walls/{name}.obj", {side: ARMS[side] for side in sides.split()})
    names = os.environ["PIECES"].split() if "PIECES" in os.environ else WALLS
    with driver.in_view():
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
        bpy.ops.blocktools.generate(filepath=os.environ["PACK"] if "PIECES" in os.environ else "walls")
        (models,) = (each.blocktools.models for each in bpy.data.collections if each.blocktools.models)
        for item in models:
            item.object.select_set(item.piece_name in names)
        bpy.ops.view3d.view_selected()
    yield from driver.turn_to("PIECES")
    with driver.in_view():
        bpy.ops.blocktools.make_family("EXEC_DEFAULT", True)
    for _ in range(20):
        yield from driver.press("WHEELDOWNMOUSE", driver.sidebar().x + 8, driver.sidebar().y + 100)
    screenshot("family")
    (owner,) = (item for item in models if item.joins)
    print("FAMILY", owner.piece_name, owner.joins)
    if "PIECES" not in os.environ:
        assert owner.piece_name == "wall"
        assert all(each in owner.joins for each in ('"wall<"', '"bend^"', '"fork<"', 'cross = "crossing"'))
        next(item for item in models if item.piece_name == "bend").object.name = "elbowBE"
    with driver.in_view():
        assert bpy.ops.blocktools.export() == {"FINISHED"}


def script():
    yield from start_drawing()
    bpy.ops.wm.save_as_mainfile(filepath=str(driver.OUTPUT / "hills.blend"))
    yield from roof()
    yield from ground()
    yield from family()


driver.play(script())
