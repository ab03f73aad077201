"""Working on pieces."""

from math import atan2, ceil, pi, sqrt

import bmesh
import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ...base.arrays import Array
from ...kit import naming
from ...kit.findings import counted, refusal
from ..data import fields
from ..data.stubs import Context
from ..materials.library import Library
from ..pieces.colliders import add_collider
from ..pieces.reshaping import Reshaper
from ..read.active import active_kit, active_settings
from ..read.families import Family, world_of
from ..read.kits import families_of, kit_name
from ..read.parts import read_shown
from .base import Action, needs_object_mode

_SIDES = {"BACK": (0, 1, 0), "LEFT": (-1, 0, 0), "RIGHT": (1, 0, 0), "TOP": (0, 0, 1), "BOTTOM": (0, 0, -1)}


def _families(context: Context) -> list[Family]:
    return families_of(active_kit(context))


def _selected(context: Context, families: list[Family]) -> list[Family]:
    chosen = set(context.objects_in_mode if context.mode == "EDIT_MESH" else context.selected_objects)
    pieces = {family.anchor for family in families if not chosen.isdisjoint(family.members)}
    selected = [family for family in families if family.head in pieces and not family.head.library]
    if not selected:
        raise refusal("no-piece", kit_name(active_kit(context)), "No piece of this kit is selected.", "Select one.")
    return selected


def _visible_pieces(context: Context) -> tuple[list[Family], Array, Array]:
    """Return the pieces that have faces, colliders aside, and their bounds."""
    families = [family for family in _families(context) if not family.parent and not family.head.library]
    geometry = read_shown(families, Library()).geometry
    filled = np.flatnonzero(np.diff(geometry.triangle_starts))
    if not len(filled):
        raise refusal("empty-kit", kit_name(active_kit(context)), "The kit has no pieces.", "Add some first.")
    low, high = (np.nan_to_num(bound[filled]) for bound in geometry.bounds)
    return [families[index] for index in filled], low, high


class SetFront(Action):
    """Turn the selected pieces so that the selected face, or the side that you are looking at, becomes the front"""

    bl_idname = "blocktools.set_front"
    bl_label = "Set Front"

    side = fields.choice(
        "New Front",
        "The side that becomes the front",
        items=[
            ("SHOWN", "Face or View", "The selected face, or the side that you are looking at"),
            *((side, side.title(), "") for side in _SIDES),
        ],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if context.mode == "EDIT_MESH":
            return None if context.edit_object.data.total_face_sel else "Select the face that should be the front"
        return needs_object_mode(context) if context.selected_objects else "Select a piece first"

    def run(self, context: Context) -> str:
        families = _families(context)
        is_editing = context.mode == "EDIT_MESH"
        selected = _selected(context, families)
        front = self._front(context)
        # Turning about Z first keeps the piece upright.
        heading = -pi / 2 - atan2(front.y, front.x) if front.xy.length > 1e-6 else 0
        turn = Matrix.Rotation(atan2(front.z, front.xy.length), 4, "X") @ Matrix.Rotation(heading, 4, "Z")
        turn = Matrix([[round(value, 6) for value in row[:]] for row in turn.row])
        if is_editing:
            bpy.ops.object.mode_set(mode="OBJECT")
        reshaper = Reshaper(families)
        for family in selected:
            reshaper.reshape(family, turn)
        if is_editing:
            bpy.ops.object.mode_set(mode="EDIT")
        return f"Turned {counted(len(selected), 'piece')}"

    def _front(self, context: Context) -> Vector:
        if self.side in _SIDES:
            return Vector(_SIDES[self.side])
        return _face(context) if context.mode == "EDIT_MESH" else _view(context)


def _face(context: Context) -> Vector:
    obj = context.edit_object
    faces = [face for face in bmesh.from_edit_mesh(obj.data).faces if face.select]
    normal = sum((face.normal * face.calc_area() for face in faces), Vector())
    if normal.length < 1e-9:
        raise refusal("no-front", obj.name, "The selected faces look in opposite ways.", "Select only the front.")
    return (world_of(obj).to_3x3().inverted_safe().transposed() @ normal).normalized()


def _view(context: Context) -> Vector:
    """Return the side that is nearest to the view, so that one from a little above or askew leaves the piece square."""
    view = getattr(context.space_data, "region_3d", None)
    if view is None:
        raise refusal("no-front", "Set Front", "There is no 3D view to go by.", "Name the side.")
    towards = view.view_rotation @ Vector((0, 0, 1))
    axis = 2 if abs(towards.z) > 0.95 else int(abs(towards.y) > abs(towards.x))
    return Vector([np.sign(towards[axis]) * (index == axis) for index in range(3)])


class AddCollider(Action):
    """Give each selected piece a collider that fits it. One that it has already gets the new shape"""

    bl_idname = "blocktools.add_collider"
    bl_label = "Add Collider"

    shape = fields.choice(
        "Shape",
        "The collider's form",
        items=[
            ("BOX", "Box", "The piece's bounding box"),
            ("HULL", "Convex Hull", "The piece as if wrapped in foil"),
        ],
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_object_mode(context) if context.selected_objects else "Select a piece first"

    def run(self, context: Context) -> str:
        families = _families(context)
        selected = _selected(context, families)
        colliders = {family.anchor: family for family in families if family.parent}
        for family in selected:
            add_collider(active_kit(context), family, colliders.get(family.head), self.shape == "HULL")
        return f"Made {counted(len(selected), 'collider')}"


class Arrange(Action):
    """Lay the kit's pieces out in rows, in the order of their tags. The export does not depend on where they lie"""

    bl_idname = "blocktools.arrange"
    bl_label = "Arrange in Rows"
    obstacle = staticmethod(needs_object_mode)

    def run(self, context: Context) -> str:
        families, low, high = _visible_pieces(context)
        unit = active_settings(context).style.unit
        sizes = np.ceil((high - low)[:, :2] / unit * 2 - 1e-3) * unit / 2 + unit / 2
        order = sorted(range(len(families)), key=lambda index: naming.natural(naming.split(families[index].source)[1]))
        columns = ceil(sqrt(1.7 * len(order)))
        y = 0.0
        places = {}
        for first in range(0, len(order), columns):
            row = order[first : first + columns]
            x = 0.0
            for index in row:
                places[families[index].head] = Vector((x - low[index, 0], y - high[index, 1], 0))
                x += sizes[index, 0]
            y -= sizes[row, 1].max()
        for obj in sorted(places, key=_depth):  # A piece moves with its parent.
            parent = world_of(obj.parent) @ obj.matrix_parent_inverse if obj.parent else Matrix.Identity(4)
            obj.location = parent.inverted_safe() @ places[obj] - obj.delta_location
        return f"Arranged {counted(len(places), 'piece')}"


def _depth(obj: Object) -> int:
    return 1 + _depth(obj.parent) if obj.parent else 0


class MarkAssets(Action):
    """Put the kit's pieces in the Asset Browser, with previews"""

    bl_idname = "blocktools.mark_assets"
    bl_label = "Mark as Assets"
    obstacle = staticmethod(needs_object_mode)

    def run(self, context: Context) -> str:
        families = _visible_pieces(context)[0]
        kit = kit_name(active_kit(context))
        for family in families:
            asset = family.head if len(family.members) == 1 else _collection_of(family)
            asset.asset_mark()
            assert asset.asset_data
            asset.asset_data.tags.new(kit, skip_if_exists=True)
            asset.asset_generate_preview()
        return f"Marked {counted(len(families), 'asset')}"


def _collection_of(family: Family) -> Collection:
    """Return a collection, outside the scene, with the piece's objects: an object asset comes without children."""
    collection = bpy.data.collections.get(family.source)
    if collection is None or collection.asset_data is None:
        collection = bpy.data.collections.new(family.source)
    for obj in set(collection.objects) - set(family.members):
        collection.objects.unlink(obj)
    for obj in set(family.members) - set(collection.objects):
        collection.objects.link(obj)
    collection.instance_offset = world_of(family.head).translation
    return collection
