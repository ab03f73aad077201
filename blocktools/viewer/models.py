"""A .glb as arrays. Panda3D's glTF loader works a vertex and a node at a time, which is too slow for a large level."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..base import limits
from ..base.arrays import Array, pick_runs, spread
from ..formats.common.side_textures import with_plain_uvs
from ..formats.gltf.document import Document, opened
from ..formats.gltf.file import INSTANCING
from ..formats.gltf.material_reader import MaterialReader
from ..formats.gltf.mesh_reader import MeshReader
from ..formats.gltf.table_reader import table_of
from ..formats.tables.tag_table import SUFFIX, Table
from ..image import images
from ..kit.findings import refusal
from ..kit.material_set import MaterialSet
from ..mesh import axes
from ..mesh.geometry import concatenate
from ..mesh.materials import Material
from ..mesh.welding import weld
from ..standalone.images import decode_bytes
from . import poses

POSITION, NORMAL = slice(0, 3), slice(3, 6)
_POSE = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


@dataclass(frozen=True)
class Model:
    path: Path
    vertices: Array  # (v, 12) float32: position, normal, UV with v upwards, and sRGB colour with alpha.
    indices: Array  # (i,) int, three a triangle, counted from the primitive's first vertex.
    vertex_starts: Array  # For each primitive.
    index_starts: Array
    material_of: Array  # (p,) int
    primitive_starts: Array  # For each mesh.
    boxes: Array  # (m, 2, 3): each mesh's bounds.
    materials: list[Material]  # Their colours are in the vertices.
    ids: Array  # (n,) int: the mesh of each node.
    placed: Array  # (n, 4, 4): the pose of each node. Those of a level have no parent.

    @property
    def extent(self) -> Array:
        """The box around all nodes."""
        return poses.bounds(poses.apply(self.placed, poses.corners(self.boxes[self.ids])).reshape(-1, 3))

    def merged(self, primitives: Array, placed: Array) -> tuple[Array, Array]:
        """Return the vertices and indices of the primitives as one mesh, each primitive moved by its pose."""
        picked, starts = pick_runs(self.vertex_starts, primitives)
        vertices = self.vertices[picked]
        matrices = np.repeat(placed[:, :3].astype(np.float32), np.diff(starts), axis=0)
        for column in (POSITION, NORMAL):
            vertices[:, column] = np.einsum("vij,vj->vi", matrices[:, :, :3], vertices[:, column])
        vertices[:, POSITION] += matrices[:, :, 3]
        picked, runs = pick_runs(self.index_starts, primitives)
        return vertices, (self.indices[picked] + np.repeat(starts[:-1], np.diff(runs))).astype(np.uint32)


def model_beside(path: Path) -> Path:
    """Return the .glb that goes with a tag table, or with a level's JSON."""
    return path.with_name(path.name.removesuffix(SUFFIX).removesuffix(".json") + ".glb")


def read_kit(path: Path) -> tuple[Model, Table]:
    """Read a kit. The table comes from the .glb itself, so the two agree even while an export replaces the files."""
    with opened(path) as document:
        model = _model(document)
        table = table_of(document)
        if not table["pieces"]:
            raise refusal("empty-kit", path, "It has no pieces.", "Name the .glb of an exported kit.")
        if not 0 < table["unit"] < limits.COORDINATE:
            raise ValueError("its unit is not a size")
        for row in table["pieces"]:  # In a .glb that is not ours, these names may mean something else.
            row["collider"], grid = str(row["collider"]) if "collider" in row else None, row.get("grid")
            if not (isinstance(grid, list) and all(isinstance(text, str) and text for text in grid)):
                row["grid"] = None
        return model, table


def read_model(path: Path) -> Model:
    with opened(path) as document:
        return _model(document)


def _model(document: Document) -> Model:
    path = document.path
    nodes = [node for node in document.all("nodes") if "mesh" in node]
    if not nodes:
        raise refusal("empty-kit", path, "It has no meshes.", "Name the .glb of an exported kit or level.")
    if document.is_compressed:
        cause = "Its geometry is compressed, which the viewer does not read."
        raise refusal("unsupported", path, cause, "Pass it through `blocktools export`, and view the result.")
    reader = MeshReader(MaterialReader(document, MaterialSet(), decode_bytes))
    geometry = concatenate([reader.mesh(index) for index in range(len(document.all("meshes")))])
    materials = reader.materials.shared.materials
    meshes = with_plain_uvs(weld(geometry), materials)
    colors = spread(
        np.array([each.color for each in materials], np.float32).reshape(-1, 4)[meshes.materials], meshes.vertex_starts
    )
    if meshes.colors is not None:
        colors *= meshes.colors
    colors[:, :3] = images.to_srgb(colors[:, :3])
    vertices = np.hstack([axes.to_gltf(meshes.positions), axes.to_gltf(meshes.normals), meshes.uvs, colors])
    boxes = np.stack(axes.bounds_to_gltf(*meshes.bounds), axis=1).astype(float)
    ids, placed = _placements(nodes, document)
    if not ((np.abs(boxes) <= limits.COORDINATE).all() and np.isfinite(placed).all()):
        raise ValueError("a position is not a number, or is too far out")
    return Model(
        path=path,
        vertices=vertices,
        indices=meshes.indices.ravel(),
        vertex_starts=meshes.vertex_starts,
        index_starts=3 * meshes.triangle_starts,
        material_of=meshes.materials,
        primitive_starts=meshes.primitive_starts,
        boxes=boxes,
        materials=materials,
        ids=np.arange(len(boxes))[ids],
        placed=placed,
    )


def _placements(nodes: list[dict[str, Any]], document: Document) -> tuple[Array, Array]:
    """Return each placement's mesh and pose. A level's node has either a pose or GPU instances."""
    plain = [node for node in nodes if INSTANCING not in node.get("extensions", {})]
    ids = [np.array([node["mesh"] for node in plain], int)]
    parts = {key: [np.reshape([n.get(key, usual) for n in plain], (-1, len(usual)))] for key, usual in _POSE.items()}
    for node in nodes:
        if attributes := node.get("extensions", {}).get(INSTANCING, {}).get("attributes"):
            values = {name.lower(): document.values(index) for name, index in attributes.items()}
            ids.append(np.full(len(next(iter(values.values()))), node["mesh"]))
            for key, usual in _POSE.items():
                parts[key].append(values.get(key, np.tile(usual, (len(ids[-1]), 1))))
    positions, rotations, scales = (np.concatenate(each).astype(float) for each in parts.values())
    placed = axes.placed(positions, rotations)
    placed[:, :3, :3] *= scales[:, None]
    return np.concatenate(ids), placed
