"""A level as a scene: GridMaps that can be painted further, or on a track its baked model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...base.arrays import Array, moves
from ...files.names import LEVEL
from ...kit.findings import refusal
from ...mesh import axes
from ...mesh.orientations import index_in, quarter_turns
from ..common.output import Output
from ..common.scene import Cells, Scene
from . import library
from .meshes import MeshWriter, concave_shapes
from .text import Code, Document, call, fields, literal, transform

_TILTS = [
    *(quarter_turns(0, count) for count in range(4)),
    quarter_turns(1, 1),
    quarter_turns(2, 2) @ quarter_turns(1, 3),
]
_ORIENTATIONS = np.array([quarter_turns(2, turns) @ tilt for tilt in _TILTS for turns in range(4)])  # A GridMap's.
_FARTHEST = 2**15 - 1
Node = tuple[str, str, Mapping[str, Any]]  # Its name, type and fields.


def level_scene(scene: Scene) -> Output:
    document, names = Document(), Counter[str]()
    nodes = [*(_grid_maps(document, scene, scene.cells) if scene.cells else _model(document, scene))]
    for marker in scene.markers:
        facts = {"metadata/marker": marker.name, "metadata/properties": marker.properties}
        nodes.append((marker.name, "Marker3D", {"transform": transform(axes.matrices_to_gltf(marker.pose)), **facts}))
    body = [f'\n[node name={literal(_node_name(scene.stem.removesuffix(LEVEL)))} type="Node3D"]\n']
    for wanted, kind, values in nodes:
        name = _node_name(wanted)
        names[name] += 1
        name += f" #{names[name]}" if names[name] > 1 else ""
        parent = "Collision" if kind == "CollisionShape3D" else "."
        body.append(f'\n[node name={literal(name)} type="{kind}" parent="{parent}"]\n{fields(values)}')
    return document.finish(f"{scene.stem}.tscn", "gd_scene", body)


def _node_name(name: str) -> str:
    return re.sub(r'[.:@/"%#\\\x00-\x1f]', "_", name)


def _grid_maps(document: Document, scene: Scene, cells: Cells) -> Iterator[Node]:
    """A cell holds one item, so there are several where pieces share cells, or stand off the grid."""
    heights = np.rint(cells.shifts[:, 2] / cells.size[2]).astype(int)
    if max(*cells.grid.shape[1:], np.abs(heights).max()) > _FARTHEST:
        raise refusal("too-large", scene.stem, f"A GridMap ends after {_FARTHEST:,} cells each way.", "Split it.")
    items = cells.ids + (index_in(_ORIENTATIONS, axes.matrices_to_gltf(cells.matrices)[:, :3, :3]) << 16)
    centres, centre_of = np.unique(
        (cells.matrices[:, :3] @ (*scene.kit.to_center, 1)).round(6), axis=0, return_inverse=True
    )
    maps: dict[tuple[Any, ...], list[Array]] = defaultdict(list)
    taken = Counter[tuple[Any, ...]]()
    for plane, height, shift, solid in zip(cells.grid, heights.tolist(), cells.shifts, cells.solid.tolist()):
        lines, columns = np.nonzero(plane >= 0)
        variants = plane[lines, columns]
        rows = np.column_stack([columns | (height & 0xFFFF) << 16, lines, items[variants]]).astype(np.uint32)
        for centre in np.unique(own := centre_of.ravel()[variants]).tolist():
            first = tuple((centres[centre] + shift - (0, 0, height * cells.size[2])).round(6).tolist())
            maps[first, solid, taken[first, solid, height]].append(rows[own == centre].view(np.int32))
            taken[first, solid, height] += 1
    size = cells.size[[0, 2, 1]]
    for (first, solid, _), parts in maps.items():
        values = {
            "transform": transform(moves(axes.to_gltf(np.array(first)) - size / 2)),
            "mesh_library": document.external("MeshLibrary", library.file_name(scene.kit.name)),
            "cell_size": call("Vector3", size),
            "collision_layer": None if solid else 0,
            "data": Code(f'{{"cells": PackedInt32Array({str(np.vstack(parts).ravel().tolist())[1:-1]})}}'),
        }
        yield "GridMap", "GridMap", values


def _model(document: Document, scene: Scene) -> Iterator[Node]:
    kit, placements = scene.baked()
    meshes = MeshWriter(document, kit, "level", "godot", stem=scene.stem.removesuffix(LEVEL))
    for index, matrix in zip(placements.ids.tolist(), axes.matrices_to_gltf(placements.matrices)):
        yield (
            kit.entries[index].label,
            "MeshInstance3D",
            {"transform": transform(matrix), "mesh": meshes.mesh(kit.entries[index])},
        )
    if solid := scene.solid():
        yield "Collision", "StaticBody3D", {}
        shapes = concave_shapes(document, solid.kit.meshes.as_geometry())
        for index, matrix in zip(solid.placements.ids.tolist(), axes.matrices_to_gltf(solid.placements.matrices)):
            entry = solid.kit.entries[index]
            yield (
                f"{entry.label}_shape",
                "CollisionShape3D",
                {"transform": transform(matrix), "shape": shapes[entry.mesh or 0]},
            )
