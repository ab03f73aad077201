"""Where in its cell a piece's origin may lie."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from .options import Item


@dataclass(frozen=True, kw_only=True)
class Origin(Item):
    in_cell: tuple[float, float, float]  # From the cell's front left bottom corner, as parts of its sides.

    @property
    def to_floor_center(self) -> Array:
        return np.subtract((0.5, 0.5, 0), self.in_cell)

    @property
    def to_center(self) -> Array:
        return np.subtract(0.5, self.in_cell)


ORIGINS = {
    "bottom": Origin(0, "In the middle of a block's underside", in_cell=(0.5, 0.5, 0.0)),
    "center": Origin(1, "In the middle of a block", in_cell=(0.5, 0.5, 0.5)),
    "corner": Origin(2, "At a block's front left bottom corner", in_cell=(0.0, 0.0, 0.0)),
}
