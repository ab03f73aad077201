"""The grid of an image that is an atlas by itself."""

from dataclasses import dataclass

from ..kit.options import PIXELS, SIZE, option


@dataclass(frozen=True)
class Grid:
    """How an image is cut into tiles."""

    tile: tuple[int, int] = option(SIZE, (16, 16), "Tile", "A tile's width and height in pixels")
    margin: int = option(PIXELS, 0, "Margin", "Pixels around the grid")
    spacing: int = option(PIXELS, 0, "Spacing", "Pixels between tiles")
