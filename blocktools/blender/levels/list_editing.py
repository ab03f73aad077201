"""Adding, renaming, duplicating, removing and switching levels. Call these inside an undo step."""

from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Collection, LayerCollection, Text

from ...files.names import check_spelling
from ...kit import naming
from ...kit.findings import InputError, refusal
from ...levels import level_text
from ...levels.text.level_writer import with_name
from ...settings import BuildSettings
from ..data import options
from ..data.changes import VIEW
from ..data.options import quietly
from ..data.properties import Holder, has_prop_settings, level_settings, prop_settings
from ..data.stubs import Context, custom
from ..read.families import world_of
from . import view
from .listed import all_levels, kit_of, levels_of, name_of, object_of
from .new_levels import empty_level, list_as_level, name_for_a_copy, new_collection, numbered_name
from .prop_objects import is_listed, remove_objects
from .reading import reading_of
from .sources import Reader, content_of, file_of, is_plain_map, rewrite, text_of
from .updating import set_name, update
from .version_2 import remove_old_objects


def add_level(
    context: Context, kit: Holder, name: str, source: Text | str, origin: Sequence[float] | None = None
) -> Collection:
    """Add a level, which becomes the panel's. `source` is a text, or the path of a file."""
    level = new_collection(context, kit, name)
    if origin is not None:
        level.instance_offset = origin
    list_as_level(level, kit, source)
    update(level)
    switch_to(context, level)
    return level


def add_empty_level(context: Context, kit: Holder) -> Collection:
    name = numbered_name("level")
    level = add_level(context, kit, name, new_text(f"{name}.toml", level_text(empty_level(name))))
    options.save(level_settings(level), BuildSettings, {"light": True})
    return level


def new_text(name: str, content: str) -> Text:
    text = bpy.data.texts.new(name)
    text.from_string(content)
    return text


def switch_to(context: Context, level: Collection) -> None:
    """Make it the panel's level, and bring it into sight. The others are hidden, since they would lie in each other."""
    setattr(context.scene, "blocktools_active_level", level)  # noqa: B010
    if level not in context.scene.collection.children_recursive:
        context.scene.collection.children.link(level)
    others = set(all_levels()) - {level}
    for layer in _layers(context):
        if layer.collection == level or level in layer.collection.children_recursive:
            _reveal(layer)
        elif layer.collection in others and not layer.hide_viewport:
            layer.hide_viewport = True


def is_in_sight(context: Context, level: Collection) -> bool:
    layers = (layer for layer in _layers(context) if layer.collection == level)
    return not level.hide_viewport and any(not (layer.exclude or layer.hide_viewport) for layer in layers)


def _layers(context: Context) -> list[LayerCollection]:
    """Return the view layer's collections, each after its parent."""
    layers = list(context.view_layer.layer_collection.children)
    for layer in layers:
        layers += layer.children
    return layers


def _reveal(layer: LayerCollection) -> None:
    """Switch off what hides the layer. Setting a switch, even to the value that it has, evaluates the scene again."""
    for owner, switch in ((layer, "exclude"), (layer, "hide_viewport"), (layer.collection, "hide_viewport")):
        if getattr(owner, switch):
            setattr(owner, switch, False)


def rename_level(level: Collection, name: str) -> None:
    """Write the name where the level has it: in its `name` key, or in the name of its text. It may raise InputError."""
    settings = level_settings(level)
    old = name_of(level)
    name = name.strip()
    _check_name(level, name)
    content = content_of(settings)
    text = text_of(settings)
    is_plain = content is not None and is_plain_map(settings, content)
    if is_plain and text is None:
        remedy = "Rename the file, and choose it again."
        raise refusal("bad-value", old, "A plain map is named after its file.", remedy)
    if text and (is_plain or Path(text.name).stem == old):
        text.name = name + (".txt" if is_plain else ".toml")
    if content is not None and not is_plain:
        rewrite(settings, with_name(content, name))
    set_name(level, name)


def _check_name(level: Collection, name: str) -> None:
    if not name:
        raise refusal("bad-value", name_of(level), "A level needs a name.", "Type one.")
    check_spelling(name, name_of(level))
    others = (other for other in levels_of(kit_of(level)) if other != level)
    if any(name_of(other).casefold() == name.casefold() for other in others):
        raise refusal("name-taken", name_of(level), f'Another level is named "{name}".', "Choose another name.")


def duplicate_level(context: Context, level: Collection) -> Collection:
    """Add a copy in a text of its own, with all its maps, so that drawing on it changes nothing else."""
    name = name_for_a_copy(name_of(level))
    copy = add_level(context, kit_of(level), name, _copy_of_text(level, name), level.instance_offset[:])
    with quietly():
        for key in ("curve", "repeat", "bend", "is_ticked"):
            setattr(level_settings(copy), key, getattr(level_settings(level), key))
        options.save(level_settings(copy), BuildSettings, level_settings(level).changed)
    original = object_of(level)
    obj = object_of(copy)
    if original and obj:
        obj.matrix_basis = world_of(original)
    return copy


def copied_collections() -> list[Collection]:
    """Return the levels that the Outliner has duplicated, and that so share their original's text or file."""
    sources: set[object] = set()
    copies = []
    for level in all_levels():  # An original comes before its copies, whose names only add to its own.
        settings = level_settings(level)
        source = text_of(settings) or file_of(settings)
        if source and (kit_of(level), source) in sources and naming.COPY_SUFFIX.search(level.name):
            copies.append(level)
        sources.add((kit_of(level), source))
    return copies


def part_from_its_original(context: Context, copy: Collection) -> None:
    """Give a duplicated collection a name, a text and an object of its own, as Duplicate Level would have."""
    settings = level_settings(copy)
    name = name_for_a_copy(name_of(copy))
    with quietly():
        try:
            settings.text = _copy_of_text(copy, name)
        except InputError:  # Its maps cannot be read now, so the copy starts with an empty field.
            settings.text = None
        settings.source = "TEXT"
    if any(object_of(other) == settings.object for other in all_levels() if other != copy):
        for obj in [obj for obj in copy.objects if VIEW in custom(obj)]:
            copy.objects.unlink(obj)
        settings.object = None
        settings.was_built = False
    of_the_others = {obj for other in all_levels() if other != copy for obj in other.all_objects}
    for obj in filter(is_listed, of_the_others.intersection(copy.objects)):
        copy.objects.unlink(obj)
    settings.noted_props = ""  # Its text counts.
    set_name(copy, name)
    update(copy)
    switch_to(context, copy)


def _copy_of_text(level: Collection, name: str) -> Text:
    """Return a new text that holds the whole level under that name. It may raise InputError."""
    settings = level_settings(level)
    content = content_of(settings) or level_text(empty_level(name))
    if (file_of(settings) or text_of(settings)) and is_plain_map(settings, content):
        return new_text(f"{name}.txt", content)
    reading = reading_of(level)
    if reading.level is None or reading.level.inputs:
        written = Reader().level(settings, reading.palette)
        content = level_text(written) if written else content
    return new_text(f"{name}.toml", with_name(content, name))


def remove_level(context: Context, level: Collection) -> None:
    """Remove the level. Its text or file stays, and so does all that the artist has put into its collection."""
    kit = kit_of(level)
    remove_old_objects(level)
    view.remove_object(level)
    own = [obj for obj in level.objects if has_prop_settings(obj) and prop_settings(obj).is_ours]
    remove_objects([obj for obj in own if len(obj.users_collection) == 1])
    scene = context.scene.collection
    for obj in level.objects:
        if len(obj.users_collection) == 1:
            scene.objects.link(obj)
    for child in level.children:
        if child.name not in scene.children:
            scene.children.link(child)
    bpy.data.collections.remove(level)
    if others := levels_of(kit):
        switch_to(context, others[0])
