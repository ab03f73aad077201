"""Growing boxes on a lattice, each from one node, until they meet nodes that they may not hold."""

import numpy as np

from ..base.arrays import Array, add_up

# The axes along which a box grows first. Boxes take turns, so that they become bars, plates and lumps.
_FIRST_AXES = np.array([(1, 1, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)]).T
_FIRST_STEPS = (1, 3, 4)
_LATER_STEPS = (8, 8, 4, 2, 1)


class Room:
    """Tells whether a box is free, from the number of forbidden nodes before each node."""

    def __init__(self, allowed: Array, last_nodes: Array) -> None:
        self.last_nodes = last_nodes
        sums = np.zeros(allowed.shape, np.int16)
        sums[:, 1:, 1:, 1:] = ~allowed[:, :-1, :-1, :-1]
        for axis in (1, 2, 3):
            add_up(sums, axis)
        self._sums = sums.ravel()
        self._strides = np.array(sums.strides) // sums.itemsize

    def grown(self, meshes: Array, seeds: Array) -> Array:
        """Return a box for each seed, as (end, axis, box) nodes. The seeds are (axis, box)."""
        strides = self._strides[1:, None]
        ends = np.array([seeds, seeds + 1]) * strides  # The first node, and the one after the last.
        limits = (self.last_nodes.take(meshes, axis=1) + 1) * strides
        starts = meshes * self._strides[0]
        is_first = _FIRST_AXES.take(np.arange(len(meshes)), axis=1, mode="wrap")

        for steps in [*(is_first * step for step in _FIRST_STEPS), *_LATER_STEPS]:
            reach = steps * strides
            for axis in range(3):
                (left, right), (below, above) = ends[:, axis - 2] + starts, ends[:, axis - 1]
                corners = np.array([right + above, left + below, left + above, right + below])
                first = np.maximum(ends[0, axis] - reach[axis], 0)
                last = np.minimum(ends[1, axis] + reach[axis], limits[axis])
                places = np.array([first, last, ends[0, axis]])
                counts = self._in_rectangles(corners[:, None] + places)
                ends[:, axis] += (places[:2] - ends[:, axis]) * (counts[:2] == counts[2])
        return np.asarray(ends // strides - np.array([0, 1])[:, None, None])

    def _in_rectangles(self, corners: Array) -> Array:
        """Return how many forbidden nodes lie in each rectangle's shadow, from the numbers of its four corners."""
        a, b, c, d = self._sums.take(corners)
        return np.asarray(a + b - c - d)
