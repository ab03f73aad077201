"""Atlases and block sets for the benchmark."""

from math import ceil, sqrt
from pathlib import Path

import numpy as np

from blocktools.image.png import encode_png


def write_atlas(path: Path, tiles: int, size: int = 16, seed: int = 0) -> Path:
    """Write pixel art in which each tile is noise, in four shades of a colour of its own."""
    random = np.random.default_rng(tiles + 1000 * seed)
    side = ceil(sqrt(tiles))
    colors = random.integers(40, 200, (side, 1, side, 1, 4)) + 16 * random.integers(0, 4, (side, size, side, size, 1))
    colors[..., 3] = 255 * (np.arange(side * side) < tiles).reshape(side, 1, side, 1)
    path.write_bytes(encode_png(colors.astype(np.uint8).reshape(side * size, side * size, 4)))
    return path


def write_block_set(folder: Path, count: int, tile: int = 16) -> Path:
    """Write a block set in which each block has a tile of its own."""
    write_atlas(folder / f"tiles{count}.png", count, tile)
    side = ceil(sqrt(count))
    path = folder / f"blocks{count}.toml"
    lines = "".join(f'block{number} = "{number // side}-{number % side}"\n' for number in range(count))
    path.write_text(f'atlas = "tiles{count}.png"\ntile = {tile}\n[blocks]\n{lines}')
    return path
