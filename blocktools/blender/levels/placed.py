"""Which pieces the selected objects stand for, where, and what of them a map cannot keep."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...kit import naming
from ...kit.findings import Finding, listing
from ..edit.reshaping import world_of
from ..read.custom_properties import OwnProperties
from ..read.families import COLLIDER, Family
from ..read.meshes import values_of
from ..stubs import current, custom, mesh_of
from .building import MARKER, ROOT, TAG, poses_in


class Placed(NamedTuple):
    name: str
    tag: str
    pose: Matrix
    copy: Object | None = None  # None in a built level.


def placed_pieces(objects: Sequence[Object], pieces: Mapping[str, Family]) -> Iterator[Placed]:
    """Copies of pieces, instances of collections that hold some, and built levels. The kit's own do not count.

    Where a built level is among them, poses are from its origin.
    """
    roots = [obj.parent for obj in objects if TAG in custom(obj) and obj.parent and ROOT in custom(obj.parent)]
    back = world_of(roots[0]).inverted_safe() if roots else Matrix.Identity(4)
    originals = {obj for family in pieces.values() for obj in family.members}
    by_name = {family.head.name: tag for tag, family in pieces.items()}
    by_data: dict[object, str] = {family.head.data: tag for tag, family in pieces.items() if family.head.data}

    def copies(obj: Object, world: Matrix) -> Iterator[Placed]:
        # A copy has the piece's scale, which is part of the piece and not of its pose.
        if tag := by_name.get(naming.COPY_SUFFIX.sub("", obj.name)) or by_data.get(obj.data):
            yield Placed(obj.name, tag, world @ world_of(pieces[tag].head).to_3x3().inverted_safe().to_4x4(), obj)
        elif obj.instance_type == "COLLECTION" and (group := obj.instance_collection):
            inside = world @ Matrix.Translation(-group.instance_offset)
            for member in group.all_objects:
                yield from (each._replace(name=obj.name) for each in copies(member, inside @ world_of(member)))

    for obj in objects:
        if TAG in custom(obj):
            yield from (Placed(obj.name, obj[TAG], back @ pose) for pose in poses_in(obj))
        elif obj not in originals:
            yield from copies(obj, back @ world_of(obj))


def losses(objects: Sequence[Object], placed: Sequence[Placed], pieces: Mapping[str, Family]) -> Iterator[Finding]:
    """A map holds only tags and turns."""
    own, differences = OwnProperties(), dict[tuple[str, str], str]()
    for each in placed:
        if each.copy and each.copy != (head := pieces[each.tag].head):
            shares_all = each.copy.data == head.data and not (each.copy.modifiers or head.modifiers)
            if not shares_all and _form(each.copy) != _form(head):
                differences[each.name, head.name] = "shape"
            elif _materials(each.copy) != _materials(head):
                differences[each.name, head.name] = "materials"
            elif own.of(each.copy) != own.of(head):
                differences[each.name, head.name] = "custom properties"
    for (name, original), what in differences.items():
        cause = f'It differs in its {what} from "{original}", which the map places there.'
        yield Finding("not-kept", name, cause, "To keep that, make it a piece of the kit.", "warning", name)

    originals, names = {obj for family in pieces.values() for obj in family.members}, {each.name for each in placed}
    parts = {naming.COPY_SUFFIX.sub("", obj.name) for family in pieces.values() for obj in family.members[1:]}
    others = [obj for obj in objects if obj.name not in names and ROOT not in custom(obj)]
    groups = {
        "The kit's own pieces are not placed": [obj for obj in others if obj in originals],
        "Markers are left out": [obj for obj in others if MARKER in custom(obj)],
        "These are no copies of pieces, and are left out": [
            obj for obj in others if not (obj in originals or MARKER in custom(obj) or _is_a_part(obj, parts))
        ],
    }
    remedies = "Place copies (Alt+D).", "Add them to the level file's legend.", "Make each a piece, and place a copy."
    for (cause, group), remedy in zip(groups.items(), remedies):
        if listed := [obj.name for obj in group]:
            yield Finding("not-kept", listed[0], f"{cause}: {listing(listed)}.", remedy, "warning", listed[0])


def _is_a_part(obj: Object, parts: set[str]) -> bool:
    """Of a copy, as it is of the piece. Colliders come with their pieces."""
    return bool(obj.parent) and (naming.COPY_SUFFIX.sub("", obj.name) in parts or obj.name.startswith(COLLIDER))


def _materials(obj: Object) -> list[object]:
    return [slot.material for slot in obj.material_slots]


def _form(obj: Object) -> list[bytes]:
    if obj.type != "MESH":
        return []
    mesh = mesh_of(obj.evaluated_get(current().evaluated_depsgraph_get()))
    arrays = [values_of(mesh.vertices, "co", np.float32, 3), values_of(mesh.loops, "vertex_index", np.uintc)]
    arrays += (values_of(layer.uv, "vector", np.float32, 2) for layer in mesh.uv_layers)
    return [(array.round(4) + 0).tobytes() for array in arrays]
