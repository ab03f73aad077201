"""Test images, drawn in code."""

import struct
import zlib
from pathlib import Path

import numpy as np

from blocktools.image.png import encode_png


def lettered(color, size=16):
    """A tile with a white F, which looks different in each of its eight turns and mirrorings."""
    tile = np.full((size, size, 4), (*color, 255), np.uint8)
    step = size // 8
    for top, bottom, left, right in ((1, 7, 2, 3), (1, 2, 2, 6), (3, 4, 2, 5)):
        tile[top * step : bottom * step, left * step : right * step] = 255
    return tile


def tile(row, column):
    return lettered((20 + 6 * row, 20 + 9 * column, 90))


def grid(rows, columns):
    return np.vstack([np.hstack([tile(row, column) for column in range(columns)]) for row in range(rows)])


def save(path, pixels):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_png(np.ascontiguousarray(pixels)))
    return path.resolve()


def png_file(chunks):
    parts = (
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body)) for kind, body in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(parts)


def png_with(png, extra=None, level=1):
    """One of our PNGs with more chunks, or compressed at another level."""
    rows = zlib.compress(zlib.decompress(png[41:-16]), level)
    return png_file([(b"IHDR", png[16:29]), *(extra or {}).items(), (b"IDAT", rows), (b"IEND", b"")])


def grey_16_bit_png():
    """Black, a clear grey, a grey that is nearly the same, and white."""
    row = b"\0" + struct.pack(">4H", 0, 0x8080, 0x8081, 0xFFFF)
    head = struct.pack(">IIBBBBB", 4, 1, 16, 0, 0, 0, 0)
    return png_file([(b"IHDR", head), (b"tRNS", b"\x80\x80"), (b"IDAT", zlib.compress(row)), (b"IEND", b"")])


def block_set(blocks, settings="", pixels=None, path="kit.toml"):
    """A block set and its atlas, by default 3 x 3 lettered tiles."""
    path = Path(path)
    save(path.with_name("atlas.png"), grid(3, 3) if pixels is None else pixels)
    path.write_text(f'atlas = "atlas.png"\n{settings}\n[blocks]\n{blocks}\n', encoding="utf-8")
    return path
