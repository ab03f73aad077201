"""Finding the levels of the open file. Each is a collection, with its settings on it."""

from typing import cast

import bpy
from bpy.types import Collection, Object

from ..data.properties import Holder, is_kit, is_level, level_settings
from ..data.stubs import Context, custom, mesh_of
from ..read.kits import NOT_A_KIT, find_kits


def all_levels() -> list[Collection]:
    """Return the levels in the order of their collections' names. One that is in no scene was deleted."""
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


def chosen_level(context: Context) -> Collection | None:
    return cast("Collection | None", getattr(context.scene, "blocktools_active_level"))  # noqa: B009


def active_level(context: Context, kit: Holder) -> Collection | None:
    """Return the level that was chosen last if it is that kit's, and else the kit's first."""
    levels = levels_of(kit)
    chosen = chosen_level(context)
    return chosen if chosen in levels else next(iter(levels), None)


def name_of(level: Collection) -> str:
    """Return the name that its text gave it when it was last shown."""
    return str(custom(level).get(NOT_A_KIT, level.name))


def object_of(level: Collection) -> Object | None:
    """Return the object that shows the level, unless it was deleted or has had a mesh joined to it.

    It counts in any collection, since the viewport shows it there too.
    """
    obj = level_settings(level).object
    if obj is None or obj.type != "MESH" or mesh_of(obj).polygons:
        return None
    return obj if level.objects.get(obj.name) == obj or obj.users_collection else None


def was_deleted(level: Collection) -> bool:
    """Tell whether the artist has deleted the level's object. Only Build Level and the brush bring it back."""
    return level_settings(level).was_built and object_of(level) is None
