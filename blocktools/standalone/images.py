"""Decoding images with Pillow."""

from pathlib import Path

import numpy as np
from PIL import BmpImagePlugin, Image

from ..kit import images
from ..kit.arrays import Array
from ..kit.findings import refusal


def decode_file(path: Path) -> Array:
    Image.MAX_IMAGE_PIXELS = None  # Our own limit applies.
    BmpImagePlugin.USE_RAW_ALPHA = True
    try:
        with Image.open(path, formats=("PNG", "JPEG", "TGA", "BMP", "WEBP")) as image:
            images.check_size(*image.size, path)
            if image.mode.startswith("I"):  # Pillow clips 16-bit grey instead of scaling it.
                return np.asarray(Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA"))
            pixels = np.asarray(image.convert("RGBA"))
            return images.without_padding(pixels) if image.format == "BMP" else pixels
    except (OSError, ValueError, SyntaxError) as error:
        cause = f"It cannot be read as an image: {str(error).replace(repr(str(path)), '').strip()}."
        raise refusal("bad-image", path, cause, "Save it again as PNG, JPEG, TGA, BMP or WebP.") from None
