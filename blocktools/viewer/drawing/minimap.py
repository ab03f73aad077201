"""The small map, as pixels. North is up."""

import numpy as np

from ...base.arrays import Array
from ...base.distinct_rows import distinct_rows
from ..collision import X, Y, Z
from ..walking import Walker

SIDE = 180
_VOID = (18, 20, 28, 200)
_FLOOR = (72, 80, 100, 230)
_WALL = (200, 206, 220, 255)
_PLAYER, _TRAIN = (255, 209, 77, 255), (90, 174, 255, 255)


def floor_plan(walker: Walker, span: float) -> Array:
    """Draw what the walker could stand on, and what it would walk into, within a square of that side."""
    pixels = np.full((SIDE, SIDE, 4), _VOID, np.uint8)
    body = walker.body
    region = walker.feet + np.array([(-span / 2, -body.jump - body.step, -span / 2), (span / 2, body.eye, span / 2)])
    boxes = walker.solids.within(region)
    ends = ((boxes - region[0])[..., [X, Z]] * SIDE / span).clip(0, SIDE).round().astype(int)
    blocks = boxes[:, 1, Y] > walker.feet[Y] + body.step
    for color, chosen in ((_FLOOR, ~blocks), (_WALL, blocks)):
        rects = ends[chosen].reshape(-1, 4)
        for left, top, right, bottom in rects[distinct_rows(rects)[0]].tolist():  # Fine grids give many alike.
            pixels[top : max(bottom, top + 1), left : max(right, left + 1)] = color
    _arrow(pixels, np.full(2, SIDE / 2), walker.direction(1, 0))
    return pixels


def route(outline: Array, cars: Array, eye: Array) -> Array:
    """Draw the points of a track's outline, with the cars and the player at their poses."""
    pixels = np.full((SIDE, SIDE, 4), _VOID, np.uint8)
    points = outline[:, [X, Z]]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    scale = (SIDE - 24) / max(np.ptp(points, axis=0).max(), 1e-6)
    for spots, color, size in ((points, _WALL, 1), (cars[:, [X, Z], 3], _TRAIN, 3)):
        x, y = ((spots - middle) * scale + SIDE / 2).clip(size, SIDE - size).astype(int).T[:, :, None, None]
        pixels[y + np.arange(-size, size)[:, None], x + np.arange(-size, size)] = color
    _arrow(pixels, (eye[[X, Z], 3] - middle) * scale + SIDE / 2, eye[:3, Z])
    return pixels


def _arrow(pixels: Array, at: Array, direction: Array) -> None:
    x, z = direction[[X, Z]] / max(np.hypot(*direction[[X, Z]]), 1e-9)
    down, across = np.ogrid[:SIDE, :SIDE]
    across, down = across + 0.5 - at[0], down + 0.5 - at[1]
    ahead = across * x + down * z
    aside = np.abs(across * z - down * x)
    pixels[(aside < (7 - ahead) * 0.42) & (ahead > -2.5 - aside * 0.5)] = _PLAYER
