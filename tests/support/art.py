"""Test images, drawn in code."""

from pathlib import Path

import numpy as np

from blocktools.kit.images import encode_png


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


def block_set(blocks, settings="", pixels=None, path="kit.toml"):
    """A block set and its atlas, by default 3 x 3 lettered tiles."""
    path = Path(path)
    save(path.with_name("atlas.png"), grid(3, 3) if pixels is None else pixels)
    path.write_text(f'atlas = "atlas.png"\n{settings}\n[blocks]\n{blocks}\n', encoding="utf-8")
    return path
