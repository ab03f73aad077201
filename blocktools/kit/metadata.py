"""Taking from an image file all but its pixels, without encoding them again.

Metadata holds paths and names, and also turns and colour profiles, which a browser obeys and Blender does not.
"""

import re
from collections.abc import Iterator

from .images import JPEG, PNG

_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd7]")  # Within a JPEG's scan, only these end it.
_SCAN, _END, _JFIF, _ADOBE, _COMMENT = 0xDA, 0xD9, 0xE0, 0xEE, 0xFE


def without_metadata(file: bytes) -> bytes:
    """Of a PNG or JPEG. Any other file stays as it is."""
    if not file.startswith((PNG, JPEG)):
        return file
    parts = list((_png_parts if file.startswith(PNG) else _jpeg_parts)(file))
    return file if sum(end - start for start, end in parts) == len(file) else b"".join(file[a:b] for a, b in parts)


def _png_parts(file: bytes) -> Iterator[tuple[int, int]]:
    yield 0, (start := len(PNG))
    kind = b""
    while start < len(file) and kind != b"IEND":
        kind, end = file[start + 4 : start + 8], start + 12 + int.from_bytes(file[start : start + 4])
        if kind in _PIXEL_CHUNKS:
            yield start, min(end, len(file))
        start = end


def _jpeg_parts(file: bytes) -> Iterator[tuple[int, int]]:
    yield 0, (end := 2)
    while marker := _MARKER.search(file, end):
        start, kind = marker.start(), marker[0][1]
        end = start + 2 + (0 if kind == _END else int.from_bytes(file[start + 2 : start + 4]))
        if kind == _SCAN:
            end = following.start() if (following := _MARKER.search(file, end)) else len(file)
        # The short JFIF and Adobe segments say how to read the colours.
        if not (_JFIF <= kind <= 0xEF or kind == _COMMENT) or (kind in (_JFIF, _ADOBE) and end - start <= 18):
            yield start, min(end, len(file))
        if kind == _END:
            return
