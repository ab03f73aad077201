"""Exporting after each save, for the kits that ask for it."""

from typing import Any

import bpy

from . import state
from .levels.sources import name_of
from .properties import has_settings, settings_of
from .read.kits import find_kits, kit_name
from .stubs import current, layout_of
from .ui.text import paragraph


def after_saving(target: str) -> None:
    """Not after Save Copy. A failure opens a popup, since nobody may be looking at the panel."""
    kits = [kit for kit in find_kits() if has_settings(kit) and settings_of(kit).export_on_save]
    operators: Any = bpy.ops
    for kit in kits if target == bpy.data.filepath else ():
        export = operators.blocktools.export_level if name_of(settings_of(kit)) else operators.blocktools.export
        try:
            export(kit=kit_name(kit))
        except RuntimeError as error:  # How an operator's report of an error reaches a script.
            _tell(f"{kit_name(kit)} was saved, but not exported", str(error).removeprefix("Error: "))


def _tell(title: str, message: str) -> None:
    state.turn_to_findings(current())
    if not bpy.app.background:
        current().window_manager.popup_menu(
            lambda menu, _: paragraph(layout_of(menu), message, 500), title=title, icon="ERROR"
        )
