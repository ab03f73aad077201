"""From a pack to a kit in the scene, and following a change of a model's settings."""

import json
from collections.abc import Collection as Several
from dataclasses import dataclass, replace
from pathlib import Path

from bpy.types import Collection

from ...blocks.block_set import Style
from ...ids.lock import Lock, Row
from ...ids.model_keys import rekeyed
from ...ids.name_checks import check_names
from ...kit import naming
from ...kit.findings import Finding, refusal, stop_on_errors
from ...kit.model import Kit, Piece
from ...settings import Settings
from ...sources.advice import advice_on, joined_rules
from ...sources.kit_file import ModelSettings
from ...sources.registry import kind_of
from ...sources.standing import unit_of
from ..blocks.generating import new_kit
from ..data import options
from ..data.paths import absolute, stored
from ..data.properties import KitSettings, ModelItem, settings_of
from ..data.stubs import Context
from ..read.active import active_kit, choose_kit, lock_for
from ..read.kits import kit_name, labels, marked_kits
from ..read.packs import key_in_the_lock
from .objects import OF_THE_WHOLE_MODEL, Update, check_edits, edited_by_hand, is_edited, model_of, rule_for
from .reading import Pack, Tables, changes_in, read_pack

_SHAPING = (*OF_THE_WHOLE_MODEL, "center", "offset")  # The settings for which a model's file is read again.


@dataclass(frozen=True)
class Opened:
    kit: Collection
    is_new: bool
    edited: list[str]  # Pieces whose meshes were edited by hand, and kept.
    findings: list[Finding]


def open_pack(context: Context, path: Path, overwrite: bool = False, reload: bool = False) -> Opened:
    """Make the pack's kit, or bring it up to date. The panel's changes of settings are kept, unless `reload`."""
    kit = kit_opened_from(path)
    settings = settings_of(kit) if kit else None
    changes = changes_in(settings) if settings and not reload else {}
    pack = read_pack(path, changes, settings)
    stop_on_errors(pack.kit.findings)
    if kit is None and kind_of(path) != "block set":
        pack, changes = _as_init_would(path, pack)
    if kit and not overwrite:
        check_edits(kit, pack.kit.pieces)
    pieces = _with_tags(pack.kit, kit)

    is_new = kit is None
    with options.quietly():
        chosen = settings_of(active_kit(context))
        chosen.source = chosen.loaded_source
        kit = kit or _kit_for(context, pack.kit)
        choose_kit(context, kit)
        settings = settings_of(kit)
        if is_new or kind_of(path) == "block set":
            options.save(settings, Style, {"unit": pack.kit.unit, "origin": pack.kit.origin})
            options.save(settings, Settings, pack.kit.saved | {"lock": _lock_path(pack.kit, settings)})
        settings.source = settings.loaded_source = stored(path)
        settings.pack_root = stored(pack.kit.identities[0])
        settings.pack_changes = json.dumps(changes)
        update = Update(kit, pack, pieces, {model_of(key) for key in settings.models.keys()})  # noqa: SIM118
        update.apply(overwrite)
    return Opened(kit, is_new, update.kept, [*pack.kit.findings, *_not_shown(pack.kit)])


def kit_opened_from(path: Path) -> Collection | None:
    return next((kit for kit in marked_kits() if _source_of(settings_of(kit)) == path), None)


def _source_of(settings: KitSettings) -> Path | None:
    return absolute(settings.loaded_source) if settings.pack_root and settings.loaded_source else None


def _as_init_would(path: Path, pack: Pack) -> tuple[Pack, Tables]:
    """Return a bare folder's models with the unit that they have, and standing in their cells."""
    unit = unit_of(pack.kit)
    changes = joined_rules(advice_on(replace(pack.kit, unit=unit)))
    pack = read_pack(path, changes, None) if changes else pack
    findings = tuple(each for each in pack.kit.findings if each.code not in ("far-origin", "sunk", "no-tint"))
    return replace(pack, kit=replace(pack.kit, unit=unit, findings=findings)), changes


def _kit_for(context: Context, pack: Kit) -> Collection:
    kit = active_kit(context)
    if not isinstance(kit, Collection) or kit.all_objects or settings_of(kit).blocks:
        kit = new_kit(context, pack.name)
    kit.name = pack.name
    settings_of(kit).name = "" if kit.name == pack.name else pack.name  # Another collection may have that name.
    return kit


def _lock_path(pack: Kit, settings: KitSettings | None) -> Path:
    return Settings.beside(pack.folder, pack.name, (settings.saved if settings else {}) | pack.saved).lock


def _with_tags(pack: Kit, kit: Collection | None) -> list[Piece]:
    """Return the pieces with the tags that the command would give them, or that they have in the kit already."""
    settings = settings_of(kit) if kit else None
    if kit is None and any(kit_name(each) == pack.name and each.all_objects for each in marked_kits()):
        remedy = "Give this one another `name` in a kit file, which `blocktools init` writes."
        raise refusal("repeated-kit", pack.name, "The file has a kit of this name already.", remedy)
    path = _lock_path(pack, settings)
    saved = (settings.saved if settings else {}) | {"lock": path}
    lock = rekeyed(lock_for(pack.name, saved, settings.remembered_lock if settings else ""), pack.pieces, path)
    tagged, findings = check_names(pack, _with_unexported(lock, kit) if kit else lock)
    stop_on_errors(findings)
    return tagged.pieces


def _with_unexported(lock: Lock, kit: Collection) -> Lock:
    """Return the lock with a row for each tag that only the scene has so far, and the keys that go with them."""
    settings = settings_of(kit)
    rows = {row.tag: row for row in lock.rows}
    for obj in kit.all_objects:
        name, tag = naming.split(obj.name)
        if tag and tag not in rows:
            rows[tag] = Row(tag, name, "?")  # A key that no file has keeps the tag from all of them.
    keys = {
        item.present_tag: (item.piece_name, key_in_the_lock(item, settings)) for item in settings.models if item.is_auto
    }
    taken = {key for _, key in keys.values()}
    for tag, row in rows.items():
        name, key = keys.get(tag, (row.name, "" if row.auto in taken else row.auto))
        rows[tag] = row._replace(name=name, auto=key)
    return Lock(tuple(rows.values()))


def _not_shown(pack: Kit) -> list[Finding]:
    extensions = {name for each in pack.materials for name in json.loads(each.more or "{}").get("extensions", ())}
    cause = f"Its materials lose these extensions in Blender: {', '.join(sorted(extensions))}."
    return [Finding("passed-over", pack.name, cause, "The command keeps them.", "warning")] if extensions else []


def follow(kit: Collection, item: ModelItem, name: str) -> None:
    """Carry out the artist's change of that setting. If it raises InputError, nothing has changed."""
    settings = settings_of(kit)
    changes = changes_in(settings)
    model = model_of(item.name)
    parts = [each for each in settings.models if model_of(each.name) == model]
    if name == "tag":
        _retag(kit, item)
    value = options.load(item, ModelSettings, item.piece_name).get(name, "")  # A colour may be switched off.
    changes.setdefault(model if name in OF_THE_WHOLE_MODEL else rule_for(item), {})[name] = value
    if name in _SHAPING:
        if not all(options.load(item, ModelSettings)["scale"]):
            raise refusal("bad-value", item.piece_name, "A scale of 0 would leave nothing.", "Give another.")
        if edited := next(filter(is_edited, parts), None):
            raise edited_by_hand(edited)
        main_tag = next((each.present_tag for each in parts if each.is_main), "")
        if name == "split" and main_tag:  # The main part keeps the model's id.
            changes[model]["tag"] = main_tag
        _read_again(kit, changes, {model})
    else:
        item.accept({name: value})
    settings.pack_changes = json.dumps(changes)


def _retag(kit: Collection, item: ModelItem) -> None:
    tag = item.tag.strip().upper()
    if item.object is None or not naming.TAG.fullmatch(tag):
        raise refusal("bad-value", item.piece_name, f'"{tag}" is not a tag.', naming.TAG_RULE)
    for obj in kit.all_objects:
        if obj != item.object and naming.split(obj.name)[1] == tag:
            raise refusal("repeated-tag", item.piece_name, f'The tag {tag} is that of "{obj.name}".', "Type another.")
    is_as_made = item.object.name == item.label
    item.object.name = labels().claim(naming.split(item.object.name)[0], tag, instead_of=item.object.name)
    item.label = item.object.name if is_as_made else item.label
    item.tag = tag


def _read_again(kit: Collection, changes: Tables, models: Several[str]) -> None:
    settings = settings_of(kit)
    path = absolute(settings.loaded_source)
    if not path.exists():
        raise refusal("missing-file", path, "The pack is not where it was opened.", "Put it back.")
    pack = read_pack(path, changes, settings, only=models)
    stop_on_errors(pack.kit.findings)
    Update(kit, pack, _with_tags(pack.kit, kit), models).apply()
