"""A level as its file gives it. Lengths are the kit's, and axes are the .glb's: right, up, and down the map."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .maps import Map
from .tracks import Track, Vector


@dataclass
class Layer:
    map: Map
    height: float | None = None  # By default, a cell above the layer before.
    offset: Vector = (0.0, 0.0, 0.0)
    name: str = ""
    solid: bool = True  # Whether its pieces collide.


@dataclass
class Level:
    name: str
    layers: list[Layer]
    track: Track | None = None
    cell_size: Vector | None = None  # By default, the kit's unit each way.
    origin: str | None = None  # By default, the kit's.
    chunk: int = 16  # The cells along each side of a baked chunk.
    properties: dict[str, Any] = field(default_factory=dict)
    inputs: frozenset[Path] = field(default=frozenset(), compare=False)  # The files that it was read from.
