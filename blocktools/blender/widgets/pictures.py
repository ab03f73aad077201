"""Tiles as Blender icons. Each is made when it is first drawn, so a large atlas costs only what is on screen."""

from functools import cached_property
from typing import Any

import bpy.utils.previews
import numpy as np
from bpy.types import Image

from ...image import images
from ...kit.block import Face
from ...tiles.atlas import visible_tiles
from ...tiles.places import crop
from ..data.stubs import custom
from ..images.atlases import SHOWN
from ..images.reading import COLOR_KEY, TILES, pixels_of, tiles_of

_LARGE, _SMALL = 96, 32


class Pictures:
    def __init__(self, image: Image) -> None:
        self.tiles = tiles_of(image)
        self.checksum = custom(image).get(SHOWN)
        pixels = pixels_of(image) if all(image.size) else np.zeros((1, 1, 4), np.uint8)
        pixels = images.resized(pixels, *self.tiles.size)
        self.pixels = images.keyed_out(pixels, image[COLOR_KEY]) if custom(image).get(COLOR_KEY) else pixels
        self.previews: Any = bpy.utils.previews.new()

    @cached_property
    def visible(self) -> list[str]:
        return visible_tiles(self.tiles, self.pixels)

    def icon(self, face: Face | None) -> int:
        """Return the face's icon. A tile that is not there gets 0, which draws nothing."""
        if face is None:
            return 0
        if (key := repr(face)) not in self.previews:
            try:
                tile = crop(self.pixels, self.tiles.rects[self.tiles.shown_on(face)])
            except LookupError:
                return 0
            square = min(tile.shape[:2]) if max(tile.shape[:2]) >= 4 * min(tile.shape[:2]) else None  # Of a strip.
            values = face.oriented(tile[:square, :square])[::-1] / np.float32(255)
            values[..., :3] *= values[..., 3:]
            preview = self.previews.new(key)
            preview.image_size = (_LARGE, _LARGE)
            preview.icon_size = (_SMALL, _SMALL)
            for target, size in ((preview.image_pixels, _LARGE), (preview.icon_pixels, _SMALL)):
                scaled = np.ascontiguousarray(images.resized((values * 255).astype(np.uint8), size, size))
                target.foreach_set(scaled.view(np.intc).ravel())
        return int(self.previews[key].icon_id)


_by_image: dict[int, Pictures] = {}


def pictures_of(image: Image | None) -> Pictures | None:
    if image is None:
        return None
    if image.session_uid in _by_image and _by_image[image.session_uid].checksum != custom(image).get(SHOWN):
        forget()
    if image.session_uid not in _by_image and TILES in custom(image):
        _by_image[image.session_uid] = Pictures(image)
    return _by_image.get(image.session_uid)


def forget() -> None:
    while _by_image:
        bpy.utils.previews.remove(_by_image.popitem()[1].previews)


unregister = forget
