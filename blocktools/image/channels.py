"""Making one image of the channels of others."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from . import images
from .textures import Texture

Channel = tuple[Texture, int] | None
BRIGHTNESS = 4  # In place of a channel's index: what Blender makes of a colour that is wired to a number.


def with_plain_greys(channels: list[Channel]) -> list[Channel]:
    """Read the brightness of a grey image from one of its channels, so that its file can serve as it is.

    Channels of several images stay as they are, since those are composed into a new image anyway.
    """
    texture, *others = dict.fromkeys(channel[0] for channel in channels if channel)
    if others or (texture, BRIGHTNESS) not in channels or not is_grey(texture):
        return channels
    return [(texture, n % 3) if each == (texture, BRIGHTNESS) else each for n, each in enumerate(channels)]


def is_grey(texture: Texture) -> bool:
    if texture.original.startswith(images.PNG) and texture.original[25] in (0, 4):
        return True
    red, green, blue = np.moveaxis(texture.read()[..., :3], 2, 0)
    return all((np.maximum(green, other) - np.minimum(green, other)).max() <= 2 for other in (red, blue))


def times_alpha(texture: Texture) -> Array:
    """Return opaque pixels with each colour multiplied by its alpha. Like Blender, multiply the stored bytes."""
    pixels = texture.read().copy()
    words = pixels.reshape(-1, 4).view("<u4")[:, 0]
    words[words < 1 << 24] = 255 << 24
    clear = np.flatnonzero(words < 255 << 24)
    values = pixels.reshape(-1, 4)[clear]
    values[:, :3] = values[:, :3] * values[:, 3:].astype(np.uint16) // 255
    values[:, 3] = 255
    pixels.reshape(-1, 4)[clear] = values
    return pixels


def composed(channels: Sequence[Channel], width: int, height: int) -> Array:
    """Return the pixels of an image that has these channels. A channel that is None is white."""
    pixels = np.full((height, width, 4), 255, np.uint8)
    for texture in dict.fromkeys(channel[0] for channel in channels if channel):
        source = images.resized(texture.read(), width, height)
        for index, channel in enumerate(channels):
            if channel and channel[0] is texture:
                pixels[..., index] = _brightness(source) if channel[1] == BRIGHTNESS else source[..., channel[1]]
    return pixels


def _brightness(pixels: Array) -> Array:
    """Return the brightness of linear colours, by the weights of Rec. 709."""
    words = np.ascontiguousarray(pixels).view("<u4")[..., 0]
    # The low two bytes of `word ^ word >> 8` are red ^ green and green ^ blue.
    has_color = any(((rows ^ rows >> 8) & 0xFFFF).any() for rows in np.array_split(words, 32))
    if not has_color:
        return np.asarray(words.astype(np.uint8))
    return np.asarray(np.rint(pixels[..., :3] @ np.array([0.2126, 0.7152, 0.0722], np.float32)))
