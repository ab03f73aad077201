"""Making a piece's collision grid."""

from typing import Any

import bpy
from bpy.types import Event

from ...kit.collision_grids import BLOCKED
from ...kit.grid_slicing import slice_grid
from ..data.stubs import Context, Result, marks
from ..materials.library import Library
from ..read.active import active_settings
from ..read.families import Family, find_families
from ..read.parts import read_shown
from .base import Action


def active_piece(context: Context) -> Family | None:
    """Return the piece of which the active object is the head, a part or the collider."""
    if (obj := context.active_object) is None:
        return None
    top = obj
    while top.parent:
        top = top.parent
    family = next((each for each in find_families([top, *top.children_recursive]) if obj in each.members), None)
    return family and (family.parent or family)


class GenerateGrid(Action):
    """Cut the active piece at the height, and write where it is solid into the text of its collision grid"""

    bl_idname = "blocktools.generate_grid"
    bl_label = "Generate Grid"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        piece = active_piece(context)
        if piece is None:
            return "Select a piece first"
        return "The piece is linked from another file" if piece.head.library else None

    def invoke(self, context: Context, event: Event) -> Result:
        piece = active_piece(context)
        if not (piece and (text := marks(piece.head).blocktools_grid) and text.as_string().strip()):
            return self.execute(context)
        message = f"This replaces what the text {text.name} holds."
        return self.confirm(context, event, message=message, confirm_text="Generate")

    def run(self, context: Context) -> str:
        piece = active_piece(context)
        settings = active_settings(context)
        assert piece is not None
        shape = read_shown([piece], Library()).geometry
        triangles = shape.points[shape.corner_points[shape.triangles]]
        rows = slice_grid(triangles, settings.grid_height, settings.grid_cell, piece.source)
        # A new text each time, since other pieces may share the old one.
        old = marks(piece.head).blocktools_grid
        name = f"{piece.head.name}.grid"
        marks(piece.head).blocktools_grid = text = bpy.data.texts.new(name)
        text.from_string("\n".join(rows) + "\n")
        if old and old.name == name and not any(isinstance(user, bpy.types.Object) for user in _users(old)):
            bpy.data.texts.remove(old)
            text.name = name
        if context.area:
            context.area.tag_redraw()
        return f"{text.name}: {len(rows[0])} x {len(rows)} cells, {''.join(rows).count(BLOCKED):,} blocked"


def _users(text: Any) -> Any:
    data: Any = bpy.data
    return data.user_map(subset=[text])[text]
