"""Where the tiles lie in an image, by name."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..kit.block import Face
from ..kit.findings import Suggestions
from ..mesh.materials import TileImage
from . import sprite_sheets

CELL = re.compile(r"\s*(\d{1,9})\s*-\s*(\d{1,9})\s*")
# A tile that was made for a face, from others, is named by its `made_name`. After a tab, a first frame then has the
# number of frames and their rate, and a later frame its number.
MADE = "=["


def made_name(face: Face) -> str:
    return "=" + json.dumps([face.tile, face.tint, face.under, face.fps, face.frames])


@dataclass(frozen=True)
class Tiles:
    size: tuple[int, int]
    rects: Array  # (n, 4) int: left, top, width, height
    names: list[str]  # On a grid, `row-column`. Those that were made come last.

    @cached_property
    def _index(self) -> dict[str, int]:
        """The index of each name. That of a made tile is its first frame's."""
        index: dict[str, int] = {}
        for number, name in enumerate(self.names):
            index.setdefault(name.partition("\t")[0] if name.startswith(MADE) else name, number)
        return index

    @cached_property
    def drawn(self) -> list[str]:
        """The names of the tiles that the artist drew, as against those that were made from them."""
        count = len(self.names)
        while self.names[count - 1].startswith(MADE):
            count -= 1
        return self.names[:count]

    @cached_property
    def animations(self) -> dict[int, tuple[int, float]]:
        """The number of frames and their rate, by the index of each first frame."""
        made = ((index, self.names[index].split("\t")) for index in range(len(self.drawn), len(self.names)))
        return {index: (int(parts[1]), float(parts[2])) for index, parts in made if len(parts) == 3}

    @cached_property
    def _suggest(self) -> Suggestions:
        return Suggestions(self.drawn)

    @property
    def is_grid(self) -> bool:
        return self.names[0] == "0-0" and bool(CELL.fullmatch(self.drawn[-1]))

    def find(self, name: str) -> int:
        """Return the tile's index. Raise LookupError with a cause and a remedy."""
        if name in self._index:
            return self._index[name]
        cell = CELL.fullmatch(name)
        plain = f"{int(cell[1])}-{int(cell[2])}" if cell else sprite_sheets.tile_name(name)
        if plain in self._index:
            return self._index[plain]
        if not self.is_grid:
            raise LookupError(f'The atlas has no tile "{name}".', self._suggest(name))
        cause = f'The tile "{name}" is outside the atlas.' if cell else f'"{name}" is not a tile of a grid.'
        raise LookupError(cause, f'Use "row-column", from "0-0" to "{self.drawn[-1]}".')

    def was_made(self, face: Face) -> bool:
        return len(self.drawn) < len(self.names) and made_name(face) in self._index

    def shown_on(self, face: Face) -> int:
        """Return the index of the tile that the face shows. Raise LookupError, as `find` does."""
        if self.was_made(face):
            return self._index[made_name(face)]
        for name in (*face.frames, *filter(None, [face.under])):
            self.find(name)
        return self.find(face.tile)

    def image_of(self, face: Face, pixels: Array) -> TileImage:
        first = self.shown_on(face)
        count, fps = self.animations.get(first, (1, 0))
        return TileImage(np.stack([crop(pixels, rect) for rect in self.rects[first : first + count]]), fps)


def crop(pixels: Array, rect: Array) -> Array:
    left, top, width, height = rect
    return pixels[top : top + height, left : left + width]
