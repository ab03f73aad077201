"""Which pieces the selected objects stand for, and where."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bpy.types import Object
from mathutils import Matrix

from ...kit import naming
from ..edit.reshaping import world_of
from ..read.families import Family
from ..stubs import custom
from .building import ROOT, TAG, poses_in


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
