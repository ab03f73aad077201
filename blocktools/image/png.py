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
    """Of (height, width, 4), or 3 without alpha."""
    height, width, channels = pixels.shape
    step = max(1, _STRIP // (width * channels))

    def deflated(top: int) -> tuple[bytes, int, int]:
        rows = pixels[max(top - 1, 0) : top + step].reshape(-1, width * channels)
        filtered = np.empty((min(step, height - top), 1 + width * channels), np.uint8)
        filtered[:, 0], filtered[0, 1:] = _UP, rows[0]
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
    low, high = 1, 0
    for _, checksum, size in strips:
        low, high = (low + (checksum & 0xFFFF) - 1) % 65521, (high + (checksum >> 16) + size * (low - 1)) % 65521
    return struct.pack(">HH", high, low)


def chunks_of(file: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each one's kind, and where it starts and ends, with its length and checksum."""
    start, kind = len(PNG), b""
    while start < len(file) and kind != b"IEND":
        kind, end = file[start + 4 : start + 8], start + 12 + int.from_bytes(file[start : start + 4])
        yield kind, start, min(end, len(file))
        start = end


def has_no_alpha(file: bytes) -> bool:
    """By its header."""
    return file[25:26] in (b"\0", b"\2", b"\3") and file.find(b"tRNS", 0, file.find(b"IDAT")) < 0


def is_opaque(file: bytes) -> bool | None:
    """From the filtered rows of a plain RGBA file, which any thread can read. None for another kind of file."""
    if not file.startswith(PNG) or file[24:29] != b"\x08\x06\0\0\0":
        return None
    (width, height), stream, done = struct.unpack_from(">II", file, 16), zlib.decompressobj(-15), 0
    view = memoryview(file)
    data = memoryview(b"".join(view[start + 8 : end - 4] for kind, start, end in chunks_of(file) if kind == b"IDAT"))
    size, fed, rest = 1 + 4 * width, 2, b""
    try:
        while done < height and (fed < len(data) or stream.unconsumed_tail):
            more: bytes | memoryview = stream.unconsumed_tail
            if not more:
                more, fed = data[fed : fed + _FEED], fed + _FEED
            rest += stream.decompress(more, _STRIP)
            rows = np.frombuffer(rest, np.uint8, min(len(rest) // size, height - done) * size).reshape(-1, size)
            wanted = _OPAQUE_LATER_ROW[rows[:, 0]]
            wanted[: done == 0] = _OPAQUE_FIRST_ROW[rows[: done == 0, 0]]
            if (rows[:, 4] != wanted[:, 0]).any() or (rows[:, 8::4] != wanted[:, 1:]).any():
                return False
            done, rest = done + len(rows), rest[rows.size :]
    except (zlib.error, IndexError):
        return None  # The decoder names the damage.
    return done == height or None
