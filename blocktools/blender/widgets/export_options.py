"""The export settings, as the Output page and the file dialog both show them."""

from bpy.types import UILayout

from ...kit.options import FILE, FOLDER, OneOf, options_of
from ...settings import Settings
from ..data.properties import KitSettings


def draw_export_options(layout: UILayout, settings: KitSettings) -> None:
    """Draw all but the paths, which each caller asks for in its own way."""
    for name, option in options_of(Settings).items():
        if isinstance(option.kind, OneOf):
            layout.label(text=option.label)
            columns = 2 if len(option.kind.items) > 3 else 3
            buttons = layout.grid_flow(columns=columns, even_columns=True, row_major=True, align=True)
            buttons.prop(settings, name, expand=True)
        elif option.kind not in (FILE, FOLDER):
            layout.prop(settings, name)
