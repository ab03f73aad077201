"""The tile brush's operators."""

from typing import Any

import bmesh
import bpy
import numpy as np
from bmesh.types import BMFace
from bpy.types import Event, Object
from mathutils.bvhtree import BVHTree

from ...base.arrays import Array
from ...kit.findings import InputError
from ..blocks.atlas import kit_tiles
from ..blocks.painting import Painter, tile_on
from ..data import fields
from ..data.stubs import Context, Result
from ..operators.base import Action
from ..read.active import active_kit, active_settings
from ..workspace.mouse import mouse_of, spots_between
from ..workspace.state import state_of
from .pointing import ray
from .settings import brush_face, brush_of

_STEP = 8  # Pixels between the places that a stroke tries.


class _Surfaces:
    """The faces of the meshes in Edit Mode, as they are now. It knows their objects only by name."""

    def __init__(self, context: Context) -> None:
        self.meshes = {obj.name: bmesh.from_edit_mesh(obj.data) for obj in context.objects_in_mode_unique_data}
        trees: Any = BVHTree
        self.trees = {name: trees.FromBMesh(mesh) for name, mesh in self.meshes.items()}

    def under(self, context: Context, spot: Array) -> tuple[Object, BMFace] | None:
        hits = []
        for obj in context.objects_in_mode_unique_data:
            mesh = self.meshes[obj.name]
            start, direction = ray(context, spot, np.array(obj.matrix_world))
            _, _, index, distance = self.trees[obj.name].ray_cast(start.tolist(), direction.tolist())
            mesh.faces.ensure_lookup_table()
            if index is not None and not mesh.faces[index].hide:
                hits.append((distance / np.linalg.norm(direction), obj, mesh.faces[index]))
        return min(hits, key=lambda hit: hit[0])[1:] if hits else None


class _OnFaces(Action):
    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if context.mode != "EDIT_MESH":
            return "Switch to Edit Mode first"
        return None if active_settings(context).image else "The kit has no atlas: choose one, and press Reload Atlas"


class AdjustTile(_OnFaces):
    """Turn or mirror the tile, or pick the one under the mouse"""

    bl_idname = "blocktools.adjust_tile"
    bl_label = "Adjust Tile"
    bl_options = {"INTERNAL"}

    how = fields.choice("How", "", items=[(each, each.title(), "") for each in ("TURN", "MIRROR", "PICK")])

    def invoke(self, context: Context, event: Event) -> Result:
        brush = brush_of(context)
        brush.tile_turn = (brush.tile_turn + (self.how == "TURN")) % 4
        brush.tile_mirror ^= self.how == "MIRROR"
        surfaces = _Surfaces(context) if self.how == "PICK" else None  # Its faces last only as long as it does.
        if surfaces and (hit := surfaces.under(context, mouse_of(event))):
            state_of(context).paint_tile = tile_on(active_kit(context), *hit) or state_of(context).paint_tile
        context.area.tag_redraw()
        return {"FINISHED"}


class PaintStroke(_OnFaces):
    """Paint the tile on each face that the mouse passes"""

    bl_idname = "blocktools.paint_stroke"
    bl_label = "Paint Tiles"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        self.surfaces = _Surfaces(context)
        self.painted = set[BMFace]()
        self.spot = mouse_of(event)
        context.window_manager.modal_handler_add(self)
        return self.modal(context, event)

    def modal(self, context: Context, event: Event) -> Result:
        if event.type in ("ESC", "RIGHTMOUSE") and self.painted:
            bpy.app.timers.register(_undo)  # Once this stroke is an undo step.
        if (event.type, event.value) == ("LEFTMOUSE", "RELEASE") or event.type in ("ESC", "RIGHTMOUSE"):
            return {"FINISHED" if self.painted else "CANCELLED"}
        before = self.spot
        self.spot = mouse_of(event)
        try:
            for spot in spots_between(before, self.spot, _STEP):
                self._paint(context, spot)
        except InputError as error:
            self.failed(context, error)
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def _paint(self, context: Context, spot: Array) -> None:
        if (hit := self.surfaces.under(context, spot)) and hit[1] not in self.painted:
            kit = active_kit(context)
            parts = Painter(kit, brush_face(context, kit_tiles(kit))).paint(hit[0], [hit[1]])
            self.painted.update(parts)
            self.surfaces = _Surfaces(context) if len(parts) > 1 else self.surfaces


def _undo() -> None:
    bpy.ops.ed.undo()
