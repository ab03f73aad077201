"""The Geometry Nodes that show a piece on each point of a level.

An object for each placement would take minutes to make at this scale, and slow every later operator down.

All nodes are in one tree. In Undo, Blender can take a group that was removed for the tree that held it, and crash.
Each kind of point has a few nodes, labelled with that kind, which feed one list. A point picks from it by its number.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias

import bpy
from bpy.types import Object

from ..data.node_trees import add_node

# Attributes of the points. The growth is the scale less one, so a level with nothing scaled needs none.
ROTATION, NUMBER, GROWTH = "rotation", "piece", "growth"
Tree: TypeAlias = Any  # A node group. The stubs know too little of its parts.
_Inputs: TypeAlias = dict[str | int, Any]
_PIECES, _ORIGINS = ":pieces", ":origins"  # The nodes that list each kind's objects, and where the first of them lies.
_SIZE = "blocktools_size"  # A custom property of the tree: how many nodes and links it was left with.


def new_tree(name: str) -> Tree:
    """Return a tree with no kinds. As in an export, it ignores where a piece lies, but not its rotation and scale."""
    groups: Any = bpy.data.node_groups
    tree = groups.new(f".{name}", "GeometryNodeTree")  # The dot keeps it out of menus.
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def output_of(kind: str, inputs: _Inputs, **fields: str) -> Any:
        return add_node(tree, kind, (200 * len(tree.nodes), 200), inputs, **fields).outputs[0]

    def attribute(name: str, data_type: str) -> Any:
        return output_of("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type)

    pieces = output_of("GeometryNodeGeometryToInstance", {}, name=_PIECES)
    origins = output_of("GeometryNodeJoinGeometry", {}, name=_ORIGINS)
    position = output_of("GeometryNodeInputPosition", {})
    index = output_of("GeometryNodeInputIndex", {})
    origin = output_of(
        "GeometryNodeSampleIndex", {0: origins, "Value": position, "Index": index}, data_type="FLOAT_VECTOR"
    )
    back = output_of("ShaderNodeVectorMath", {0: (0, 0, 0), 1: origin}, operation="SUBTRACT")
    placing: _Inputs = {
        "Points": output_of("NodeGroupInput", {}),
        "Instance": output_of("GeometryNodeTranslateInstances", {0: pieces, "Translation": back}),
        "Pick Instance": True,
        "Instance Index": attribute(NUMBER, "INT"),
        "Rotation": attribute(ROTATION, "QUATERNION"),
        "Scale": output_of("ShaderNodeVectorMath", {0: attribute(GROWTH, "FLOAT_VECTOR"), 1: (1, 1, 1)}),
    }
    add_node(tree, "NodeGroupOutput", (3000, 200), {0: output_of("GeometryNodeInstanceOnPoints", placing)})
    tree[_SIZE] = _size_of(tree)
    return tree


def is_whole(tree: Tree) -> bool:
    """Tell whether it is a level's tree, and has lost no node or link."""
    if tree is None or _PIECES not in tree.nodes or list(tree.get(_SIZE, ())) != _size_of(tree):
        return False
    return set(kinds_in(tree)) == members_in(tree).keys()


def kinds_in(tree: Tree) -> list[str]:
    """Return the kinds of point in the order of their numbers."""
    pieces = tree.nodes[_PIECES]
    links = [link for link in tree.links if link.to_node == pieces]
    links.sort(key=lambda link: link.multi_input_sort_id, reverse=True)
    return [link.from_node.label for link in links]


def members_in(tree: Tree) -> dict[str, list[Object | None]]:
    """Return the objects that the tree shows for each kind of point."""
    members: dict[str, list[Object | None]] = {}
    for node in tree.nodes:
        if node.type == "OBJECT_INFO":
            members.setdefault(node.label, []).append(node.inputs["Object"].default_value)
    return members


def objects_in(tree: Tree) -> list[Object | None]:
    return [obj for members in members_in(tree).values() for obj in members]


def remove_kinds(tree: Tree, kinds: Collection[str]) -> None:
    """Remove those kinds. The others get new numbers."""
    for node in [node for node in tree.nodes if node.label in kinds]:
        tree.nodes.remove(node)
    tree[_SIZE] = _size_of(tree)


def add_kinds(tree: Tree, members_by_kind: Mapping[str, Sequence[Object]]) -> None:
    """Add kinds with their objects. The others get new numbers."""
    for kind, members in members_by_kind.items():
        _add_kind(tree, kind, members)
    tree[_SIZE] = _size_of(tree)


def _add_kind(tree: Tree, kind: str, members: Sequence[Object]) -> None:
    def outputs_of(node_type: str, inputs: _Inputs) -> Any:
        return add_node(tree, node_type, (-300, -100 * len(tree.nodes)), inputs, label=kind).outputs

    parts = [outputs_of("GeometryNodeObjectInfo", {"Object": obj, "As Instance": True}) for obj in members]
    posed = [
        outputs_of("GeometryNodeSetInstanceTransform", {0: part["Geometry"], "Transform": part["Transform"]})[0]
        for part in parts
    ]
    whole = posed[0]
    if len(posed) > 1:
        whole = outputs_of("GeometryNodeJoinGeometry", {})[0]
        for part in posed:
            tree.links.new(part, whole.node.inputs[0])
    origin = outputs_of("GeometryNodePoints", {"Position": parts[0]["Location"]})[0]
    tree.links.new(whole, tree.nodes[_PIECES].inputs[0])
    tree.links.new(origin, tree.nodes[_ORIGINS].inputs[0])


def _size_of(tree: Tree) -> list[int]:
    return [len(tree.nodes), len(tree.links)]
