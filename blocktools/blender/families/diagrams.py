"""A picture for each role: where its piece must reach or be high, with the chosen piece over it, seen from above."""

from typing import Any

import bpy.utils.previews
import numpy as np

from ...base.arrays import Array
from ...families.from_above import NOTHING, TopView
from ...families.roles import pattern_of
from ...mesh.orientations import quarter_turns
from ..brushes import palette
from ..levels.stock import Stock
from .editing import top_view

_SIDE = 64
_REACH = 0.62  # Cells from the middle, so that the diagram shows around a piece that fills its cell.
_PAPER, _MARK = (0.16, 0.16, 0.18), (1.0, 0.62, 0.15)
_SPOTS = np.stack(np.meshgrid(*[np.linspace(-_REACH, _REACH, _SIDE)] * 2), axis=-1).reshape(-1, 2)


class _Icons:
    previews: Any = None
    made_from: object = None


def icon_of(kind: str, role: str, tag: str, turn: int, stock: Stock) -> int:
    if _Icons.made_from != (made_from := (stock, id(palette.models()))):
        unregister()
        _Icons.previews, _Icons.made_from = bpy.utils.previews.new(), made_from
    if (key := f"{kind} {role} {tag} {turn}") not in _Icons.previews:
        colors = np.where(_marked(kind, role)[:, None], _MARK, _PAPER)
        if tag:
            colors = _with_piece(colors, _view_of(tag, stock), turn)
        pixels = np.rint(np.column_stack([colors, np.ones(len(colors))]).clip(0, 1) * 255).astype(np.uint8)
        icon = _Icons.previews.new(key)
        icon.image_size = _SIDE, _SIDE
        icon.image_pixels.foreach_set(pixels.view(np.intc).ravel())
    return int(_Icons.previews[key].icon_id)


def _marked(kind: str, role: str) -> Array:
    is_marked = np.zeros(len(_SPOTS), bool)
    for bit in range(4):
        if pattern_of(kind, role) >> bit & 1:
            x, y = (_SPOTS @ quarter_turns(2, bit)[:2, :2]).T
            is_marked |= (np.abs(x) < 0.13) & (y < 0.13) if kind == "joins" else (x > 0) & (y < 0)
    return is_marked


def _view_of(tag: str, stock: Stock) -> TopView:
    """It has its colours once the brush or Make Family has read the materials, which a panel must not wait for."""
    if (models := palette.models()) and tag in models.entries:
        return top_view(models, tag)
    return TopView(stock.shape(tag), stock.kit.unit, stock.kit.origin)


def _with_piece(diagram: Array, view: TopView, turn: int) -> Array:
    """What is higher is lighter."""
    heights, colors = view.at(_SPOTS @ quarter_turns(2, turn)[:2, :2])
    is_there = heights != NOTHING
    if not is_there.any():
        return diagram
    shades = np.interp(heights, (heights[is_there].min() - 1e-6, heights.max()), (0.45, 1.1))
    return np.where(is_there[:, None], 0.88 * colors * shades[:, None] + 0.12 * diagram, diagram)


def unregister() -> None:
    if _Icons.previews is not None:
        bpy.utils.previews.remove(_Icons.previews)
    _Icons.previews = _Icons.made_from = None
