"""Building the panel's level in the scene."""

from bpy.types import Collection, Scene

from ...levels.checks import check_instances
from ...levels.layout import Layout, lay_out
from ..properties import Holder, settings_of
from .building import build
from .sources import chosen_level, mark_shown
from .stock import Stock


def show_level(scene: Scene, kit: Holder) -> tuple[Collection, Layout]:
    """Raises InputError."""
    settings, stock = settings_of(kit), Stock.of(kit)
    layout = lay_out(chosen_level(settings, stock.palette), stock.palette, stock.kit.unit, stock.kit.origin)
    check_instances(layout)
    collection = build(scene, layout.level, layout, stock)
    mark_shown(collection, settings)
    return collection, layout
