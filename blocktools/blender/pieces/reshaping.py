"""Turning, scaling and moving a piece about its origin, without leaving a rotation on its object."""

from collections import defaultdict

import bpy
from bpy.types import Object
from mathutils import Matrix

from ...kit.options import options_of
from ...kit.piece_settings import PieceSettings
from ..data.options import quietly
from ..data.properties import settings_of
from ..data.stubs import marks, mesh_of
from ..read.custom_properties import OwnProperties
from ..read.families import Family, world_of
from ..read.kits import marked_kits

# Modifiers that give the same result however their mesh is turned.
_TURNABLE = {"BEVEL", "SUBSURF", "TRIANGULATE", "WEIGHTED_NORMAL", "EDGE_SPLIT", "SOLIDIFY", "WELD", "SMOOTH"}


class Reshaper:
    def __init__(self, families: list[Family]) -> None:
        self.other_pieces = {family.head for family in families if not family.parent}
        self.children = defaultdict(list)  # `obj.children` walks the whole file each time.
        for obj in bpy.data.objects:
            self.children[obj.parent].append(obj)

    def clear_rotation(self, family: Family) -> None:
        obj = family.head
        before = world_of(obj)
        _straighten(obj)
        for child in self.children[obj]:
            if child in self.other_pieces:
                child.matrix_parent_inverse = world_of(obj).inverted_safe() @ before @ child.matrix_parent_inverse

    def reshape(self, family: Family, change: Matrix) -> None:
        """Change the piece, as it looks now, about its origin. Its collider follows, and other pieces stay."""
        obj = family.head
        before = world_of(obj)
        origin = Matrix.Translation(before.translation)
        after = origin @ change @ origin.inverted() @ before
        if _can_hold(obj):
            _straighten(obj)
            into_object = world_of(obj).inverted_safe()
            if obj.data:
                if mesh_of(obj).users > 1:
                    obj.data = mesh_of(obj).copy()
                mesh_of(obj).transform(into_object @ after, shape_keys=True)
                mesh_of(obj).update()
            for child in self.children[obj]:
                target = before if child in self.other_pieces else after
                child.matrix_parent_inverse = into_object @ target @ child.matrix_parent_inverse
        else:
            self._wrap(family, origin, after)

    def _wrap(self, family: Family, origin: Matrix, world: Matrix) -> None:
        """Put the object under an empty that takes the piece's name.

        It keeps its rotation, so its modifiers work alike.
        """
        obj = family.head
        name = obj.name
        before = world_of(obj)
        obj.name = f"{name[:40]} body"
        head = bpy.data.objects.new(name, None)
        for collection in obj.users_collection:
            collection.objects.link(head)
        head.location = origin.translation
        head.empty_display_size = 0.25
        if obj.parent:
            head.parent = obj.parent
            head.matrix_parent_inverse = world_of(obj.parent).inverted_safe()
            self.children[obj.parent].remove(obj)
            self.children[obj.parent].append(head)
        _hand_over(obj, head)
        obj.parent = head
        obj.matrix_parent_inverse = origin.inverted() @ world @ obj.matrix_basis.inverted_safe()
        for child in self.children[obj]:
            if child in self.other_pieces:
                child.matrix_parent_inverse = world.inverted_safe() @ before @ child.matrix_parent_inverse
        self.children[head] = [obj]
        self.other_pieces = self.other_pieces - {obj} | {head}
        family.members.insert(0, head)


@quietly()
def _hand_over(obj: Object, head: Object) -> None:
    """Give the piece's new head all that says what the piece is."""
    for key in OwnProperties().of(obj):
        head[key] = obj[key]
        del obj[key]
    marks(head).blocktools_freeform = marks(obj).blocktools_freeform
    marks(head).blocktools_grid = marks(obj).blocktools_grid
    if obj.is_property_set("blocktools"):
        for name in options_of(PieceSettings):
            setattr(marks(head).blocktools, name, getattr(marks(obj).blocktools, name))
        obj.property_unset("blocktools")
    for item in (item for kit in marked_kits() for item in settings_of(kit).blocks if item.object == obj):
        item.object = head


def _can_hold(obj: Object) -> bool:
    """Tell whether a transform can go into the object's data with no change to how it looks."""
    if obj.instance_type != "NONE" or obj.constraints or obj.animation_data or obj.type not in ("MESH", "EMPTY"):
        return False
    if obj.type == "EMPTY":
        return obj.data is None
    sizes = [abs(size) for size in world_of(obj).to_scale()[:]]
    is_uniform = max(sizes) - min(sizes) < 1e-6
    return not mesh_of(obj).library and all(is_uniform and modifier.type in _TURNABLE for modifier in obj.modifiers)


def _straighten(obj: Object) -> None:
    """Clear the object's rotation, and leave it its place and scale in the world."""
    if obj.parent:
        world = world_of(obj)
        obj.matrix_parent_inverse = world_of(obj.parent).inverted_safe()
        obj.location = world.translation
        obj.scale = world.to_scale()
        obj.delta_location = (0, 0, 0)
        obj.delta_scale = (1, 1, 1)
    obj.rotation_euler = obj.delta_rotation_euler = (0, 0, 0)
    obj.rotation_quaternion = obj.delta_rotation_quaternion = (1, 0, 0, 0)
    obj.rotation_axis_angle = (0, 0, 1, 0)
