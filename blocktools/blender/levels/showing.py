"""Building the panel's level in the scene."""

import numpy as np
from bpy.types import Collection, Scene

from ...levels.checks import check_instances
from ...levels.layout import Layout, lay_out
from ..edit.reshaping import world_of
from ..framing import frame, show_textures
from ..properties import Holder, settings_of
from ..read.kits import NOT_A_KIT
from ..stubs import Context, custom
from .building import build, root_of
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


def frame_level(context: Context, collection: Collection, layout: Layout | None) -> None:
    """An empty level is a few cells to start on. Other levels are hidden."""
    root = root_of(collection)
    assert root
    cell, world = root.empty_display_size, np.array(world_of(root))
    places = layout.poses()[0] if layout else cell * np.array([(-4, -8, 0), (8, 0, 0)])
    places = places @ world[:3, :3].T + world[:3, 3]
    show_textures(context)
    for layer in context.view_layer.layer_collection.children:  # Levels would lie in each other.
        if NOT_A_KIT in custom(layer.collection):
            layer.hide_viewport = layer.collection != collection
    frame(context, places.min(axis=0) - cell, places.max(axis=0) + cell, anew=layout is None)
