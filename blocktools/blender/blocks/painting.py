"""Putting a tile on faces of a mesh in Edit Mode, with pixels of one size."""

from collections.abc import Iterator, Sequence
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
from ...kit.shapes import tile_axes, tile_spots
from ...kit.tile_lookup import tiles_under
from ..data.properties import Holder, settings_of
from ..data.stubs import mesh_of
from .atlas import kit_tiles
from .materials import atlas_materials

_SLACK = 1e-4  # Of a tile.
_MOST_TILES = 10_000  # On one face.


class Painter:
    """Paints one tile of a kit's atlas. It raises InputError if that is not there."""

    def __init__(self, kit: Holder, tile: Face) -> None:
        self.tiles = kit_tiles(kit)
        self.style = settings_of(kit).style
        try:
            self.chosen = np.array(choice(tile, self.tiles))
        except LookupError as error:
            raise refusal("unknown-tile", "Paint Tile", *error.args) from None
        self.material = atlas_materials(kit, {("auto", 0.0)})["auto", 0.0]

    def paint(self, obj: Object, faces: Sequence[BMFace], stretch: bool = False) -> list[BMFace]:
        """Paint the faces, and return those that there are then: one longer than a tile is cut at its borders."""
        mesh = bmesh.from_edit_mesh(mesh_of(obj))
        to_cells = np.array(obj.matrix_world.to_3x3()) / self.style.unit
        normals = _normals_of(faces, to_cells)
        if not stretch:
            _check_sizes(normals, to_cells, obj.name)

        layer = _rendered_uvs(obj, mesh)
        slot = _slot_for(obj, self.material, has_other_faces=len(faces) < len(mesh.faces))
        painted = []
        for face, normal in normals:
            for part, spots in self._parts_of(mesh, face, normal, to_cells, stretch):
                for loop, uv in zip(part.loops, tile_uvs(spots, self.chosen, self.tiles).tolist()):
                    loop[layer].uv = uv
                part.material_index = slot
                painted.append(part)
        bmesh.update_edit_mesh(mesh_of(obj))
        return painted

    def _parts_of(
        self, mesh: BMesh, face: BMFace, normal: Array, to_cells: Array, stretch: bool
    ) -> Iterator[tuple[BMFace, Array]]:
        """Cut the face into parts of one tile at most, and yield each with where its corners lie on that tile."""
        in_cell = np.array(ORIGINS[self.style.origin].in_cell)
        points = _points(face) @ to_cells.T + in_cell
        if stretch:
            yield face, tile_spots(points, normal, stretch=True)
            return
        axes = tile_axes(normal)
        spots = points @ axes.T
        is_aligned = np.abs(normal).max() > 0.999
        is_long = np.ptp(spots, axis=0) > 1 + _SLACK
        # A long side follows the grid if the face does. A short one crops the tile as on a block.
        start = np.where(is_long, 0 if is_aligned else spots.min(axis=0), _cropping_start(spots, is_aligned))
        to_tile = axes @ to_cells
        shift = axes @ in_cell - start
        for part in _cut(mesh, face, to_tile[is_long], shift[is_long]):
            own = _points(part) @ to_tile.T + shift
            yield part, (own - np.floor(own.mean(axis=0))).clip(0, 1)


def tile_on(kit: Holder, obj: Object, face: BMFace) -> str | None:
    """Return the name of the tile that the face shows."""
    layer = _rendered_uvs(obj, bmesh.from_edit_mesh(mesh_of(obj)))
    tiles = kit_tiles(kit)
    uvs = np.array([loop[layer].uv[:] for loop in face.loops]) * (1, -1) + (0, 1)
    (index,) = tiles_under(tiles.rects, np.array(tiles.size), uvs.min(axis=0)[None], uvs.max(axis=0)[None]).tolist()
    return str(tiles.names[index]) if 0 <= index < len(tiles.drawn) else None


def _normals_of(faces: Sequence[BMFace], to_cells: Array) -> list[tuple[BMFace, Array]]:
    """Return each face that has an area, with its normal in the world."""
    back = np.linalg.pinv(to_cells)
    normals = ((face, face.normal[:] @ back) for face in faces)
    return [(face, normal / np.linalg.norm(normal)) for face, normal in normals if np.linalg.norm(normal)]


def _check_sizes(normals: list[tuple[BMFace, Array]], to_cells: Array, place: str) -> None:
    for face, normal in normals:
        spans = np.ptp(_points(face) @ to_cells.T @ tile_axes(normal).T, axis=0)
        if np.prod(spans + 1) > _MOST_TILES:
            cause = f"A face would be cut into over {_MOST_TILES:,} tiles."
            raise refusal("too-large", place, cause, "Check the kit's unit, and the object's scale.")


def _points(face: BMFace) -> Array:
    return np.array([loop.vert.co[:] for loop in face.loops])


def _cropping_start(spots: Array, is_aligned: bool) -> Array:
    """Return where a tile starts that is cropped to these spots: on the grid if they lie in one of its cells."""
    low = spots.min(axis=0)
    cell = np.floor(spots.min(axis=0) + _SLACK)
    return np.asarray(np.where(is_aligned & (spots.max(axis=0) - cell <= 1 + _SLACK), cell, low))


def _cut(mesh: BMesh, face: BMFace, gradients: Array, shifts: Array) -> list[BMFace]:
    """Cut the face wherever a point times a gradient, plus its shift, is a whole number."""
    operators: Any = bmesh.ops
    was_selected = face.select
    parts = [face]
    for gradient, shift in zip(gradients, shifts):
        values = np.concatenate([_points(part) for part in parts]) @ gradient + shift
        for border in range(ceil(values.min() + _SLACK), ceil(values.max() - _SLACK)):
            edges = dict.fromkeys(edge for part in parts for edge in part.edges)
            corners = dict.fromkeys(corner for part in parts for corner in part.verts)
            on_plane = gradient * (border - shift) / (gradient @ gradient)
            made = operators.bisect_plane(
                mesh, geom=[*parts, *edges, *corners], dist=1e-6, plane_co=on_plane.tolist(), plane_no=gradient.tolist()
            )
            parts = [each for each in made["geom"] if isinstance(each, BMFace)]
    if was_selected:
        for part in parts:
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
