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
    """Return a PNG or JPEG file without its metadata. Any other file stays as it is."""
    if file.startswith(PNG):
        parts = list(_png_parts(file))
    elif file.startswith(JPEG):
        parts = list(_jpeg_parts(file))
    else:
        return file
    if sum(end - start for start, end in parts) == len(file):
        return file
    view = memoryview(file)
    return b"".join(view[start:end] for start, end in parts)


def _png_parts(file: bytes) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each part of the file that the pixels need."""
    yield 0, len(PNG)
    yield from ((start, end) for kind, start, end in chunks_of(file) if kind in _PIXEL_CHUNKS)


def _jpeg_parts(file: bytes) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each segment of the file that the pixels need."""
    end = 2
    yield 0, end
    while marker := _MARKER.search(file, end):
        start = marker.start()
        kind = marker[0][1]
        if kind == _END:
            yield start, start + 2
            return
        end = start + 2 + int.from_bytes(file[start + 2 : start + 4])
        if kind == _SCAN:
            following = _MARKER.search(file, end)
            end = following.start() if following else len(file)
        is_metadata = _JFIF <= kind <= 0xEF or kind == _COMMENT
        says_how_to_read_colors = kind in (_JFIF, _ADOBE) and end - start <= 18
        if says_how_to_read_colors or not is_metadata:
            yield start, min(end, len(file))
