"""What the list of a pack's models adds to the objects of a kit."""

import json
from collections.abc import Sequence

from ...kit import piece_keys
from ...kit.model import Piece
from ...kit.piece_keys import PieceKey
from ...kit.piece_settings import PieceSettings
from ..data import options
from ..data.properties import KitSettings, ModelItem
from .families import Family

SOCKET = "_blocktools_socket"  # A custom property of an empty. JSON: its name, its properties and its part's key.


def key_in_the_lock(item: ModelItem, settings: KitSettings) -> str:
    owner = settings.models.get(item.name.rpartition(":")[0]) if item.is_a_collider else None
    return str(PieceKey(owner.present_tag, piece_keys.COLLIDER)) if owner else item.name


def add_models(settings: KitSettings, families: Sequence[Family], pieces: Sequence[Piece]) -> None:
    """Give the pieces their models' settings, and the keys by which the command knows them."""
    items = {item.object: item for item in settings.models}
    source_of_key = {items[each.head].name: each.source for each in families if each.head in items}
    for piece, family in zip(pieces, families):
        item = items.get(family.head)
        if item is None:
            continue
        if family.head.name == item.label:
            piece.name = item.piece_name  # It may be longer than an object's.
        piece.key = key_in_the_lock(item, settings) if item.is_auto else ""
        piece.settings = PieceSettings(**options.load(item, PieceSettings, family.source))
        properties = json.loads(item.found_properties or "{}") | (piece.properties or {})
        piece.properties = properties | (piece.settings.properties or {}) or None
        piece.sockets = tuple(each._replace(piece=source_of_key.get(each.piece, "")) for each in piece.sockets)
