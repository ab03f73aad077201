"""A level in the scene: for each tag, a cloud of points that Geometry Nodes shows the piece on.

An object for each placement would take minutes to make at this scale, and slow every later operator down.
"""

from collections.abc import Iterator, Set
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix, Quaternion

from ...kit.arrays import Array
from ...kit.axes import from_gltf, gltf_quaternions
from ...levels import Level
from ...levels.layout import Layout
from ..edit.node_trees import add_node
from ..edit.reshaping import world_of
from ..read.kits import NOT_A_KIT
from ..stubs import custom
from .stock import Stock

# Custom properties: of a cloud, with its tag, and of the empty that the clouds move with.
TAG, ROOT = "blocktools_tag", "blocktools_root"
MARKER, _MOST_MARKERS = "blocktools_marker", 1000
_ROTATION = "rotation"


def build(scene: Scene, level: Level, layout: Layout | None, stock: Stock, only: Set[str] | None = None) -> Collection:
    """Returns the level's collection. In one of that level already, only the clouds are replaced.

    An empty level has no layout. With `only`, the clouds of other tags stay as they are.
    """
    collection = _collection(scene, level.name)
    root = root_of(collection) or _root(collection, level, stock)
    tags = set(layout.tags.astype(str).tolist()) if layout else set()
    clouds = {
        obj[TAG]: obj for obj in collection.objects if TAG in custom(obj) and only is not None and obj[TAG] in tags
    }
    kept = set(clouds.values())
    if gone := [obj for obj in collection.objects if (TAG in custom(obj) or MARKER in custom(obj)) and obj not in kept]:
        _remove(gone)
    for tag in sorted(tags - clouds.keys() | tags & (only or set())):
        if tag not in clouds:
            name = f"{level.name}: {tag.lower()}"  # With no tag, so that it is never taken for a piece.
            cloud: Any = bpy.data.objects.new(name, bpy.data.meshes.new(name))
            cloud[TAG], cloud.parent, clouds[tag] = tag, root, cloud
            cloud.modifiers.new("Pieces", "NODES").node_group = _instancer(name, stock.objects(tag))
            collection.objects.link(cloud)
        assert layout
        _set_points(clouds[tag].data, layout, np.flatnonzero((layout.tags == tag.encode())[layout.variants]))
    for marker in layout.markers[:_MOST_MARKERS] if layout and layout.marks else ():
        empty = bpy.data.objects.new(marker.name.lower(), None)
        empty[MARKER], empty.parent, empty.matrix_basis = True, root, Matrix(marker.pose.tolist())
        collection.objects.link(empty)
    return collection


def root_of(collection: Collection) -> Object | None:
    return next((obj for obj in collection.objects if ROOT in custom(obj)), None)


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


def _root(collection: Collection, level: Level, stock: Stock) -> Object:
    """A flat level starts on the grid in front of the kit, whose pieces would otherwise stand in it."""
    root, (width, _, depth) = (
        bpy.data.objects.new(f"{level.name}: origin", None),
        level.cell_size or [stock.kit.unit] * 3,
    )
    root[ROOT], root.empty_display_size = True, width
    if level.track is None:
        front = min(world_of(family.head).translation.y for family in stock.families.values())
        root.location.y = (np.floor(front / depth) - 3) * depth
    collection.objects.link(root)
    return root


def _remove(clouds: list[Any]) -> None:
    groups = [modifier.node_group for cloud in clouds for modifier in cloud.modifiers if modifier.name == "Pieces"]
    own = [each for each in (*groups, *(cloud.data for cloud in clouds)) if each and each.users == 1]
    bpy.data.batch_remove([*clouds, *own])


def _set_points(mesh: Any, layout: Layout, placements: Array) -> None:
    if layout.frames:
        (positions, rotations), turn_of = layout.poses(placements), np.arange(len(placements))
    else:  # Few rotations serve all.
        turn_of, matrices = layout.variants[placements], layout.variant_matrices
        positions, rotations = (
            layout.straight(placements) + matrices[:, :3, 3].take(turn_of, axis=0),
            matrices[:, :3, :3],
        )
    quaternions = gltf_quaternions(rotations)
    quaternions = np.column_stack([quaternions[:, 3], from_gltf(quaternions[:, :3])]).astype(np.float32)
    mesh.clear_geometry()
    mesh.vertices.add(len(positions))
    mesh.attributes["position"].data.foreach_set("vector", positions.astype(np.float32).ravel())
    attribute = mesh.attributes.get(_ROTATION) or mesh.attributes.new(_ROTATION, "QUATERNION", "POINT")
    attribute.data.foreach_set("value", quaternions.take(turn_of, axis=0).ravel())
    mesh.update()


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
