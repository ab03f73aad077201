"""The object that shows a level: a mesh of points, with nodes that put the pieces on them.

It holds nothing that the level's text does not say, but for its own place. Call what changes it inside an undo step.
"""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object
from mathutils import Vector
from numpy.typing import ArrayLike

from ...base.arrays import Array
from ..data.changes import VIEW
from ..data.options import quietly
from ..data.properties import level_settings, settings_of
from ..data.stubs import current, custom, items_of, marks, mesh_of
from ..images.reading import tiles_of
from ..read.families import Family, world_of
from ..read.meshes import values_of
from .instancing import (
    GROWTH,
    NUMBER,
    ROTATION,
    Tree,
    add_kinds,
    is_whole,
    kinds_in,
    members_in,
    new_tree,
    objects_in,
    remove_kinds,
)
from .listed import all_levels, kit_of, name_of, object_of
from .points import Points
from .stand_ins import StandIn, is_stand_in
from .stock import Stock

MODIFIER = "Pieces"
_PIECES = "_blocktools_pieces"  # A custom property of the mesh.
_ENDS = "blocktools_ends"  # A custom property of the mesh: its first and last point, as they were shown.
_Shown: TypeAlias = list[Object] | StandIn  # What stands on the points of one kind.


def shows(level: Collection, points: Points, stock: Stock, families: Mapping[str, Family]) -> bool:
    obj = object_of(level)
    if obj is None or not is_whole(tree := _tree_of(obj)):
        return False
    wanted = _wanted(points, stock, families)
    members = members_in(tree)
    if wanted.keys() != members.keys() or not all(_is_right(members[kind], wanted[kind]) for kind in wanted):
        return False
    return _has_points(mesh_of(obj), points, kinds_in(tree))


def show(level: Collection, points: Points, stock: Stock, families: Mapping[str, Family]) -> None:
    obj = object_of(level) or _new_object(level)
    _take_over_a_shift(obj)
    # Outside Object Mode, an undo step takes in the rest of the file only if a data-block was made.
    if mesh_of(obj).users > 1 or current().mode != "OBJECT":
        _replace_mesh(obj)
    _set_pieces(level, obj, _wanted(points, stock, families))
    _set_points(mesh_of(obj), points, kinds_in(_tree_of(obj)))


def move_points(level: Collection, points: Points) -> bool:
    """Show the points if they are of the kinds that are shown already, which is quick. Return whether they were."""
    obj = object_of(level)
    if obj is None or mesh_of(obj).users > 1 or not is_whole(tree := _tree_of(obj)):
        return False
    kinds = kinds_in(tree)
    if set(kinds) != points.tags.keys():
        return False
    _set_points(mesh_of(obj), points, kinds)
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
    _remove_if_unused(tree)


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


def _has_points(mesh: Mesh, points: Points, kinds: list[str]) -> bool:
    if len(mesh.vertices) != len(points.kinds) or mesh.edges:
        return False
    if not len(points.kinds):
        return True
    if ROTATION not in mesh.attributes or NUMBER not in mesh.attributes:
        return False
    positions = values_of(items_of(mesh.attributes["position"]), "vector", np.float32, 3)
    rotations = values_of(items_of(mesh.attributes[ROTATION]), "value", np.float32, 4)
    numbers = values_of(items_of(mesh.attributes[NUMBER]), "value", np.intc)
    growth = values_of(items_of(mesh.attributes[GROWTH]), "vector", np.float32, 3) if GROWTH in mesh.attributes else 0
    return (
        _are_near(np.add(growth, 1), 1 if points.scales is None else points.scales)
        and _are_near(positions, points.positions)
        and _are_near(rotations, points.rotations)
        and np.array_equal(numbers, points.numbers(kinds))
    )


def _are_near(shown: ArrayLike, wanted: ArrayLike) -> bool:
    """They are mostly equal. Another machine, or the text as it was written, may differ in the last digit."""
    return np.array_equal(shown, wanted) or np.allclose(shown, wanted, atol=1e-5)


def _set_points(mesh: Mesh, points: Points, kinds: list[str]) -> None:
    mesh.clear_geometry()
    mesh.vertices.add(len(points.kinds))
    if len(points.kinds):
        items_of(mesh.attributes["position"]).foreach_set("vector", points.positions.ravel())
        items_of(mesh.attributes.new(ROTATION, "QUATERNION", "POINT")).foreach_set("value", points.rotations.ravel())
        items_of(mesh.attributes.new(NUMBER, "INT", "POINT")).foreach_set("value", points.numbers(kinds))
    if points.scales is not None:
        items_of(mesh.attributes.new(GROWTH, "FLOAT_VECTOR", "POINT")).foreach_set("vector", points.scales.ravel() - 1)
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


def _is_right(objects: list[Object | None], wanted: _Shown) -> bool:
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
        _remove_if_unused(old)
    members = members_in(tree)
    right = {kind for kind in wanted if kind in members and _is_right(members[kind], wanted[kind])}
    outdated = members.keys() - right
    remove_kinds(tree, outdated)
    _remove_stand_ins(member for kind in outdated for member in members[kind])
    add_kinds(tree, {kind: _objects(level, kind, shown) for kind, shown in wanted.items() if kind not in right})
    _depend_on_pieces(mesh_of(obj), tree)


def _depend_on_pieces(mesh: Mesh, tree: Tree) -> None:
    """Have the level's mesh point at each piece, or deleting a piece from the file would crash Blender.

    Blender evaluates again what points at a removed object, but not an object whose nodes do. Its instances would go on
    pointing at freed memory. The object cannot hold these: Undo may take a restored piece for the object itself.
    """
    mesh[_PIECES] = {str(number): piece for number, piece in enumerate(objects_in(tree))}


def _objects(level: Collection, kind: str, shown: _Shown) -> list[Object]:
    if not isinstance(shown, StandIn):
        return shown
    image = settings_of(kit_of(level)).image
    return [shown.make(f".{name_of(level)[:40]} {kind.lower()}", tiles_of(image) if image else None)]


def _remove_if_unused(tree: Tree) -> None:
    if tree and not tree.users:
        objects = objects_in(tree)
        bpy.data.node_groups.remove(tree)
        _remove_stand_ins(objects)


def _remove_stand_ins(objects: Iterable[Object | None]) -> None:
    stand_ins = [obj for obj in objects if obj and is_stand_in(obj)]
    bpy.data.batch_remove([each for obj in stand_ins for each in (obj, mesh_of(obj))])
