"""Which pieces the selected objects stand for, and where."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ...base.arrays import Array, moves
from ...kit import naming
from ..data.properties import Holder
from ..read.families import Family, world_of
from ..read.kits import families_of
from .listed import all_levels, object_of
from .reading import reading_of


class StandingPiece(NamedTuple):
    name: str
    tag: str
    pose: Array  # (4, 4), from the origin of the level to come.
    copy: Object | None = None  # None in a level.


def pieces_by_tag(kit: Holder) -> dict[str, Family]:
    families = (family for family in families_of(kit) if not family.parent)
    return {tag: family for family in families if (tag := family.name_and_tag[1])}


def selected_levels(objects: Sequence[Object]) -> dict[Object, Collection]:
    """Return the levels that those objects show, by their objects."""
    return {obj: level for level in all_levels() if (obj := object_of(level)) and obj in objects}


def placed_pieces(objects: Sequence[Object], pieces: Mapping[str, Family], origin: Array) -> Iterator[StandingPiece]:
    """Yield the pieces of copies, of collection instances and of levels. The kit's own pieces do not count."""
    back = Matrix.Translation((-origin).tolist())
    levels = selected_levels(objects)
    originals = {obj for family in pieces.values() for obj in family.members}
    by_name = {family.head.name: tag for tag, family in pieces.items()}
    by_data: dict[object, str] = {family.head.data: tag for tag, family in pieces.items() if family.head.data}

    def copies(obj: Object, world: Matrix) -> Iterator[StandingPiece]:
        # A copy has the piece's scale, which is part of the piece and not of its pose.
        if tag := by_name.get(naming.COPY_SUFFIX.sub("", obj.name)) or by_data.get(obj.data):
            pose = world @ world_of(pieces[tag].head).to_3x3().inverted_safe().to_4x4()
            yield StandingPiece(obj.name, tag, np.array(pose), obj)
        elif obj.instance_type == "COLLECTION" and (group := obj.instance_collection):
            inside = world @ Matrix.Translation(-group.instance_offset)
            for member in group.all_objects:
                yield from (each._replace(name=obj.name) for each in copies(member, inside @ world_of(member)))

    for obj in objects:
        if obj in levels:
            yield from _placements(levels[obj], obj.name, np.array(back @ world_of(obj)))
        elif obj not in originals:
            yield from copies(obj, back @ world_of(obj))


def _placements(level: Collection, name: str, world: Array) -> Iterator[StandingPiece]:
    if layout := reading_of(level).layout:
        tags = layout.tags.astype(str)[layout.variants].tolist()
        for tag, pose in zip(tags, world @ moves(*layout.poses())):
            yield StandingPiece(name, tag, pose)
