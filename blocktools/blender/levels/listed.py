"""Finding the levels of the open file. Each is a collection, with its settings on it."""

import bpy
from bpy.types import Collection, Object

from ..data.properties import Holder, is_kit, is_level, level_settings
from ..data.stubs import Context, custom, mesh_of
from ..read.kits import NOT_A_KIT, find_kits


def all_levels() -> list[Collection]:
    """In the order of their collections' names. One that is in no scene was deleted."""
    marked = [each for each in bpy.data.collections if is_level(each) and not each.library]
    if not marked:
        return []
    in_scenes = {each for scene in bpy.data.scenes for each in scene.collection.children_recursive}
    return [level for level in marked if level in in_scenes]


def kit_of(level: Collection) -> Holder:
    kit = level_settings(level).kit
    return kit if kit and is_kit(kit) else find_kits()[0]


def levels_of(kit: Holder) -> list[Collection]:
    return [level for level in all_levels() if kit_of(level) == kit]


def active_level(context: Context, kit: Holder) -> Collection | None:
    """Return the level that was chosen last if it is that kit's, and else the kit's first."""
    levels = levels_of(kit)
    chosen: Collection | None = context.scene.blocktools_active_level  # type: ignore[attr-defined]
    return chosen if chosen in levels else next(iter(levels), None)


def name_of(level: Collection) -> str:
    """Return the name that its text gave it when it was last shown."""
    return str(custom(level).get(NOT_A_KIT, level.name))


def object_of(level: Collection) -> Object | None:
    """Return the object that shows the level, unless it has left the collection or has had a mesh joined to it."""
    obj = level_settings(level).object
    is_points = obj is not None and obj.type == "MESH" and not mesh_of(obj).polygons
    return obj if obj and is_points and level.all_objects.get(obj.name) == obj else None


def was_deleted(level: Collection) -> bool:
    """Whether the artist has deleted the level's object. Only Build Level and the brush bring it back."""
    return level_settings(level).was_built and object_of(level) is None
