"""Files that Luanti's server sends. It passes over a larger one than it can send without a word."""

from ...image.png import encode_png
from ...image.textures import Texture

MOST_BYTES = 16_700_000


def sendable(texture: Texture) -> Texture:
    """Return the texture, halved as often as its file is too large."""
    while len(texture.encoded) > MOST_BYTES:
        halved = texture.read()[::2, ::2].copy()
        texture = Texture(texture.name, halved.view, encode_png(halved))
    return texture
