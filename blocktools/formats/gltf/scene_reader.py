"""What the default scene of a glTF file shows."""

from typing import Any

import numpy as np

from ...base import limits
from ...base.arrays import Array, starts_of
from ...kit.findings import refusal
from ...kit.model_file import ModelFile, ModelObject, lost
from ...mesh import axes
from ...mesh.geometry import Geometry, concatenate, empty_geometry
from .document import Document
from .mesh_reader import MeshReader

_UNDERSTOOD = (
    "KHR_materials_",
    "KHR_texture_",
    "KHR_lights_",
    "KHR_node_",
    "KHR_mesh_quantization",
    "EXT_texture_webp",
)
_INSTANCING = "EXT_mesh_gpu_instancing"


def read_scene(document: Document, meshes: MeshReader) -> ModelFile:
    for extension in document.all("extensionsRequired"):
        if not extension.startswith((*_UNDERSTOOD, _INSTANCING)):
            cause = f"It cannot be read without the extension {extension}."
            raise refusal("unreadable", document.path, cause, "Export it again without that.")
    nodes, parents = document.all("nodes"), _parents(document)
    scenes = document.all("scenes") or [{"nodes": [index for index in range(len(nodes)) if index not in parents]}]
    roots = scenes[document.json.get("scene", 0)].get("nodes", [])
    worlds, shown = _worlds(document, parents), [each for each in dict.fromkeys(roots) if _is_visible(document, each)]
    for index in shown:
        shown += (
            each for each in nodes[index].get("children", ()) if _is_visible(document, each) and each not in roots
        )
    names = _names(document, sorted(shown))
    order = {index: place for place, index in enumerate(sorted(shown, key=names.__getitem__))}
    objects, parts, triangles = [], [], 0
    for index in order:
        node = nodes[index]
        shape, poses = _shape(node, worlds[index], worlds, meshes)
        if (triangles := triangles + len(shape.triangles) * len(poses)) > limits.MODEL_TRIANGLES:
            cause = f"It shows more than {limits.MODEL_TRIANGLES:,} triangles, which is the limit."
            raise refusal("too-large", document.path, cause, "Split it.")
        copies = shape if len(poses) == 1 else shape.take(np.zeros(len(poses), int))
        parts.append(copies.transformed(axes.matrices_from_gltf(poses)).merged(starts_of([len(poses)])))
        has_targets = "mesh" in node and any(
            "targets" in each for each in document.item("meshes", node["mesh"])["primitives"]
        )
        losses = [
            lost(what, names[index]) for what, has in (("armature", "skin" in node), ("shape keys", has_targets)) if has
        ]
        is_empty = not {"mesh", "camera"} & node.keys() and "KHR_lights_punctual" not in node.get("extensions", {})
        is_empty = is_empty and not any(index in skin["joints"] for skin in document.all("skins"))
        pose, parent = axes.matrices_from_gltf(worlds[index]), order.get(parents.get(index, -1))
        objects.append(ModelObject(names[index], parent, pose, properties_in(node.get("extras")), is_empty, losses))
    return ModelFile(objects, concatenate(parts or [empty_geometry()]))


def _is_visible(document: Document, index: int) -> bool:
    return bool(document.item("nodes", index).get("extensions", {}).get("KHR_node_visibility", {}).get("visible", True))


def properties_in(extras: Any) -> dict[str, Any]:
    """As an object's custom properties."""
    members = extras.items() if isinstance(extras, dict) else ()
    return {key: _finite(value) for key, value in sorted(members) if not key.startswith("_")}


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not np.isfinite(value) else value


def _parents(document: Document) -> dict[int, int]:
    parents: dict[int, int] = {}
    for index, node in enumerate(document.all("nodes")):
        for child in node.get("children", ()):
            if document.item("nodes", child) is node or child in parents:
                raise ValueError(f"its node {child} has two parents, or is its own")
            parents[child] = index
    return parents


def _worlds(document: Document, parents: dict[int, int]) -> dict[int, Array]:
    """Each node's matrix in the world, in glTF's axes."""
    nodes = document.all("nodes")
    order = [index for index in range(len(nodes)) if index not in parents]
    worlds: dict[int, Array] = {}
    for index in order:
        node, local = nodes[index], np.eye(4)
        if "matrix" in node:
            local = np.array(node["matrix"], float).reshape(4, 4).T
        elif node.keys() & {"translation", "rotation", "scale"}:
            (local,) = _matrices(
                node.get("translation", (0, 0, 0)), node.get("rotation", (0, 0, 0, 1)), node.get("scale", (1, 1, 1))
            )
        worlds[index] = worlds[parents[index]] @ local if index in parents else local
        if not np.isfinite(worlds[index]).all():
            raise ValueError(f"the transform of its node {index} is not made of numbers")
        order += node.get("children", ())
    if len(worlds) < len(nodes):
        raise ValueError("its nodes form a circle")
    return worlds


def _matrices(translations: Any, rotations: Any, scales: Any) -> Array:
    matrices = axes.placed(translations, rotations)
    matrices[:, :3, :3] *= np.reshape(scales, (-1, 1, 3))
    return matrices


def _names(document: Document, shown: list[int]) -> dict[int, str]:
    """As Blender's importer gives them, since locks know the parts of a split file by these."""
    names: dict[int, str] = {}
    counts: dict[str, int] = {}
    for index in shown:
        node = document.item("nodes", index)
        unnamed = (
            document.item("meshes", node["mesh"]).get("name") or f"Mesh_{node['mesh']}"
            if "mesh" in node
            else f"Node_{index}"
        )
        name = wanted = str(node.get("name") or unnamed)
        while name in counts:
            counts[wanted] += 1
            name = f"{wanted}.{counts[wanted]:03}"
        names[index], counts[name] = name, 0
    return names


def _shape(node: dict[str, Any], world: Array, worlds: dict[int, Array], meshes: MeshReader) -> tuple[Geometry, Array]:
    """The node's mesh, and the matrix of each of its copies."""
    document = meshes.materials.document
    if "mesh" not in node:
        return empty_geometry(), np.zeros((0, 4, 4))
    if "skin" in node:  # Its joints place it.
        skin = document.item("skins", node["skin"])
        joints = np.array([worlds[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            unbinding = document.values(skin["inverseBindMatrices"])[: len(joints)]
            joints = joints @ unbinding.reshape(-1, 4, 4).transpose(0, 2, 1)
        return meshes.mesh(node["mesh"], node.get("weights"), joints), np.eye(4)[None]
    given = {
        key: document.values(index)
        for key, index in node.get("extensions", {}).get(_INSTANCING, {}).get("attributes", {}).items()
    }
    defaults = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}
    count = max(map(len, given.values()), default=0)
    if count > limits.INSTANCES:
        raise refusal(
            "too-large", document.path, f"It has {count:,} instances; the limit is {limits.INSTANCES:,}.", "Split it."
        )
    columns = [given.get(key, np.tile(default, (count, 1))) for key, default in defaults.items()] if given else ()
    return meshes.mesh(node["mesh"], node.get("weights")), world @ _matrices(*columns) if given else world[None]
