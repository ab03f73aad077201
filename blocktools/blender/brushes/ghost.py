"""What the level tools draw over the viewport: the selection, a ghost of what will be placed, and a readout.

It holds nothing of Blender's data, which undo would take away under it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import blf
import gpu
import numpy as np
from mathutils import Matrix

from ...base.arrays import BOX_CORNERS, Array, moves
from ...image import images
from ...image.textures import Texture
from ...kit.findings import InputError
from ...kit.origins import ORIGINS
from ...levels.building.laying_out import lay_out
from ...levels.editing.clips import Clip
from ...levels.editing.stamps import as_level, first_cell
from ...mesh.geometry import Geometry
from ...mesh.orientations import ORIENTATIONS
from ..data.stubs import current
from ..levels.canvas import Canvas
from ..widgets.shading import LineBatch, TexturedBatch, texture_of
from . import palette
from .pointing import LEVEL_TOOLS, active_tool

PLACING = (0.3, 0.7, 1.0, 1.0)
ERASING = (1.0, 0.25, 0.2, 1.0)
SELECTED = (1.0, 0.63, 0.16, 1.0)
_GRID = (1.0, 1.0, 1.0, 0.25)
_FRONT = (1.0, 0.9, 0.2, 1.0)
_OPACITY = 0.8
_MOST_TRIANGLES = 8000  # Of a ghost that shows its pieces. A larger one is an outline.
_MOST_EDGES = 1000  # Of an outline. A larger one is a box.
_EDGES = BOX_CORNERS[[end for a in range(8) for bit in (1, 2, 4) if not a & bit for end in (a, a | bit)]]
_LINES = np.array([(*point[::way], 0) for way in (1, -1) for n in range(-3, 5) for point in ((n, -3), (n, 4))])
_ARROW = np.array([(0, 0, 0), (0, -0.8, 0), (0, -0.8, 0), (-0.15, -0.6, 0), (0, -0.8, 0), (0.15, -0.6, 0)])
_Lines = tuple[tuple[float, ...], Array]  # A colour, and pairs of points in cells.


@dataclass
class Figure:
    """Lines and pieces in the space of cells. It is made once, and then only moved."""

    lines: Sequence[_Lines] = ()
    geometry: Geometry | None = None

    @cached_property
    def line_batches(self) -> list[LineBatch]:
        return [LineBatch(points, color) for color, points in self.lines if len(points)]

    @cached_property
    def batches(self) -> list[TexturedBatch]:
        models = palette.models()
        if self.geometry is None or models is None:
            return []
        batches = []
        for index in np.unique(self.geometry.materials).tolist():
            material = models.kit.materials[index]
            corners = self.geometry.triangles[self.geometry.materials == index].ravel()
            points = self.geometry.points[self.geometry.corner_points[corners]]
            texture = _texture(material.color_map.texture if material.color_map else None)
            color = (*images.to_srgb(np.array(material.color[:3])).tolist(), _OPACITY)
            batches.append(TexturedBatch(points, self.geometry.uvs[corners] % 1.000001, texture, color))
        return batches


@dataclass
class _Shown:
    to_world: Array = field(default_factory=lambda: np.eye(4))
    figures: list[tuple[Figure, Array]] = field(default_factory=list)  # Each with its shift in cells, or its matrix.
    selection: Figure | None = None
    readout: tuple[str, Array] | None = None  # With the mouse's place.


_shown = _Shown()
_textures: dict[Texture | None, object] = {}


def _texture(texture: Texture | None) -> object:
    if len(_textures) > 32:
        _textures.clear()
    if texture not in _textures:
        pixels = texture.pixels[::-1] if texture else np.full((1, 1, 4), 255)
        _textures[texture] = texture_of(np.divide(pixels, 255, dtype=np.float32))
    return _textures[texture]


def box(first: Array, last: Array, color: tuple[float, ...]) -> Figure:
    return Figure([(color, np.minimum(first, last) + _EDGES * (np.abs(last - first) + 1))])


def outline(clip: Clip, color: tuple[float, ...]) -> Figure:
    edges = clip.outline()
    return Figure([(color, edges)]) if len(edges) <= 2 * _MOST_EDGES else box(*clip.bounds, color)


def grid(axis: int, side: int) -> Figure:
    """Return lines around the cell (0, 0, 0), on its far side along that axis."""
    return Figure([(_GRID, np.roll(np.add(_LINES, (0, 0, side < 0)), axis + 1, axis=1))])


def piece(canvas: Canvas, tag: str, orientation: int) -> Figure:
    """Return the piece in the cell (0, 0, 0), with an arrow out of its front."""
    drawing = canvas.drawing
    turn = ORIENTATIONS[orientation]
    middle = drawing.size * ORIGINS[drawing.level.origin or canvas.stock.kit.origin].to_center
    pose = moves(np.full(3, 0.5), np.diag(1.004 / drawing.size) @ turn) @ moves(-middle)
    models = palette.models()
    geometry = models.placed([tag], pose[None], 20 * _MOST_TRIANGLES) if models else None
    return Figure([(_FRONT, _ARROW @ turn.T + 0.5)], geometry)


@lru_cache(maxsize=1)
def prop(tag: str, low: tuple[float, ...], high: tuple[float, ...], edition: object) -> Figure:
    """Return the piece in its own space, or for no tag a box, with an arrow out of its front."""
    models = palette.models()
    geometry = models.placed([tag], np.eye(4)[None], 20 * _MOST_TRIANGLES) if models else None
    size = np.subtract(high, low)
    lines = [(_FRONT, _ARROW * size.max() + np.add(low, high) / 2)]
    return Figure(lines if geometry else [*lines, (PLACING, low + _EDGES * size)], geometry)


def pieces(canvas: Canvas, clip: Clip) -> Figure:
    """Return the clip as it would stand by itself, with its families joined."""
    figure = outline(clip, PLACING)
    models = palette.models()
    if models is None or len(clip) > _MOST_TRIANGLES // 12:
        return figure
    kit = canvas.stock.kit
    try:
        layout = lay_out(as_level(clip, canvas.drawing), canvas.reading.palette, kit.unit, kit.origin)
    except InputError:  # It has only markers, or pieces of another kit.
        return figure
    geometry = models.laid_out(layout, 4 * _MOST_TRIANGLES)
    into_cells = moves(first_cell(clip) + ORIGINS[layout.level.origin or kit.origin].in_cell, np.diag(1 / layout.size))
    return Figure(figure.lines, geometry.transformed(into_cells[None]) if geometry else None)


def show(canvas: Canvas, figures: Sequence[tuple[Figure, Array]], readout: str, mouse: Array) -> None:
    _shown.to_world = canvas.from_cells
    _shown.figures = list(figures)
    _shown.readout = readout, mouse


def show_selection(canvas: Canvas, figure: Figure | None) -> None:
    _shown.to_world = canvas.from_cells
    _shown.selection = figure


def middle_of_the_selection() -> Array | None:
    """Return it in the world."""
    if _shown.selection is None:
        return None
    points = _shown.selection.lines[0][1]
    return np.asarray(_shown.to_world[:3] @ (*(points.min(axis=0) + points.max(axis=0)) / 2, 1))


def hide() -> None:
    _shown.figures = []
    _shown.readout = None


def forget() -> None:
    hide()
    _shown.selection = None


def draw() -> None:
    if active_tool(current()) not in LEVEL_TOOLS:
        return
    matrices: Any = gpu.matrix
    selection = [(_shown.selection, np.zeros(3))] if _shown.selection else []
    for figure, shift in (*selection, *_shown.figures):
        with matrices.push_pop():
            matrices.multiply_matrix(Matrix((_shown.to_world @ (shift if shift.ndim == 2 else moves(shift))).tolist()))
            for batch in figure.batches:
                batch.draw()
            for lines in figure.line_batches:
                lines.draw()


def draw_readout() -> None:
    if _shown.readout and active_tool(current()) in LEVEL_TOOLS:
        text, mouse = _shown.readout
        scale = current().preferences.system.ui_scale
        blf.size(0, 12 * scale)
        for shift, brightness in ((1, 0), (0, 1)):
            blf.color(0, brightness, brightness, brightness, 1)
            blf.position(0, mouse[0] + 18 * scale + shift, mouse[1] - 24 * scale - shift, 0)
            blf.draw(0, text)


def unregister() -> None:
    forget()
    _textures.clear()
    prop.cache_clear()


DRAWN = {"POST_VIEW": draw, "POST_PIXEL": draw_readout}
