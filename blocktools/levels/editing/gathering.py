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
    """`poses` are (n, 4, 4) in Blender's axes. Each height gets a layer, and more where pieces share a cell.

    The first cell is the world's origin, unless pieces lie left of it or behind it: then the layers get an offset.
    """
    errors = np.abs(poses[:, None, :3, :3] - TURNED).max(axis=(2, 3))
    turns, center = errors.argmin(axis=1), ORIGINS[origin].to_floor_center
    spots = poses[:, :3, 3] / unit - center + TURNED[turns] @ center
    cells = np.rint(spots[:, :2] * (1, -1)).astype(np.int64)
    tilted, astray = errors.min(axis=1) > _SLACK, np.abs(cells - spots[:, :2] * (1, -1)).max(axis=1) > _SLACK
    turn = "It is scaled, tilted or turned by other than quarter turns.", "Clear its rotation and scale."
    move = f"It stands between the cells, which are {unit:g} apart.", "Snap it to the grid."
    wrong = np.flatnonzero(tilted | astray).tolist()
    stop_on_errors([Finding("off-grid", places[index], *(turn if tilted[index] else move)) for index in wrong])

    corner = np.minimum(cells.min(axis=0), 0)
    cells -= corner
    heights = np.rint(spots[:, 2] * _HEIGHTS).astype(np.int64)
    heights, storeys = np.unique(heights, return_inverse=True)
    # The first piece in a cell goes to its height's first layer, the second to the second, and so on.
    spot_of = distinct_rows(np.column_stack([storeys, cells]))[1]
    order = np.argsort(spot_of, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(spot_of[order], spot_of[order])
    firsts, layer_of = distinct_rows(np.column_stack([storeys, ranks]))
    columns, lines = (cells.max(axis=0) + 1).tolist()
    check_size(name, columns, lines, len(firsts))
    if len(firsts) > limits.LAYERS:
        cause = f"The pieces need {len(firsts):,} layers; the limit is {limits.LAYERS:,}."
        raise refusal("too-large", name, cause, "Snap them to fewer heights.")

    names = np.array(tags, "S4")
    notation = Notation((5, 2)) if ((np.char.str_len(names) == 4) & (turns > 0)).any() else Notation()
    offset = (float(corner[0] * unit), 0.0, float(corner[1] * unit))
    layers, expected = [], 0
    for number, height in enumerate(heights[storeys[firsts]].tolist()):
        map_, own = Map.empty(columns, lines, notation), layer_of == number
        where = cells[own, 1], cells[own, 0]
        map_.tags[where], map_.turns[where] = names[own], turns[own]
        layers.append(Layer(map_, None if height == expected else round(height / _HEIGHTS * unit, 6), offset))
        expected = height + _HEIGHTS
    return Level(name, layers)


def is_plain(level: Level) -> bool:
    """Whether a map by itself says all of it."""
    map_ = level.layers[0].map
    return level == Level(level.name, [Layer(map_)]) and map_.notation == Notation()
