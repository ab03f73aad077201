"""Our own PNG code, against Pillow."""

import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from support import art

from blocktools.image import png


@pytest.mark.parametrize("shape", [(1, 1, 4), (5, 3, 3), (1500, 1100, 4), (2048, 1024, 3)])
def test_an_image_of_many_strips_comes_back_whole(shape):
    pixels = np.random.default_rng(0).integers(0, 4, shape, np.uint8) * 85
    file = png.encode_png(pixels)
    assert np.array_equal(Image.open(BytesIO(file)), pixels)
    assert len(zlib.decompress(file[41:-16])) == pixels.size + len(pixels)  # This checks the sum, and Pillow does not.


def filtered(pixels, kinds):
    """A file whose rows have those filters."""
    values = np.pad(pixels.astype(int), ((1, 0), (1, 0), (0, 0)))
    own = values[1:, 1:]
    left = values[1:, :-1]
    up = values[:-1, 1:]
    corner = values[:-1, :-1]
    nearest = np.abs(left + up - corner - np.array([left, up, corner])).argmin(axis=0)
    guesses = [0 * own, left, up, (left + up) // 2, np.choose(nearest, [left, up, corner])]
    rows = (bytes([kind]) + (own - guesses[kind])[y].astype(np.uint8).tobytes() for y, kind in enumerate(kinds))
    data = zlib.compress(b"".join(rows))
    header = struct.pack(">IIBBBBB", *pixels.shape[1::-1], 8, 6, 0, 0, 0)
    return art.png_file([(b"IHDR", header), (b"IDAT", data[:9]), (b"IDAT", data[9:]), (b"IEND", b"")])


@pytest.mark.parametrize("first", range(5))
def test_one_pixel_that_is_not_opaque_is_found_under_any_filter(first):
    pixels = art.tile(1, 1)[:6, :3].copy()
    kinds = [first, 0, 1, 2, 3, 4]
    assert np.array_equal(Image.open(BytesIO(filtered(pixels, kinds))), pixels)
    assert png.is_opaque(filtered(pixels, kinds)) is True
    assert png.is_opaque(filtered(pixels, kinds)[:60]) is None
    for y, x in np.ndindex(6, 3):
        changed = pixels.copy()
        changed[y, x, 3] = 254
        assert png.is_opaque(filtered(changed, kinds)) is False


def test_the_last_pixel_of_a_large_image_counts():
    pixels = np.full((3000, 1000, 4), 255, np.uint8)
    assert png.is_opaque(png.encode_png(pixels)) is True
    pixels[-1, -1, 3] = 0
    assert png.is_opaque(png.encode_png(pixels)) is False
