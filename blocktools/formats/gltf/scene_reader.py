"""What the default scene of a glTF file shows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...base import limits
from ...base.arrays import Array, starts_of
from ...kit.findings import Finding, refusal
from ...kit.model_file import ModelFile, ModelObject, lost, unique_names
from ...mesh import axes
from ...mesh.geometry import Geometry, concatenate, empty_geometry
from .document import Document
from .file import INSTANCING
from .mesh_reader import MeshReader
from .sizes import check_sizes
from .unread import UNDERSTOOD, passed_over_in


def read_scene(document: Document, meshes: MeshReader) -> ModelFile:
    """Return an object for each node that the default scene shows, in the order of their names."""
    _check_extensions(document)
    parents = _parents(document)
    worlds = _worlds(document, parents)
    shown = sorted(_shown_nodes(document, parents))
    check_sizes(document, [document.item("nodes", index) for index in shown])
    names = dict(zip(shown, unique_names(_wanted_name(document, index) for index in shown)))
    number_of = {index: number for number, index in enumerate(sorted(names, key=names.__getitem__))}

    objects = []
    parts = []
    for index in number_of:
        node = document.item("nodes", index)
        shape, poses = _shape(node, worlds[index], worlds, meshes)
        copies = shape if len(poses) == 1 else shape.take(np.zeros(len(poses), int))
        parts.append(copies.transformed(axes.matrices_from_gltf(poses)).merged(starts_of([len(poses)])))
        objects.append(
            ModelObject(
                name=names[index],
                parent=number_of.get(parents.get(index, -1)),
                pose=axes.matrices_from_gltf(worlds[index]),
                properties=dict(sorted(node["extras"].items())) if isinstance(node.get("extras"), dict) else {},
                is_empty=_only_marks_a_place(document, index),
                findings=list(_losses(document, node, names[index])),
            )
        )
    passed_over = passed_over_in(document, names)
    for extension in meshes.materials.dropped_extensions:
        passed_over.add("extensions", extension)
    return ModelFile(objects, concatenate(parts or [empty_geometry()]), (), passed_over)


def _check_extensions(document: Document) -> None:
    for extension in document.all("extensionsRequired"):
        if not extension.startswith(UNDERSTOOD):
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
        if not (np.abs(worlds[index]) <= limits.COORDINATE).all():
            raise ValueError(f"the transform of its node {index} is too large, or not made of numbers")
        order += node.get("children", ())
    if len(worlds) < len(nodes):
        raise ValueError("its nodes form a circle")
    return worlds


def _matrices(translations: Any, rotations: Any, scales: Any) -> Array:
    matrices = axes.placed(translations, rotations)
    matrices[:, :3, :3] *= np.reshape(scales, (-1, 1, 3))
    return matrices


def _wanted_name(document: Document, index: int) -> str:
    """Return the name that Blender's importer gives the node."""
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
    attributes = node.get("extensions", {}).get(INSTANCING, {}).get("attributes")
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
    defaults = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}
    return _matrices(*(given.get(key, np.tile(default, (count, 1))) for key, default in defaults.items()))
