"""A .glb as arrays. Panda3D's glTF loader works a vertex and a node at a time, which is too slow for a large level."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ..files.paths import path_in
from ..files.reading import read_bytes
from ..formats import glb_reader
from ..formats.table import SUFFIX, Table
from ..kit import images, limits
from ..kit.arrays import Array, pick_runs, run_bounds, starts_of
from ..kit.findings import refusal
from . import poses

POSITION, NORMAL, UV, COLOR = slice(0, 3), slice(3, 6), slice(6, 8), slice(8, 12)
_ATTRIBUTES = {"POSITION": POSITION, "NORMAL": NORMAL, "TEXCOORD_0": UV, "COLOR_0": COLOR}
_BLANK = (0, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1)
_TRIANGLES, _NEAREST = 4, 9728


@dataclass(frozen=True)
class Picture:
    file: bytes
    nearest: bool
    wrap: int  # glTF's number for it.


@dataclass(frozen=True)
class Look:
    """What the viewer shows of a material. Its colour is in the vertices."""

    picture: Picture | None = None
    alpha: str = "OPAQUE"
    cutoff: float = 0.5
    double_sided: bool = False
    unlit: bool = False
    glow: tuple[float, ...] = (0.0, 0.0, 0.0)  # sRGB
    glow_picture: Picture | None = None


@dataclass(frozen=True)
class Model:
    path: Path
    vertices: Array  # (v, 12) float32: position, normal, UV with v upwards, and sRGB colour with alpha.
    indices: Array  # (i,) uint32, three a triangle, counted from the primitive's first vertex.
    vertex_starts: Array  # For each primitive.
    index_starts: Array
    surface_of: Array  # (p,) int: each primitive's index in `surfaces`.
    primitive_starts: Array  # For each mesh.
    boxes: Array  # (m, 2, 3): each mesh's bounds.
    surfaces: list[Look]
    ids: Array  # (n,) int: the mesh of each node.
    placed: Array  # (n, 4, 4): the pose of each node. Those of a level have no parent and no scale.

    @property
    def extent(self) -> Array:
        """The box around all nodes."""
        return poses.bounds(poses.apply(self.placed, poses.corners(self.boxes[self.ids])).reshape(-1, 3))

    def merged(self, primitives: Array, placed: Array) -> tuple[Array, Array]:
        """The vertices and indices of the primitives as one mesh, each moved by its pose."""
        picked, starts = pick_runs(self.vertex_starts, primitives)
        vertices = self.vertices[picked]
        matrices = np.repeat(placed[:, :3].astype(np.float32), np.diff(starts), axis=0)
        for column in (POSITION, NORMAL):
            vertices[:, column] = np.einsum("vij,vj->vi", matrices[:, :, :3], vertices[:, column])
        vertices[:, POSITION] += matrices[:, :, 3]
        picked, runs = pick_runs(self.index_starts, primitives)
        return vertices, (self.indices[picked] + np.repeat(starts[:-1], np.diff(runs))).astype(np.uint32)


def model_beside(path: Path) -> Path:
    """The .glb that goes with a tag table, or with a level's JSON."""
    return path.with_name(path.name.removesuffix(SUFFIX).removesuffix(".json") + ".glb")


def read_kit(path: Path) -> tuple[Model, Table]:
    """The table comes from the .glb itself, so the two agree even while an export replaces the files."""
    with glb_reader.opened(read_bytes(path), path) as (document, buffer):
        model, table = _model(document, buffer, path), glb_reader.table_of(document, buffer, path)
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
    with glb_reader.opened(read_bytes(path), path) as (document, buffer):
        return _model(document, buffer, path)


def _model(document: Any, buffer: memoryview, path: Path) -> Model:
    if all(node.mesh is None for node in document.nodes):
        raise refusal("empty-kit", path, "It has no meshes.", "Name the .glb of an exported kit or level.")

    def read(accessor: int) -> Array:
        values = glb_reader.values_of(document, buffer, document.accessors[accessor])
        if values is None:
            cause = "Its geometry is compressed, sparse or in another file, which the viewer does not read."
            raise refusal("unsupported", path, cause, "Pass it through `blocktools export`, and view the result.")
        return values / np.iinfo(values.dtype).max if document.accessors[accessor].normalized else values

    meshes = [[each for each in mesh.primitives if each.mode == _TRIANGLES] for mesh in document.meshes]
    primitives = [primitive for mesh in meshes for primitive in mesh]
    vertex_starts = starts_of([len(read(primitive.attributes["POSITION"])) for primitive in primitives])
    vertices, indices = np.tile(np.array(_BLANK, np.float32), (vertex_starts[-1], 1)), []
    for primitive, own in zip(primitives, np.split(vertices, vertex_starts[1:-1])):
        for name in _ATTRIBUTES.keys() & primitive.attributes.keys():
            values = read(primitive.attributes[name])
            own[:, _ATTRIBUTES[name]][:, : values.shape[1]] = values
        listed = np.arange(len(own)) if primitive.indices is None else read(primitive.indices).ravel()
        indices.append(listed.astype(np.uint32))
        if len(listed) % 3 or indices[-1].max() >= len(own):
            raise ValueError("a triangle lacks a vertex")

    # The last surface is for primitives without a material.
    surfaces = [*_surfaces(document, buffer, path), Look()]
    surface_of = np.array([len(surfaces) - 1 if each.material is None else each.material for each in primitives], int)
    factors = [(each.pbrMetallicRoughness or {}).get("baseColorFactor", [1] * 4) for each in document.materials]
    vertices[:, COLOR] *= np.repeat(np.array([*factors, [1] * 4], np.float32)[surface_of], np.diff(vertex_starts), 0)
    vertices[:, COLOR][:, :3] = images.to_srgb(vertices[:, COLOR][:, :3])
    vertices[:, UV][:, 1] = 1 - vertices[:, UV][:, 1]

    primitive_starts = starts_of([len(mesh) for mesh in meshes])
    boxes = np.stack(run_bounds(vertices[:, POSITION], vertex_starts[primitive_starts]), axis=1).astype(float)
    nodes = [node for node in document.nodes if node.mesh is not None]
    ids = np.arange(len(meshes))[[node.mesh for node in nodes]]
    placed = poses.placed([n.translation or (0, 0, 0) for n in nodes], [n.rotation or (0, 0, 0, 1) for n in nodes])
    if not ((np.abs(boxes) <= limits.COORDINATE).all() and np.isfinite(placed).all()):
        raise ValueError("a position is not a number, or is too far out")
    runs = vertex_starts, starts_of([len(each) for each in indices]), surface_of, primitive_starts
    return Model(path, vertices, np.concatenate(indices), *runs, boxes, surfaces, ids, placed)


def _surfaces(document: Any, buffer: memoryview, path: Path) -> list[Look]:
    files = [_image_file(document, buffer, image, path) for image in document.images]

    def picture(reference: dict[str, Any] | None) -> Picture | None:
        if reference is None:
            return None
        texture = document.textures[reference["index"]]
        if texture.sampler is None:
            return Picture(files[texture.source], False, 0)
        sampler = document.samplers[texture.sampler]
        return Picture(files[texture.source], sampler.magFilter == _NEAREST, int(sampler.wrapS))

    return [
        Look(
            picture((material.pbrMetallicRoughness or {}).get("baseColorTexture")),
            str(material.alphaMode),
            0.5 if material.alphaCutoff is None else float(material.alphaCutoff),
            bool(material.doubleSided),
            "KHR_materials_unlit" in material.extensions,
            tuple(images.to_srgb(np.array(material.emissiveFactor, float).reshape(3)).tolist()),
            picture(material.emissiveTexture),
        )
        for material in document.materials
    ]


def _image_file(document: Any, buffer: memoryview, image: Any, path: Path) -> bytes:
    if image.bufferView is None:
        data = read_bytes(path_in(path, unquote(image.uri)))
    else:
        view = document.bufferViews[image.bufferView]
        data = bytes(buffer[view.byteOffset or 0 :][: view.byteLength])
    images.check_size(*images.stated_size(data), path)
    return data
