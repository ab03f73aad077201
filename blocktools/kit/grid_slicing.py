"""A collision grid from a level cut through a mesh."""

import numpy as np

from ..base import limits
from ..base.arrays import Array, owners, spread, starts_of
from .collision_grids import BLOCKED, FREE
from .findings import refusal

_NUDGE = 1e-3  # Of a cell. A wall on the line between two cells blocks only the one behind it.


def slice_grid(triangles: Array, height: float, cell: float, place: str = "grid") -> tuple[str, ...]:
    """Return the rows of a grid over (n, 3, 3) triangles in Blender's axes.

    A cell blocks if the triangles cross it or enclose it at `height`.
    """
    if not len(triangles):
        raise refusal("no-faces", place, "It has no faces.", "Select a piece.")
    low = triangles.min(axis=(0, 1)).astype(np.float64)
    high = triangles.max(axis=(0, 1)).astype(np.float64)
    if (high[:2] <= low[:2]).any():
        raise refusal("bad-grid", place, "It is flat as seen from above.", "Give it a collider instead of a grid.")
    if not low[2] <= height < high[2]:
        cause = f"It reaches from {low[2]:.4g} up to {high[2]:.4g}, so there is nothing to cut at {height:.4g}."
        raise refusal("bad-grid", place, cause, "Choose a height in between.")
    counts = np.maximum(np.rint((high - low)[:2] / cell), 1).astype(int)
    if counts.max() > limits.GRID_SIDE:
        cause = f"The grid would have {counts.max():,} cells along a side; the limit is {limits.GRID_SIDE:,}."
        raise refusal("too-large", place, cause, "Choose larger cells.")
    cuts = (_cut(triangles.astype(np.float64), height) - low[:2]) / (high - low)[:2] * counts
    blocked = _crossed(cuts, counts) | (_enclosed(cuts, counts) & _enclosed(cuts[:, ::-1, ::-1], counts[::-1]).T)
    return tuple(map("".join, np.where(blocked.T[::-1], BLOCKED, FREE)))


def _cut(triangles: Array, height: float) -> Array:
    """Return the (n, 2, 2) segments in which the triangles cross the height. Each has the solid on its left."""
    above = triangles[:, :, 2] > height
    following = np.roll(triangles, -1, axis=1)
    next_above = np.roll(above, -1, axis=1)

    def crossing(edges: Array) -> Array:
        a, b = triangles[edges], following[edges]
        return np.asarray(a[:, :2] + (b - a)[:, :2] * (height - a[:, 2:]) / (b - a)[:, 2:])

    cuts = np.stack([crossing(above & ~next_above), crossing(~above & next_above)], axis=1)
    return np.asarray(cuts[np.linalg.norm(cuts[:, 1] - cuts[:, 0], axis=1) > 1e-9])


def _crossed(cuts: Array, counts: Array) -> Array:
    """Return the cells that a segment passes through."""
    along = cuts[:, 1] - cuts[:, 0]
    lengths = np.linalg.norm(along, axis=1)
    samples = np.ceil(lengths * 4).astype(int)
    starts = starts_of(samples)
    cut = owners(starts)
    shares = (np.arange(starts[-1]) - starts[cut] + 0.5) / samples[cut]
    behind = along[:, ::-1] * (-_NUDGE, _NUDGE) / lengths[:, None]
    cells = np.floor(cuts[cut, 0] + along[cut] * shares[:, None] + behind[cut]).astype(int).clip(0, counts - 1)
    crossed = np.zeros(counts, bool)
    crossed[tuple(cells.T)] = True
    return crossed


def _enclosed(cuts: Array, counts: Array) -> Array:
    """Return the cells whose middle is behind a wall both from the left and from the right."""
    (x0, y0), (x1, y1) = cuts.transpose(1, 2, 0)
    first, end = (np.ceil(y - 0.5).astype(int) for y in (np.minimum(y0, y1), np.maximum(y0, y1)))
    starts = starts_of(end - first)
    cut = owners(starts)
    rows = np.arange(starts[-1]) + spread(first - starts[:-1], starts)
    x = x0[cut] + (x1 - x0)[cut] * (rows + 0.5 - y0[cut]) / (y1 - y0)[cut]
    entering = np.zeros((counts[0] + 1, counts[1]))
    np.add.at(entering, (np.ceil(x - 0.5).astype(int), rows), np.sign(y0 - y1)[cut])
    depth = entering.cumsum(axis=0)
    return np.asarray(np.minimum(depth, depth - depth[-1])[:-1] > 0)
