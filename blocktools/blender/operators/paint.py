"""Putting a tile on faces of any mesh."""

from typing import Any

import bmesh
import numpy as np
from bmesh.types import BMesh
from bpy.types import Material, Object

from ...blocks.meshing import choice, tile_uvs
from ...kit.block import Face
from ...kit.findings import counted, refusal
from ...kit.origins import ORIGINS
from ...kit.shapes import tile_spots
from .. import fields
from ..active import active_kit, active_settings
from ..edit.atlas import kit_tiles
from ..edit.materials import atlas_materials
from ..state import state_of
from ..stubs import Context, mesh_of
from .base import Action


class PaintTile(Action):
    """Show the chosen tile on each selected face, upright as on a block"""

    bl_idname = "blocktools.paint_tile"
    bl_label = "Paint Tile"

    tile = fields.text("Tile", "The tile, in place of the panel's", options={"HIDDEN", "SKIP_SAVE"})
    rotate = fields.choice("Rotate", "Clockwise", items=[(str(n), f"{n}°", "") for n in (0, 90, 180, 270)])
    flip = fields.switch("Flip", "Mirror the tile left to right")
    stretch = fields.switch("Whole Tile", "Fit the whole tile on a face smaller than a unit, instead of cropping it")

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if context.mode != "EDIT_MESH":
            return "Select faces in Edit Mode first"
        if not active_settings(context).image:
            return "The kit has no atlas: choose one as the source, and press Reload Atlas"
        return None if any(obj.data.total_face_sel for obj in context.objects_in_mode) else "Select faces first"

    def run(self, context: Context) -> str:
        kit, style = active_kit(context), active_settings(context).style
        tiles = kit_tiles(kit)
        name = self.tile or state_of(context).paint_tile or tiles.names[0]
        try:
            chosen = np.array(choice(Face(name, int(self.rotate), "x" if self.flip else ""), tiles))
        except LookupError as error:
            raise refusal("unknown-tile", self.bl_label, *error.args) from None
        material, painted = atlas_materials(kit, {("auto", 0.0)})["auto", 0.0], 0
        for obj in (obj for obj in context.objects_in_mode_unique_data if obj.data.total_face_sel):
            mesh = bmesh.from_edit_mesh(obj.data)
            layer, slot = _rendered_uvs(obj, mesh), _slot_for(obj, material, len(mesh.faces))
            linear = np.array(obj.matrix_world.to_3x3())
            for face in (face for face in mesh.faces if face.select):
                points = np.array([loop.vert.co[:] for loop in face.loops]) @ linear.T
                normal = np.array(face.normal) @ np.linalg.pinv(linear)
                if not (length := np.linalg.norm(normal)):
                    continue
                spots = tile_spots(points / style.unit + ORIGINS[style.origin].in_cell, normal / length, self.stretch)
                for loop, uv in zip(face.loops, tile_uvs(spots, chosen, tiles).tolist()):
                    loop[layer].uv = uv
                face.material_index = slot
                painted += 1
            bmesh.update_edit_mesh(obj.data)
        return f"Painted {counted(painted, 'face')}"


def _rendered_uvs(obj: Object, mesh: BMesh) -> Any:
    name = next((layer.name for layer in mesh_of(obj).uv_layers if layer.active_render), None)
    return mesh.loops.layers.uv.get(name) if name else mesh.loops.layers.uv.verify()


def _slot_for(obj: Object, material: Material, faces: int) -> int:
    shown = [slot.material for slot in obj.material_slots]
    if material in shown:
        return shown.index(material)
    if not shown and mesh_of(obj).total_face_sel < faces:
        mesh_of(obj).materials.append(None)  # Or the other faces would show the atlas too.
    mesh_of(obj).materials.append(material)
    return len(mesh_of(obj).materials) - 1
