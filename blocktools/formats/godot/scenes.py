"""A level as a scene: GridMaps that can be painted further, or its baked model if it is lit or on a track."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, moves
from ...kit.findings import refusal
from ...mesh import axes
from ...mesh.orientations import index_in, quarter_turns
from ..common.output import Output
from ..common.scene import Cells, PlacedMeshes, Scene
from ..common.welded_kit import Entry
from . import library
from .furniture import add_furniture
from .meshes import MeshWriter, concave_shapes
from .text import Code, Document, call, transform
from .tree import Tree, metadata

_TILTS = [
    *(quarter_turns(0, count) for count in range(4)),
    quarter_turns(1, 1),
    quarter_turns(2, 2) @ quarter_turns(1, 3),
]
_ORIENTATIONS = np.array([quarter_turns(2, turns) @ tilt for tilt in _TILTS for turns in range(4)])  # A GridMap's.
_FARTHEST = 2**15 - 1


def level_scene(scene: Scene) -> Output:
    document = Document()
    tree = Tree(scene.name, metadata(scene.properties or None))
    if scene.cells and not scene.is_lit:
        _add_grid_maps(document, tree, scene, scene.cells)
        if scene.see_through_masses.any():  # A GridMap would show the faces inside a lake.
            _add_meshes(document, tree, scene, scene.see_through_masses)
    else:
        _add_meshes(document, tree, scene, None)
        _add_collision(document, tree, scene)
    add_furniture(scene, document, tree)
    return document.finish(f"{scene.stem}.tscn", "gd_scene", tree.text)


def _add_grid_maps(document: Document, tree: Tree, scene: Scene, cells: Cells) -> None:
    """Add the level's GridMaps. A cell holds one item, so pieces that share cells or lie off the grid need more."""
    size = cells.size[[0, 2, 1]]
    for key, parts in _cells_by_map(scene, cells).items():
        numbers = ", ".join(map(str, np.vstack(parts).ravel().tolist()))
        values = {
            "transform": transform(moves(axes.to_gltf(np.array(key.first_centre)) - size / 2)),
            "visible": None if key.is_shown else False,
            "mesh_library": document.external("MeshLibrary", library.file_name(scene.kit.name)),
            "cell_size": call("Vector3", size),
            "collision_layer": None if key.is_solid else 0,
            "data": Code(f'{{"cells": PackedInt32Array({numbers})}}'),
        }
        tree.add("GridMap", "GridMap", values, tree.group(key.layer))


class _MapKey(NamedTuple):
    """What the cells of one GridMap have in common."""

    first_centre: tuple[float, ...]  # Of its cell (0, 0, 0).
    is_solid: bool
    is_shown: bool  # If not, a mesh shows its cells.
    layer: str  # Its name.
    number: int  # Among the maps that are alike in these, and so would share cells.


def _cells_by_map(scene: Scene, cells: Cells) -> dict[_MapKey, list[Array]]:
    """Return each GridMap's cells as Godot stores them: three int32 for each, with its place, item and orientation."""
    heights = np.rint(cells.shifts[:, 2] / cells.size[2]).astype(int)
    if max(*cells.grid.shape[1:], np.abs(heights).max()) > _FARTHEST:
        raise refusal("too-large", scene.stem, f"A GridMap ends after {_FARTHEST:,} cells each way.", "Split it.")
    orientations = index_in(_ORIENTATIONS, axes.matrices_to_gltf(cells.matrices)[:, :3, :3])
    items = cells.ids + (orientations << 16)
    of_variants = (cells.matrices[:, :3] @ (*scene.kit.to_center, 1)).round(6)
    kinds, kind_of_variant = np.unique(
        np.column_stack([scene.see_through_masses, of_variants]), axis=0, return_inverse=True
    )

    maps = defaultdict(list)
    planes_so_far = Counter[tuple[Any, ...]]()
    planes = zip(cells.grid, heights.tolist(), cells.shifts, cells.solid.tolist(), scene.layer_names)
    for plane, height, shift, is_solid, layer in planes:
        lines, columns = np.nonzero(plane >= 0)
        variants = plane[lines, columns]
        rows = np.column_stack([columns | (height & 0xFFFF) << 16, lines, items[variants]]).astype(np.uint32)
        kind_of_cell = kind_of_variant.ravel()[variants]
        for kind in np.unique(kind_of_cell).tolist():
            first_centre = tuple((kinds[kind, 1:] + shift - (0, 0, height * cells.size[2])).round(6).tolist())
            alike = first_centre, is_solid, not kinds[kind, 0], layer
            maps[_MapKey(*alike, planes_so_far[alike, height])].append(rows[kind_of_cell == kind].view(np.int32))
            planes_so_far[alike, height] += 1
    return maps


def _add_meshes(document: Document, tree: Tree, scene: Scene, variants: Array | None) -> None:
    for layer in dict.fromkeys(scene.layer_names):
        if baked := scene.chunks(np.array([name == layer for name in scene.layer_names]), variants):
            meshes = MeshWriter(document, baked.kit, "level", "godot", stem=scene.name)
            for chunk, place in _chunks(baked):
                tree.add(
                    chunk.label, "MeshInstance3D", {"transform": place, "mesh": meshes.mesh(chunk)}, tree.group(layer)
                )


def _add_collision(document: Document, tree: Tree, scene: Scene) -> None:
    if solid := scene.solid():
        body = tree.add("Collision", "StaticBody3D", {})
        shapes = concave_shapes(document, solid.kit.meshes.as_geometry())
        for chunk, place in _chunks(solid):
            tree.add(
                f"{chunk.label}_shape", "CollisionShape3D", {"transform": place, "shape": shapes[chunk.mesh or 0]}, body
            )


def _chunks(model: PlacedMeshes) -> Iterator[tuple[Entry, Code]]:
    placements = model.placements
    for index, matrix in zip(placements.ids.tolist(), axes.matrices_to_gltf(placements.matrices)):
        yield model.kit.entries[index], transform(matrix)
