"""Putting a tile on faces of a mesh in Edit Mode, with pixels of one size."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import bmesh
import numpy as np
from bmesh.types import BMesh, BMFace
from bpy.types import Material, Object

from ...base.arrays import Array
from ...blocks.meshing import choice, tile_uvs
from ...kit.block import Face
from ...kit.findings import refusal
from ...kit.origins import ORIGINS
from ...kit.packing import tiles_under
from ...kit.shapes import tile_axes, tile_spots
from ..data.properties import Holder, settings_of
from ..data.stubs import mesh_of
from .atlas import kit_tiles
from .materials import atlas_materials

_SLACK = 1e-4  # Of a tile.
_MOST_TILES = 10_000  # On one face.


class Painter:
    """Raises InputError."""

    def __init__(self, kit: Holder, tile: Face) -> None:
        self.tiles, self.style = kit_tiles(kit), settings_of(kit).style
        try:
            self.chosen = np.array(choice(tile, self.tiles))
        except LookupError as error:
            raise refusal("unknown-tile", "Paint Tile", *error.args) from None
        self.material = atlas_materials(kit, {("auto", 0.0)})["auto", 0.0]

    def paint(self, obj: Object, faces: Sequence[BMFace], stretch: bool = False) -> list[BMFace]:
        """A face that is longer than a tile is cut at the tiles' borders. Returns the faces that there are then."""
        mesh, linear = bmesh.from_edit_mesh(mesh_of(obj)), np.array(obj.matrix_world.to_3x3()) / self.style.unit
        in_cell, back, painted = np.array(ORIGINS[self.style.origin].in_cell), np.linalg.pinv(linear), []
        facing = [
            (face, normal / length) for face in faces if (length := np.linalg.norm(normal := face.normal[:] @ back))
        ]
        for face, normal in facing:
            spans = np.ptp(_points(face) @ linear.T @ tile_axes(normal).T, axis=0)
            if not stretch and np.prod(spans + 1) > _MOST_TILES:
                cause = f"A face would be cut into over {_MOST_TILES:,} tiles."
                raise refusal("too-large", obj.name, cause, "Check the kit's unit, and the object's scale.")
        layer, slot = _rendered_uvs(obj, mesh), _slot_for(obj, self.material, len(faces) < len(mesh.faces))
        for face, normal in facing:
            axes, points = tile_axes(normal), _points(face) @ linear.T + in_cell
            spots, is_aligned = points @ axes.T, np.abs(normal).max() > 0.999
            is_long = (np.ptp(spots, axis=0) > 1 + _SLACK) & (not stretch)
            # A long side follows the grid if the face does. A short one crops the tile as on a block.
            start = np.where(is_long, 0 if is_aligned else spots.min(axis=0), _cropping_start(spots, is_aligned))
            to_tile, shift = axes @ linear, axes @ in_cell - start
            for part in _cut(mesh, face, to_tile[is_long], shift[is_long]):
                own = _points(part) @ to_tile.T + shift
                own = tile_spots(points, normal, stretch) if stretch else (own - np.floor(own.mean(axis=0))).clip(0, 1)
                for loop, uv in zip(part.loops, tile_uvs(own, self.chosen, self.tiles).tolist()):
                    loop[layer].uv = uv
                part.material_index = slot
                painted.append(part)
        bmesh.update_edit_mesh(mesh_of(obj))
        return painted


def tile_on(kit: Holder, obj: Object, face: BMFace) -> str | None:
    """The name of the tile that the face shows."""
    layer, tiles = _rendered_uvs(obj, bmesh.from_edit_mesh(mesh_of(obj))), kit_tiles(kit)
    uvs = np.array([loop[layer].uv[:] for loop in face.loops]) * (1, -1) + (0, 1)
    (index,) = tiles_under(tiles.rects, np.array(tiles.size), uvs.min(axis=0)[None], uvs.max(axis=0)[None]).tolist()
    return str(tiles.names[index]) if 0 <= index < len(tiles.drawn) else None


def _points(face: BMFace) -> Array:
    return np.array([loop.vert.co[:] for loop in face.loops])


def _cropping_start(spots: Array, is_aligned: bool) -> Array:
    low, cell = spots.min(axis=0), np.floor(spots.min(axis=0) + _SLACK)
    return np.asarray(np.where(is_aligned & (spots.max(axis=0) - cell <= 1 + _SLACK), cell, low))


def _cut(mesh: BMesh, face: BMFace, gradients: Array, shifts: Array) -> list[BMFace]:
    """Wherever a point times a gradient, plus its shift, is a whole number."""
    parts, is_selected = [face], face.select
    for gradient, shift in zip(gradients, shifts):
        values = np.concatenate([_points(part) for part in parts]) @ gradient + shift
        for border in range(ceil(values.min() + _SLACK), ceil(values.max() - _SLACK)):
            edges, corners = (
                list(dict.fromkeys(each for part in parts for each in getattr(part, kind)))
                for kind in ("edges", "verts")
            )
            plane = {
                "plane_co": (gradient * (border - shift) / (gradient @ gradient)).tolist(),
                "plane_no": gradient.tolist(),
            }
            operators: Any = bmesh.ops
            made = operators.bisect_plane(mesh, geom=[*parts, *edges, *corners], dist=1e-6, **plane)["geom"]
            parts = [each for each in made if isinstance(each, BMFace)]
    for part in parts if is_selected else ():
        part.select_set(True)
    return parts


def _rendered_uvs(obj: Object, mesh: BMesh) -> Any:
    name = next((layer.name for layer in mesh_of(obj).uv_layers if layer.active_render), None)
    return mesh.loops.layers.uv.get(name) if name else mesh.loops.layers.uv.verify()


def _slot_for(obj: Object, material: Material, has_other_faces: bool) -> int:
    shown = [slot.material for slot in obj.material_slots]
    if material in shown:
        return shown.index(material)
    if not shown and has_other_faces:
        mesh_of(obj).materials.append(None)  # Or they would show the atlas too.
    mesh_of(obj).materials.append(material)
    return len(mesh_of(obj).materials) - 1
