"""Exporting after each save, for the kits that ask for it."""

from typing import Any

import bpy

from . import state
from .levels.sources import name_of
from .properties import has_settings, settings_of
from .read.kits import find_kits, kit_name
from .stubs import current, layout_of
from .ui.text import paragraph

_saves_in_place = [False]


def before_saving(target: str) -> None:
    """Save As and Save Copy make another file, whose export could replace that of the first."""
    _saves_in_place[0] = target == bpy.data.filepath


def after_saving() -> None:
    """The kit goes first, so that a mistake in its level does not hold it back."""
    kits = [kit for kit in find_kits() if has_settings(kit) and settings_of(kit).export_on_save]
    operators: Any = bpy.ops
    for kit in kits if _saves_in_place[0] else ():
        what = kit_name(kit)
        try:
            operators.blocktools.export(kit=kit_name(kit))
            if what := name_of(settings_of(kit)):
                operators.blocktools.export_level(kit=kit_name(kit))
        except RuntimeError as error:  # How an operator's report of an error reaches a script.
            _tell(f"The file is saved, but {what} is not exported", str(error).removeprefix("Error: "))


def _tell(title: str, message: str) -> None:
    """In a popup, since nobody may be looking at the panel."""
    state.turn_to_findings(current())
    if not bpy.app.background:
        current().window_manager.popup_menu(
            lambda menu, _: paragraph(layout_of(menu), message, 500), title=title, icon="ERROR"
        )
