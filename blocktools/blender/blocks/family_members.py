"""Keeping a kit's families whole when one of their members gets another name or tag, or is removed."""

from collections.abc import Mapping
from contextlib import suppress

from ...families.roles import renamed
from ...kit.findings import InputError
from ...kit.piece_settings import FAMILY_SETTINGS, PieceSettings
from ..data import options
from ..data.properties import Holder, settings_of
from ..data.stubs import marks
from ..read.kits import contents_of


@options.quietly()
def follow_members(kit: Holder, new_words: Mapping[str, str]) -> None:
    """`new_words` has the new name or tag for each old one, or an empty text for a piece that is gone."""
    if not new_words:
        return
    settings = settings_of(kit)
    in_use = {word for item in settings.blocks for word in (item.name, item.tag)}
    new_words = {old: new for old, new in new_words.items() if old not in in_use}
    for owner in (*settings.blocks, *(marks(obj).blocktools for obj in contents_of(kit).objects)):
        if any(getattr(owner, name) for name in FAMILY_SETTINGS):
            with suppress(InputError):  # Check names a field that cannot be read.
                values = options.load(owner, PieceSettings, owner.name)
                changed = {name: renamed(values[name], new_words) or None for name in FAMILY_SETTINGS if values[name]}
                options.save(owner, PieceSettings, {key: new for key, new in changed.items() if new != values[key]})
