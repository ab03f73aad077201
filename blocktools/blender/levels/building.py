"""A level in the scene: for each tag, a cloud of points that Geometry Nodes shows the piece on.

An object for each placement would take minutes to make at this scale, and slow every later operator down.
"""

from collections.abc import Iterator, Mapping
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix, Quaternion

from ...kit.arrays import Array
from ...kit.axes import from_gltf, gltf_quaternions
from ...levels.layout import Layout
from ..edit.node_trees import add_node
from ..edit.reshaping import world_of
from ..read.families import Family
from ..read.kits import NOT_A_KIT
from ..stubs import custom
from .stock import Stock

# Custom properties: of a cloud, with its tag, and of the empty that the clouds move with.
TAG, ROOT = "blocktools_tag", "blocktools_root"
MARKER, _MOST_MARKERS = "blocktools_marker", 1000
_ROTATION = "rotation"


def build(scene: Scene, layout: Layout, stock: Stock) -> Collection:
    """Returns the level's collection. In one of that level already, only the clouds are replaced."""
    collection = _collection(scene, layout.level.name)
    root = next((obj for obj in collection.objects if ROOT in custom(obj)), None) or _root(
        collection, layout, stock.families
    )
    _remove([obj for obj in collection.objects if TAG in custom(obj) or MARKER in custom(obj)])
    positions, rotations = layout.poses()
    quaternions = gltf_quaternions(rotations)
    quaternions = np.column_stack([quaternions[:, 3], from_gltf(quaternions[:, :3])])
    tags, tag_of = np.unique(layout.tags, return_inverse=True)
    order = np.argsort(tag_of[layout.variants], kind="stable")
    groups = np.split(order, np.cumsum(np.bincount(tag_of[layout.variants], minlength=len(tags)))[:-1])
    for tag, group in zip(tags.astype(str).tolist(), groups):
        name = f"{layout.level.name}: {tag.lower()}"  # With no tag, so that it is never taken for a piece.
        cloud: Any = bpy.data.objects.new(name, _points(name, positions[group], quaternions[group]))
        cloud[TAG], cloud.parent = tag, root
        cloud.modifiers.new("Pieces", "NODES").node_group = _instancer(name, stock.objects(tag))
        collection.objects.link(cloud)
    for marker in layout.markers[:_MOST_MARKERS]:
        empty = bpy.data.objects.new(marker.name.lower(), None)
        empty[MARKER], empty.parent, empty.matrix_basis = True, root, Matrix(marker.pose.tolist())
        collection.objects.link(empty)
    return collection


def poses_in(cloud: Any) -> Iterator[Matrix]:
    """In the world."""
    world = world_of(cloud)
    for vertex, rotation in zip(cloud.data.vertices, cloud.data.attributes[_ROTATION].data):
        yield world @ Matrix.LocRotScale(vertex.co, Quaternion(rotation.value), None)


def _collection(scene: Scene, name: str) -> Collection:
    for collection in scene.collection.children_recursive:
        if custom(collection).get(NOT_A_KIT) == name and not collection.library:
            return cast(Collection, collection)
    collection = bpy.data.collections.new(f"{name} level")
    collection[NOT_A_KIT] = name
    scene.collection.children.link(collection)
    return collection


def _root(collection: Collection, layout: Layout, pieces: Mapping[str, Family]) -> Object:
    """A flat level starts on the grid in front of the kit, whose pieces would otherwise stand in it."""
    root = bpy.data.objects.new(f"{layout.level.name}: origin", None)
    root[ROOT], root.empty_display_size = True, layout.size[0]
    if layout.frames is None:
        front = min(world_of(family.head).translation.y for family in pieces.values())
        root.location.y = (np.floor(front / layout.size[1]) - 3) * layout.size[1]
    collection.objects.link(root)
    return root


def _remove(clouds: list[Any]) -> None:
    groups = [modifier.node_group for cloud in clouds for modifier in cloud.modifiers if modifier.name == "Pieces"]
    own = [each for each in (*groups, *(cloud.data for cloud in clouds)) if each and each.users == 1]
    bpy.data.batch_remove([*clouds, *own])


def _points(name: str, positions: Array, quaternions: Array) -> Any:
    mesh: Any = bpy.data.meshes.new(name)
    mesh.vertices.add(len(positions))
    mesh.attributes["position"].data.foreach_set("vector", positions.astype(np.float32).ravel())
    rotations = mesh.attributes.new(_ROTATION, "QUATERNION", "POINT")
    rotations.data.foreach_set("value", quaternions.astype(np.float32).ravel())
    return mesh


def _instancer(name: str, members: list[Object]) -> Any:
    """It follows the piece's objects as they are edited, scaled and moved. As in an export, location is ignored."""
    groups: Any = bpy.data.node_groups
    tree = groups.new(f".{name}", "GeometryNodeTree")  # The dot keeps it out of menus.
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def node(kind: str, inputs: dict[str | int, Any], **fields: str) -> Any:
        return add_node(tree, kind, (200 * (len(tree.nodes) + 1), 0), inputs, **fields)

    parts = [node("GeometryNodeObjectInfo", {"Object": obj, "As Instance": True}).outputs for obj in members]
    posed = [node("GeometryNodeSetInstanceTransform", {0: p["Geometry"], "Transform": p["Transform"]}) for p in parts]
    whole = node("GeometryNodeJoinGeometry", {})
    for part in posed:
        tree.links.new(part.outputs[0], whole.inputs[0])
    back = node("ShaderNodeVectorMath", {0: (0, 0, 0), 1: parts[0]["Location"]}, operation="SUBTRACT").outputs[0]
    centered = node("GeometryNodeTranslateInstances", {0: whole.outputs[0], "Translation": back, "Local Space": False})
    points = node("NodeGroupInput", {}).outputs[0]
    rotation = node("GeometryNodeInputNamedAttribute", {"Name": _ROTATION}, data_type="QUATERNION").outputs["Attribute"]
    placed = node("GeometryNodeInstanceOnPoints", {0: points, "Instance": centered.outputs[0], "Rotation": rotation})
    node("NodeGroupOutput", {0: placed.outputs[0]})
    return tree
