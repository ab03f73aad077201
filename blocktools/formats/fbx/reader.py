"""An .fbx as a model file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base import limits
from ...files.reading import read_bytes
from ...kit.findings import Finding, refusal
from ...kit.model_file import ModelFile, ModelObject, PassedOver, is_a_convention, lost, unique_names
from ...mesh.geometry import Geometry, concatenate, empty_geometry
from ...mesh.materials import DEFAULT, VERTEX_COLORS
from ...mesh.polygons import Polygons
from ..common.model_images import ModelImages
from .material_reader import MaterialReader, embedded_images
from .mesh_reader import placed_mesh, read_polygons, uv_names
from .records import DAMAGE, Record, read_records
from .things import Thing, settings_in, things_in, user_properties
from .transforms import AT_THE_ROOT, Pose, mesh_within, pose_of, to_blender

_BONES = ("LimbNode", "Limb", "Root")
_PLACES = ("Null", "LodGroup", "Marker")
_NAMED_IF_PASSED_OVER = {"Light": "lights", "Camera": "cameras", "Line": "lines and points"}
# The kinds of record that are read, or say nothing about how the model looks.
_KNOWN = ("Model", "Geometry", "Material", "Texture", "LayeredTexture", "Video", "Deformer", "NodeAttribute")
_OF_NO_ACCOUNT = ("Animation", "Pose", "Implementation", "BindingTable", "Collection", "Selection", "DisplayLayer")


def read_model(path: Path, images: ModelImages) -> ModelFile | None:
    """Return None for a file from before version 7, which Blender 5 reads."""
    try:
        version, file = read_records(read_bytes(path))
        with np.errstate(all="ignore"):  # The checks name a piece with numbers that are not finite.
            return _model_file(file, path, images) if version >= 7000 else None
    except DAMAGE as error:
        reason = error if type(error) is ValueError else f"its structure is broken ({type(error).__name__}: {error})"
        raise refusal("bad-fbx", path, f"This is not a whole .fbx: {reason}.", "Export it again.") from None


def _model_file(file: Record, path: Path, images: ModelImages) -> ModelFile:
    things = things_in(file)
    passed_over = _passed_over(things, file)
    is_from_blender = "Blender" in str(file.child("FBXHeaderExtension").value("Creator"))
    materials = MaterialReader(path, images, passed_over, is_from_blender, embedded_images(things))
    models = [thing for thing in things if thing.kind == "Model"]
    parents = {child: model for model in models for child in model.parts_of("Model")}
    poses = _poses(models, parents)
    into_blender = to_blender(settings_in(file))

    shown = _shown(models, passed_over)
    names = dict(zip(shown, unique_names(model.name or model.variety for model in shown)))
    number_of = {model: number for number, model in enumerate(sorted(shown, key=names.__getitem__))}
    objects = []
    parts = []
    triangles = 0
    for model in number_of:
        pose = into_blender @ poses[model].matrix
        if not is_from_blender:  # That leaves its objects their own axes. In other files, they have the file's.
            pose = pose @ np.linalg.inv(into_blender)
        meshes = model.parts_of("Geometry", "Mesh")
        pieces = [_piece(model, mesh, poses, materials) for mesh in meshes]
        parts.append(concatenate(pieces or [empty_geometry()]).merged(np.array([0, len(pieces)])))
        triangles += len(parts[-1].triangles)
        if triangles > limits.MODEL_TRIANGLES:
            raise ValueError(f"it shows more than {limits.MODEL_TRIANGLES:,} triangles, which is the limit")
        parent = number_of.get(parents[model]) if model in parents else None
        losses = list(_losses(meshes, names[model]))
        objects.append(
            ModelObject(names[model], parent, pose, user_properties(model), model.variety in _PLACES, losses)
        )
    geometry = concatenate(parts or [empty_geometry()])
    return ModelFile(objects, geometry.transformed(np.tile(into_blender, (len(parts), 1, 1))), (), passed_over)


def _poses(models: list[Thing], parents: dict[Thing, Thing]) -> dict[Thing, Pose]:
    poses: dict[Thing, Pose] = {}
    order = [model for model in models if model not in parents]
    for model in order:  # The list grows as it is walked.
        poses[model] = pose_of(model, poses[parents[model]] if model in parents else AT_THE_ROOT)
        order += (child for child in dict.fromkeys(model.parts_of("Model")) if parents[child] is model)
    if len(poses) < len(models):
        raise ValueError("its models form a circle")
    return poses


def _shown(models: list[Thing], passed_over: PassedOver) -> list[Thing]:
    """Return the models that are objects: all but bones, hidden ones, and the coarser ones of a group of LODs."""
    groups = (model for model in models if model.variety == "LodGroup")
    coarser = [child for group in groups for child in group.parts_of("Model")[1:]]
    for model in coarser:  # The list grows as it is walked.
        coarser += model.parts_of("Model")
        passed_over.add("coarser levels of detail", model.name)
    shown = []
    for model in models:
        if model.variety in _BONES or model in coarser:
            continue
        if model.number("Visibility", 1) or is_a_convention(model.name):
            shown.append(model)
        else:
            passed_over.add("hidden objects", model.name)
    return shown


def _passed_over(things: list[Thing], file: Record) -> PassedOver:
    passed_over = PassedOver()
    has_keys = bool(file.child("Objects").all("AnimationCurve"))
    for thing in things:
        if thing.kind == "AnimationStack" and has_keys:
            passed_over.add("animations", thing.name)
        elif thing.kind == "Model" and thing.variety not in ("Mesh", *_BONES, *_PLACES):
            passed_over.add(_NAMED_IF_PASSED_OVER.get(thing.variety, "objects that are no meshes"), thing.name)
        elif thing.kind not in _KNOWN and not thing.kind.startswith(_OF_NO_ACCOUNT):
            passed_over.add("records", thing.kind)
    return passed_over


def _losses(meshes: list[Thing], name: str) -> Iterator[Finding]:
    if any(mesh.parts_of("Deformer", "Skin") for mesh in meshes):
        yield lost("armature", name)
    if any(mesh.parts_of("Deformer", "BlendShape") for mesh in meshes):
        yield lost("shape keys", name)


def _piece(model: Thing, mesh: Thing, poses: dict[Thing, Pose], materials: MaterialReader) -> Geometry:
    polygons = _with_materials(read_polygons(mesh, model.name, materials.passed_over), model, mesh, materials)
    return placed_mesh(polygons, mesh, poses[model], mesh_within(model), poses)


def _with_materials(polygons: Polygons, model: Thing, mesh: Thing, reader: MaterialReader) -> Polygons:
    """Return the polygons with the kit's materials in place of the model's slots."""
    shared = reader.images.materials
    has_colors = polygons.colors is not None
    slots = model.parts_of("Material")
    used, slot_of_polygon = np.unique(polygons.materials, return_inverse=True)
    indices = [
        reader.material(slots[slot], uv_names(mesh)).add_to(shared, has_colors, reader.passed_over)
        if slot < len(slots)
        else shared.add(VERTEX_COLORS if has_colors else DEFAULT)
        for slot in used.tolist()
    ]
    return replace(polygons, materials=np.array(indices, int)[slot_of_polygon])
