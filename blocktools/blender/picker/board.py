"""Pictures to choose from, side by side."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, sqrt

import numpy as np

from ...base.arrays import Array
from ...image import images
from ...tiles.places import Tiles, crop

_SIDES = (16, 96)  # The least and the most pixels across one of the loose pictures.


@dataclass(frozen=True)
class Board:
    pixels: Array
    rects: Array  # (n, 4) int: each cell's left, top, width and height.
    keys: Sequence[str]  # What a click on each cell chooses. Empty where there is nothing to choose.
    labels: Sequence[str]
    has_captions: bool = False

    @classmethod
    def as_drawn(cls, tiles: Tiles, pixels: Array, keys: Mapping[str, str]) -> "Board":
        """Return a board that is the atlas itself. `keys` are by the tiles' names."""
        rects = tiles.rects[: len(tiles.drawn)]
        width, height = tiles.size if tiles.drawn == tiles.names else (rects[:, :2] + rects[:, 2:]).max(axis=0)
        return cls(pixels[:height, :width], rects, [keys.get(name, "") for name in tiles.drawn], tiles.drawn)

    @classmethod
    def in_rows(cls, pictures: Sequence[Array], keys: Sequence[str], labels: Sequence[str]) -> "Board":
        """Return a board with the pictures in rows, all in one size. Of a strip, the first frame is shown."""
        side = int(np.clip(np.median([min(each.shape[:2]) for each in pictures] or 0), *_SIDES))
        gap = side // 8
        columns = ceil(sqrt(1.3 * len(pictures))) or 1
        places = np.stack(np.divmod(np.arange(len(pictures)), columns)[::-1], axis=1) * (side + gap) + gap
        rects = np.column_stack([places, np.full((len(pictures), 2), side)])
        pixels = np.zeros((*(places.max(axis=0, initial=0)[::-1] + side + gap), 4), np.uint8)
        for rect, picture in zip(rects, pictures):
            square = min(picture.shape[:2])
            crop(pixels, rect)[:] = images.resized(picture[:square, :square], side, side)
        return cls(pixels, rects, keys, labels, has_captions=True)

    @property
    def size(self) -> Array:
        return np.array(self.pixels.shape[1::-1])

    @cached_property
    def least_side(self) -> int:
        return int(self.rects[:, 2:].min(initial=self.size.max()))

    def matching(self, search: str) -> list[int]:
        """Return the cells whose labels hold each of the words. On a grid, "3-" finds row 3 and not row 13."""
        words = [re.compile(rf"(?i)(?<!\d){re.escape(word)}") for word in search.split()]
        return [n for n, label in enumerate(self.labels) if self.keys[n] and all(w.search(label) for w in words)]

    def cell_at(self, point: Array) -> int | None:
        inside = ((self.rects[:, :2] <= point) & (point < self.rects[:, :2] + self.rects[:, 2:])).all(axis=1)
        return int(inside.argmax()) if inside.any() else None
