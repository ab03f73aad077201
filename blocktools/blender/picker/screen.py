"""Drawing the open picker."""

from dataclasses import dataclass
from typing import Any

import blf
import gpu
import numpy as np

from ...base.arrays import Array
from ..data.stubs import current
from ..widgets.shading import SQUARE, draw_colored, draw_texture, texture_of
from ..workspace.framing import view_rectangle
from .view import View

_BACK = (0.11, 0.11, 0.11, 1)
_FIELD = (0.06, 0.06, 0.06, 1)
_BUTTON = (0.33, 0.33, 0.33, 1)
_CHOSEN, _HOVERED = (1, 0.65, 0.1, 1), (1, 1, 1, 1)
_HINT = "Type to search. The wheel or Page Up zooms, and the middle button or an arrow key pans."
_CAPTIONED = 72  # Pixels across a picture, from which its name stands on it.


@dataclass
class Shown:
    view: View
    area: int  # Its address. The area itself may be gone.
    texture: object = None
    pictured: object = None  # What the texture shows.


shown: list[Shown] = []  # One at most.


def draw() -> None:
    if not shown or shown[0].area != current().area.as_pointer():
        return
    # In Quad View, each of the four draws its own part of the one picker.
    region = current().region
    (left, bottom, _, height) = view_rectangle(current().area).tolist()
    matrices: Any = gpu.matrix
    with matrices.push_pop():
        matrices.translate((left - region.x, bottom + height - region.y))
        _draw_from_the_top(shown[0].view)


def _draw_from_the_top(view: View) -> None:
    (left, top, width, height) = view.frame
    bar = view.bar
    board = view.board
    buttons = view.button_rects()
    pad = round(4 * view.scale)
    _fill([view.frame], _BACK)
    _fill([(left + pad, top + pad, width - 2 * pad, bar - 2 * pad)], _FIELD)
    _fill(list(buttons.values()), _BUTTON)
    _draw_picture(shown[0])
    chosen = view.on_screen([n for n, key in enumerate(board.keys) if key in view.chosen])
    _outline(chosen, pad + 2, _FIELD)
    _outline(chosen, pad, _CHOSEN)
    _outline(view.on_screen([] if view.hovered is None else [view.hovered]), pad // 2, _HOVERED)
    if board.has_captions and view.cell_width >= _CAPTIONED * view.scale:
        _draw_captions(view)
    verdict = "" if not view.search or board.matching(view.search) else "    Nothing has this name."
    words = f"{view.search}|{verdict}" if view.search else _HINT
    _write(words, (left, top, width, bar), 1 if view.search else 0.55)
    label = "    ".join(filter(None, ["" if view.hovered is None else board.labels[view.hovered], view.note]))
    _write(label, (left, top + height - bar, min(rect[0] for rect in buttons.values()) - left, bar), 1)
    for name, rect in buttons.items():
        _write(name, rect, 1, is_centered=True)


def _draw_captions(view: View) -> None:
    line = view.bar // 2
    for cell in view.in_sight().tolist():
        for x, y, across, down in view.on_screen([cell]).tolist():
            if min(across, down) > 2 * line:
                label = view.board.labels[cell]
                _fill([(x, y + down - line, across, line)], (0, 0, 0, 0.6))
                _write(label.partition("   ")[0], (x, y + down - line, across, line), 1, is_centered=True, points=10)


def _corners(rects: Any) -> Array:
    rects = np.reshape(rects, (-1, 1, 4))
    points = (rects[..., :2] + SQUARE * rects[..., 2:]) * (1, -1)
    return np.asarray(points.reshape(-1, 2))


def _fill(rects: Any, color: tuple[float, ...]) -> None:
    draw_colored("TRIS", color, _corners(rects))


def _outline(rects: Array, thickness: int, color: tuple[float, ...]) -> None:
    x, y, across, down = rects.T
    thick = np.full_like(x, thickness)
    sides = [(x, y, across, thick), (x, y, thick, down)]
    sides += [(x, y + down - thick, across, thick), (x + across - thick, y, thick, down)]
    _fill(np.concatenate([np.column_stack(side) for side in sides]), color)


def _draw_picture(of: Shown) -> None:
    view = of.view
    if of.pictured != (wanted := (id(view.board), view.search, view.zoom, *view.middle, *view.pane)):
        of.texture = texture_of(view.picture())
        of.pictured = wanted
    draw_texture(of.texture, _corners(view.pane))


def _write(text: str, rect: Any, brightness: float, is_centered: bool = False, points: int = 12) -> None:
    (left, top, width, height) = rect
    size = points * current().preferences.system.ui_scale
    measure: Any = blf.dimensions
    blf.size(0, size)
    whole = text
    kept = len(text)
    while kept > 1 and measure(0, text)[0] > width - size * (not is_centered):
        kept -= 1
        text = f"{whole[: kept // 3]}…{whole[len(whole) - (kept - kept // 3) :]}"  # Like names differ at their ends.
    indent = (width - measure(0, text)[0]) / 2 if is_centered else size
    blf.color(0, brightness, brightness, brightness, 1)
    blf.position(0, round(left + indent), round(-top - height / 2 - 0.35 * size), 0)
    blf.draw(0, text)


DRAWN = {"POST_PIXEL": draw}
unregister = shown.clear
