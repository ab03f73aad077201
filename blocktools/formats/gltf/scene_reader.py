"""What the default scene of a glTF file shows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...base import limits
from ...base.arrays import Array, starts_of
from ...kit.findings import Finding, refusal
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
    """Return an object for each node that the default scene shows, in the order of their names."""
    _check_extensions(document)
    parents = _parents(document)
    worlds = _worlds(document, parents)
    names = _names(document, sorted(_shown_nodes(document, parents)))
    number_of = {index: number for number, index in enumerate(sorted(names, key=names.__getitem__))}

    objects = []
    parts = []
    triangles = 0
    for index in number_of:
        node = document.item("nodes", index)
        shape, poses = _shape(node, worlds[index], worlds, meshes)
        triangles += len(shape.triangles) * len(poses)
        if triangles > limits.MODEL_TRIANGLES:
            cause = f"It shows more than {limits.MODEL_TRIANGLES:,} triangles, which is the limit."
            raise refusal("too-large", document.path, cause, "Split it.")
        copies = shape if len(poses) == 1 else shape.take(np.zeros(len(poses), int))
        parts.append(copies.transformed(axes.matrices_from_gltf(poses)).merged(starts_of([len(poses)])))
        objects.append(
            ModelObject(
                name=names[index],
                parent=number_of.get(parents.get(index, -1)),
                pose=axes.matrices_from_gltf(worlds[index]),
                properties=properties_in(node.get("extras")),
                is_empty=_only_marks_a_place(document, index),
                findings=list(_losses(document, node, names[index])),
            )
        )
    return ModelFile(objects, concatenate(parts or [empty_geometry()]))


def _check_extensions(document: Document) -> None:
    for extension in document.all("extensionsRequired"):
        if not extension.startswith((*_UNDERSTOOD, _INSTANCING)):
            cause = f"It cannot be read without the extension {extension}."
            raise refusal("unreadable", document.path, cause, "Export it again without that.")


def _shown_nodes(document: Document, parents: dict[int, int]) -> list[int]:
    """Return the visible nodes of the default scene or, if there is no scene, of the whole file."""
    nodes = document.all("nodes")
    scenes = document.all("scenes") or [{"nodes": [index for index in range(len(nodes)) if index not in parents]}]
    roots = dict.fromkeys(scenes[document.json.get("scene", 0)].get("nodes", []))
    shown = [index for index in roots if _is_visible(document, index)]
    for index in shown:  # The list grows as it is walked.
        children = nodes[index].get("children", ())
        shown += [child for child in children if _is_visible(document, child) and child not in roots]
    return shown


def _only_marks_a_place(document: Document, index: int) -> bool:
    """Tell whether the node is no mesh, camera, light or joint."""
    node = document.item("nodes", index)
    if "mesh" in node or "camera" in node or "KHR_lights_punctual" in node.get("extensions", {}):
        return False
    return not any(index in skin["joints"] for skin in document.all("skins"))


def _losses(document: Document, node: dict[str, Any], name: str) -> Iterator[Finding]:
    if "skin" in node:
        yield lost("armature", name)
    if "mesh" in node and any("targets" in each for each in document.item("meshes", node["mesh"])["primitives"]):
        yield lost("shape keys", name)


def _is_visible(document: Document, index: int) -> bool:
    return bool(document.item("nodes", index).get("extensions", {}).get("KHR_node_visibility", {}).get("visible", True))


def properties_in(extras: Any) -> dict[str, Any]:
    """Return a node's extras as an object's custom properties."""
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
    """Return each node's matrix in the world, in glTF's axes."""
    nodes = document.all("nodes")
    order = [index for index in range(len(nodes)) if index not in parents]
    worlds: dict[int, Array] = {}
    for index in order:
        node = nodes[index]
        local = np.eye(4)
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
    """Name the nodes as Blender's importer does, since locks know the parts of a split file by those names."""
    names: dict[int, str] = {}
    copies: dict[str, int] = {}  # By each name that is taken, how many more have wanted it.
    for index in shown:
        name = wanted = _wanted_name(document, index)
        while name in copies:
            copies[wanted] += 1
            name = f"{wanted}.{copies[wanted]:03}"
        names[index] = name
        copies[name] = 0
    return names


def _wanted_name(document: Document, index: int) -> str:
    node = document.item("nodes", index)
    if node.get("name"):
        return str(node["name"])
    if "mesh" in node:
        return str(document.item("meshes", node["mesh"]).get("name") or f"Mesh_{node['mesh']}")
    return f"Node_{index}"


def _shape(node: dict[str, Any], world: Array, worlds: dict[int, Array], meshes: MeshReader) -> tuple[Geometry, Array]:
    """Return the node's mesh, and the matrix of each of its copies."""
    document = meshes.materials.document
    if "mesh" not in node:
        return empty_geometry(), np.zeros((0, 4, 4))
    if "skin" in node:  # Its joints place it.
        joints = _joints(document, document.item("skins", node["skin"]), worlds)
        return meshes.mesh(node["mesh"], node.get("weights"), joints), np.eye(4)[None]
    attributes = node.get("extensions", {}).get(_INSTANCING, {}).get("attributes")
    poses = world @ _instances(document, attributes) if attributes else world[None]
    return meshes.mesh(node["mesh"], node.get("weights")), poses


def _joints(document: Document, skin: dict[str, Any], worlds: dict[int, Array]) -> Array:
    """Return the matrix by which each joint moves its vertices."""
    joints = np.array([worlds[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" not in skin:
        return joints
    unbinding = document.values(skin["inverseBindMatrices"])[: len(joints)]
    return np.asarray(joints @ unbinding.reshape(-1, 4, 4).transpose(0, 2, 1))


def _instances(document: Document, attributes: dict[str, int]) -> Array:
    """Return the matrix of each instance, within its node."""
    given = {key: document.values(index) for key, index in attributes.items()}
    count = max(map(len, given.values()))
    if count > limits.INSTANCES:
        cause = f"It has {count:,} instances; the limit is {limits.INSTANCES:,}."
        raise refusal("too-large", document.path, cause, "Split it.")
    defaults = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}
    return _matrices(*(given.get(key, np.tile(default, (count, 1))) for key, default in defaults.items()))
