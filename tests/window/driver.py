"""Works Blender's real window with simulated mouse and keys. This runs inside Blender.

A script is a generator: each `yield` lets Blender handle its events and redraw.
"""

import os
import shutil
import sys
import time
import traceback
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

OUTPUT = Path.cwd()
ADDON = "bl_ext.user_default.blocktools"
clicks = []


def window():
    return bpy.context.window_manager.windows[0]


def view():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def sidebar():
    return next(region for region in view().regions if region.type == "UI")


def in_view(kind="WINDOW"):
    return bpy.context.temp_override(
        window=window(), area=view(), region=next(r for r in view().regions if r.type == kind)
    )


def pause(turns=4):
    yield from [None] * turns


def rest(seconds=0.6):
    """Long enough for the add-on's timer to look at the scene."""
    end = time.monotonic() + seconds
    yield from until(lambda: time.monotonic() > end)
    yield from pause()


def until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        yield


def main_region():
    return next(each for each in view().regions if each.type == "WINDOW")


def on_screen(point):
    spot = location_3d_to_region_2d(main_region(), view().spaces[0].region_3d, point)
    return main_region().x + spot.x, main_region().y + spot.y


def module(name):
    return sys.modules[f"{ADDON}.blender.{name}"]


def move(x, y):
    window().event_simulate("MOUSEMOVE", "NOTHING", x=int(x), y=int(y))
    yield


def press(key, x, y, **modifiers):
    clicks.extend([(x, y)] * (key == "LEFTMOUSE"))
    for step in (-2, 0):
        yield from move(x + step, y)
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=int(x), y=int(y), **modifiers)
        modifiers.pop("unicode", None)
        yield
    yield from pause()


def press_in_view(key, **modifiers):
    yield from press(key, view().x + 150, view().y + 150, **modifiers)


def type_in(text, x, y):
    for character in text:
        window().event_simulate("A", "PRESS", unicode=character, x=int(x), y=int(y))
        window().event_simulate("A", "RELEASE", x=int(x), y=int(y))
    yield from press("RET", x, y)


def picker():
    return next((each.view for each in module("picker.screen").shown), None)


def in_picker(what):
    """The middle of a button, or of the cell with that key."""
    rect = picker().button_rects().get(what)
    left, top, width, height = picker().on_screen([list(picker().board.keys).index(what)])[0] if rect is None else rect
    x, y, _, whole_height = module("workspace.framing").view_rectangle(view())
    return x + left + width // 2, y + whole_height - top - height // 2


def pick(*what):
    for each in what:
        yield from press("LEFTMOUSE", *in_picker(each))


def turn_to(page):
    bpy.context.window_manager.blocktools.page = page
    view().tag_redraw()
    yield from pause()


def hovered():
    """The operator call or the property path of the button under the mouse."""
    with in_view("UI"):
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
            return bpy.context.window_manager.clipboard
        return bpy.context.property[1] if bpy.context.property else ""


def find(button, across=0.4):
    """Moves down the sidebar until the mouse is on that button."""
    region = sidebar()
    x = region.x + region.width * across
    yield from move(x, region.y + region.height - 10)
    yield from pause()
    for y in range(region.y + region.height - 30, region.y, -15):
        yield from move(x, y)
        if button in hovered():
            for spot in (y, y + 15, y + 30):
                yield from move(x, spot)
                yield from pause(2)
                if button in hovered():
                    return x, spot
    raise AssertionError(f"The sidebar has no {button}")


def click(button, across=0.4):
    x, y = yield from find(button, across)
    yield from press("LEFTMOUSE", x, y)
    return x, y


def open_tab():
    yield from pause()
    view().spaces[0].show_region_ui = True
    yield from pause()
    yield from until(lambda: sidebar().active_panel_category not in ("", "UNSUPPORTED"))
    sidebar().active_panel_category = "blocktools"
    view().tag_redraw()
    yield from pause()


def screenshot(name):
    """Blender's own screenshots are black under Xvfb, so this copies the screen that Xvfb keeps in a file."""
    shutil.copy(os.environ["SCREEN_FILE"], OUTPUT / f"{name}.xwd")


def screen_pixels():
    """(rows from the bottom, columns, RGB)."""
    data = Path(os.environ["SCREEN_FILE"]).read_bytes()
    header = np.frombuffer(data, ">u4", 25).tolist()
    return np.frombuffer(data, np.uint8, offset=header[0] + 12 * header[19]).reshape(header[5], -1, 4)[::-1, :, 2::-1]


def play(script):
    def step():
        try:
            next(script)
            return 0.01
        except StopIteration:
            print("The script has finished")
            status = 0
        except BaseException:
            traceback.print_exc()
            screenshot("failure")
            status = 1
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)

    preferences = bpy.context.preferences
    preferences.view.show_splash = preferences.view.show_tooltips = False
    preferences.view.smooth_view = 0
    bpy.app.timers.register(step, first_interval=0.5, persistent=True)
