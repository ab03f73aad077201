"""The meshes of an .fbx."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...base import limits
from ...base.arrays import Array, owners, pick_runs
from ...image.images import to_linear
from ...kit.model_file import PassedOver
from ...mesh.geometry import Geometry
from ...mesh.polygons import Polygons, as_piece
from .records import Record
from .things import Thing
from .transforms import Pose


@dataclass(frozen=True)
class _Faces:
    corner_points: Array
    starts: Array

    def values(self, layer: Record, name: str, index_name: str, width: int) -> Array | None:
        """Return a layer's value for each corner. An index below zero gives zeros."""
        values = np.nan_to_num(layer.array(name, width), posinf=0, neginf=0)
        if not len(values) or (places := self.places(layer)) is None:
            return None
        if layer.value("ReferenceInformationType").startswith("Index") and len(indices := layer.indices(index_name)):
            places = indices[places]
        return np.asarray(np.where(places[:, None] < 0, 0, values[places]))

    def places(self, layer: Record) -> Array | None:
        """Return where each corner finds its value in a layer."""
        match layer.value("MappingInformationType"):
            case "ByPolygonVertex":
                return np.arange(len(self.corner_points))
            case "ByVertice" | "ByVertex" | "ByControlPoint":
                return self.corner_points
            case "ByPolygon":
                return owners(self.starts)
            case "AllSame":
                return np.zeros_like(self.corner_points)
        return None

    def numbers(self, layer: Record, name: str) -> Array:
        """Return a layer's whole number for each polygon, or zeros."""
        values = layer.indices(name).clip(0)
        if not len(values) or (places := self.places(layer)) is None:
            return np.zeros(len(self.starts) - 1, int)
        return np.asarray(values.take(places[self.starts[:-1]], mode="clip"))


def uv_names(mesh: Thing) -> list[str]:
    return [layer.value("Name") for layer in mesh.record.all("LayerElementUV")]


def read_polygons(mesh: Thing, name: str, passed_over: PassedOver) -> Polygons:
    """Return the polygons in the mesh's own space, with their model's slots as their materials."""
    record = mesh.record
    points = _morphed(record.array("Vertices", 3).astype(float), mesh)
    written = record.indices("PolygonVertexIndex")  # The last corner of each polygon has its bits turned over.
    starts = np.concatenate([[0], np.flatnonzero(written < 0) + 1])
    faces = _Faces(np.where(written < 0, ~written, written)[: starts[-1]], starts)
    if faces.corner_points.max(initial=-1) >= len(points):
        raise ValueError(f'a face of "{name}" lacks a vertex')
    sizes = np.diff(starts)
    if sizes.max(initial=0) > limits.POLYGON_CORNERS:
        raise ValueError(f'a face of "{name}" has over {limits.POLYGON_CORNERS:,} corners')
    if (sizes < 3).any():
        passed_over.add("lines and points", name)
    for extra in uv_names(mesh)[2:]:
        passed_over.add("UV maps after the second", extra)
    for layer in record.all("LayerElementColor")[1:]:
        passed_over.add("vertex colours after the first set", layer.value("Name") or name)

    kept = np.flatnonzero(sizes >= 3)
    corners, kept_starts = pick_runs(starts, kept)

    def at_corners(layer: Record, name: str, index_name: str, width: int) -> Array | None:
        values = faces.values(layer, name, index_name, width)
        return None if values is None else values[corners]

    first_uvs, second_uvs, *_ = [*record.all("LayerElementUV"), Record(""), Record("")]
    return Polygons(
        points=points,
        corner_points=faces.corner_points[corners],
        starts=kept_starts,
        materials=faces.numbers(record.child("LayerElementMaterial"), "Materials")[kept],
        smoothing=faces.numbers(record.child("LayerElementSmoothing"), "Smoothing")[kept],
        normals=at_corners(record.child("LayerElementNormal"), "Normals", "NormalsIndex", 3),
        uvs=at_corners(first_uvs, "UV", "UVIndex", 2),
        second_uvs=at_corners(second_uvs, "UV", "UVIndex", 2),
        colors=_linear(at_corners(record.child("LayerElementColor"), "Colors", "ColorIndex", 4)),
    )


def _linear(colors: Array | None) -> Array | None:
    """Return None for a layer that is all white or all black, which a program has added and nobody has painted."""
    if colors is None or not colors.size or colors[:, :3].min() > 0.999 or colors[:, :3].max() < 0.001:
        return None
    return np.column_stack([to_linear(colors[:, :3].clip(0, 1)), np.ones(len(colors))])


def _morphed(points: Array, mesh: Thing) -> Array:
    for shapes in mesh.parts_of("Deformer", "BlendShape"):
        for channel in shapes.parts_of("Deformer"):
            weight = channel.number("DeformPercent", channel.record.value("DeformPercent", 0)) / 100
            for shape in channel.parts_of("Geometry")[-1:] if weight else ():
                points[shape.record.indices("Indexes")] += weight * shape.record.array("Vertices", 3)
    return points


def placed_mesh(polygons: Polygons, mesh: Thing, model: Pose, within: Array, poses: Mapping[Thing, Pose]) -> Geometry:
    """Return the mesh as one piece in the file's world, where its model or its bones put it."""
    clusters = [each for skin in mesh.parts_of("Deformer", "Skin")[:1] for each in skin.parts_of("Deformer")]
    if not clusters or not len(polygons.corner_points):
        return as_piece(polygons).transformed((model.matrix @ within)[None])

    blends = np.zeros((len(polygons.points), 4, 4))
    for cluster in clusters:
        for bone in cluster.parts_of("Model")[:1]:
            matrix = poses[bone].matrix @ cluster.record.array("Transform", 4).T
            np.add.at(
                blends, cluster.record.indices("Indexes"), cluster.record.array("Weights")[:, None, None] * matrix
            )
    blends[blends[:, 3, 3] < 1e-6] = model.matrix
    blends = blends / blends[:, 3:, 3:] @ within

    points = np.einsum("vab,vb->va", blends[:, :3, :3], polygons.points) + blends[:, :3, 3]
    normals = polygons.normals
    if normals is not None:
        normals = np.einsum("cab,cb->ca", blends[polygons.corner_points, :3, :3], normals)
    piece = as_piece(replace(polygons, points=points, normals=normals))
    return piece.turned_inside_out() if np.median(np.linalg.det(blends)) < 0 else piece
