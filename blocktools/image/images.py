"""Pixels, and the little that the core knows of image files. Decoding is the host's job.

Pixels are (height, width, 4) uint8: RGBA with straight alpha, from the top row.
"""

import struct
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ..base.arrays import Array

Decoder: TypeAlias = Callable[[Path], Array]

# By Pillow's names.
TYPES = {"PNG": (".png",), "JPEG": (".jpg", ".jpeg"), "TGA": (".tga",), "BMP": (".bmp",), "WEBP": (".webp",)}
SUFFIXES = tuple(suffix for suffixes in TYPES.values() for suffix in suffixes)
OTHER_SUFFIXES = (".gif", ".tif", ".tiff", ".psd", ".xcf", ".kra", ".dds", ".exr", ".avif", ".svg", ".ase", ".aseprite")
PNG = b"\x89PNG\r\n\x1a\n"
JPEG = b"\xff\xd8\xff"


def without_suffix(name: str, *other_suffixes: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if dot + suffix.lower() in (*SUFFIXES, *other_suffixes) else name


def stated_size(data: bytes) -> tuple[int, int]:
    """Return the width and height in an image file's header, or zeros. Blender cannot tell them without decoding."""
    try:
        if data.startswith(PNG):
            return struct.unpack_from(">II", data, 16)
        if data.startswith(JPEG):
            at = 2
            while data[at + 1] not in (0xC0, 0xC1, 0xC2):
                at += 2 + int.from_bytes(data[at + 2 : at + 4])
            height, width = struct.unpack_from(">HH", data, at + 5)
            return width, height
        if data[8:16] in (b"WEBPVP8 ", b"WEBPVP8L", b"WEBPVP8X"):
            return _webp_size(data)
        if data.startswith(b"BM"):
            width, height = struct.unpack_from("<ii", data, 18)
            return width, abs(height)
        if data[1:3] in (b"\1\1", b"\0\2", b"\0\3", b"\1\x09", b"\0\x0a", b"\0\x0b"):  # TGA
            return struct.unpack_from("<HH", data, 12)
    except (struct.error, IndexError):
        pass
    return 0, 0  # A damaged file is for the decoder to name.


def _webp_size(data: bytes) -> tuple[int, int]:
    if data[15:16] == b"X":
        return int.from_bytes(data[24:27], "little") + 1, int.from_bytes(data[27:30], "little") + 1
    if data[15:16] == b"L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", data, 26)
    return width & 0x3FFF, height & 0x3FFF


def without_padding(pixels: Array) -> Array:
    """Make a BMP opaque if its fourth byte is zero throughout: it is then padding, and no alpha."""
    return pixels if pixels[..., 3].any() else pixels | np.array([0, 0, 0, 255], np.uint8)


def resized(pixels: Array, width: int, height: int) -> Array:
    if pixels.shape[:2] == (height, width):
        return pixels
    rows = ((np.arange(height) + 0.5) * pixels.shape[0] / height).astype(int)
    columns = ((np.arange(width) + 0.5) * pixels.shape[1] / width).astype(int)
    return np.asarray(pixels.take(rows, axis=0).take(columns, axis=1))


def keyed_out(pixels: Array, color_key: str) -> Array:
    """Make the pixels of the colour `#rrggbb` clear. With no colour, return the pixels as they are."""
    if not color_key:
        return pixels
    result = pixels.copy()
    result[(pixels[..., :3] == tuple(bytes.fromhex(color_key[1:]))).all(axis=2), 3] = 0
    return result


def to_srgb(linear: Array) -> Array:
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
