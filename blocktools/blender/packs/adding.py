"""Adding a further pack to a kit that was opened from one."""

import json
from dataclasses import replace
from pathlib import Path

from bpy.types import Collection

from ...files.paths import written_path
from ...kit.findings import InputError, refusal, stop_on_errors
from ...sources.advice import advice_on, joined_rules
from ..data.paths import absolute
from ..data.properties import settings_of
from ..data.stubs import Context
from .objects import model_of
from .opening import Opened, open_pack
from .reading import Pack, Tables, changes_in, read_pack

_UNPLACED = {"center": False, "offset": [0, 0, 0]}


def add_pack(context: Context, kit: Collection, folder: Path) -> Opened:
    """Add the folder's models, standing in the kit's cells. If it raises InputError, nothing has changed."""
    settings = settings_of(kit)
    source = absolute(settings.loaded_source)
    alone = read_pack(folder, {}, None)
    stop_on_errors(alone.kit.findings)
    before = settings.added_packs, settings.pack_changes
    try:
        settings.added_packs = json.dumps([*json.loads(before[0] or "[]"), written_path(folder, source.parent)])
        together = read_pack(source, changes_in(settings), settings)
        known = {model_of(key) for key in settings.models.keys()}  # noqa: SIM118
        rules = {key: rule for key, rule in _rules_for(alone, together).items() if key not in known}
        if not rules:
            raise refusal("no-models", folder, "The kit has all its models already.", "Choose another folder.")
        settings.pack_changes = json.dumps({key: rule for key, rule in rules.items() if rule} | changes_in(settings))
        return open_pack(context, source)
    except InputError:
        settings.added_packs, settings.pack_changes = before
        raise


def _rules_for(alone: Pack, together: Pack) -> Tables:
    """Return a rule for each of the pack's models, by its key in the kit. The kit's own "*" is not meant for them."""
    advised = joined_rules(advice_on(replace(alone.kit, unit=together.kit.unit)))
    for_all = {key: value for key, value in _UNPLACED.items() if key in together.rules.tables.get("*", ())}
    for_all |= advised.get("*", {})
    keys = {piece.place: piece.source for piece in together.kit.pieces if not piece.made_for}
    models = (piece for piece in alone.kit.pieces if not piece.made_for and piece.place in keys)
    return {keys[piece.place]: for_all | advised.get(piece.source, {}) for piece in models}
