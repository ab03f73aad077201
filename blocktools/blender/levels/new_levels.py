"""Making the collection of a level."""

from itertools import count
from math import floor

import bpy
from bpy.types import Collection, Text
from mathutils import Vector

from ...kit import naming
from ...levels import Layer, Level, Map, Notation
from ..data.options import quietly
from ..data.properties import Holder, level_settings, settings_of
from ..data.stubs import Context
from ..read.families import world_of
from ..read.kits import NOT_A_KIT, families_of
from .listed import all_levels, name_of

_CLEARANCE = 3  # Cells between a kit and its levels.


def numbered_name(stem: str) -> str:
    """Return the first of `level1`, `level2` and so on that is free."""
    taken = _taken_names()
    return next(name for number in count(1) if (name := f"{stem}{number}") not in taken)


def name_for_a_copy(name: str) -> str:
    taken = _taken_names()
    return naming.next_name(name, lambda each: each.casefold() in taken)


def _taken_names() -> set[str]:
    names = [*map(name_of, all_levels()), *(text.name.rpartition(".")[0] for text in bpy.data.texts)]
    return {name.casefold() for name in names}


def empty_level(name: str) -> Level:
    return Level(name, [Layer(Map.empty(1, 1, Notation((4, 1))))])


def origin_for(kit: Holder) -> Vector:
    """Return the world's origin, or a place on the grid in front of the kit if its pieces would stand in the level."""
    unit = settings_of(kit).style.unit
    front = min((world_of(family.head).translation.y for family in families_of(kit)), default=_CLEARANCE * unit)
    return Vector((0, min(floor(front / unit + 1e-4) - _CLEARANCE, 0) * unit, 0))


def new_collection(context: Context, kit: Holder, name: str) -> Collection:
    collection = bpy.data.collections.new(f"{name} level")
    collection[NOT_A_KIT] = name
    collection.instance_offset = origin_for(kit)
    context.scene.collection.children.link(collection)
    return collection


@quietly()
def list_as_level(collection: Collection, kit: Holder, source: Text | str) -> None:
    """Make the collection a level of the kit. `source` is a text, or the path of a file."""
    settings = level_settings(collection)
    settings.is_level = True
    settings.kit = kit if isinstance(kit, Collection) else None
    if isinstance(source, Text):
        settings.source = "TEXT"
        settings.text = source
    else:
        settings.source = "FILE"
        settings.path = source
