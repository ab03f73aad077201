"""Finding the pieces that belong together."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from ...base.arrays import Array, distinct
from ..text.contents import Content
from .aiming import Aim, Plane
from .clips import NOTHING, Clip
from .drawing import Drawing

_ALL_AROUND = np.array([step for step in product((-1, 0, 1), repeat=3) if any(step)])
_SIDEWAYS = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
_GROUND = 1.5  # A storey is the ground if it has that many times the cells that fit under what stands on it.


def reached(is_open: Array, seeds: Array, steps: Array) -> Array:
    """Return the cells of a grid that can be reached from the seeds by those steps, through open cells."""
    left = np.pad(is_open, 1)
    strides = np.array([left.shape[1] * left.shape[2], left.shape[2], 1], np.int64)
    flat = left.reshape(-1)
    front = (seeds + 1) @ strides
    while len(front := front[flat[front]]):
        front = distinct(front)
        flat[front] = False
        front = (front[:, None] + steps @ strides).ravel()
    return np.asarray(is_open & ~left[1:-1, 1:-1, 1:-1])


def connected(drawing: Drawing, aim: Aim, plane: Plane) -> Clip:
    """Return all that touches the piece that is aimed at, without the ground that it stands on, and the props in it."""
    forms = drawing.forms
    clip = in_sight(drawing.take(), plane)
    floors = NOTHING
    if aim.content and not forms.is_a_floor(aim.content):
        is_a_floor = np.array([forms.is_a_floor(kind.content) for kind in clip.kinds], bool)[clip.numbers]
        floors = clip.only(is_a_floor)
        clip = clip.only(~is_a_floor)
    low, high = clip.bounds
    places = tuple((clip.cells - low).T)
    filled = np.zeros(high - low + 1, bool)
    filled[places] = True

    body = np.zeros_like(filled)
    seeds = (aim.cell - low)[None]
    for storey in range(int(seeds[0, 2]), -1, -1):
        is_open = filled & ~body & (np.arange(filled.shape[2]) >= storey)
        more = reached(is_open, seeds, _ALL_AROUND)
        if not more.any() or (body.any() and more[..., storey].sum() > _GROUND * _room_under(body)):
            break
        body |= more
        above = np.argwhere(body[..., storey])
        below = (np.column_stack([above, np.full(len(above), storey)])[:, None] + _ALL_AROUND[::3]).reshape(-1, 3)
        seeds = np.concatenate([below, np.column_stack([above, np.full(len(above), storey - 1)])])
    clip = clip.only(body[places])
    low, high = clip.bounds
    high = high + np.array([0, 0, 1])
    own_floors = [(kind, _ending_within(cells, low, high)) for kind, cells in floors.parts()]
    props = in_sight(drawing.props.take(low, high), plane).parts() if drawing.level.props else ()
    return Clip.of([*clip.parts(), *own_floors, *props])


def _ending_within(cells: Array, low: Array, high: Array) -> Array:
    """Return the cells of the areas that lie wholly in the box, as a house's own floor does."""
    rim = np.array([1, 1, 0])
    near = cells[((cells >= low - rim) & (cells <= high + rim)).all(axis=1)]
    places = near - (low - rim)
    grid = np.zeros(high - low + 2 * rim + 1, bool)
    grid[tuple(places.T)] = True
    outside = places[((near < low) | (near > high)).any(axis=1)]
    return np.asarray(near[~reached(grid, outside, _SIDEWAYS)[tuple(places.T)]])


def _room_under(body: Array) -> int:
    """Return the cells of the rectangle around it, with a rim: a trunk may carry less than its crown is wide."""
    spans = (np.ptp(np.flatnonzero(body.any(axis=others))) + 2 for others in ((1, 2), (0, 2)))
    return int(np.prod(list(spans)))


def in_sight(clip: Clip, plane: Plane) -> Clip:
    return clip.only(~plane.hides(clip.cells)) if plane.slices else clip


def flooded(drawing: Drawing, start: Array, axis: int, is_open: Callable[[Array], Array], walled: bool) -> Array:
    """Return the open cells that hang together with `start` in its plane, as far as the level reaches.

    If it is `walled`, a thin wall between two cells parts them.
    """
    low, high = drawing.bounds
    low, high = np.minimum(low, start), np.maximum(high, start) + 1
    low[axis], high[axis] = start[axis], start[axis] + 1
    cells = np.argwhere(np.ones(high - low, bool)) + low
    places = 2 * (cells - low) + 1  # In a grid that has a place for each side between two cells too.
    grid = np.zeros(2 * (high - low) + 1, bool)
    grid[tuple(places.T)] = is_open(cells)
    sides = np.delete(np.eye(3, dtype=int), axis, axis=0)
    steps = np.vstack([sides, -sides])
    for step in steps:
        grid[tuple((places + step).T)] = True
    for step in steps if walled else ():
        closes = partial(_closes, drawing, tuple(step[:2].tolist()))
        grid[tuple((places[drawing.hold_any(cells, closes)] + step).T)] = False
    return np.asarray(cells[reached(grid, 2 * (start - low)[None] + 1, steps)[tuple(places.T)]])


def _closes(drawing: Drawing, side: tuple[int, ...], content: Content) -> bool:
    return drawing.forms.wall_side(content) == side
