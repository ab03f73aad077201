"""The images on a model's faces, as materials whose textures join the kit's sheet."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..image.textures import Texture
from ..kit.material_set import MaterialSet
from ..mesh.materials import Material, TextureMap
from ..tiles.frames import Frames, frames_in
from ..tiles.made_tiles import painted
from ..tiles.strips import Strip

_WIDEST_MARGIN = 2  # Times the image's size.


class Picture(NamedTuple):
    image: Texture
    strip: Strip | None = None  # With its frames' size.
    tint: str = ""
    is_double_sided: bool = False
    glows: bool = False
    under: "Picture | None" = None  # Another face's, which lies in the same place.

    @property
    def size(self) -> tuple[int, int]:
        return self.strip.frame_size if self.strip else self.image.size


@dataclass
class Painted:
    """A picture with all the faces of one model that show it."""

    picture: Picture
    uvs: Array  # (corners, 2), from 0 to 1 with v downwards.
    starts: Array  # Of each face's corners.

    @cached_property
    def _pixels(self) -> Array:
        """The UVs in pixels. A face that shows a mere line or point of the image shows the middle of those pixels."""
        size = np.array(self.picture.size)
        pixels = np.nan_to_num(self.uvs * size).clip(-_WIDEST_MARGIN * size, (1 + _WIDEST_MARGIN) * size)
        is_thin = np.maximum.reduceat(pixels, self.starts) - np.minimum.reduceat(pixels, self.starts) < 1e-3
        is_thin = np.repeat(is_thin, np.diff(self.starts, append=len(pixels)), axis=0)
        return np.asarray(np.where(is_thin, np.floor(pixels).clip(0, size - 1) + 0.5, pixels))

    @cached_property
    def _margins(self) -> tuple[tuple[int, int], ...]:
        """The pixels by which faces reach past each edge, down and then across. There the edge's own are repeated."""
        before = np.ceil(-self._pixels.min(axis=0) - 0.01).clip(0).astype(int)
        after = np.ceil(self._pixels.max(axis=0) - self.picture.size - 0.01).clip(0).astype(int)
        return tuple(zip(before[::-1].tolist(), after[::-1].tolist()))

    def add_to(self, materials: MaterialSet) -> tuple[int, Array]:
        """Return the index of its material, and the UVs on that one's texture, with V upwards."""
        picture = self.picture
        texture = materials.made_once((picture, self._margins), partial(_texture, picture, self._margins))
        colors = TextureMap(texture, nearest=True, wrap=("clamp", "clamp"))
        material = Material(texture.name, alpha="auto", double_sided=picture.is_double_sided, color_map=colors)
        if picture.glows:
            material = replace(material, emission=(1.0, 1.0, 1.0), emission_map=colors)
        (top, _), (left, _) = self._margins
        return materials.add(material), (self._pixels + np.array([left, top])) / texture.size * (1, -1) + (0, 1)


def _frames(picture: Picture) -> Frames:
    return frames_in(picture.image.pixels, picture.strip or Strip(frame_size=picture.size), picture.image.name)


def _texture(picture: Picture, margins: tuple[tuple[int, int], ...]) -> Texture:
    """Return the steps of the picture side by side, each a tile."""
    frames = _frames(picture)
    under = _first_frame(picture.under) if picture.under else None
    steps = [painted(each, picture.tint, under, "") for each in frames.each_step()]
    if any(map(any, margins)):
        steps = [np.pad(each, (*margins, (0, 0)), "edge") for each in steps]
    texture = Texture(picture.image.name, np.hstack(steps).view)
    texture.loosen(len(steps), frames.steps.fps)
    return texture


def _first_frame(picture: Picture) -> Array:
    under = _first_frame(picture.under) if picture.under else None
    return painted(_frames(picture).drawn[0], picture.tint, under, "")
