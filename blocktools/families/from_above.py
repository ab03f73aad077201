"""Looking at a piece from above, to tell where it meets the sides of its cell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array, in_batches
from ..image import images
from ..kit.origins import ORIGINS
from ..mesh.geometry import Geometry
from ..mesh.materials import Material
from ..mesh.orientations import quarter_turns
from ..mesh.uv_transforms import applied

NOTHING = -1.0  # The height where the piece is not.
_TURNS = np.array([quarter_turns(2, turn)[:2, :2] for turn in range(4)])
# Spots, in cells from the middle: along the front side, and in the front right corner. The others are these, turned.
_ALONG_A_SIDE = np.column_stack([np.linspace(-0.47, 0.47, 41), np.full(41, -0.485)]) + 1e-4
_IN_A_CORNER = np.array([(0.46, -0.4601)])
_ALONG_EACH_SIDE = (_ALONG_A_SIDE @ _TURNS.transpose(0, 2, 1)).reshape(-1, 2)
_IN_EACH_CORNER = (_IN_A_CORNER @ _TURNS.transpose(0, 2, 1)).reshape(-1, 2)
_MIDDLE, _ENDS = slice(13, 28), [0, 1, -2, -1]
_STEP = 0.012  # Cells. Heights that differ by less are alike.
_TINT = 0.12  # The same for a channel of a colour.


@dataclass(frozen=True)
class TopView:
    piece: Geometry
    unit: float
    origin: str
    materials: Sequence[Material] = ()  # Without them it is grey.

    def at(self, spots: Array) -> tuple[Array, Array]:
        """Return the height in cells and the sRGB colour of what is uppermost at each of the (n, 2) spots."""
        piece = self.piece
        in_cells = np.nan_to_num(piece.points) / self.unit - ORIGINS[self.origin].to_floor_center
        corners = in_cells[piece.corner_points[piece.triangles]]
        sides = corners[:, 1:, :2] - corners[:, :1, :2]
        tops = np.flatnonzero(np.abs(np.linalg.det(sides)) > 1e-9)
        heights = np.full(len(spots), -np.inf)
        seen = np.zeros(len(spots), int)
        shares = np.zeros((len(spots), 3))
        for batch in filter(len, in_batches(tops, np.full(len(tops), len(spots)), 500_000)):
            steps = (spots - corners[batch, :1, :2]) @ np.linalg.inv(sides[batch])
            own = np.dstack([1 - steps.sum(axis=2), steps])
            own_heights = np.where(own.min(axis=2) >= -1e-6, (own @ corners[batch, :, 2:])[..., 0], -np.inf)
            higher = np.flatnonzero(own_heights.max(axis=0) > heights)
            uppermost = own_heights.argmax(axis=0)[higher]
            heights[higher], seen[higher] = own_heights[uppermost, higher], batch[uppermost]
            shares[higher] = own[uppermost, higher]
        is_there = np.isfinite(heights)
        colors = np.zeros((len(spots), 3))
        colors[is_there] = self._colors(seen[is_there], shares[is_there])
        return np.where(is_there, heights, NOTHING), colors

    def _colors(self, triangles: Array, shares: Array) -> Array:
        colors = np.full((len(triangles), 3), 0.8)
        corners = self.piece.triangles[triangles]
        for index, material in enumerate(self.materials):
            own = self.piece.materials[triangles] == index
            colors[own] = images.to_srgb(np.array(material.color[:3]))
            if material.vertex_colors and self.piece.colors is not None:
                colors[own] *= images.to_srgb(self.piece.colors[corners[own, 0], :3])
            if material.color_map and own.any():
                pixels = material.color_map.texture.pixels
                uvs = applied(material.color_map.matrix, (shares[own, None] @ self.piece.uvs[corners[own]])[:, 0])
                columns, rows = (np.nan_to_num(uvs * (1, -1)) % 1 * 0.99999 * pixels.shape[1::-1]).astype(int).T
                colors[own] *= pixels[rows, columns, :3] / 255
        return colors

    @property
    def corner_heights(self) -> Array:
        return self.at(_IN_EACH_CORNER)[0]

    @property
    def reaches_a_side(self) -> bool:
        return bool((self.at(_ALONG_EACH_SIDE)[0] > NOTHING).any())

    @property
    def is_centred(self) -> bool:
        middle = np.mean(self.piece.bounds, axis=0)[0] / self.unit - ORIGINS[self.origin].to_floor_center
        return bool(np.abs(middle[:2]).max() < 0.05)

    def reached_sides(self, by_color: bool) -> int:
        """Return a bit for each side whose middle is unlike both its ends, as where a wall or a road arrives."""
        heights, colors = self.at(_ALONG_EACH_SIDE)
        values = (colors / _TINT if by_color else heights / _STEP).reshape(4, len(_ALONG_A_SIDE), -1)
        is_unlike = np.abs(values[:, _MIDDLE, None] - values[:, None, _ENDS]).max(axis=3) > 1
        return as_pattern(np.count_nonzero(is_unlike.all(axis=2), axis=1) > 0)


def as_pattern(switches: Array) -> int:
    return int(switches @ (1, 2, 4, 8))


def high_corners(heights: Array, ground: float, low: float) -> int:
    """Return a bit for each corner that is nearer to the height of the ground than to the lowest of its family."""
    return as_pattern(heights > (ground + max(low, 0)) / 2 if ground > max(low, 0) + _STEP else heights > NOTHING)
