"""Shapes as boxes and flat polygons in the unit cube, and where a tile lies on them.

The front is at y = 0. Stairs and ramps rise towards the back.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import sqrt

import numpy as np

from ..base.arrays import Array, starts_of
from .options import Item

FACES = ("front", "back", "left", "right", "top", "bottom")
_MOST_QUADS = 200
Box = tuple[float, ...]  # Least x, y, z and greatest x, y, z, as parts of the unit, in Blender's axes.
Point = tuple[float, ...]
Polygon = tuple[str, tuple[Point, ...]]  # The face whose tile it shows, and corners counter-clockwise from outside.


@dataclass(frozen=True)
class Shape(Item):
    boxes: tuple[Box, ...] = ()  # Their union is one closed surface.
    polygons: tuple[Polygon, ...] = ()
    collision: str = "shape"
    arm: tuple[Box, ...] = ()  # Of a shape that joins its neighbours: what reaches out to the front.
    post: tuple[
        Box, ...
    ] = ()  # What its arms start from, if that is not the shape itself. It then joins only if asked.
    has_corners: bool = False  # The shapes `<name>_outer` and `<name>_inner`.


def _box_surface(boxes: tuple[Box, ...]) -> Iterator[Polygon]:
    """Yield the outside of the boxes' union.

    Space is cut along every box's sides, and a quad stands between each filled cell and an empty one.
    Where that takes many quads, each box keeps its own six.
    """
    if not boxes:
        return
    cuts = [sorted({box[axis + end] for box in boxes for end in (0, 3)}) for axis in range(3)]
    filled = np.zeros([len(values) + 1 for values in cuts], bool)
    for box in boxes:
        filled[tuple(slice(c.index(box[axis]) + 1, c.index(box[axis + 3]) + 1) for axis, c in enumerate(cuts))] = True
    if sum(np.count_nonzero(np.diff(filled, axis=axis)) for axis in range(3)) > _MOST_QUADS:
        yield from (polygon for box in dict.fromkeys(boxes) for polygon in _box_surface((box,)))
        return
    for face, axis, step in zip(FACES, (1, 1, 0, 0, 2, 2), (-1, 1, -1, 1, 1, -1)):
        for cell in np.argwhere(filled & ~np.roll(filled, -step, axis)).tolist():
            corners = []
            for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))[::step]:
                ends = {axis: step > 0, (axis + 1) % 3: u, (axis + 2) % 3: v}
                corners.append(tuple(cuts[i][cell[i] - 1 + ends[i]] for i in range(3)))
            yield face, tuple(corners)


def _ramp() -> tuple[Polygon, ...]:
    """Return a ramp's polygons.

    The slope is longer than a tile, so it shows one whole tile and the start of the next.
    """
    s = sqrt(0.5)
    profile = ((0.0, 0.0), (s, s), (1.0, 1.0))
    polygons: list[Polygon] = [
        ("bottom", ((0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 0, 0))),
        ("back", ((1, 1, 0), (0, 1, 0), (0, 1, 1), (1, 1, 1))),
    ]
    for low, high in pairwise(profile):
        polygons.append(("top", ((0, *low), (1, *low), (1, *high), (0, *high))))
        polygons.append(("left", ((0, 1, 0), (0, *low), (0, *high))))
        polygons.append(("right", ((1, 1, 0), (1, *high), (1, *low))))
    return tuple(polygons)


def _ramp_corner(is_inner: bool) -> tuple[Polygon, ...]:
    """Return the polygons on one side of the diagonal, and their mirror images. The slopes are cut as a ramp's is."""
    s = sqrt(0.5)
    ramp = _ramp()
    if is_inner:
        slopes = [((0, 0, 0), (s, s, s), (0, s, s)), ((0, s, s), (s, s, s), (1, 1, 1), (0, 1, 1))]
    else:
        slopes = [((0, 0, 0), (1, 0, 0), (1, s, s), (s, s, s)), ((s, s, s), (1, s, s), (1, 1, 1))]
    walls = [each for each in ramp if each[0] in (("left", "back") if is_inner else ("right",))]
    half: list[Polygon] = [*(("top", corners) for corners in slopes), *walls]
    mirrors = {"top": "top", "left": "front", "back": "right", "right": "back"}
    other_half = ((mirrors[face], tuple((y, x, z) for x, y, z in reversed(corners))) for face, corners in half)
    return (ramp[0], *half, *other_half)


def _cross() -> tuple[Polygon, ...]:
    """Return two diagonal planes, each one tile wide. Each is there twice, since .x has no double-sided material."""
    near, far = 0.5 - sqrt(0.125), 0.5 + sqrt(0.125)
    planes = [((near, a, 0), (far, b, 0), (far, b, 1), (near, a, 1)) for a, b in ((near, far), (far, near))]
    return tuple(("front", corners) for plane in planes for corners in (plane, plane[::-1]))


def _sixteenths(*boxes: Box) -> tuple[Box, ...]:
    return tuple(tuple(side / 16 for side in box) for box in boxes)


def _door() -> tuple[Polygon, ...]:
    lower = list(_box_surface(_sixteenths((0, 7, 0, 16, 9, 16))))
    upper = (("top", tuple((x, y, z + 1) for x, y, z in corners)) for face, corners in lower if face != "bottom")
    return (*(("front", corners) for face, corners in lower if face != "top"), *upper)


def turned_box(box: Box, turns: int) -> Box:
    """Turn the box counter-clockwise from above, about the middle of the cell."""
    for _ in range(turns):
        box = (1 - box[4], box[0], box[2], 1 - box[1], box[3], box[5])
    return box


_RAILS = _sixteenths((7, 0, 6, 9, 6, 9), (7, 0, 12, 9, 6, 15))
_RUNGS = ((0, 15 / 16, 0), (1, 15 / 16, 0), (1, 15 / 16, 1), (0, 15 / 16, 1))
_SLAB = (0, 0, 0, 1, 1, 0.5)
_STEP = (0, 0.5, 0.5, 1, 1, 1)
SHAPES = {
    "boxes": Shape(0, "Boxes of your own"),
    "cube": Shape(1, "A whole cell", boxes=((0, 0, 0, 1, 1, 1),)),
    "slab": Shape(2, "The lower half", boxes=(_SLAB,)),
    "stairs": Shape(3, "Two steps that rise towards the back", boxes=(_SLAB, _STEP), has_corners=True),
    "stairs_inner": Shape(4, "The inner corner of stairs", boxes=(_SLAB, _STEP, (0.5, 0, 0.5, 1, 1, 1))),
    "stairs_outer": Shape(5, "The outer corner of stairs", boxes=(_SLAB, (0.5, 0.5, 0.5, 1, 1, 1))),
    "ramp": Shape(6, "A slope towards the back", polygons=_ramp(), has_corners=True),
    "ramp_inner": Shape(16, "The inner corner of a ramp", polygons=_ramp_corner(is_inner=True)),
    "ramp_outer": Shape(17, "The outer corner of a ramp", polygons=_ramp_corner(is_inner=False)),
    "post": Shape(7, "A quarter wide", boxes=((0.375, 0.375, 0, 0.625, 0.625, 1),)),
    "pane": Shape(
        8,
        "An eighth thick, facing the front",
        boxes=((0, 0.4375, 0, 1, 0.5625, 1),),
        arm=_sixteenths((7, 0, 0, 9, 7, 16)),
        post=_sixteenths((7, 7, 0, 9, 9, 16)),
    ),
    "carpet": Shape(9, "The lowest sixteenth", boxes=((0, 0, 0, 1, 1, 0.0625),)),
    "cross": Shape(10, "Two crossed planes, for a plant", polygons=_cross(), collision="none"),
    "fence": Shape(11, "A post, with rails to its neighbours", boxes=_sixteenths((6, 6, 0, 10, 10, 16)), arm=_RAILS),
    "wall": Shape(
        12,
        "A pillar, with a low wall to its neighbours",
        boxes=_sixteenths((4, 4, 0, 12, 12, 16)),
        arm=_sixteenths((5, 0, 0, 11, 4, 13)),
    ),
    "torch": Shape(13, "A short stick", boxes=_sixteenths((7, 7, 0, 9, 9, 10)), collision="none"),
    "ladder": Shape(
        14, "A plane at the back of its cell", polygons=tuple(("front", each) for each in (_RUNGS, _RUNGS[::-1]))
    ),
    "door": Shape(15, "An eighth thick and two cells high. The upper half shows the top's tile", polygons=_door()),
}


@dataclass(frozen=True)
class Surface:
    """A shape as polygons."""

    points: Array  # (N, 3) float64
    polygon_starts: Array  # (polygons + 1,)
    normals: Array  # (polygons, 3)
    corner_points: Array  # (C,) int32
    corner_faces: Array  # (C,) index in FACES
    corner_spots: Array  # (C, 2): where on the tile, from its bottom left, 0 to 1

    @property
    def faces(self) -> list[str]:
        return [FACES[index] for index in sorted(set(self.corner_faces.tolist()))]


@lru_cache(maxsize=4096)
def surface(shape: str, own_boxes: tuple[Box, ...]) -> Surface:
    polygons = [*_box_surface(own_boxes if shape == "boxes" else SHAPES[shape].boxes), *SHAPES[shape].polygons]
    numbers: dict[Point, int] = {}
    # A triangle's first corner is there twice, so that all polygons are one array.
    points = np.array([(*corners, corners[0])[:4] for _, corners in polygons], np.float64)
    normals = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    spots = []
    fronts: dict[frozenset[Point], dict[Point, Array]] = {}
    for (_, corners), own in zip(polygons, tile_spots(points, normals)):
        # The back of a thin polygon shows the same texels as its front, as a leaf does.
        by_corner = fronts.setdefault(frozenset(corners), dict(zip(corners, own)))
        spots += [by_corner[corner] for corner in corners]
    return Surface(
        corner_points=np.array(
            [numbers.setdefault(c, len(numbers)) for _, corners in polygons for c in corners], np.int32
        ),
        points=np.array(list(numbers), np.float64),
        polygon_starts=starts_of([len(corners) for _, corners in polygons]),
        normals=normals,
        corner_faces=np.array([FACES.index(face) for face, corners in polygons for _ in corners]),
        corner_spots=np.array(spots),
    )


def tile_axes(normal: Array) -> Array:
    """Return a tile's right and up as (..., 2, 3), on faces that look that way."""
    rise = normal[..., 2:]
    up = np.where(np.abs(rise) > 0.999, np.sign(rise) * (0, 1, 0), (0, 0, 1))
    right = np.cross(up, normal)
    right /= np.linalg.norm(right, axis=-1, keepdims=True)
    return np.stack([right, np.cross(normal, right)], axis=-2)


def tile_spots(points: Array, normal: Array, stretch: bool = False) -> Array:
    """Return where a polygon's corners lie on its tile, which is upright and unmirrored from outside.

    Up is +Z; on a top it is +Y, and underneath -Y. A polygon that fits in a unit square crops the tile: where it lies
    in the grid if it faces along an axis, else from the bottom left. A larger one has the tile stretched over it.
    Both arrays may have a further first axis, for several polygons.
    """
    spots: Array = points @ tile_axes(normal).swapaxes(-1, -2)
    low = spots.min(axis=-2, keepdims=True)
    size = spots.max(axis=-2, keepdims=True) - low
    in_grid = spots - np.floor(low + 1e-5)
    is_stretched = stretch | (size.max(axis=-1, keepdims=True) > 1 + 1e-5)
    follows_an_axis = np.abs(normal).max(axis=-1)[..., None, None] > 0.999
    is_in_grid = follows_an_axis & (in_grid.max(axis=-2, keepdims=True) <= 1 + 1e-5)
    cropped = np.where(is_in_grid, in_grid, spots - low)
    return np.asarray(np.where(is_stretched, (spots - low) / np.maximum(size, 1e-12), cropped).clip(0, 1))
