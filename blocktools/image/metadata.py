"""Taking from an image file all but its pixels, without encoding them again.

Metadata holds paths and names, and also turns and colour profiles, which a browser obeys and Blender does not.
"""

import re
from collections.abc import Iterator

from .images import JPEG, PNG
from .png import chunks_of

_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd7]")  # Within a JPEG's scan, only these end it.
_SCAN, _END, _JFIF, _ADOBE, _COMMENT = 0xDA, 0xD9, 0xE0, 0xEE, 0xFE


def without_metadata(file: bytes) -> bytes:
    """Of a PNG or JPEG. Any other file stays as it is."""
    if not file.startswith((PNG, JPEG)):
        return file
    parts = list((_png_parts if file.startswith(PNG) else _jpeg_parts)(file))
    is_bare, view = sum(end - start for start, end in parts) == len(file), memoryview(file)
    return file if is_bare else b"".join(view[start:end] for start, end in parts)


def _png_parts(file: bytes) -> Iterator[tuple[int, int]]:
    yield 0, len(PNG)
    yield from ((start, end) for kind, start, end in chunks_of(file) if kind in _PIXEL_CHUNKS)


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
