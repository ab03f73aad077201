"""Showing where the level brush will place or erase."""

from dataclasses import dataclass, field
from typing import Any

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...kit.arrays import Array
from ...kit.orientations import ORIENTATIONS
from ...kit.origins import ORIGINS
from ..levels.canvas import Canvas
from ..stubs import current
from .pointing import LEVEL_TOOL, active_tool

_PLACING, _ERASING, _GRID = (0.3, 0.7, 1.0), (1.0, 0.25, 0.2), (1.0, 1.0, 1.0, 0.25)
_CORNERS = (np.arange(8)[:, None] >> np.arange(3)) & 1
_EDGES = _CORNERS[[end for a in range(8) for bit in (1, 2, 4) if not a & bit for end in (a, a | bit)]]
_LINES = np.array([(*point[::way], 0) for way in (1, -1) for n in range(-3, 5) for point in ((n, -3), (n, 4))])


@dataclass
class _Ghost:
    """It holds nothing of Blender's, which undo would take away under it."""

    shapes: list[tuple[str, tuple[float, ...], Array]] = field(default_factory=list)


_ghost = _Ghost()


def show(canvas: Canvas, first: Array, last: Array, tag: str, turn: int) -> None:
    """A box of cells, with the piece in the last. An empty tag is for erasing."""
    drawing, world, kit = canvas.drawing, canvas.world, canvas.stock.kit
    low, high = np.minimum(first, last), np.maximum(first, last) + 1
    color = _PLACING if tag else _ERASING
    shapes = [("LINES", _GRID, last + _LINES), ("LINES", (*color, 1.0), low + _EDGES * (high - low))]
    if (index := next((n for n, piece in enumerate(kit.pieces) if tag and piece.tag == tag), None)) is not None:
        geometry, middle = kit.geometry, drawing.size * ORIGINS[drawing.level.origin or kit.origin].to_center
        triangles = geometry.triangles[slice(*geometry.triangle_starts[index : index + 2])]
        points = (geometry.points[geometry.corner_points[triangles.ravel()]] - middle) @ ORIENTATIONS[turn].T
        shapes.append(("TRIS", (*color, 0.25), points / drawing.size + last + 0.5))
    _ghost.shapes = [
        (kind, tint, ((cells * drawing.size + drawing.corner) @ world[:3, :3].T + world[:3, 3]).astype(np.float32))
        for kind, tint, cells in shapes
    ]


def hide() -> None:
    _ghost.shapes = []


def draw() -> None:
    if _ghost.shapes and active_tool(current()) == LEVEL_TOOL:
        shaders: Any = gpu.shader
        make: Any = batch_for_shader
        shader = shaders.from_builtin("UNIFORM_COLOR")
        gpu.state.blend_set("ALPHA")
        for kind, color, points in _ghost.shapes:
            shader.uniform_float("color", color)
            make(shader, kind, {"pos": points}).draw(shader)
        gpu.state.blend_set("NONE")


DRAWN = {"POST_VIEW": draw}
unregister = hide
