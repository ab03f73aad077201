"""Decoding images with Pillow."""

from pathlib import Path

import numpy as np
from PIL import BmpImagePlugin, Image

from ..kit import images
from ..kit.arrays import Array


def decode_file(path: Path) -> Array:
    Image.MAX_IMAGE_PIXELS = None  # Our own limit applies.
    BmpImagePlugin.USE_RAW_ALPHA = True
    try:
        with Image.open(path, formats=tuple(images.TYPES)) as image:
            images.check_size(*image.size, path)
            if image.mode.startswith("I"):  # Pillow clips 16-bit grey instead of scaling it.
                return np.asarray(Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA"))
            pixels = np.asarray(image.convert("RGBA"))
            return images.without_padding(pixels) if image.format == "BMP" else pixels
    except (OSError, ValueError, SyntaxError) as error:
        raise images.unreadable(path, str(error).replace(repr(str(path)), "").strip()) from None
