"""What lies around a kit's objects, and would change its export without a word."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import bpy
from bpy.types import BooleanModifier, Collection, NodesModifier, Object

from ...kit import naming
from ...kit.findings import Finding
from ..data.paths import absolute
from ..data.stubs import current, custom, marks

_MOST_NAMED = 8  # Counting the others would take longer than a small kit's export.


def cutters(objects: Iterable[Object]) -> set[Object]:
    """Return the hidden helpers of Boolean modifiers and nodes. Exported, they would fill the holes that they cut."""
    operands: set[Object] = set()
    for obj in objects:
        for modifier in obj.modifiers or ():
            if isinstance(modifier, BooleanModifier):
                tools = modifier.collection.all_objects if modifier.collection else [modifier.object]
                operands.update(filter(None, tools))
            elif isinstance(modifier, NodesModifier) and modifier.node_group:
                nodes = list(_nodes_in(modifier.node_group))
                if any(node.bl_idname == "GeometryNodeMeshBoolean" for node in nodes):
                    operands.update(_objects_used_by(modifier, nodes))
    return {
        obj
        for obj in operands
        if not naming.split(obj.name)[1]
        and (obj.hide_render or obj.hide_viewport or obj.display_type in ("WIRE", "BOUNDS"))
    }


def _nodes_in(tree: Any) -> Iterator[Any]:
    for node in tree.nodes:
        yield node
        if getattr(node, "node_tree", None):
            yield from _nodes_in(node.node_tree)


def _objects_used_by(modifier: Any, nodes: list[Any]) -> Iterator[Object]:
    given = [getattr(socket, "default_value", None) for node in nodes for socket in node.inputs]
    keys = [
        item.identifier for item in modifier.node_group.interface.items_tree if getattr(item, "in_out", "") == "INPUT"
    ]
    if hasattr(modifier, "properties"):  # From Blender 5.2.
        given += (getattr(getattr(modifier.properties.inputs, key, None), "value", None) for key in keys)
    else:
        given += map(modifier.get, keys)
    for value in given:
        if isinstance(value, Collection):
            yield from value.all_objects
        elif isinstance(value, Object):
            yield value


def strays(objects: Iterable[Object], helpers: set[Object]) -> Iterator[Finding]:
    """Warn of the parts of pieces that are not in the kit's collection."""
    inside = set(objects)
    if len(bpy.data.objects) <= len(inside):
        return
    for obj in bpy.data.objects:
        is_outside = obj.parent in inside and obj not in inside and obj not in helpers
        if is_outside and obj.parent and obj.type == "MESH" and not marks(obj).blocktools_skip:
            cause = f'Its child "{obj.name}" is not in the kit, so it is left out.'
            remedy = "Move it into the kit's collection, or turn on its Leave Out."
            yield Finding("outside-kit", obj.parent.name, cause, remedy, "warning", obj.parent.name)


def homeless(objects: list[Object], kits: list[Collection], mark_of_levels: str) -> Iterator[Finding]:
    """Warn of objects that are named like pieces and are in no kit. A copy of a piece is meant for a level."""
    scene = current().scene
    if len(scene.objects) <= len(objects):
        return
    collections = [*kits, *(each for each in scene.collection.children_recursive if mark_of_levels in custom(each))]
    housed = {obj for collection in collections for obj in collection.all_objects}
    shapes = {obj.data for obj in objects}
    loose = (obj for obj in scene.objects if obj not in housed and naming.split(obj.name)[1] and obj.type == "MESH")
    meant = (o for o in loose if not (o.parent or o.data in shapes or marks(o).blocktools_skip) and o.visible_get())
    if names := [obj.name for obj in islice(meant, _MOST_NAMED + 1)]:
        named = ", ".join(names[:_MOST_NAMED]) + " and more" * (len(names) > _MOST_NAMED)
        cause = f"These are named like pieces, but are in no kit's collection, and so are left out: {named}."
        remedy = "Move them into it, or turn on their Leave Out."
        yield Finding("outside-kit", names[0], cause, remedy, "warning", names[0])


def missing_links(objects: Iterable[Object], collections: Iterable[Collection] = ()) -> Iterator[Finding]:
    """Yield a finding for each object that needs linked data which is gone. Blender puts an empty stand-in there."""
    missing = [each for library in bpy.data.libraries for each in library.users_id if each.is_missing]
    if not missing:
        return
    data: Any = bpy.data
    users = data.user_map()
    wanted = {obj for obj in objects if not marks(obj).blocktools_skip}
    for lost in sorted(missing, key=lambda each: each.name_full):
        reached = {lost}
        fresh = {lost}
        while fresh := {user for each in fresh for user in users[each] if user.id_type != "SCENE"} - reached:
            reached |= fresh
        cause = f'It needs "{lost.name}" from {absolute(lost.library.filepath)}, which Blender cannot find.'
        needy = sorted(obj.name for obj in reached & wanted)
        for name in [lost.name] if not needy and lost in collections else needy:
            yield Finding("missing-link", name, cause, "Put the file back, or relocate the library.", piece=name)
