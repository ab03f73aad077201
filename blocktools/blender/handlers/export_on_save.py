"""Exporting after each save, for the kits that ask for it."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Menu, PropertyGroup

from ...kit.findings import Finding, listing
from ..data import options
from ..data.paths import stored
from ..data.properties import Holder, KitSettings, has_settings, settings_of
from ..data.stubs import current, layout_of
from ..levels.exporting import ticked_levels
from ..levels.listed import name_of
from ..read.active import original_of
from ..read.kits import find_kits, kit_name
from ..ui.export_panel import draw_copy_question
from ..widgets.text import paragraph
from ..workspace import catching_up, state

_operators: Any = bpy.ops
_saves_in_place = [False]


def before_saving(target: str) -> None:
    """Note whether the file is saved in place.

    Save As and Save Copy make another, which must not replace its export.
    """
    _saves_in_place[0] = target == bpy.data.filepath
    for settings in map(settings_of, _exporting_kits()):
        if original_of(settings) is None:  # As after the first save, or after the file was renamed.
            settings.exporting_file = stored(Path(bpy.data.filepath or target))


def after_saving() -> None:
    if _saves_in_place[0]:
        for kit in _exporting_kits():
            if original := original_of(settings_of(kit)):
                _ask_first(kit, original)
            else:
                _export(kit)


def _exporting_kits() -> list[Holder]:
    return [kit for kit in find_kits() if has_settings(kit) and settings_of(kit).export_on_save]


def _export(kit: Holder) -> None:
    """Export the kit and its ticked levels.

    If that fails, export each by itself, so that a mistake holds back no other.
    """
    catching_up.take_step()
    name = kit_name(kit)
    levels = [name_of(level) for level in ticked_levels(kit)]
    if levels and not _error_of(_operators.blocktools.export_levels, kit=name):
        return
    if error := _error_of(_operators.blocktools.export, kit=name):
        _tell(f"The file is saved, but {name} is not exported", error)
        return
    if levels:
        failed = [level for level in levels if _error_of(_operators.blocktools.export_level, kit=name, level=level)]
        error = _error_of(_operators.blocktools.export_levels, kit=name)  # It lists the findings of all.
        _tell(f"The file is saved, but {listing(failed or levels)} is not exported", error)


def _error_of(operator: Any, **arguments: str) -> str:
    try:
        operator(**arguments)
    except RuntimeError as error:  # How an operator's report of an error reaches a script.
        return str(error).removeprefix("Error: ")
    return ""


def _ask_first(kit: Holder, original: Path) -> None:
    name = kit_name(kit)
    cause = f"This file is a copy of {original.name}, whose export it could replace, and whose ids it could spend."
    remedy = "On the Output page, let this file export, or switch Export on Save off."
    finding = Finding("copied-file", name, cause, remedy, "warning")
    state.show_findings(current(), kit, [finding])

    def draw(menu: Menu, _: object) -> None:
        paragraph(layout_of(menu), cause, 500)
        draw_copy_question(layout_of(menu), name)

    if bpy.app.background:
        print(f"The file is saved, but not exported. {finding}")
    else:
        current().window_manager.popup_menu(draw, title=f"The file is saved. Export {name} from it?", icon="QUESTION")


def _tell(title: str, message: str) -> None:
    """Show a popup, since nobody may be looking at the panel."""
    state.turn_to_findings(current())
    if not bpy.app.background:
        current().window_manager.popup_menu(
            lambda menu, _: paragraph(layout_of(menu), message, 500), title=title, icon="ERROR"
        )


def _after_switching(owner: PropertyGroup, key: str) -> None:
    if isinstance(owner, KitSettings) and key == "export_on_save":
        owner.exporting_file = stored(Path(bpy.data.filepath)) if owner.export_on_save and bpy.data.filepath else ""


def register() -> None:
    options.listeners.append(_after_switching)


def unregister() -> None:
    options.listeners.remove(_after_switching)
