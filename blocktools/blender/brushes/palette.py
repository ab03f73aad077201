"""What the brushes hold: a tile, and a piece out of those that are offered with a picture each."""

from dataclasses import replace
from typing import Any, NamedTuple

import bpy.utils.previews
import numpy as np
from bpy.types import PropertyGroup, WindowManager

from ...base.arrays import Array
from ...formats.common.previews import previews
from ...formats.common.welded_kit import weld_kit
from ...ids.lock import Lock
from ...kit.alpha import settle_alpha
from ...kit.block import Face
from ...tiles.places import Tiles
from ..data import fields
from ..data.options import Declared
from ..data.stubs import Context
from ..levels.stock import Stock
from ..read.active import active_block, active_kit
from ..read.kits import read_kit
from ..workspace.state import state_of

_SIDE = 96


class Offered(NamedTuple):
    name: str
    picture: Array
    icon: int


offered: dict[str, Offered] = {}  # By tag, in the order of their names.
_icons: list[Any] = []


class Brush(Declared, PropertyGroup):
    tag = fields.text("Tag", "Of the piece to place")
    turn = fields.integer("Turn", "Quarter turns, counter-clockwise", min=0, max=3)
    storey = fields.integer(
        "Plane", "The height in cells at which to draw where there is no piece", min=-1000, max=1000
    )
    tile_turn = fields.integer("Turn", "Quarter turns of the tile, clockwise", min=0, max=3)
    tile_mirror = fields.switch("Mirror", "Mirror the tile left to right")


def brush_of(context: Context) -> Brush:
    brush: Brush = context.window_manager.blocktools_brush
    return brush


def brush_face(context: Context, tiles: Tiles) -> Face:
    """Return what the tile brush paints. Until a tile is chosen, it is the first."""
    brush = brush_of(context)
    return Face(state_of(context).paint_tile or tiles.names[0], 90 * brush.tile_turn, "x" * brush.tile_mirror)


def held_tag(context: Context, stock: Stock) -> str:
    """Return the tag of the piece that the level brush places. Until one is chosen, it is the active block's."""
    if (tag := brush_of(context).tag) in stock.offered:
        return tag
    item = active_block(context)
    return item.tag if item and item.tag in stock.offered else next(iter(stock.offered), "")


def offer(context: Context, stock: Stock, anew: bool = False) -> None:
    """Draw the pieces' pictures, if the pieces are others than before. It may raise InputError."""
    names = stock.offered
    if anew or names != {tag: each.name for tag, each in offered.items()}:
        kit = read_kit(active_kit(context))
        tags = {stock.kit.pieces[stock.indices[tag]].source: tag for tag in names}
        kit = kit.without({piece.source for piece in kit.pieces} - tags.keys())
        kit = replace(kit, pieces=[replace(piece, tag=tags[piece.source]) for piece in kit.pieces])
        welded = weld_kit(settle_alpha(kit), Lock().updated(kit.pieces), {"unlit": False})
        entries = sorted(welded.placeable.values(), key=lambda entry: entry.name.lower())
        unregister()
        _icons.append(bpy.utils.previews.new())
        for entry, picture in zip(entries, previews(welded, entries, _SIDE)):
            icon = _icons[0].new(entry.tag)
            icon.image_size = _SIDE, _SIDE
            icon.image_pixels.foreach_set(np.ascontiguousarray(picture[::-1]).view(np.intc).ravel())
            offered[entry.tag] = Offered(names[entry.tag], picture, icon.icon_id)
    brush_of(context).tag = held_tag(context, stock)


def unregister() -> None:
    offered.clear()
    while _icons:
        bpy.utils.previews.remove(_icons.pop())


ATTACHED = {(WindowManager, "blocktools_brush"): fields.pointer(Brush)}
