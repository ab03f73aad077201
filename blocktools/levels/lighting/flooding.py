"""How the light of the sky and of lamps spreads from voxel to voxel."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from .lattice import Lattice
from .walls import INSIDE

_DETOUR = 3  # What each step costs more once light has turned back towards its source, as over a wall.
_FULL = 0.2  # Of its range, within which a lamp gives all its light.
_FARTHEST = 32  # Cells that a lamp can reach.


class Reached(NamedTuple):
    voxels: Array
    strengths: Array  # From 1 at a source to 0.


def under_the_sky(walls: Array) -> Array:
    """Tell for each voxel whether the way up from it is open."""
    is_open = walls & 4 == 0
    is_open[-1] = True
    for layer in reversed(range(len(walls) - 1)):
        is_open[layer] &= is_open[layer + 1]
    return np.asarray(is_open)


def from_the_sky(walls: Array, lattice: Lattice, is_under_the_sky: Array, voxels: float) -> Reached:
    """Return the other voxels that the sky reaches, up to that many in."""
    is_lit = is_under_the_sky.ravel()
    rims = []
    for axis, stride in enumerate(lattice.strides[:2]):
        steps = np.flatnonzero(is_lit[:-stride] != is_lit[stride:])
        steps = steps[walls.ravel()[steps] & 1 << axis == 0]
        rims.append(np.where(is_lit[steps], steps, steps + stride))
    seeds = np.flatnonzero(_switches(np.concatenate(rims), len(is_lit)))
    return _flood(walls.ravel(), lattice, is_lit.copy(), seeds, np.zeros((len(seeds), 3)), np.ones(3) / voxels)


def from_lamps(walls: Array, lattice: Lattice, points: Array, range_: float, is_reached: Array) -> Reached:
    """Return the voxels that lamps of one kind reach, each from the nearest. `is_reached` is room to work in."""
    seeds, offsets = _seeds(walls.ravel(), lattice, lattice.spots_of(points))
    scale = np.maximum(np.abs(lattice.step) / range_, 1 / (_FARTHEST * lattice.per_cell))
    is_reached[seeds] = True
    others = _flood(walls.ravel(), lattice, is_reached, seeds, offsets, scale)
    strengths = (1 - np.linalg.norm(offsets * scale, axis=1)).clip(0)
    voxels = np.concatenate([seeds, others.voxels])
    is_reached[voxels] = False
    return Reached(voxels, np.minimum(np.concatenate([strengths, others.strengths]) / (1 - _FULL), 1))


def _seeds(walls: Array, lattice: Lattice, spots: Array) -> tuple[Array, Array]:
    """Return the voxels that lamps at those spots shine from, and the way from the lamp to each.

    One that lies in something solid, as in a block of lava, shines from the nearest open voxels.
    """
    farthest = lattice.per_cell // 2 + 1
    steps = range(-farthest, farthest + 1)
    around = np.array([each for each in product(steps, repeat=3) if np.linalg.norm(each) <= farthest])
    middles = np.floor(spots)[:, None] + around + 0.5
    voxels = lattice.index_of(middles)
    offsets = middles - spots[:, None]
    distances = np.where(walls[voxels] & INSIDE, np.inf, np.linalg.norm(offsets, axis=2))
    distances[:, (around == 0).all(axis=1)] -= 1  # Its own voxel comes first, if that is open.
    is_nearest = (distances <= distances.min(axis=1, keepdims=True) + 0.01) & np.isfinite(distances)
    seeds, firsts = np.unique(voxels[is_nearest], return_index=True)
    return seeds, offsets[is_nearest][firsts]


def _flood(walls: Array, lattice: Lattice, is_reached: Array, seeds: Array, offsets: Array, scale: Array) -> Reached:
    """Spread from the seeds into the voxels that are not reached yet.

    Each voxel of the front knows its way from the source and its detours, so that a pool of light is round. `scale` is
    the share of the light that a step along each axis takes.
    """
    scale = scale.astype(np.float32)
    front = seeds, offsets.astype(np.float32) * scale, np.zeros(len(seeds), np.float32)
    found = [Reached(seeds[:0], front[2][:0])]
    while len(front[0]):
        voxels, ways, detours = front
        fronts = []
        for (axis, stride), sign in product(enumerate(lattice.strides), (1, -1)):
            going = np.flatnonzero(walls[voxels if sign > 0 else voxels - stride] & 1 << axis == 0)
            going = going[~is_reached[voxels[going] + sign * stride]]
            way = ways.take(going, axis=0)
            turns_back = way[:, axis] * sign < -0.5 * scale[axis]
            detour = detours[going] + (turns_back | (detours[going] > 0)) * (_DETOUR * scale[axis])
            way[:, axis] += sign * scale[axis]
            strengths = 1 - np.sqrt(np.einsum("ij,ij->i", way, way)) - detour
            lit = np.flatnonzero(strengths > 0)
            targets = voxels[going[lit]] + sign * stride
            is_reached[targets] = True
            found.append(Reached(targets, strengths[lit]))
            fronts.append((targets, way.take(lit, axis=0), detour[lit]))
        voxels, ways, detours = map(np.concatenate, zip(*fronts))
        front = voxels, ways, detours
    return Reached(*map(np.concatenate, zip(*found)))


def _switches(chosen: Array, count: int) -> Array:
    is_chosen = np.zeros(count, bool)
    is_chosen[chosen] = True
    return is_chosen
