"""The panel's level as the brush sees it. A canvas holds no data-block, so a stroke may keep one between its events."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Collection
from mathutils import Matrix

from ...base.arrays import Array, moves
from ...kit.findings import InputError
from ...levels import level_text
from ...levels.editing.drawing import Drawing
from ...levels.editing.surfaces import Surfaces
from ..data.properties import level_settings
from ..data.stubs import Context
from ..read.active import active_kit
from ..read.families import world_of
from . import reading as readings
from . import view
from .following_pieces import words_of
from .following_props import objects_have_changed, show_props, text_has_changed
from .list_editing import add_empty_level, is_in_sight, switch_to
from .listed import active_level, chosen_level, name_of, object_of
from .new_levels import empty_level, origin_for
from .points import NO_POINTS
from .reading import Reading, reading_of
from .sources import Reader, can_rewrite, content_of, move_to_new_text, note_files, noted_files, rewrite
from .stock import Stock, stock_of
from .updating import show, update


@dataclass(frozen=True)
class Canvas:
    stock: Stock
    reading: Reading
    drawing: Drawing
    world: Array  # (4, 4): from the level's own space.

    @property
    def from_cells(self) -> Array:
        """The (4, 4) matrix from the space of cells to the world."""
        return np.asarray(self.world @ moves(self.drawing.corner, np.diag(self.drawing.size)))

    @property
    def surfaces(self) -> Surfaces:
        if self.reading.surfaces is None:
            self.reading.surfaces = Surfaces(self.reading.layout, self.stock.kit)
        return self.reading.surfaces

    def to_world(self, point: Array) -> Array:
        return np.asarray(self.from_cells[:3] @ (*point, 1))


def canvas_of(context: Context) -> Canvas:
    """Return the canvas of the panel's level, or of the one that a stroke would start. This only reads.

    Raise InputError if the level cannot be drawn on.
    """
    kit = active_kit(context)
    stock = stock_of(kit)
    level = active_level(context, kit)
    reading = reading_of(level) if level else Reading(palette=stock.palette, points=NO_POINTS)
    if reading.points is None or (reading.layout and reading.points is NO_POINTS):
        raise InputError(reading.problem)
    if reading.drawing is None:
        written = reading.level or empty_level(name_of(level) if level else "level")
        reading.drawing = Drawing(written, stock.kit.unit, stock.kit.origin)
    drawing = reading.drawing
    drawing.forms = stock.forms(drawing.size, drawing.level.origin or stock.kit.origin)
    if level and (obj := object_of(level)):
        world = world_of(obj)
    else:
        world = Matrix.Translation(level.instance_offset if level else origin_for(kit))
    return Canvas(stock, reading, drawing, np.array(world))


def level_to_draw_on(context: Context) -> Collection:
    """Return the panel's level, in sight. The kit gets one if it has none. Call it inside an undo step."""
    kit = active_kit(context)
    level = active_level(context, kit) or add_empty_level(context, kit)
    if level != chosen_level(context) or not is_in_sight(context, level):
        switch_to(context, level)
    if object_of(level) is None:
        update(level)
    return level


def begin_stroke(context: Context) -> Canvas:
    """Return a canvas that is the stroke's alone, since it will differ from the level's text.

    It may raise InputError.
    """
    level = level_to_draw_on(context)
    reading = reading_of(level)
    has_moved_props = reading.points is not None and objects_have_changed(level, reading.level)
    if has_moved_props or noted_files(level_settings(level)) != reading.reader.files:
        # It was edited elsewhere. Undoing the stroke must lead back to that edit, which so needs a step of its own.
        update(level)
        bpy.ops.ed.undo_push(message="Update Level")
    canvas = canvas_of(context)
    readings.drop(level)
    canvas.reading.level = canvas.drawing.level
    return canvas


def show_stroke(context: Context, canvas: Canvas) -> None:
    """Show the canvas as the stroke has left it so far. It may raise InputError."""
    level = level_to_draw_on(context)
    reading = canvas.reading
    reading.lay_out(canvas.stock)
    assert reading.points is not None
    if not view.move_points(level, reading.points):
        show(level, reading)
    elif text_has_changed(level, reading.level):
        show_props(level, reading.level, reading.palette)


def finish_stroke(context: Context, canvas: Canvas) -> str | None:
    """Write the level, and return a message if that went to a new text. It may raise InputError."""
    level = level_to_draw_on(context)
    reading = canvas.reading
    drawn = canvas.drawing.level
    settings = level_settings(level)
    message = None
    if can_rewrite(settings, drawn):
        rewrite(settings, level_text(drawn))
    else:
        had_a_source = content_of(settings) is not None
        move_to_new_text(settings, f"{drawn.name}.toml", level_text(drawn))
        assert settings.text is not None
        message = f"The level is now the text {settings.text.name}" + (". The original stays" if had_a_source else "")
        drawn.inputs = frozenset()
    reading.reader = Reader.after_writing(settings)
    note_files(settings, reading.reader)
    if set(settings.used_pieces.keys()) != words_of(drawn, reading.palette):
        show(level, reading)
    readings.keep(level, reading, canvas.stock)
    if reading.problem:  # The stroke may have erased the missing piece that it names.
        readings.drop(level)
    return message


def give_up_stroke(context: Context) -> None:
    """Show the level from its text again, which the stroke has not changed."""
    update(level_to_draw_on(context))
