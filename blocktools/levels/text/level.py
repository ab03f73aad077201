"""A level as its file gives it. Lengths are the kit's, and axes are the .glb's: right, up, and down the map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...kit.model import Kit
from ...kit.options import LENGTH, Kind, OneOf, is_list, option
from ...kit.origins import ORIGINS
from ...mesh.axes import from_gltf, to_gltf
from ...mesh.orientations import quarter_turns
from ...settings import BuildSettings
from .maps import Map
from .tracks import Track, Vector
from .turning import MIRRORS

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

    @property
    def size(self) -> tuple[int, int, int]:
        """Its columns, lines and layers."""
        columns, lines = np.max([(0, 0), *(layer.map.size for layer in self.layers)], axis=0).tolist()
        return columns, lines, len(self.layers)

    def copy(self, corner: Sequence[int] = (0, 0, 0), size: Sequence[int] | None = None) -> "Level":
        """Return a box of cells as a level of its own. Both are (column, line, layer). The default is all."""
        column, line, first = corner
        columns, lines, count = size or np.subtract(self.size, corner).tolist()
        if min(*corner, columns, lines, count) < 0 or (np.add(corner, (columns, lines, count)) > self.size).any():
            raise IndexError(f"{(columns, lines, count)} cells at {tuple(corner)} leave the level of {self.size}.")
        layers = [
            replace(each, map=each.map.framed((column, line), (columns, lines))) for each in self.layers[first:][:count]
        ]
        return replace(self, layers=layers, track=None, properties=dict(self.properties))

    def paste(self, corner: Sequence[int], other: "Level", clear: bool = True) -> None:
        """Put another level's layers into this one's, from that (column, line, layer) on. It grows to hold them."""
        column, line, first = corner
        if first < 0:
            raise IndexError(f"There is no layer {first}.")
        for number, layer in enumerate(other.copy().layers, first):
            while len(self.layers) <= number:
                like = layer if len(self.layers) == number else Layer(layer.map)
                self.layers.append(replace(like, map=Map.empty(0, 0, layer.map.notation)))
            self.layers[number].map.paste((column, line), layer.map, clear)

    def turned(self, quarters: int, kit: Kit | None = None) -> "Level":
        """Return the level turned as `Map.turned` does. Its first cell stays where it is."""
        return self._changed(lambda map_: map_.turned(quarters, kit), quarter_turns(2, quarters))

    def mirrored(self, axis: str, kit: Kit | None = None) -> "Level":
        return self._changed(lambda map_: map_.mirrored(axis, kit), MIRRORS.get(axis, np.eye(3)))

    def _changed(self, change: Callable[[Map], Map], matrix: Array) -> "Level":
        def moved(vector: Array) -> Array:
            return to_gltf(matrix @ from_gltf(vector))

        whole = self.copy()
        first = np.array(self.layers[0].offset if self.layers else (0, 0, 0), float)
        for layer in whole.layers:
            layer.map = change(layer.map)
            layer.offset = _added(first.tolist(), tuple(moved(layer.offset - first).tolist()))
        if self.cell_size:
            whole.cell_size = tuple(np.abs(moved(np.array(self.cell_size))).tolist())
        return whole


def _added(point: Sequence[float], shift: Vector) -> Vector:
    x, y, z = (round(part + step, 6) for part, step in zip(point, shift))
    return x, y, z
