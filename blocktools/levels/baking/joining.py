"""Joining equal squares into rectangles: first into rows, and then equal rows that lie side by side."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from .neighbours import SIDES
from .squares import Faces

AXES_WITHIN = ((1, 2), (0, 2), (0, 1))  # The two axes of a face that lies across each axis.


class Rectangles(NamedTuple):
    """Each is known by its first square."""

    planes: Array
    cells: Array  # (n, 3): the column, line and floor.
    looks: Array
    sizes: Array  # (n, 2) in squares
    lights: Array  # (n, 4) at its corners, or (n, 0).


def join(faces: Faces, lights: list[Array], floors: Array, storeys: Array, most: Array, chunk: int) -> Rectangles:
    """`floors` and `storeys` are each plane's, and `most` is how far each look can be joined.

    Squares join along an axis only if their light does not change along it, so that no pixel does. All cuts lie on one
    grid, which keeps the corners few that meet the middle of an edge.
    """
    axis, _ = SIDES[faces.side]
    places = faces.columns, faces.lines, floors.take(faces.planes)
    in_chunk = faces.columns, faces.lines, storeys.take(faces.planes)
    first_axis, second_axis = AXES_WITHIN[axis]
    most = most.take(faces.looks)

    def runs(chosen: Array, along: int, equal: list[Array], pairs: list[tuple[int, int]]) -> tuple[Array, Array]:
        """Return where each run starts among the chosen squares, and its length. `pairs` of corners lie along it."""
        steps = places[along].take(chosen)
        goes_on = (steps[1:] == steps[:-1] + 1) & (in_chunk[along].take(chosen[1:]) % chunk % most.take(chosen[1:]) > 0)
        for values in equal:
            goes_on &= values[1:] == values[:-1]
        for one, other in pairs if lights else ():
            before, after = lights[one].take(chosen), lights[other].take(chosen)
            is_even = before == after
            goes_on &= is_even[1:] & is_even[:-1] & (before[1:] == before[:-1])
        starts = np.flatnonzero(np.concatenate([[True], ~goes_on]))
        return starts, np.diff(starts, append=len(chosen)).astype(np.int32)

    def picked(chosen: Array, *axes: int) -> list[Array]:
        return [faces.looks.take(chosen), *(places[each].take(chosen) for each in axes)]

    squares = _in_order_of(places[axis])
    starts, widths = runs(squares, first_axis, picked(squares, axis, second_axis), [(0, 1), (2, 3)])
    order = _in_order_of(places[first_axis].take(squares[starts]))
    rows, widths = squares[starts[order]], widths[order]
    starts, heights = runs(rows, second_axis, [widths, *picked(rows, axis, first_axis)], [(0, 2), (1, 3)])
    firsts = rows[starts]
    return Rectangles(
        planes=faces.planes[firsts],
        cells=np.column_stack([each[firsts] for each in places]),
        looks=faces.looks[firsts],
        sizes=np.column_stack([widths[starts], heights]),
        lights=np.array([each[firsts] for each in lights], np.uint32).reshape(-1, len(firsts)).T,
    )


def _in_order_of(values: Array) -> Array:
    """NumPy sorts numbers of up to 16 bits in one pass."""
    return np.argsort(values.astype(np.min_scalar_type(values.max())), kind="stable")
