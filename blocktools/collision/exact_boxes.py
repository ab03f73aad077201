"""The boxes that a block is made of, and the triangles of boxes."""

import numpy as np

from ..base.arrays import BOX_CORNERS, Array, distinct, starts_of
from .lattice import crossings_of, depths_along
from .surfaces import Surfaces

_MOST_PLANES = 66  # Each way: a block has up to 32 boxes.


def exact_boxes(corners: Array) -> Array | None:
    """Return (n, 2, 3) boxes that make up a closed mesh whose faces all lie along the axes, or None for any other.

    `corners` are (corner, axis, triangle). Space is cut at each face, and the cells that are inside are joined.
    """
    planes = [distinct(corners[:, axis]) for axis in range(3)]
    if not (np.ptp(corners, axis=0) == 0).any(axis=0).all() or max(map(len, planes)) > _MOST_PLANES:
        return None
    in_cells = np.stack([np.searchsorted(planes[axis], corners[:, axis]) for axis in range(3)], axis=1)
    last_nodes = np.array([[len(each)] for each in planes])
    surfaces = Surfaces(in_cells.astype(np.float32) + 0.5, np.zeros(corners.shape[2], np.int32), last_nodes)
    depths = [depths_along(each)[0][0, 1:, 1:, 1:] for each in crossings_of(surfaces)]
    solid = depths[0] > 0
    boxes = _joined(solid.copy()) if all(np.array_equal(each, depths[0]) for each in depths) else []
    middles = in_cells.mean(axis=0).T[:, None]
    if not boxes or not ((middles >= np.array(boxes)[:, 0]) & (middles <= np.array(boxes)[:, 1])).all(2).any(1).all():
        return None
    return np.stack([planes[axis][np.array(boxes)[..., axis]] for axis in range(3)], axis=2).astype(np.float64)


def _joined(left: Array) -> list[tuple[list[int], list[int]]]:
    """Take boxes out of the cells. Each grows from the lowest cell that is left along x, then y, then z."""
    boxes = []
    while left.any():
        first = np.argwhere(left.T)[0, ::-1].tolist()
        cells = [slice(place, place + 1) for place in first]
        for axis in range(3):
            while left[(*cells[:axis], cells[axis].stop, *cells[axis + 1 :])].all():  # The last cell is empty.
                cells[axis] = slice(first[axis], cells[axis].stop + 1)
        left[tuple(cells)] = False
        boxes.append((first, [each.stop for each in cells]))
    return boxes


def box_triangles(low: Array, high: Array) -> tuple[Array, Array]:
    """Return the (n * 8, 3) points and (n * 12, 3) triangles of n boxes."""
    quads = np.array([(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)])
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3) + starts_of([8] * len(low))[:-1, None, None]
    return np.where(BOX_CORNERS, high[:, None], low[:, None]).reshape(-1, 3), triangles.reshape(-1, 3).astype(np.int32)
