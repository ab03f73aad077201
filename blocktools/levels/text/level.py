"""A level as its file gives it. Lengths are the kit's, and axes are the .glb's: right, up, and down the map."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...base import limits
from ...kit.options import LENGTH, Kind, OneOf, is_list, option
from ...kit.origins import ORIGINS
from ...settings import BuildSettings
from .maps import Map
from .tracks import Track, Vector

_CHUNK = Kind("a number of cells, such as 16", lambda value: type(value) is int and 0 < value <= limits.CELLS)
_CELL_SIZE = Kind(
    "a length from 0.0001 to 1,000,000, or [x, y, z] with y upwards",
    lambda value: LENGTH.accepts(value) or is_list(value, LENGTH.accepts, 3),
    lambda value: tuple(value) if isinstance(value, list) else (value,) * 3,
)


@dataclass
class Layer:
    map: Map
    height: float | None = None  # By default, a cell above the layer before.
    offset: Vector = (0.0, 0.0, 0.0)
    name: str = ""
    solid: bool = True  # Whether its pieces collide.


@dataclass
class Level(BuildSettings):
    """A level. Each of its options is a key at the top of a level file."""

    name: str
    layers: list[Layer]
    track: Track | None = None
    cell_size: Vector | None = option(_CELL_SIZE, None, "Cell Size", "By default, the kit's unit each way")
    origin: str | None = option(OneOf(ORIGINS), None, "Origin", "Where in its cell a piece's is. By default, the kit's")
    chunk: int = option(_CHUNK, 16, "Chunk", "The cells along each side of a baked chunk")
    properties: dict[str, Any] = field(default_factory=dict)
    inputs: frozenset[Path] = field(default=frozenset(), compare=False)  # The files that it was read from.

    @property
    def is_empty(self) -> bool:
        return not any((layer.map.tags != b"").any() for layer in self.layers)

    def moved(self, shift: Vector) -> "Level":
        """Return the level with every piece that far from where it was. The two share their maps."""
        if self.track:
            points = [(*_added(point, shift), *point[3:]) for point in self.track.points]
            return replace(self, track=replace(self.track, points=points))
        return replace(self, layers=[replace(layer, offset=_added(layer.offset, shift)) for layer in self.layers])


def _added(point: Sequence[float], shift: Vector) -> Vector:
    x, y, z = (round(part + step, 6) for part, step in zip(point, shift))
    return x, y, z
