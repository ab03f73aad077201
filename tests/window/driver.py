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

OUTPUT = Path.cwd()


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


def until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        yield


def descendants(kind):
    return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]


def move(x, y):
    window().event_simulate("MOUSEMOVE", "NOTHING", x=int(x), y=int(y))
    yield


def press(key, x, y, **modifiers):
    for step in (-2, 0):
        yield from move(x + step, y)
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=int(x), y=int(y), **modifiers)
        yield
    yield from pause()


def press_in_view(key, **modifiers):
    yield from press(key, view().x + 150, view().y + 150, **modifiers)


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
    for y in range(region.y + region.height - 30, region.y, -15):
        yield from move(x, y)
        if button in hovered():
            return x, y
    screenshot("failure")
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
            status = 1
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)

    preferences = bpy.context.preferences
    preferences.view.show_splash = preferences.view.show_tooltips = False
    preferences.view.smooth_view = 0
    bpy.app.timers.register(step, first_interval=0.5, persistent=True)
