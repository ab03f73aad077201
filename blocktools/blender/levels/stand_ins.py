"""Objects outside the scene, for what a level shows and its kit has no object of.

These are the corners and ends of a fence, a small cube for a tag that the kit lacks, and a marker's arrow.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Material, Object

from ...base.arrays import Array
from ...blocks.scene_plan import checksum
from ...collision.exact_boxes import box_triangles
from ...kit.origins import ORIGINS
from ...tiles.places import Tiles
from ..blocks.tile_animation import mark_frames
from ..blocks.tile_uvs import set_uvs
from ..data.changes import VIEW
from ..data.stubs import custom, mesh_of
from ..read.families import Family
from .stock import Stock

# In units: a pole, and on the ground an arrow to the front.
_ARROW = np.array([(0, 0, 0.8), (0, 0, 0), (0, -0.45, 0), (-0.15, -0.25, 0), (0.15, -0.25, 0)])
_ARROW_EDGES = np.array([(0, 1), (1, 2), (2, 3), (2, 4)])


@dataclass(frozen=True)
class StandIn:
    points: Array  # (n, 3)
    parts: Array  # (n, 3) triangles, or (n, 2) edges
    uvs: Array | None = None  # (triangles, 3, 2)
    material: Material | None = None

    @classmethod
    def for_tag(cls, tag: str, stock: Stock, families: Mapping[str, Family]) -> "StandIn":
        """Return what stands in for the tag. An empty one is a marker's."""
        unit = stock.kit.unit
        piece = stock.piece(tag)
        if not tag:
            return cls(_ARROW * unit, _ARROW_EDGES)
        if piece and piece.made_for and (post := families.get(piece.made_for.whole)):
            shape = stock.shape(tag)
            triangles = shape.corner_points[shape.triangles]
            material = next((obj.active_material for obj in post.members if obj.active_material), None)
            return cls(shape.points, triangles, shape.uvs[shape.triangles], material)
        middle = unit * ORIGINS[stock.kit.origin].to_center[None]
        return cls(*box_triangles(middle - 0.3 * unit, middle + 0.3 * unit))

    @property
    def stamp(self) -> str:
        uvs = np.zeros(0) if self.uvs is None else self.uvs
        return checksum(self.points.astype(np.float32), self.parts.astype(np.int32), uvs.astype(np.float32))

    def is_shown_by(self, obj: Object | None) -> bool:
        return obj is not None and custom(obj).get(VIEW) == self.stamp and obj.active_material == self.material

    def make(self, name: str, tiles: Tiles | None) -> Object:
        obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        mesh = mesh_of(obj)
        obj[VIEW] = mesh[VIEW] = self.stamp
        if self.parts.shape[1] == 2:
            mesh.from_pydata(self.points.tolist(), self.parts.tolist(), [])
        else:
            mesh.from_pydata(self.points.tolist(), [], self.parts.tolist())
        if self.uvs is not None:
            set_uvs(mesh, mesh.uv_layers.new(name="UVMap").name, self.uvs)
            mesh.materials.append(self.material)
            if tiles:
                mark_frames(mesh, tiles)
        return obj


def is_stand_in(obj: Object) -> bool:
    return isinstance(custom(obj).get(VIEW), str)
