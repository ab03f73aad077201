"""The Geometry Nodes that show a piece on each point of a level. Each kind of point has a node group of its own.

An object for each placement would take minutes to make at this scale, and slow every later operator down.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import bpy
from bpy.types import Object

from ..data.node_trees import add_node
from .points import code_of

ROTATION, CODE = "rotation", "piece"  # Attributes of the points.
Tree: TypeAlias = Any  # A node group. The stubs know too little of its parts.
_Inputs: TypeAlias = dict[str | int, Any]
_POINTS, _ALL = ":points", ":all"  # Nodes of the level's own tree. Each other node is named after its kind.


def new_tree(name: str) -> Tree:
    tree = _new_group(name)
    add_node(tree, "NodeGroupInput", (-300, 0), {}, name=_POINTS)
    joined = add_node(tree, "GeometryNodeJoinGeometry", (300, 0), {}, name=_ALL)
    add_node(tree, "NodeGroupOutput", (500, 0), {0: joined.outputs[0]})
    return tree


def is_whole(tree: Tree) -> bool:
    """Tell whether it is a level's tree, and has lost no node or link."""
    if tree is None or _POINTS not in tree.nodes or _ALL not in tree.nodes:
        return False
    groups = groups_in(tree)
    return all(groups.values()) and len(tree.links) == 2 * len(groups) + 1


def groups_in(tree: Tree) -> dict[str, Tree]:
    """Return the tree's node groups by their kinds of point."""
    return {node.name: node.node_tree for node in tree.nodes if node.type == "GROUP"}


def objects_in(group: Tree) -> list[Object | None]:
    return [node.inputs["Object"].default_value for node in group.nodes if node.type == "OBJECT_INFO"]


def add_kinds(tree: Tree, members_by_kind: Mapping[str, Sequence[Object]]) -> None:
    for kind, members in members_by_kind.items():
        group = _piece_group(f"{tree.name[1:40]} {kind}", code_of(kind), members)
        inputs = {0: tree.nodes[_POINTS].outputs[0]}
        node = add_node(tree, "GeometryNodeGroup", (0, -100 * len(tree.nodes)), inputs, name=kind, node_tree=group)
        tree.links.new(node.outputs[0], tree.nodes[_ALL].inputs[0])


def _new_group(name: str) -> Tree:
    groups: Any = bpy.data.node_groups
    tree = groups.new(f".{name}", "GeometryNodeTree")  # The dot keeps it out of menus.
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    return tree


def _piece_group(name: str, code: int, members: Sequence[Object]) -> Tree:
    """Return a group that puts the piece on the points with that code.

    It follows the piece's objects as they are edited and scaled. As in an export, their location is ignored.
    """
    tree = _new_group(name)

    def node(kind: str, inputs: _Inputs, **fields: str) -> Any:
        return add_node(tree, kind, (200 * len(tree.nodes), 0), inputs, **fields)

    parts = [node("GeometryNodeObjectInfo", {"Object": obj, "As Instance": True}).outputs for obj in members]
    whole = node("GeometryNodeJoinGeometry", {})
    for part in parts:
        posed = node("GeometryNodeSetInstanceTransform", {0: part["Geometry"], "Transform": part["Transform"]})
        tree.links.new(posed.outputs[0], whole.inputs[0])
    back = node("ShaderNodeVectorMath", {0: (0, 0, 0), 1: parts[0]["Location"]}, operation="SUBTRACT").outputs[0]
    centered = node("GeometryNodeTranslateInstances", {0: whole.outputs[0], "Translation": back, "Local Space": False})

    codes = node("GeometryNodeInputNamedAttribute", {"Name": CODE}, data_type="INT").outputs["Attribute"]
    is_here = node("FunctionNodeCompare", {"A": codes, "B": code}, data_type="INT", operation="EQUAL").outputs[0]
    rotation = node("GeometryNodeInputNamedAttribute", {"Name": ROTATION}, data_type="QUATERNION").outputs["Attribute"]
    points = node("NodeGroupInput", {}).outputs[0]
    inputs: _Inputs = {0: points, "Selection": is_here, "Instance": centered.outputs[0], "Rotation": rotation}
    node("NodeGroupOutput", {0: node("GeometryNodeInstanceOnPoints", inputs).outputs[0]})
    return tree
