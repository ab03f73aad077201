"""Images like those of a bought PBR pack: smooth shapes with grain, saved by a usual PNG writer."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from blocktools.base.arrays import Array

MATERIALS, SIDE = 20, 2048
_MODES = {"color": ("RGB", "RGBA"), "roughness": ("L", "RGB"), "metallic": ("L", "RGB"), "normal": ("RGB", "RGB")}


def _field(random: np.random.Generator) -> Array:
    layers = (
        Image.fromarray(random.normal(0, size, (side, side)).astype(np.float32))
        for side, size in ((8, 35), (96, 14), (SIDE, 2))
    )
    total = sum(np.asarray(layer.resize((SIDE, SIDE), Image.Resampling.BICUBIC)) for layer in layers)
    return np.asarray(np.clip(128 + total, 0, 255).astype(np.uint8))


def write_photos(folder: Path) -> None:
    """Write each `<n>_<map>.png`. Half of the materials have grey maps as RGB, and an alpha that is not used."""
    random = np.random.default_rng(0)
    colored = np.dstack([_field(random) for _ in range(3)])

    def write(number: int, kind: str) -> None:
        pixels = np.roll(colored, 97 * number + 13 * len(kind), axis=0)
        grey = pixels[..., int(kind == "metallic")]
        image = Image.fromarray(pixels if kind in ("color", "normal") else grey)
        image.convert(_MODES[kind][number % 2]).save(folder / f"{number}_{kind}.png", compress_level=1)

    folder.mkdir(parents=True)
    with ThreadPoolExecutor() as pool:
        list(pool.map(write, *zip(*((number, kind) for number in range(MATERIALS) for kind in _MODES))))
