"""Keeping faces on their tiles when the atlas grows or is laid out anew."""

from collections.abc import Collection

import bpy
import numpy as np
from bpy.types import Material, Mesh

from ...base.arrays import Array, run_bounds, spread, starts_of
from ...kit.tile_lookup import tiles_under
from ...tiles.places import Tiles
from ..data.stubs import items_of
from ..read.meshes import values_of


def set_uvs(mesh: Mesh, layer: str, uvs: Array) -> None:
    """Set UVs as an attribute.

    Through `uv_layers`, Blender 4 would write into an array that the mesh's copies share.
    """
    items_of(mesh.attributes[layer]).foreach_set("vector", uvs.ravel())


def has_moved(old: Tiles, new: Tiles) -> bool:
    """Tell whether UVs on the old tiles must move to show the same. Another grid on the same image moves no pixel."""
    are_plain_grids = old.is_grid and old.drawn == old.names and new.drawn == new.names
    is_alike = are_plain_grids or (old.names == new.names and np.array_equal(old.rects, new.rects))
    return old.size != new.size or not is_alike


def follow_tiles(materials: Collection[Material], old: Tiles, new: Tiles, skipped: Collection[Mesh]) -> None:
    """Move the UVs of every face that shows one of the materials from the old tiles to the new."""
    index_of = {name: index for index, name in enumerate(new.names)}
    successors = np.array([*(index_of.get(name, -1) for name in old.names), -1])
    for mesh in bpy.data.meshes:
        slots = [index for index, material in enumerate(mesh.materials) if material in materials]
        layer = next((each for each in mesh.uv_layers if each.active_render), None)
        if slots and layer and mesh.polygons and not mesh.library and mesh not in skipped:
            starts = starts_of(values_of(mesh.polygons, "loop_total", np.uintc))
            on_atlas = spread(np.isin(values_of(mesh.polygons, "material_index", np.uintc), slots), starts)
            uvs = values_of(layer.uv, "vector", np.float32, 2)
            uvs[on_atlas] = _moved(uvs, starts, old, new, successors)[on_atlas]
            set_uvs(mesh, layer.name, uvs)
            mesh.update()


def _moved(uvs: Array, starts: Array, old: Tiles, new: Tiles, successors: Array) -> Array:
    """Return the new UVs.

    A face on one tile goes with it, and any other keeps its pixels, counted from the top left.
    """
    downwards = uvs * (1, -1) + (0, 1)
    before = spread(tiles_under(old.rects, np.array(old.size), *run_bounds(downwards, starts)), starts)
    after = successors[before]
    pixels = downwards * old.size
    source = old.rects[before]
    target = new.rects[after]
    on_tile = (pixels - source[:, :2]) * target[:, 2:] / source[:, 2:] + target[:, :2]
    return np.asarray(np.where(after[:, None] >= 0, on_tile, pixels) / new.size * (1, -1) + (0, 1))
