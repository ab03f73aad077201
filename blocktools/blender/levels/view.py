"""The object that shows a level: a mesh of points, with nodes that put the pieces on them.

It holds nothing that the level's text does not say, but for its own place. Call what changes it inside an undo step.
"""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object
from mathutils import Vector

from ...base.arrays import Array
from ..data.changes import VIEW
from ..data.options import quietly
from ..data.properties import level_settings, settings_of
from ..data.stubs import current, custom, items_of, marks, mesh_of
from ..images.reading import tiles_of
from ..pieces.reshaping import world_of
from ..read.families import Family
from ..read.meshes import values_of
from .instancing import CODE, ROTATION, Tree, add_kinds, groups_in, is_whole, new_tree, objects_in
from .listed import all_levels, kit_of, name_of, object_of
from .points import Points
from .stand_ins import StandIn, is_stand_in
from .stock import Stock

MODIFIER = "Pieces"
_PIECES = "_blocktools_pieces"  # A custom property of the object.
_ENDS = "blocktools_ends"  # A custom property of the mesh: its first and last point, as they were shown.
_Shown: TypeAlias = list[Object] | StandIn  # What stands on the points of one kind.


def shows(level: Collection, points: Points, stock: Stock, families: Mapping[str, Family]) -> bool:
    obj = object_of(level)
    if obj is None or not _has_points(mesh_of(obj), points) or not is_whole(tree := _tree_of(obj)):
        return False
    wanted = _wanted(points, stock, families)
    groups = groups_in(tree)
    return wanted.keys() == groups.keys() and all(_is_right(groups[kind], shown) for kind, shown in wanted.items())


def show(level: Collection, points: Points, stock: Stock, families: Mapping[str, Family]) -> None:
    obj = object_of(level) or _new_object(level)
    _take_over_a_shift(obj)
    # Outside Object Mode, an undo step takes in the rest of the file only if a data-block was made.
    if mesh_of(obj).users > 1 or current().mode != "OBJECT":
        _replace_mesh(obj)
    _set_points(mesh_of(obj), points)
    _set_pieces(level, obj, _wanted(points, stock, families))


def move_points(level: Collection, points: Points) -> bool:
    """Show the points if they are of the kinds that are shown already, which is quick. Return whether they were."""
    obj = object_of(level)
    tree = obj and _tree_of(obj)
    if not (obj and tree and mesh_of(obj).users == 1 and groups_in(tree).keys() == points.tags.keys()):
        return False
    _set_points(mesh_of(obj), points)
    return True


def remove_object(level: Collection) -> None:
    """Remove the level's object, with all that only it uses."""
    settings = level_settings(level)
    obj = settings.object
    settings.object = None
    if obj is None or obj.type != "MESH" or mesh_of(obj).polygons:  # One with faces holds the artist's work.
        return
    if any(object_of(other) == obj for other in all_levels()):  # A copy of a collection may point at the original's.
        return
    tree = _tree_of(obj)
    mesh = mesh_of(obj)
    bpy.data.batch_remove([obj, mesh] if mesh.users == 1 else [obj])
    _remove_unused([tree])


def _new_object(level: Collection) -> Object:
    settings = level_settings(level)
    place = world_of(settings.object).translation if settings.object else level.instance_offset
    remove_object(level)
    name = f"{name_of(level)[:50]}: pieces"  # It ends in no tag, so that it is never taken for a piece.
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj[VIEW] = mesh_of(obj)[VIEW] = True
    obj.location = place
    with quietly():
        marks(obj).blocktools_skip = True  # It is no piece, even in a kit's collection.
    level.objects.link(obj)
    settings.object = obj
    settings.was_built = True
    return obj


def _replace_mesh(obj: Object) -> None:
    old = mesh_of(obj)
    obj.data = bpy.data.meshes.new(obj.name)
    mesh_of(obj)[VIEW] = True
    if not old.users:
        bpy.data.meshes.remove(old)


def _has_points(mesh: Mesh, points: Points) -> bool:
    if len(mesh.vertices) != len(points.codes) or mesh.edges:
        return False
    if not len(points.codes):
        return True
    if ROTATION not in mesh.attributes or CODE not in mesh.attributes:
        return False
    positions = values_of(items_of(mesh.attributes["position"]), "vector", np.float32, 3)
    rotations = values_of(items_of(mesh.attributes[ROTATION]), "value", np.float32, 4)
    codes = values_of(items_of(mesh.attributes[CODE]), "value", np.intc)
    # Another machine, or the text as it was written, may differ in the last digit.
    are_near = np.allclose(positions, points.positions, atol=1e-5) and np.allclose(
        rotations, points.rotations, atol=1e-5
    )
    return are_near and np.array_equal(codes, points.codes)


def _set_points(mesh: Mesh, points: Points) -> None:
    mesh.clear_geometry()
    mesh.vertices.add(len(points.codes))
    if len(points.codes):
        items_of(mesh.attributes["position"]).foreach_set("vector", points.positions.ravel())
        items_of(mesh.attributes.new(ROTATION, "QUATERNION", "POINT")).foreach_set("value", points.rotations.ravel())
        items_of(mesh.attributes.new(CODE, "INT", "POINT")).foreach_set("value", points.codes)
    mesh[_ENDS] = _ends_of(mesh).ravel().tolist()
    mesh.update()


def _ends_of(mesh: Mesh) -> Array:
    """Return the first and the last point, as rows."""
    return np.array([mesh.vertices[index].co[:] for index in (0, -1)] if mesh.vertices else []).reshape(-1, 3)


def _take_over_a_shift(obj: Object) -> None:
    """Set Origin and Apply Location move all points one way and the object the other. Keep the level where it is."""
    mesh = mesh_of(obj)
    as_shown = np.reshape(custom(mesh).get(_ENDS, ()), (-1, 3))
    ends = _ends_of(mesh)
    if len(ends) and len(as_shown):
        first, last = ends - as_shown
        if first.any() and np.allclose(first, last, atol=1e-3):
            obj.location += obj.matrix_basis.to_3x3() @ Vector(first.tolist())


def _tree_of(obj: Object) -> Tree:
    return getattr(obj.modifiers.get(MODIFIER), "node_group", None)


def _wanted(points: Points, stock: Stock, families: Mapping[str, Family]) -> dict[str, _Shown]:
    wanted: dict[str, _Shown] = {}
    for kind, tag in points.tags.items():
        piece = stock.piece(tag)
        family = families.get(piece.source) if piece else None
        wanted[kind] = family.members if family else StandIn.for_tag(tag, stock, families)
    return wanted


def _is_right(group: Tree, wanted: _Shown) -> bool:
    objects = objects_in(group)
    if isinstance(wanted, StandIn):
        return len(objects) == 1 and wanted.is_shown_by(objects[0])
    return objects[:1] == wanted[:1] and set(objects) == set(wanted)


def _set_pieces(level: Collection, obj: Object, wanted: Mapping[str, _Shown]) -> None:
    modifier: Any = obj.modifiers.get(MODIFIER) or obj.modifiers.new(MODIFIER, "NODES")
    tree = modifier.node_group
    if not is_whole(tree) or tree.users > 1:  # A copy of the object must go on showing what it did.
        old = tree
        tree = new_tree(name_of(level))
        modifier.node_group = tree
        _remove_unused([old])
    outdated = {
        kind: group
        for kind, group in groups_in(tree).items()
        if kind not in wanted or not _is_right(group, wanted[kind])
    }
    for kind in outdated:
        tree.nodes.remove(tree.nodes[kind])
    _remove_unused(outdated.values())
    present = groups_in(tree)
    add_kinds(tree, {kind: _objects(level, kind, shown) for kind, shown in wanted.items() if kind not in present})
    _depend_on_pieces(obj, tree)


def _depend_on_pieces(obj: Object, tree: Tree) -> None:
    """Have the object itself point at each piece, or deleting a piece from the file would crash Blender.

    Blender evaluates again what points at a removed object, but not an object whose nodes do. Its instances would go on
    pointing at freed memory.
    """
    pieces = (piece for group in groups_in(tree).values() for piece in objects_in(group))
    obj[_PIECES] = {str(number): piece for number, piece in enumerate(pieces)}


def _objects(level: Collection, kind: str, shown: _Shown) -> list[Object]:
    if not isinstance(shown, StandIn):
        return shown
    image = settings_of(kit_of(level)).image
    return [shown.make(f".{name_of(level)[:40]} {kind.lower()}", tiles_of(image) if image else None)]


def _remove_unused(trees: Iterable[Tree]) -> None:
    """Remove those of the node groups that nothing uses, with the groups and the stand-ins inside them."""
    for tree in [each for each in trees if each and not each.users]:
        inner = list(groups_in(tree).values())
        stand_ins = [obj for obj in objects_in(tree) if obj and is_stand_in(obj)]
        bpy.data.node_groups.remove(tree)
        bpy.data.batch_remove([each for obj in stand_ins for each in (obj, mesh_of(obj))])
        _remove_unused(inner)
