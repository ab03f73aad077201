"""Listing and drawing levels as the panel does, with no window. This runs inside Blender."""

import bpy
import numpy as np

from blocktools.blender.levels import canvas
from blocktools.blender.workspace import catching_up, state

from . import viewport
from .levels import level_path


def text(name, content):
    made = bpy.data.texts.new(name)
    made.from_string(content)
    return made


def panel_level():
    return bpy.context.scene.blocktools_active_level


def settings():
    return panel_level().blocktools_level_settings


def add_level(name, content):
    """A new level with no light, and another text chosen in its field."""
    bpy.ops.blocktools.new_level()
    unused = settings().text
    settings().text = text(name, content)
    settings().light = False
    bpy.data.texts.remove(unused)
    return panel_level()


def stroke(tag, *cells, turn=0):
    """An empty tag erases."""
    held = canvas.begin_stroke(bpy.context)
    held.drawing.put(np.array(cells), tag, turn) if tag else held.drawing.erase(np.array(cells))
    canvas.show_stroke(bpy.context, held)
    canvas.finish_stroke(bpy.context, held)


def wait():
    """Does what the timers would, which Blender does not run without a window."""
    bpy.context.view_layer.update()
    if bpy.app.timers.is_registered(catching_up._come_to_rest):
        catching_up._come_to_rest()
        bpy.app.timers.unregister(catching_up._come_to_rest)
    catching_up._look()


def codes():
    return [finding.code for finding in state.findings]


def assert_shown_as_exported(kit="kit"):
    """The viewport is looked at first, so that the export cannot put it right."""
    level = panel_level()
    seen = viewport.shown(level)
    with viewport.unlit():
        bpy.ops.blocktools.export_level()
    assert seen
    assert viewport.differences(seen, viewport.exported(level_path("glb", level.blocktools_level_name, kit))) == []
