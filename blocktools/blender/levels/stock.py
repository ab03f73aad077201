"""The pieces that a level in the scene can show."""

from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object

from ...kit import naming
from ...kit.box_fitting import box_triangles
from ...kit.findings import refusal, stop_on_errors
from ...kit.model import Kit
from ...kit.origins import ORIGINS
from ...kit.references import settle_joins
from ...kit.tagging import check_names
from ...levels.palette import Palette
from ..active import lock_of
from ..edit.playing import mark_frames
from ..edit.tile_uvs import set_uvs
from ..properties import Holder, settings_of
from ..read.families import Family
from ..read.images import tiles_of
from ..read.kits import kit_name, read_kit
from ..stubs import mesh_of
from .sources import pieces_by_tag


@dataclass(frozen=True)
class Stock:
    holder: Holder
    kit: Kit
    palette: Palette
    families: dict[str, Family]  # By tag.
    missing: frozenset[str] = frozenset()  # Tags that the level has and the kit has not.

    @classmethod
    def of(cls, holder: Holder) -> "Stock":
        families, lock = pieces_by_tag(holder), lock_of(holder)
        if not families:
            raise refusal(
                "empty-kit", kit_name(holder), "The kit has no pieces with tags.", "Check it, and apply the fixes."
            )
        kit, unjoined = settle_joins(check_names(read_kit(holder, with_materials=False), lock)[0])
        stop_on_errors(unjoined)
        return cls(holder, kit, Palette.of(kit, lock), families)

    def with_stand_ins(self, tags: set[str]) -> "Stock":
        missing = frozenset(filter(naming.TAG.fullmatch, tags - set(self.palette)))
        names = {**self.palette.names, **dict.fromkeys(missing, "")}
        return replace(self, palette=replace(self.palette, names=names), missing=missing)

    def _stand_in(self) -> Object:
        obj = _hidden_object(f".{kit_name(self.holder)[:40]} missing")
        middle = self.kit.unit * ORIGINS[self.kit.origin].to_center[None]
        points, triangles = box_triangles(middle - 0.3 * self.kit.unit, middle + 0.3 * self.kit.unit)
        mesh_of(obj).from_pydata(points.tolist(), [], triangles.tolist())
        return obj

    def objects(self, tag: str) -> list[Object]:
        """The first gives the origin. A fence's corner has no object in the kit, so it gets one outside the scene."""
        if tag in self.families:
            return self.families[tag].members
        if tag in self.missing:
            return [self._stand_in()]
        index, piece = next((index, piece) for index, piece in enumerate(self.kit.pieces) if piece.tag == tag)
        assert piece.made_for
        post = next(family.head for family in self.families.values() if family.source == piece.made_for[0])
        obj = _hidden_object(f".{kit_name(self.holder)[:40]} {tag.lower()}")
        shape, mesh = self.kit.geometry.take(np.array([index])), mesh_of(obj)
        mesh.from_pydata(shape.points.tolist(), [], shape.corner_points[shape.triangles].tolist())
        set_uvs(mesh, mesh.uv_layers.new(name="UVMap").name, shape.uvs[shape.triangles])
        mesh.materials.clear()
        mesh.materials.append(post.active_material)
        if image := settings_of(self.holder).image:
            mark_frames(mesh, tiles_of(image))
        return [obj]


def _hidden_object(name: str) -> Object:
    """Outside the scene, with an empty mesh."""
    obj = bpy.data.objects.get(name) or bpy.data.objects.new(name, bpy.data.meshes.new(name))
    mesh_of(obj).clear_geometry()
    return obj
