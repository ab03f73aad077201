"""The active piece's collision grid in the viewport."""

from functools import lru_cache

import numpy as np
from bpy.types import WindowManager

from ...base.arrays import Array
from ...kit.collision_grids import BLOCKED, FREE, parse_grid
from ..data import fields
from ..data.stubs import current, marks
from ..operators.collision_grids import active_piece
from ..read.active import active_settings
from ..read.families import Family
from ..widgets.shading import SQUARE, draw_colored

_BLOCKED = (1, 0.15, 0.1, 0.55)
_MARKED = (0.1, 0.5, 1, 0.55)
_LINES = (1, 1, 1, 0.3)


def draw() -> None:
    context = current()
    if not (context.window_manager.blocktools_show_grid and context.space_data.overlay.show_overlays):
        return
    holder = obj = context.active_object
    while holder and not marks(holder).blocktools_grid:  # Finding the piece walks the file, so most redraws end here.
        holder = holder.parent
    piece = active_piece(context) if holder and obj and obj.select_get() else None
    if piece is None or not (text := marks(piece.head).blocktools_grid):
        return
    low, high = _bounds(piece)
    height = np.clip(piece.head.matrix_world.translation.z + active_settings(context).grid_height, low[2], high[2])
    for kind, color, spots in _shapes(text.as_string()):
        draw_colored(kind, color, np.column_stack([low[:2] + spots * (high - low)[:2], np.full(len(spots), height)]))


def _bounds(piece: Family) -> tuple[Array, Array]:
    """Return the piece's bounds in the world."""
    parts = [obj for obj in piece.members if any(obj.dimensions[:])] or piece.members
    corners = np.concatenate([np.c_[obj.bound_box, np.ones(8)] @ np.array(obj.matrix_world)[:3].T for obj in parts])
    return corners.min(axis=0), corners.max(axis=0)


@lru_cache(maxsize=1)
def _shapes(text: str) -> list[tuple[str, tuple[float, ...], Array]]:
    """Return what to draw, with points from 0 to 1 across the piece and from its front to its back."""
    if not (rows := parse_grid(text)):
        return []
    cells = np.array([list(row[: len(rows[0])]) for row in rows[::-1]]).T
    shapes: list[tuple[str, tuple[float, ...], Array]] = [
        ("TRIS", color, (np.argwhere(chosen)[:, None] + SQUARE).reshape(-1, 2) / cells.shape)
        for color, chosen in ((_BLOCKED, cells == BLOCKED), (_MARKED, (cells != BLOCKED) & (cells != FREE)))
        if chosen.any()
    ]
    xs, ys = (np.linspace(0, 1, count + 1) for count in cells.shape)
    lines = [*((x, end) for x in xs for end in (0, 1)), *((end, y) for y in ys for end in (0, 1))]
    return [*shapes, ("LINES", _LINES, np.array(lines))]


_SHOW = fields.switch("Show in Viewport", "Draw the active piece's grid over it", default=True)
ATTACHED = {(WindowManager, "blocktools_show_grid"): _SHOW}
DRAWN = {"POST_VIEW": draw}
