"""Showing where the level brush will place or erase."""

from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import BOX_CORNERS, Array
from ...kit.origins import ORIGINS
from ...mesh.orientations import ORIENTATIONS
from ..data.stubs import current
from ..levels.canvas import Canvas
from ..widgets.shading import draw_colored
from .pointing import LEVEL_TOOL, active_tool

_PLACING = (0.3, 0.7, 1.0)
_ERASING = (1.0, 0.25, 0.2)
_GRID = (1.0, 1.0, 1.0, 0.25)
_EDGES = BOX_CORNERS[[end for a in range(8) for bit in (1, 2, 4) if not a & bit for end in (a, a | bit)]]
_LINES = np.array([(*point[::way], 0) for way in (1, -1) for n in range(-3, 5) for point in ((n, -3), (n, 4))])


@dataclass
class _Ghost:
    """What is drawn. It holds nothing of Blender's, which undo would take away under it."""

    shapes: list[tuple[str, tuple[float, ...], Array]] = field(default_factory=list)


_ghost = _Ghost()


def show(canvas: Canvas, first: Array, last: Array, tag: str, turn: int) -> None:
    """Show a box of cells, with the piece in the last. An empty tag is for erasing."""
    drawing = canvas.drawing
    world = canvas.world
    kit = canvas.stock.kit
    low = np.minimum(first, last)
    high = np.maximum(first, last) + 1
    color = _PLACING if tag else _ERASING
    shapes = [("LINES", _GRID, last + _LINES), ("LINES", (*color, 1.0), low + _EDGES * (high - low))]
    if (index := canvas.stock.indices.get(tag)) is not None:
        geometry = kit.geometry
        middle = drawing.size * ORIGINS[drawing.level.origin or kit.origin].to_center
        triangles = geometry.triangles[slice(*geometry.triangle_starts[index : index + 2])]
        points = (geometry.points[geometry.corner_points[triangles.ravel()]] - middle) @ ORIENTATIONS[turn].T
        shapes.append(("TRIS", (*color, 0.25), points / drawing.size + last + 0.5))
    _ghost.shapes = [
        (kind, tint, (cells * drawing.size + drawing.corner) @ world[:3, :3].T + world[:3, 3])
        for kind, tint, cells in shapes
    ]


def hide() -> None:
    _ghost.shapes = []


def draw() -> None:
    if _ghost.shapes and active_tool(current()) == LEVEL_TOOL:
        for shape in _ghost.shapes:
            draw_colored(*shape)


DRAWN = {"POST_VIEW": draw}
unregister = hide
