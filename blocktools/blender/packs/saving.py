"""Saving a pack's settings, as the panel has them, in a kit file."""

import glob
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bpy.types import Collection, Material

from ...files.paths import written_path
from ...files.writing import write_file
from ...kit import naming
from ...kit.findings import InputError
from ...sources.kit_file import Rules, kit_file_text, read_kit_file
from ...sources.registry import kind_of
from ..blocks.block_list import export_table
from ..data.paths import absolute, stored
from ..data.properties import KitSettings, settings_of
from ..read.kits import families_of, kit_name
from .materials import Wardrobe
from .objects import is_edited, model_of, rule_for
from .reading import Tables, added_to, changes_in, read_pack


def save_kit_file(kit: Collection, path: Path) -> list[str]:
    """Write the file, which becomes the kit's source. Return the pieces that the scene has otherwise than it says."""
    settings = settings_of(kit)
    source = absolute(settings.loaded_source)
    old = read_kit_file(source) if kind_of(source) == "block set" else None
    models = [written_path(each, path.parent) for each in (*(old.patterns if old else [source]), *added_to(settings))]
    left_out = _left_out(kit)
    head = {
        "name": kit_name(kit),
        "models": models[0] if len(models) == 1 else models,
        "unit": settings.style.unit,
        "origin": "" if settings.style.origin == "bottom" else settings.style.origin,
        "exclude": [*(old.exclude if old else ()), *(glob.escape(key.rpartition("/")[2]) for key in sorted(left_out))],
        "beneath": [written_path(each, path.parent) for each in (old.beneath if old else ())],
    }
    rules = old.rules if old else Rules()
    rules = rules.changed_by(_under_their_names(_changes(settings, left_out), settings, rules))
    head = {key: value for key, value in head.items() if value}
    write_file(path, kit_file_text(head, export_table(path.parent, kit), [("", rules.as_written())]).encode())
    settings.source = settings.loaded_source = stored(path)
    settings.pack_changes = settings.added_packs = ""
    return list(_differing(kit, left_out))


def _left_out(kit: Collection) -> set[str]:
    """Return the keys of the models that no export has, and that their names alone can exclude."""
    exported = {family.head for family in families_of(kit)}
    items = settings_of(kit).models
    models = {model_of(item.name) for item in items}
    namesakes = Counter(part for key in models for part in key.split("/"))
    unused = models - {model_of(item.name) for item in items if item.object in exported and not item.is_a_collider}
    return {key for key in unused if namesakes[key.rpartition("/")[2]] == 1}


def _changes(settings: KitSettings, left_out: set[str]) -> Tables:
    """Return the panel's changes to the pieces that there are, with the tag of each."""
    items = [item for item in settings.models if not item.is_a_collider and model_of(item.name) not in left_out]
    changes = changes_in(settings)
    tags = {rule_for(item): {"tag": item.present_tag} if item.present_tag else {} for item in items}
    return {rule: values for rule in ("*", *tags) if (values := changes.get(rule, {}) | tags.get(rule, {}))}


def _under_their_names(changes: Tables, settings: KitSettings, rules: Rules) -> Tables:
    """Return the changes so that each goes into the rule that the file has for its piece's name, if it has one."""
    counts = Counter(item.piece_name for item in settings.models)
    names = {rule_for(item): item.piece_name for item in settings.models if counts[item.piece_name] == 1}
    renamed = {rule: name for rule, name in names.items() if name in rules.tables and rule not in rules.tables}
    return {renamed.get(rule, rule): values for rule, values in changes.items()}


def _differing(kit: Collection, left_out: set[str]) -> Iterator[str]:
    items = {item.object: item for item in settings_of(kit).models if item.object}
    families = {family.head: family for family in families_of(kit)}
    untouched = _untouched_materials(settings_of(kit))
    for obj, family in families.items():
        item = items.get(obj)
        is_renamed = item is not None and naming.split(obj.name)[0] != naming.split(item.label)[0]
        has_more = obj.modifiers or obj.scale[:] != (1, 1, 1) or any(each.data for each in family.members[1:])
        is_repainted = any(slot.material not in untouched for slot in obj.material_slots if slot.material)
        if (item is None and obj.data) or (item and (is_renamed or has_more or is_repainted or is_edited(item))):
            yield obj.name
    for item in settings_of(kit).models:
        if item.object not in families and model_of(item.name) not in left_out:
            yield item.piece_name


def _untouched_materials(settings: KitSettings) -> set[Material]:
    """Return those that are as the pack has them. If that cannot be read, none is known to be."""
    try:
        pack = read_pack(absolute(settings.loaded_source), {}, settings)
    except InputError:
        return set()
    return set(Wardrobe().untouched(pack.kit.materials))
