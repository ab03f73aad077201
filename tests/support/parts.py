"""What an engine has loaded, alike for every engine."""

from pathlib import Path
from typing import NamedTuple

import numpy as np


class Part(NamedTuple):
    """The triangles of one material, in the engine's own axes. Each array is (triangles, 3, width)."""

    positions: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    colors: np.ndarray | None = None  # RGBA from 0 to 255.
    texture: Path | None = None  # A file that the engine found.
    name: str = ""


def corners(parts, attribute="positions"):
    return np.concatenate([getattr(part, attribute) for part in parts])
