"""The cubes of both formats. Their space has 16 units to a block, with +X east, +Y up and +Z south."""

from collections.abc import Iterator, Mapping, Sequence
from math import cos, isfinite, radians
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, moves
from ..mesh.axes import euler_turn

# Each side's corners from outside: top left, bottom left, bottom right, top right. A 1 takes that axis from `to`.
_CORNERS = {
    side: np.array([[digit == "1" for digit in corner] for corner in corners.split()])
    for side, corners in {
        "north": "110 100 000 010",
        "south": "011 001 101 111",
        "west": "010 000 001 011",
        "east": "111 101 100 110",
        "up": "010 011 111 110",
        "down": "001 000 100 101",
    }.items()
}
SIDES = tuple(_CORNERS)


class Quad(NamedTuple):
    """A face, or a triangle of a mesh."""

    corners: Array  # (4, 3) or (3, 3), counter-clockwise.
    uvs: list[Sequence[float]]  # In the file's own measure, with v downwards.
    written: Mapping[str, Any]


def vector(value: Any) -> Array:
    x, y, z = value
    if not all(isinstance(each, int | float) and isfinite(each) for each in (x, y, z)):
        raise ValueError(f"{value} is not three numbers")
    return np.array([x, y, z], float)


def about(origin: Any, turn: Array) -> Array:
    """Return the matrix that turns about that point."""
    point = vector(origin)
    return moves(point - turn @ point, turn)


def turned(degrees: Any, rescales: bool = False) -> Array:
    """Return the turn about X, then Y, then Z. `rescales` stretches a slanted face back to its block's width."""
    turn = euler_turn(vector(degrees).tolist())
    if rescales:
        axis = int(np.abs(vector(degrees)).argmax())
        turn = turn * np.where(np.arange(3) == axis, 1, 1 / max(abs(cos(radians(degrees[axis]))), 0.1))
    return turn


def quads_of(cube: Mapping[str, Any], matrix: Array | None) -> Iterator[Quad]:
    """Yield each face that has an area. `from` may lie past `to`, which turns the cube inside out on purpose."""
    start, end = vector(cube["from"]), vector(cube["to"])
    if inflate := cube.get("inflate"):
        start, end = start - inflate, end + inflate
    x, y, z = (np.abs(end - start) > 1e-4).tolist()
    has_an_area = {"north": x and y, "south": x and y, "west": y and z, "east": y and z, "up": x and z, "down": x and z}
    for side, face in cube.get("faces", {}).items():
        if has_an_area.get(side):
            corners = np.where(_CORNERS[side], end, start)
            left, top, right, bottom = face.get("uv") or _usual_uvs(side, cube["from"], cube["to"])
            uvs: list[Sequence[float]] = [(left, top), (left, bottom), (right, bottom), (right, top)]
            first = int(face.get("rotation", 0)) // 90 % 4
            yield Quad(
                corners if matrix is None else corners @ matrix[:3, :3].T + matrix[:3, 3],
                uvs[first:] + uvs[:first],
                face,
            )


def _usual_uvs(side: str, start: Sequence[float], end: Sequence[float]) -> tuple[float, ...]:
    """Return the part of the image that lies where the face does, if the image covers the block's side."""
    (x0, y0, z0), (x1, y1, z1) = start, end
    left, right = {"north": (16 - x1, 16 - x0), "west": (z0, z1), "east": (16 - z1, 16 - z0)}.get(side, (x0, x1))
    top, bottom = {"up": (z0, z1), "down": (16 - z1, 16 - z0)}.get(side, (16 - y1, 16 - y0))
    return left, top, right, bottom
