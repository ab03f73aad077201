"""Levels as 0.1.0 and 0.2.0 saved them.

A kit's settings named one level. Each level that was ever built had a collection, with a cloud of points for each tag
and an empty as their origin.
"""

from pathlib import PurePosixPath

import bpy
from bpy.types import Collection, Object, Text

from ...kit import naming
from ..data.options import quietly
from ..data.paths import absolute
from ..data.properties import Holder, KitSettings, has_settings, is_level, level_settings, settings_of
from ..data.stubs import current, custom
from ..read.families import world_of
from ..read.kits import NOT_A_KIT, contents_of, find_kits
from .instancing import objects_in
from .listed import levels_of
from .new_levels import list_as_level, new_collection
from .sources import file_of, text_of

# Custom properties: of the collection, with the name of its text or file on the first line, and of its objects.
_SHOWN = "blocktools_shown"
_ROOT = "blocktools_root"
_CLOUD = "blocktools_tag"
_MARKER = "blocktools_marker"
_KIT_KEYS = ("level_source", "level", "level_text", "level_stroke", "level_curve", "level_repeat", "level_bend", "bake")


def has_unlisted_levels() -> bool:
    return bool(_kits_that_name_a_level()) or any(_SHOWN in custom(each) for each in _built_collections())


@quietly()
def list_levels() -> list[Collection]:
    """Give each old level its place in the list. Return those that their kits named."""
    for collection in _built_collections():
        if _SHOWN in custom(collection):
            name = collection[_SHOWN].partition("\n")[0]
            del collection[_SHOWN]
            if source := bpy.data.texts.get(name) or (name if name and absolute(name).is_file() else None):
                _list(collection, _kit_behind(collection), source)
    return [_list_the_level_of(kit) for kit in _kits_that_name_a_level()]


def old_objects(level: Collection) -> set[Object]:
    return {obj for obj in level.objects if any(key in custom(obj) for key in (_ROOT, _CLOUD, _MARKER))}


def remove_old_objects(level: Collection) -> None:
    """Remove the clouds of points and their empty. What the artist has added stays where it is."""
    if not (old := old_objects(level)):
        return
    for child in [obj for obj in bpy.data.objects if obj.parent in old and obj not in old]:
        world = world_of(child)
        child.parent = None
        child.matrix_world = world
    trees = [tree for obj in old for tree in _trees_of(obj) if tree.users == 1]
    corners = {obj for tree in trees for obj in objects_in(tree) if obj and obj.name.startswith(".")}
    bpy.data.batch_remove([*old, *trees, *(obj.data for obj in old if obj.data and obj.data.users == 1)])
    bpy.data.batch_remove([each for obj in corners if not obj.users for each in (obj, obj.data)])


def _kits_that_name_a_level() -> list[Holder]:
    return [kit for kit in find_kits() if has_settings(kit) and _source_in(settings_of(kit))]


def _source_in(settings: KitSettings) -> Text | str | None:
    return settings.level if settings.level_source == "FILE" else settings.level_text


def _built_collections() -> list[Collection]:
    return [each for each in bpy.data.collections if NOT_A_KIT in custom(each) and not (is_level(each) or each.library)]


def _trees_of(obj: Object) -> list[bpy.types.NodeTree]:
    return [tree for modifier in obj.modifiers if (tree := getattr(modifier, "node_group", None))]


def _kit_behind(collection: Collection) -> Holder:
    shown = {piece for obj in collection.objects for tree in _trees_of(obj) for piece in objects_in(tree)}
    kits = find_kits()
    return next((kit for kit in kits if not shown.isdisjoint(contents_of(kit).objects)), kits[0])


def _list_the_level_of(kit: Holder) -> Collection:
    old = settings_of(kit)
    source = _source_in(old)
    assert source
    level = next((each for each in levels_of(kit) if _is_written_in(each, source)), None)
    if level is None:
        file_name = source.name if isinstance(source, Text) else source.replace("\\", "/")
        name = PurePosixPath(naming.COPY_SUFFIX.sub("", file_name)).stem
        built = (each for each in _built_collections() if each[NOT_A_KIT] == name)  # 0.1.0 marked it in no other way.
        level = next(built, None) or new_collection(current(), kit, name)
        _list(level, kit, source)
    settings = level_settings(level)
    settings.curve = old.level_curve
    settings.repeat = old.level_repeat
    settings.bend = old.level_bend
    settings.bake = old.bake
    settings.is_ticked = old.export_on_save
    for key in _KIT_KEYS:
        old.property_unset(key)
    return level


def _is_written_in(level: Collection, source: Text | str) -> bool:
    settings = level_settings(level)
    return text_of(settings) == source if isinstance(source, Text) else file_of(settings) == absolute(source)


def _list(collection: Collection, kit: Holder, source: Text | str) -> None:
    """List an old level, unticked since no build wrote it.

    Its empty was no part of the export, and becomes its origin.
    """
    list_as_level(collection, kit, source)
    level_settings(collection).is_ticked = False
    for root in (obj for obj in collection.objects if _ROOT in custom(obj)):
        collection.instance_offset = world_of(root).translation
