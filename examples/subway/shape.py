"""Shapes made of faces that each show one tile, in metres and Blender's axes."""

from dataclasses import dataclass, field
from itertools import pairwise, product

import numpy as np

from blocktools.base.arrays import Array

Point = tuple[float, float, float]
Span = tuple[float, float]

_GRID_CELL = 0.25


@dataclass
class Shape:
    faces: list[tuple[Array, str]] = field(default_factory=list)  # Corners from the tile's bottom left, and the tile.
    obstacles: list[Array] = field(default_factory=list)  # Two opposite corners each.

    def __add__(self, other: "Shape") -> "Shape":
        return Shape(self.faces + other.faces, self.obstacles + other.obstacles)

    def placed(self, x: float = 0, y: float = 0, z: float = 0, turns: int = 0) -> "Shape":
        """Return the shape turned left by quarter turns, and then moved."""
        turn = np.linalg.matrix_power(np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]), turns)
        shift = np.array([x, y, z])
        return Shape(
            [(corners @ turn + shift, tile) for corners, tile in self.faces],
            [corners @ turn + shift for corners in self.obstacles],
        )

    def doubled(self) -> "Shape":
        """Return the shape together with a copy that is turned by half a turn."""
        return self + self.placed(turns=2)

    def grid(self) -> str:
        """Return the obstacles as a collision grid: the first line is at the back, the first column on the left."""
        points = np.concatenate([corners for corners, _ in self.faces])
        xs, ys = (
            np.linspace(low, high, round((high - low) / _GRID_CELL) + 1)
            for low, high in zip(points.min(axis=0)[:2], points.max(axis=0)[:2])
        )
        cells = np.full((len(ys) - 1, len(xs) - 1), ".")
        for corners in self.obstacles:
            low = corners.min(axis=0) + 0.01
            high = corners.max(axis=0) - 0.01
            cells[np.outer((ys[1:] > low[1]) & (ys[:-1] < high[1]), (xs[1:] > low[0]) & (xs[:-1] < high[0]))] = "#"
        return "\n".join(map("".join, cells[::-1]))


def join(*shapes: Shape) -> Shape:
    return sum(shapes, Shape())


def face(tile: str, *corners: Point) -> Shape:
    return Shape([(np.array(corners, float), tile)])


def panel(tile: str, corner: Point, right: Point, up: Point, repeat: bool = True) -> Shape:
    """Add a rectangle that is seen from one side. The tile repeats about once a metre, which lets the piece bend."""
    counts = [max(1, round(float(np.linalg.norm(side)))) if repeat else 1 for side in (right, up)]
    steps = np.array([right, up]) / np.array(counts)[:, None]
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    return Shape([(np.array(corner) + (square + cell) @ steps, tile) for cell in product(*map(range, counts))])


def front(tile: str, x: Span, y: float, z: Span, repeat: bool = False) -> Shape:
    """Add an upright panel that looks forward."""
    return panel(tile, (x[0], y, z[0]), (x[1] - x[0], 0, 0), (0, 0, z[1] - z[0]), repeat)


def sweep(tile: str, y: Span, *profile: Span, repeat: bool = True) -> Shape:
    """Draw a line of (x, z) points out along Y. From the front, its faces look to the right of the way it runs."""
    return join(
        *(
            panel(tile, (x0, y[0], z0), (0, y[1] - y[0], 0), (x1 - x0, 0, z1 - z0), repeat)
            for (x0, z0), (x1, z1) in pairwise(profile)
        )
    )


def box(tile: str, x: Span, y: Span, z: Span, top: str = "", repeat: bool = False) -> Shape:
    (left, right) = x
    (low, high) = z
    return join(
        front(tile, x, y[0], z, repeat),
        front(tile, (right, left), y[1], z, repeat),
        sweep(tile, y, (right, low), (right, high), repeat=repeat),
        sweep(tile, (y[1], y[0]), (left, low), (left, high), repeat=repeat),
        sweep(top or tile, y, (right, high), (left, high), repeat=repeat),
        sweep(tile, y, (left, low), (right, low), repeat=repeat),
    )


def obstacle(x: Span, y: Span) -> Shape:
    return Shape(obstacles=[np.array([x, y, (0, 0)], float).T])


def solid(tile: str, x: Span, y: Span, z: Span, top: str = "", repeat: bool = False) -> Shape:
    """Add a box that one cannot walk through."""
    return box(tile, x, y, z, top, repeat) + obstacle(x, y)


def about(half: float, middle: float = 0) -> Span:
    return middle - half, middle + half
