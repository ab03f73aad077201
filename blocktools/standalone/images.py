"""Decoding images with Pillow."""

from io import BytesIO

import numpy as np
from PIL import BmpImagePlugin, Image, UnidentifiedImageError

from ..kit import images
from ..kit.arrays import Array
from ..kit.metadata import without_metadata


def decode_bytes(data: bytes, path: object) -> Array:
    Image.MAX_IMAGE_PIXELS = None  # Our own limit applies.
    BmpImagePlugin.USE_RAW_ALPHA = True
    try:
        with Image.open(BytesIO(without_metadata(data)), formats=tuple(images.TYPES)) as image:
            images.check_size(*image.size, path)
            if image.mode.startswith("I"):  # Pillow clips 16-bit grey instead of scaling it.
                grey = np.asarray(image)
                alpha = np.where(grey == image.info.get("transparency", -1), 0, 255)
                return np.dstack([grey >> 8] * 3 + [alpha]).astype(np.uint8)
            pixels = np.asarray(image.convert("RGBA"))
            return images.without_padding(pixels) if image.format == "BMP" else pixels
    except UnidentifiedImageError:
        raise images.unreadable(path) from None
    except (OSError, ValueError, SyntaxError) as error:
        raise images.unreadable(path, str(error)) from None
