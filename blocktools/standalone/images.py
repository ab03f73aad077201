"""Decoding images with Pillow."""

from io import BytesIO

import numpy as np
from PIL import BmpImagePlugin, Image, UnidentifiedImageError

from ..base.arrays import Array
from ..image import images
from ..image.metadata import without_metadata
from ..kit import image_checks


def decode_bytes(data: bytes, path: object) -> Array:
    Image.MAX_IMAGE_PIXELS = None  # Our own limit applies.
    BmpImagePlugin.USE_RAW_ALPHA = True
    try:
        with Image.open(BytesIO(without_metadata(data)), formats=tuple(images.TYPES)) as image:
            image_checks.check_size(*image.size, path)
            if image.mode.startswith("I"):  # Pillow clips 16-bit grey instead of scaling it.
                grey = np.asarray(image)
                alpha = np.where(grey == image.info.get("transparency", -1), 0, 255)
                return np.dstack([grey >> 8] * 3 + [alpha]).astype(np.uint8)
            pixels = np.asarray(image.convert("RGBA"))
            return images.without_padding(pixels) if image.format == "BMP" else pixels
    except UnidentifiedImageError:
        raise image_checks.unreadable(path) from None
    except (OSError, ValueError, SyntaxError) as error:
        raise image_checks.unreadable(path, str(error)) from None
