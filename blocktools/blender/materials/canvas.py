"""Where to bake, and at what size, so that pixel art stays sharp and what tiles goes on tiling."""

from math import lcm
from typing import Any, NamedTuple

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...mesh.materials import Wrap
from ...mesh.uv_transforms import applied
from .needs import Needs

WRAPS: dict[str, Wrap] = {"REPEAT": "repeat", "EXTEND": "clamp", "CLIP": "clamp", "MIRROR": "mirror"}
_PATTERN_SIDE = 512  # Pixels for one unit of UVs, where no image says how many are needed.


class Canvas(NamedTuple):
    frame: Array  # 3 x 3, from the UVs to the image's unit square.
    size: tuple[int, int]
    wrap: Wrap
    nearest: bool
    is_coarse: bool = False  # The limit on its size costs detail.


def stays_inside(matrix: Array, corners: Array) -> bool:
    """Tell whether the matrix keeps the UVs within the unit square. `corners` are those of the box around them."""
    return bool((np.abs(applied(matrix, corners) - 0.5) <= 0.5 + 1e-4).all())


class _Sources(NamedTuple):
    """The image nodes that a bake reads."""

    sizes: dict[Any, tuple[int, int]]  # Of each one's image.
    matrices: dict[Any, Array]  # On the UVs, for those that have one.
    is_plain: bool  # All have a matrix, and nothing else uses the UVs.


def canvas_for(needs: Needs, sizes: dict[Any, tuple[int, int]], corners: Array) -> Canvas:
    """Return the canvas for a term. `sizes` has that of each image node's image."""
    matrices = {node: matrix for node, matrix in needs.images.items() if matrix is not None and np.linalg.det(matrix)}
    sources = _Sources(sizes, matrices, is_plain=len(matrices) == len(needs.images) and not needs.is_patterned)
    frame = np.eye(3)
    if sources.is_plain:
        largest_first = [*sorted(matrices.values(), key=lambda matrix: abs(np.linalg.det(matrix))), np.eye(3)]
        for frame in largest_first:
            if wrap := _shared_wrap(frame, matrices, corners):
                return _sized(frame, np.ones(2), wrap, sources)
        frame = largest_first[0]

    # It does not repeat, so the canvas covers all that the faces show.
    spots = applied(frame, corners)
    low = np.floor(spots.min(axis=0) + 1e-4)
    extent = np.maximum(np.ceil(spots.max(axis=0) - 1e-4) - low, 1)
    fit = np.array([[1 / extent[0], 0, -low[0] / extent[0]], [0, 1 / extent[1], -low[1] / extent[1]], [0, 0, 1]])
    return _sized(frame, extent, "clamp", sources)._replace(frame=fit @ frame)


def _shared_wrap(frame: Array, matrices: dict[Any, Array], corners: Array) -> Wrap | None:
    """Return how the result goes on past the frame's square, if all its images agree on that."""
    wraps = set()
    for node, matrix in matrices.items():
        relative = matrix @ np.linalg.inv(frame)
        is_whole = np.allclose(relative[:2, :2], relative[:2, :2].round(), atol=1e-4)
        fits = is_whole if node.extension == "REPEAT" else np.allclose(relative, np.eye(3), atol=1e-4)
        if not fits or node.image.source == "TILED" or (node.extension == "CLIP" and not stays_inside(matrix, corners)):
            return None
        wraps.add(WRAPS[node.extension])
    return wraps.pop() if len(wraps) == 1 else None


def _sized(frame: Array, extent: Array, wrap: Wrap, sources: _Sources) -> Canvas:
    """Return a canvas of `extent` times the frame's square, with enough pixels for each of the sources."""
    filters = {node.interpolation == "Closest" for node in sources.sizes}
    is_nearest = True in filters
    densities, lie_on_pixels = _densities(frame, sources)
    is_aligned = lie_on_pixels and sources.is_plain and len(filters) == 1
    finest = densities.max(axis=0)
    common = np.array([lcm(*column) for column in densities.T.tolist()], float)
    most = max([limits.BAKED_SIDE, *(side for size in sources.sizes.values() for side in size)])

    if is_aligned and not is_nearest:
        density = finest
    elif is_aligned and (common * extent <= most).all():
        density = common  # Each pixel of each image is then a whole number of the canvas's.
    else:
        density = finest * np.ceil(_PATTERN_SIDE / finest)
    width, height = np.minimum(density * extent, most).astype(int).tolist()
    needed = finest if sources.is_plain else np.maximum(finest, 64)
    return Canvas(frame, (width, height), wrap, is_nearest, is_coarse=bool((needed * extent > most).any()))


def _densities(frame: Array, sources: _Sources) -> tuple[Array, bool]:
    """Return how many pixels of each image lie across and up the frame's square, and whether all fit it exactly."""
    densities = [(1.0, 1.0)]
    fit_exactly = True
    for node, size in sources.sizes.items():
        to_pixels = (sources.matrices.get(node, frame) @ np.linalg.inv(frame))[:2] * np.array(size)[:, None]
        densities.append(tuple(np.linalg.norm(to_pixels[:, :2], axis=0)))
        is_whole = np.allclose(to_pixels, to_pixels.round(), atol=1e-3)
        fit_exactly &= is_whole and np.count_nonzero(to_pixels[:, :2].round()) == 2
    return np.maximum(np.rint(densities), 1).astype(int), fit_exactly
