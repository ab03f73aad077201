"""Choosing few boxes that come near all patches.

In each round, boxes grow from patches that are still left, and the best of them are kept.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array, owners, ranks, run_starts, scattered
from .growing import Room
from .surfaces import TOLERANCE, Patches

_SEEDS = 32  # For each mesh and round. Each has a bit in a number.
_BITS = np.uint32(1) << np.arange(_SEEDS, dtype=np.uint32)
_ROUNDS = 16
_WORTH_KEEPING = 1 / 8  # Of what the round's best box gains. The next round has better ones than the rest.
_FOR_BULK = 0.1  # Of boxes that gain about as much, the bulkiest is best: it holds what the others only come near.
_FINE = 8  # A patch's ends are rounded outwards to this part of a step.
# The ways in which a patch may stick out of a box along x, y and z, and still lie within the tolerance of it.
_OVERHANGS = np.array([(0.94, 0.24, 0.24), (0.24, 0.94, 0.24), (0.24, 0.24, 0.94), (0.577,) * 3]) * TOLERANCE
_MARGIN = 2  # Steps by which a patch may reach beyond the bounds.


@dataclass(frozen=True)
class Cover:
    boxes: Array  # (end, axis, box)
    owners: Array  # (box,), in order.
    box_of_patches: Array  # (patch,): one that it lies near.


def cover(patches: Patches, room: Room) -> Cover:
    reaches = patches.reaches.copy()
    reaches[2] += patches.is_tread  # A box must come nearer to a tread, or one step would be as high as three.
    patches = replace(patches, reaches=reaches)

    box_of_patches = np.full(len(patches.owners), -1)
    boxes = []
    box_owners = []
    count = 0
    left = np.arange(len(patches.owners))
    rest = patches
    for _ in range(_ROUNDS):
        meshes, starts = _runs(rest.owners)
        candidates = room.grown(meshes.repeat(_SEEDS), _seeds(rest, starts))
        kept, chosen = _best_boxes(_near_boxes(rest, starts, candidates), starts, candidates)
        boxes.append(candidates[..., kept])
        box_owners.append(meshes[kept // _SEEDS])
        box_of_patches[left] = chosen + count
        count += len(kept)
        left = left[chosen < 0]
        rest = patches.take(left)
        if not (len(left) and len(kept)):
            break
    box_of_patches[left] = np.arange(len(left)) + count  # What no box has reached is a box itself.
    boxes.append(np.array([rest.middles - rest.reaches, rest.middles + rest.reaches]))
    all_boxes = np.concatenate(boxes, axis=2, dtype=np.float32)
    all_owners = np.concatenate([*box_owners, rest.owners])
    order = np.argsort(all_owners, kind="stable")
    return Cover(all_boxes[..., order], all_owners[order], np.argsort(order).take(box_of_patches))


def _runs(values: Array) -> tuple[Array, Array]:
    """Return the value of each run of equal ones, and where the runs start."""
    starts = run_starts(values)
    return values[starts[:-1]], starts


def _seeds(patches: Patches, starts: Array) -> Array:
    places = starts[:-1, None] + (np.diff(starts)[:, None] * scattered(np.arange(1, _SEEDS + 1))).astype(int)
    return np.asarray(np.rint(patches.middles.take(places.ravel(), axis=1)).astype(int))


def _near_boxes(patches: Patches, starts: Array, boxes: Array) -> Array:
    """Return a number for each patch, with a bit for each of its mesh's boxes that all of it lies near."""
    nodes = np.arange(boxes.max() + 2, dtype=np.int8) - 1
    places = np.arange((int(max(boxes.max(), patches.middles.max())) + 1 + 2 * _MARGIN) * _FINE)[:, None]
    rows = (np.arange(len(starts) - 1, dtype=np.int32) * len(places)).repeat(np.diff(starts))
    in_fine = (patches.middles + _MARGIN) * _FINE
    reaches = patches.reaches * _FINE
    low_ends, high_ends = boxes.astype(np.int8).reshape(2, 3, -1, 1, _SEEDS)

    within = np.full((len(rows), len(_OVERHANGS)), 2**_SEEDS - 1, np.uint32)
    for axis, slack in enumerate((_OVERHANGS.T * _FINE).astype(int)):
        # A patch that starts at a place needs a box that starts by this node, and one that ends there, one past that.
        last_starts = (places + slack) // _FINE - _MARGIN
        before_ends = (places - slack) // _FINE - _MARGIN
        starting = _at_places(low_ends[axis] <= nodes[:, None], last_starts)
        ending = _at_places(high_ends[axis] > nodes[:, None], before_ends)
        within &= starting.take((in_fine[axis] - reaches[axis]).astype(np.int32) + rows, axis=0)
        within &= ending.take((in_fine[axis] + reaches[axis]).astype(np.int32) + rows, axis=0)
    a, b, c, d = within.T
    return np.asarray(a | b | c | d)


def _at_places(passes: Array, nodes: Array) -> Array:
    """Return a table of (mesh * place, overhang), with a bit for each box that passes at the node of that place.

    `passes` is (mesh, node, box), from the node -1 on.
    """
    bits = np.packbits(passes.ravel(), bitorder="little").view("<u4").reshape(len(passes), -1)
    return np.asarray(bits.take(nodes.ravel() + 1, axis=1, mode="clip").reshape(-1, nodes.shape[1]))


def _best_boxes(near: Array, starts: Array, boxes: Array) -> tuple[Array, Array]:
    """Return the boxes that are kept, and for each patch the place among those of one that it is near, or -1."""
    counts = np.diff(starts)
    first_keys = np.arange(len(starts), dtype=np.int64) << _SEEDS  # On Windows, NumPy 1 counts in 32 bits.
    kinds, runs = _runs(np.sort(first_keys[:-1].repeat(counts) | near))

    # Patches that are near the same boxes are of one kind. Each mesh has a row of its kinds.
    kind_starts = np.searchsorted(kinds, first_keys)
    places = owners(kind_starts), ranks(kind_starts)
    bits = np.zeros((len(counts), np.diff(kind_starts).max()), "<u4")
    weights = np.zeros(bits.shape, np.float32)
    bits[places] = kinds
    weights[places] = np.diff(runs)

    volumes = (boxes[1] - boxes[0] + 1).prod(axis=0).reshape(-1, _SEEDS)
    bonuses = 1 + _FOR_BULK * volumes / volumes.max(axis=1, keepdims=True)
    turns = _without_the_needless(_greediest(bits, weights, bonuses), bits)

    is_kept = turns != 0
    kept = np.nonzero(is_kept)[0] * _SEEDS + np.searchsorted(_BITS, turns[is_kept])
    numbers = np.full(boxes.shape[2], -1, np.int32)
    numbers[kept] = np.arange(len(kept))
    near = near & np.bitwise_or.reduce(turns, axis=1).repeat(counts)
    seeds = np.frexp((near & -near).astype(np.float32))[1] - 1  # The place of the lowest bit.
    return kept, np.where(near, numbers.take(seeds + (np.arange(len(counts)) * _SEEDS).repeat(counts)), -1)


def _greediest(bits: Array, weights: Array, bonuses: Array) -> Array:
    """Let each mesh take the box that gains most, again and again. Return (mesh, turn): that box's bit, or 0."""
    is_near = np.unpackbits(bits[..., None].view(np.uint8), axis=2, bitorder="little").astype(np.float32)
    turns = [np.zeros(len(bits), np.uint32)]
    least_gains = None
    while True:
        gains = (weights[:, None] @ is_near)[:, 0] * bonuses
        best = gains.max(axis=1)
        least_gains = best * _WORTH_KEEPING if least_gains is None else least_gains
        if not (best > least_gains).any():
            return np.column_stack(turns)
        turns.append(_BITS[gains.argmax(axis=1)] * (best > least_gains))
        weights = weights * (bits & turns[-1][:, None] == 0)


def _without_the_needless(turns: Array, bits: Array) -> Array:
    """Drop the boxes that later ones have made needless."""
    taken = np.bitwise_or.reduce(turns, axis=1, keepdims=True)
    for turn in reversed(range(1, turns.shape[1] - 1)):
        own = turns[:, turn, None]
        is_needless = ~(bits & taken == own).any(axis=1)
        taken[is_needless] &= ~own[is_needless]
        turns[is_needless, turn] = 0
    return turns
