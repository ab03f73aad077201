"""From pieces that stand on the grid back to a level."""

from collections.abc import Sequence

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...base.distinct_rows import distinct_rows
from ...kit.findings import Finding, refusal, stop_on_errors
from ...kit.origins import ORIGINS
from ...mesh.orientations import ORIENTATIONS
from ..text.level import Layer, Level
from ..text.maps import Map
from ..text.notation import Notation, check_size

TURNED = ORIENTATIONS[:4]
_SLACK = 1e-3  # Of a cell.
_HEIGHTS = 10_000  # In a cell, to which a height is rounded.


def gather(name: str, places: Sequence[str], tags: Sequence[str], poses: Array, unit: float, origin: str) -> Level:
    """Return the level that has pieces at these (n, 4, 4) poses in Blender's axes. `places` name them in findings.

    The first cell is the world's origin, unless pieces lie left of it or behind it: then the layers get an offset.
    """
    cells, heights, turns = _on_the_grid(poses, places, unit, origin)
    corner = np.minimum(cells.min(axis=0), 0)
    cells -= corner
    layer_heights, layer_of = _into_layers(cells, heights)

    columns, lines = (cells.max(axis=0) + 1).tolist()
    check_size(name, columns, lines, len(layer_heights))
    if len(layer_heights) > limits.LAYERS:
        cause = f"The pieces need {len(layer_heights):,} layers; the limit is {limits.LAYERS:,}."
        raise refusal("too-large", name, cause, "Snap them to fewer heights.")

    words = np.array(tags, "S4")
    notation = Notation((5, 2)) if ((np.char.str_len(words) == 4) & (turns > 0)).any() else Notation()
    offset = (float(corner[0] * unit), 0.0, float(corner[1] * unit))
    layers = []
    usual_height = 0  # A cell above the layer before.
    for number, height in enumerate(layer_heights.tolist()):
        map_ = Map.empty(columns, lines, notation)
        own = layer_of == number
        map_.tags[cells[own, 1], cells[own, 0]] = words[own]
        map_.turns[cells[own, 1], cells[own, 0]] = turns[own]
        layers.append(Layer(map_, None if height == usual_height else round(height / _HEIGHTS * unit, 6), offset))
        usual_height = height + _HEIGHTS
    return Level(name, layers)


def _on_the_grid(poses: Array, places: Sequence[str], unit: float, origin: str) -> tuple[Array, Array, Array]:
    """Return each piece's column and line, its height in steps, and its turn. Refuse those that are off the grid."""
    errors = np.abs(poses[:, None, :3, :3] - TURNED).max(axis=(2, 3))
    turns = errors.argmin(axis=1)
    center = ORIGINS[origin].to_floor_center
    spots = poses[:, :3, 3] / unit - center + TURNED[turns] @ center
    cells = np.rint(spots[:, :2] * (1, -1)).astype(np.int64)

    is_tilted = errors.min(axis=1) > _SLACK
    is_between = np.abs(cells - spots[:, :2] * (1, -1)).max(axis=1) > _SLACK
    tilted = "It is scaled, tilted or turned by other than quarter turns.", "Clear its rotation and scale."
    between = f"It stands between the cells, which are {unit:g} apart.", "Snap it to the grid."
    wrong = np.flatnonzero(is_tilted | is_between).tolist()
    stop_on_errors([Finding("off-grid", places[index], *(tilted if is_tilted[index] else between)) for index in wrong])
    return cells, np.rint(spots[:, 2] * _HEIGHTS).astype(np.int64), turns


def _into_layers(cells: Array, heights: Array) -> tuple[Array, Array]:
    """Return each layer's height, and each piece's layer.

    The first piece in a cell goes to its height's first layer, the second to the second, and so on.
    """
    _, storeys = np.unique(heights, return_inverse=True)
    _, spot_of = distinct_rows(np.column_stack([storeys, cells]))
    order = np.argsort(spot_of, kind="stable")
    rank_in_cell = np.empty_like(order)
    rank_in_cell[order] = np.arange(len(order)) - np.searchsorted(spot_of[order], spot_of[order])
    firsts, layer_of = distinct_rows(np.column_stack([storeys, rank_in_cell]))
    return heights[firsts], layer_of


def is_plain(level: Level) -> bool:
    """Tell whether a map by itself says all that the level does."""
    map_ = level.layers[0].map
    return level == Level(level.name, [Layer(map_)]) and map_.notation == Notation()
