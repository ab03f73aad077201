"""What the level brush is offered: the kit's pieces and stamps, each with a picture."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy.utils.previews
import numpy as np

from ...base.arrays import Array
from ...kit.findings import InputError
from ...levels.building.laying_out import lay_out
from ...levels.editing.clips import Clip
from ...levels.editing.drawing import Drawing
from ...levels.editing.forms import are_furniture
from ..data.properties import Stamp
from ..data.stubs import Context
from ..levels.following_pieces import followed_stamp
from ..levels.stock import Stock
from ..read.active import active_block, active_kit, active_settings
from ..read.kits import read_kit
from .models import PICTURE_SIDE, Models
from .settings import brush_of

STAMP = "stamp:"  # Starts the key of a stamp. That of a piece is its tag.
MARKER = "marker:"
LIGHT = "light:"
_MARKERS = ("spawn", "enemy", "item", "exit")
_MOST_RECENT = 8
_MOST_TRIANGLES = 500_000  # Of a stamp that gets a picture.


class Offered(NamedTuple):
    name: str
    picture: Array
    icon: int
    stamp: Clip | None = None
    starts_as_a_prop: bool = False


@dataclass
class _Memory:
    models: Models | None = None
    pieces: dict[str, str] = field(default_factory=dict)
    stamps: dict[str, str] = field(default_factory=dict)
    turn_themselves: set[str] = field(default_factory=set)
    icons: Any = None


offered: dict[
    str, Offered
] = {}  # By key: the pieces in the order of their names, the markers, the light and the stamps.
recent: list[str] = []  # Keys, the latest first.
_memory = _Memory()


def models() -> Models | None:
    return _memory.models


def held_keys(context: Context, stock: Stock) -> list[str]:
    """Return what the level brush places: a stamp, or pieces to scatter. At first it is the active block."""
    brush = brush_of(context)
    if (
        brush.tag.startswith(STAMP)
        and brush.tag in offered
        and brush.tag.removeprefix(STAMP) in active_settings(context).stamps
    ):
        return [brush.tag]
    if brush.tag.startswith((MARKER, LIGHT)):
        return [brush.tag]
    if brush.tag in stock.offered:
        return [brush.tag, *(tag for tag in brush.also.split() if tag in stock.offered)]
    item = active_block(context)
    return [item.tag if item and item.tag in stock.offered else next(iter(stock.offered), "")]


def hold(context: Context, keys: list[str]) -> None:
    brush = brush_of(context)
    brush.tag = keys[0]
    brush.also = " ".join(key for key in keys[1:] if not key.startswith(STAMP))
    brush.as_prop = all(key in offered and offered[key].starts_as_a_prop for key in keys)
    if keys[0] in _memory.turn_themselves:  # With the last piece's turn, it would not join.
        brush.orient(0)
    recent[:] = list(dict.fromkeys([*keys, *recent]))[:_MOST_RECENT]


def places_props(context: Context) -> bool:
    brush = brush_of(context)
    return brush.tag.startswith((MARKER, LIGHT)) or (brush.as_prop and not brush.tag.startswith(STAMP))


def offer(context: Context, stock: Stock, anew: bool = False) -> None:
    """Draw the pictures, if the pieces or the stamps are others than before. It may raise InputError."""
    if anew or stock.offered != _memory.pieces or _memory.models is None:
        made = Models.of(read_kit(active_kit(context)), stock)
        unregister()
        _memory.models = made
        _memory.pieces = stock.offered
        _memory.icons = bpy.utils.previews.new()
        tags = [tag for tag in stock.offered if tag in made.entries]
        low, high = stock.kit.geometry.bounds
        is_furniture = are_furniture((high - low) / stock.kit.unit)
        in_cells = {
            *stock.palette.turn_themselves,
            *stock.palette.corners,
            *(item.tag for item in active_settings(context).blocks),
        }
        for tag, picture in zip(tags, made.pictures(tags)):
            _add(
                tag,
                stock.offered[tag],
                picture,
                is_a_prop=bool(is_furniture[stock.indices[tag]]) and tag not in in_cells,
            )
        for number, name in enumerate(_MARKERS):
            _add(MARKER + name, name, _flag(number), is_a_prop=True)
        _add(LIGHT, "light", _glow(), is_a_prop=True)
    _memory.turn_themselves = stock.palette.turn_themselves
    _offer_stamps(list(active_settings(context).stamps), stock)
    brush_of(context).tag = held_keys(context, stock)[0]


def _offer_stamps(stamps: list[Stamp], stock: Stock) -> None:
    """A stamp with a piece that the kit has lost is left out until that is back."""
    assert _memory.models
    texts = {stamp.name: stamp.text for stamp in stamps}
    for name, text in _memory.stamps.items():
        if texts.get(name) != text:
            offered.pop(STAMP + name, None)
    for stamp in stamps:
        name = stamp.name
        if _memory.stamps.get(name) != stamp.text:
            with suppress(InputError):
                level = followed_stamp(stamp, stock)
                layout = lay_out(level, stock.palette, stock.kit.unit, stock.kit.origin)
                geometry = _memory.models.laid_out(layout, _MOST_TRIANGLES)
                blank = np.zeros((PICTURE_SIDE, PICTURE_SIDE, 4), np.uint8)
                picture = blank if geometry is None else _memory.models.picture_of(geometry)
                _add(STAMP + name, name, picture, Drawing(level, stock.kit.unit, stock.kit.origin).take_all())
    _memory.stamps = texts


def _flag(number: int) -> Array:
    down, across = np.mgrid[:PICTURE_SIDE, :PICTURE_SIDE] / PICTURE_SIDE
    picture = np.zeros((PICTURE_SIDE, PICTURE_SIDE, 4), np.uint8)
    colors = (80, 220, 100, 255), (235, 70, 60, 255), (250, 210, 60, 255), (80, 160, 255, 255)
    picture[(across > 0.3) & (np.abs(down - 0.32) < (0.8 - across) * 0.4)] = colors[number]
    picture[(np.abs(across - 0.3) < 0.025) & (np.abs(down - 0.5) < 0.4)] = 230, 230, 230, 255
    return picture


def _glow() -> Array:
    apart = np.hypot(*(np.mgrid[:PICTURE_SIDE, :PICTURE_SIDE] / PICTURE_SIDE - 0.5))
    picture = np.full((PICTURE_SIDE, PICTURE_SIDE, 4), (255, 225, 150, 0), np.uint8)
    picture[..., 3] = 255 * (1.6 - 3.6 * apart).clip(0, 1) ** 2
    return picture


def _add(key: str, name: str, picture: Array, stamp: Clip | None = None, is_a_prop: bool = False) -> None:
    icon = _memory.icons.new(str(len(_memory.icons)))
    pixels = np.ascontiguousarray(picture[::-1]).view(np.intc).ravel()
    icon.image_size = icon.icon_size = PICTURE_SIDE, PICTURE_SIDE
    icon.image_pixels.foreach_set(pixels)
    icon.icon_pixels.foreach_set(pixels)
    offered[key] = Offered(name, picture, icon.icon_id, stamp, is_a_prop)


def unregister() -> None:
    offered.clear()
    if _memory.icons is not None:
        bpy.utils.previews.remove(_memory.icons)
    vars(_memory).update(vars(_Memory()))
