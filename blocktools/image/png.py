"""Writing a PNG, and telling whether one is opaque, with zlib alone."""

import struct
import zlib
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from ..base.threads import in_parallel
from .images import PNG

_STRIP = 2**21  # Bytes of pixels that are deflated by themselves. It is fixed, so any machine writes the same file.
_FEED = 2**17  # Bytes that are inflated at a time.
_UP = 2  # The filter that turns a sheet's extruded rows into zeros.
# By filter: what a row of opaque pixels stores as the alpha of its first pixel, and of each other.
_OPAQUE_FIRST_ROW = np.array([(255, 255), (255, 0), (255, 255), (255, 128), (255, 0)], np.uint8)
_OPAQUE_LATER_ROW = np.array([(255, 255), (255, 0), (0, 0), (128, 0), (0, 0)], np.uint8)


def encode_png(pixels: Array) -> bytes:
    """Return the file for pixels of the shape (height, width, 4), or (height, width, 3) without alpha."""
    height, width, channels = pixels.shape
    step = max(1, _STRIP // (width * channels))

    def deflated(top: int) -> tuple[bytes, int, int]:
        rows = pixels[max(top - 1, 0) : top + step].reshape(-1, width * channels)
        filtered = np.empty((min(step, height - top), 1 + width * channels), np.uint8)
        filtered[:, 0] = _UP
        filtered[0, 1:] = rows[0]
        np.subtract(rows[1:], rows[:-1], out=filtered[top == 0 :, 1:])
        stream = zlib.compressobj(1, wbits=-15)
        ending = zlib.Z_SYNC_FLUSH if top + step < height else zlib.Z_FINISH
        data = stream.compress(filtered.data) + stream.flush(ending)
        return data, zlib.adler32(filtered.data), filtered.size

    strips = in_parallel(deflated, range(0, height, step))
    body = b"".join([b"\x78\x01", *(data for data, _, _ in strips), _joined_adler(strips)])
    header = struct.pack(">IIBBBBB", width, height, 8, 6 if channels == 4 else 2, 0, 0, 0)
    parts = [PNG]
    for kind, data in ((b"IHDR", header), (b"IDAT", body), (b"IEND", b"")):
        parts += [struct.pack(">I", len(data)), kind, data, struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))]
    return b"".join(parts)


def _joined_adler(strips: list[tuple[bytes, int, int]]) -> bytes:
    """Return the Adler-32 checksum of all strips, from the checksum and size of each."""
    low, high = 1, 0
    for _, checksum, size in strips:
        low, high = (low + (checksum & 0xFFFF) - 1) % 65521, (high + (checksum >> 16) + size * (low - 1)) % 65521
    return struct.pack(">HH", high, low)


def chunks_of(file: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Yield each chunk's kind, start and end. Its length and checksum lie within those."""
    start = len(PNG)
    kind = b""
    while start < len(file) and kind != b"IEND":
        kind = file[start + 4 : start + 8]
        end = start + 12 + int.from_bytes(file[start : start + 4])
        yield kind, start, min(end, len(file))
        start = end


def has_no_alpha(file: bytes) -> bool:
    """Tell from the header alone that the file has neither an alpha channel nor a clear colour."""
    return file[25:26] in (b"\0", b"\2", b"\3") and file.find(b"tRNS", 0, file.find(b"IDAT")) < 0


def is_opaque(file: bytes) -> bool | None:
    """Tell whether a plain RGBA file is opaque. Return None for any other kind of file.

    This looks at the filtered rows without decoding them, so any thread can do it, even in Blender.
    """
    if not file.startswith(PNG) or file[24:29] != b"\x08\x06\0\0\0":
        return None
    width, height = struct.unpack_from(">II", file, 16)
    done = 0
    try:
        for rows in _filtered_rows(file, 1 + 4 * width, height):
            filters = rows[:, 0]
            wanted = _OPAQUE_LATER_ROW[filters]
            if not done:
                wanted[:1] = _OPAQUE_FIRST_ROW[filters[:1]]
            if (rows[:, 4] != wanted[:, 0]).any() or (rows[:, 8::4] != wanted[:, 1:]).any():
                return False
            done += len(rows)
    except (zlib.error, IndexError):
        return None  # The decoder names the damage.
    return True if done == height else None


def _filtered_rows(file: bytes, row_size: int, height: int) -> Iterator[Array]:
    """Yield the rows a strip at a time, so that a clear pixel near the top ends the work early."""
    view = memoryview(file)
    data = memoryview(b"".join(view[start + 8 : end - 4] for kind, start, end in chunks_of(file) if kind == b"IDAT"))
    stream = zlib.decompressobj(-15)
    fed = 2  # Past zlib's header.
    inflated = b""
    while height and (fed < len(data) or stream.unconsumed_tail):
        more: bytes | memoryview = stream.unconsumed_tail
        if not more:
            more = data[fed : fed + _FEED]
            fed += _FEED
        inflated += stream.decompress(more, _STRIP)
        count = min(len(inflated) // row_size, height)
        yield np.frombuffer(inflated, np.uint8, count * row_size).reshape(-1, row_size)
        inflated = inflated[count * row_size :]
        height -= count
