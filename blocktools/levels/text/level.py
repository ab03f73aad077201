"""A level as its file gives it. Lengths are the kit's, and axes are the .glb's: right, up, and down the map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...files.toml import Table, as_toml_gives
from ...kit.findings import Finding, stop_on_errors
from ...kit.model import Kit
from ...kit.options import LENGTH, Kind, OneOf, is_list, option, options_of
from ...kit.origins import ORIGINS
from ...mesh.axes import from_gltf, to_gltf
from ...mesh.orientations import quarter_turns
from ...settings import BuildSettings, Daylight
from .maps import Map
from .props import Prop
from .tracks import Track, Vector
from .turning import MIRRORS, Turner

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
    props: list[Prop] = field(default_factory=list)
    inputs: frozenset[Path] = field(default=frozenset(), compare=False)  # The files that it was read from.

    def __post_init__(self) -> None:
        given: Any = self.light
        if isinstance(given, dict):  # As a file's [light].
            findings: list[Finding] = []
            vars(self).update(Table(given, options_of(Daylight), f"{self.name}: light", findings).options(Daylight))
            stop_on_errors(findings)
            self.light = True

    def check_values(self) -> None:
        """Raise InputError for each value that a level file could not have. A program may have set any."""
        findings: list[Finding] = []
        places = {self.name: self} | {f"{self.name}: prop {n}": prop for n, prop in enumerate(self.props, 1)}
        for place, holder in places.items():
            owner: type = type(holder)
            declared = options_of(owner).items()
            values = {
                key: as_toml_gives(value)
                for key, each in declared
                if (value := getattr(holder, key)) is not each.default
            }
            Table(values, values, place, findings).options(owner)
        stop_on_errors(findings)

    @property
    def is_empty(self) -> bool:
        return not any(prop.piece for prop in self.props) and not any(
            (layer.map.tags != b"").any() for layer in self.layers
        )

    def moved(self, shift: Vector) -> "Level":
        """Return the level with every piece that far from where it was. The two share their maps."""
        if self.track:
            points = [(*_added(point, shift), *point[3:]) for point in self.track.points]
            return replace(self, track=replace(self.track, points=points))
        layers = [replace(layer, offset=_added(layer.offset, shift)) for layer in self.layers]
        return replace(self, layers=layers, props=[prop.moved(shift) for prop in self.props])

    @property
    def size(self) -> tuple[int, int, int]:
        """Its columns, lines and layers."""
        columns, lines = np.max([(0, 0), *(layer.map.size for layer in self.layers)], axis=0).tolist()
        return columns, lines, len(self.layers)

    def heights(self, cell_height: float) -> list[float]:
        heights = [-cell_height]
        for layer in self.layers:
            heights.append(heights[-1] + cell_height if layer.height is None else layer.height)
        return heights[1:]

    def copy(
        self, corner: Sequence[int] = (0, 0, 0), size: Sequence[int] | None = None, kit: Kit | None = None
    ) -> "Level":
        """Return a box of cells as a level of its own. Both are (column, line, layer). The default is all."""
        column, line, first = corner
        columns, lines, count = size or np.subtract(self.size, corner).tolist()
        if min(*corner, columns, lines, count) < 0 or (np.add(corner, (columns, lines, count)) > self.size).any():
            raise IndexError(f"{(columns, lines, count)} cells at {tuple(corner)} leave the level of {self.size}.")
        layers = [
            replace(each, map=each.map.framed((column, line), (columns, lines))) for each in self.layers[first:][:count]
        ]
        part = replace(self, layers=layers, track=None, properties=dict(self.properties), props=list(self.props))
        if layers and (columns, lines, count) != self.size:
            cell = self._cell(kit, self._has_lengths)
            heights = self.heights(cell[1])[first:][:count]
            for layer, height in zip(layers, heights):
                layer.height = None if layer.height is None else round(height - heights[0], 6)
            moved = [prop.moved(-np.array([column * cell[0], heights[0], line * cell[2]])) for prop in self.props]
            low = self._first_center(cell, kit) - cell * (0.5, 0.02, 0.5)
            high = low + cell * (columns, (max(heights) - heights[0]) / cell[1] + 1, lines)
            part.props = [prop for prop in moved if (low <= prop.at).all() and (high > prop.at).all()]
        return part

    def paste(self, corner: Sequence[int], other: "Level", clear: bool = True, kit: Kit | None = None) -> None:
        """Put another level into this one, with its first layer at that (column, line, layer). It grows to hold it.

        Each further layer goes into one that lies as far from that, or into a new one.
        """
        column, line, first = corner
        if first < 0:
            raise IndexError(f"There is no layer {first}.")
        cell = self._cell(kit, other._has_lengths or any(layer.height is not None for layer in self.layers))
        other = other.copy()
        while len(self.layers) <= first:
            like = other.layers[0] if len(self.layers) == first else Layer(other.layers[0].map)
            offset = self.layers[0].offset if self.layers else (0.0, 0.0, 0.0)
            self.layers.append(replace(like, map=Map.empty(0, 0, like.map.notation), height=None, offset=offset))
        shift = np.subtract(self.layers[first].offset, other.layers[0].offset)
        rise = self.heights(cell[1])[first] - other.heights(cell[1])[0]
        free = list(range(first, len(self.layers)))
        for layer, height in zip(other.layers, other.heights(cell[1])):
            heights = self.heights(cell[1])
            offset = _added(layer.offset, tuple(shift.tolist()))
            alike = (n for n in free if np.allclose((heights[n], *self.layers[n].offset), (height + rise, *offset)))
            if (number := next(alike, -1)) < 0:
                own = None if np.isclose(height + rise, heights[-1] + cell[1]) else round(float(height + rise), 6)
                self.layers.append(replace(layer, map=Map.empty(0, 0, layer.map.notation), height=own, offset=offset))
            else:
                free.remove(number)
            self.layers[number].map.paste((column, line), layer.map, clear)
        self.props += (prop.moved(np.add(shift, (column * cell[0], rise, line * cell[2]))) for prop in other.props)

    def turned(self, quarters: int, kit: Kit | None = None) -> "Level":
        """Return the level turned as `Map.turned` does. Its first cell stays where it is."""
        return self._changed(lambda map_: map_.turned(quarters, kit), quarter_turns(2, quarters), kit)

    def mirrored(self, axis: str, kit: Kit | None = None) -> "Level":
        return self._changed(lambda map_: map_.mirrored(axis, kit), MIRRORS.get(axis, np.eye(3)), kit)

    def _changed(self, change: Callable[[Map], Map], matrix: Array, kit: Kit | None) -> "Level":
        def moved(vector: Array) -> Array:
            return to_gltf(matrix @ from_gltf(vector))

        whole = self.copy()
        first = np.array(self.layers[0].offset if self.layers else (0, 0, 0), float)
        for layer in whole.layers:
            layer.map = change(layer.map)
            layer.offset = _added(first.tolist(), tuple(moved(layer.offset - first).tolist()))
        if self.cell_size:
            whole.cell_size = tuple(np.abs(moved(np.array(self.cell_size))).tolist())
        if self.props:
            about_the_origin = Turner.of(kit).props_changed(
                [each.moved(-self._middle(kit)) for each in self.props], matrix
            )
            whole.props = [prop.moved(whole._middle(kit)) for prop in about_the_origin]
        return whole

    @property
    def _has_lengths(self) -> bool:
        return bool(self.props) or any(layer.height is not None for layer in self.layers)

    def _cell(self, kit: Kit | None, is_needed: bool) -> Array:
        """Return the size of a cell."""
        if is_needed and not (kit or self.cell_size):
            raise ValueError("With props, or layers that have a height, this needs the size of a cell. Pass the kit.")
        return np.array(self.cell_size or (kit.unit if kit else 1,) * 3, float)

    def _first_center(self, cell: Array, kit: Kit | None) -> Array:
        """Return the middle of the floor of the first cell, at the height 0."""
        origin = ORIGINS[self.origin or (kit.origin if kit else "bottom")]
        return np.asarray(self.layers[0].offset + cell * to_gltf(origin.to_floor_center))

    def _middle(self, kit: Kit | None) -> Array:
        cell = self._cell(kit, is_needed=True)
        columns, lines, _ = self.size
        return np.asarray(self._first_center(cell, kit) + cell * (columns - 1, 0, lines - 1) / 2)


def _added(point: Sequence[float], shift: Vector) -> Vector:
    x, y, z = (round(part + step, 6) for part, step in zip(point, shift))
    return x, y, z
