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
    """`corners` are those of the box around the UVs."""
    return bool((np.abs(applied(matrix, corners) - 0.5) <= 0.5 + 1e-4).all())


def canvas_for(needs: Needs, sizes: dict[Any, tuple[int, int]], corners: Array) -> Canvas:
    """`sizes` has that of each image node's image."""
    matrices = {node: matrix for node, matrix in needs.images.items() if matrix is not None and np.linalg.det(matrix)}
    is_plain = len(matrices) == len(needs.images) and not needs.is_patterned
    frames = [*sorted(matrices.values(), key=lambda matrix: abs(np.linalg.det(matrix))), np.eye(3)]
    filters = {node.interpolation == "Closest" for node in needs.images}
    for frame in frames if is_plain else ():
        if wrap := _shared_wrap(frame, matrices, corners):
            return _sized(frame, np.ones(2), wrap, sizes, matrices, filters, is_plain)
    # It does not repeat, so the canvas covers all that the faces show.
    frame = frames[0] if is_plain else np.eye(3)
    spots = applied(frame, corners)
    low = np.floor(spots.min(axis=0) + 1e-4)
    extent = np.maximum(np.ceil(spots.max(axis=0) - 1e-4) - low, 1)
    canvas = _sized(frame, extent, "clamp", sizes, matrices, filters, is_plain)
    fit = np.array([[1 / extent[0], 0, -low[0] / extent[0]], [0, 1 / extent[1], -low[1] / extent[1]], [0, 0, 1]])
    return canvas._replace(frame=fit @ frame)


def _shared_wrap(frame: Array, matrices: dict[Any, Array], corners: Array) -> Wrap | None:
    """How the result goes on past the frame's square, if all its images agree on that."""
    wraps = set()
    for node, matrix in matrices.items():
        relative = matrix @ np.linalg.inv(frame)
        is_whole = np.allclose(relative[:2, :2], relative[:2, :2].round(), atol=1e-4)
        fits = is_whole if node.extension == "REPEAT" else np.allclose(relative, np.eye(3), atol=1e-4)
        if not fits or node.image.source == "TILED" or (node.extension == "CLIP" and not stays_inside(matrix, corners)):
            return None
        wraps.add(WRAPS[node.extension])
    return wraps.pop() if len(wraps) == 1 else None


def _sized(
    frame: Array,
    extent: Array,
    wrap: Wrap,
    sizes: dict[Any, tuple[int, int]],
    matrices: dict[Any, Array],
    filters: set[bool],
    is_plain: bool,
) -> Canvas:
    densities, is_aligned = [(1.0, 1.0)], is_plain and len(filters) == 1
    for node, size in sizes.items():
        to_pixels = (matrices.get(node, frame) @ np.linalg.inv(frame))[:2] * np.array(size)[:, None]
        densities.append(tuple(np.linalg.norm(to_pixels[:, :2], axis=0)))
        is_aligned &= (
            np.allclose(to_pixels, to_pixels.round(), atol=1e-3) and np.count_nonzero(to_pixels[:, :2].round()) == 2
        )
    counts = np.maximum(np.rint(densities), 1).astype(int)
    density, most = counts.max(axis=0), max([limits.BAKED_SIDE, *(side for size in sizes.values() for side in size)])
    common = np.array([lcm(*column) for column in counts.T.tolist()], float)
    if is_aligned and (True not in filters or (common * extent <= most).all()):
        density = common if True in filters else density
    else:
        density = density * np.ceil(_PATTERN_SIDE / density)
    width, height = np.minimum(density * extent, most).astype(int).tolist()
    is_coarse = bool((np.maximum(counts.max(axis=0), 64 * (not is_plain)) * extent > most).any())
    return Canvas(frame, (width, height), wrap, True in filters, is_coarse)
