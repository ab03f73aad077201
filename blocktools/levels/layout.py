"""Where a level's pieces stand."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..kit import limits
from ..kit.arrays import Array, moves
from ..kit.axes import from_gltf
from ..kit.findings import counted, refusal
from ..kit.origins import ORIGINS
from .level import Level
from .notation import check_size
from .tracks import Frames, frames_along

# By quarter turns, counter-clockwise from above.
TURNED = np.array([np.linalg.matrix_power([[0, -1, 0], [1, 0, 0], [0, 0, 1]], turn) for turn in range(4)], float)


@dataclass(frozen=True)
class Layout:
    """In Blender's axes. A variant is a tag with a turn. Placements are in the order of layer, line and column.

    Without a track, "straight" positions are the world's. With one, they are in the space of their line.
    """

    level: Level
    size: Array  # (3,) of a cell
    floor_center: Array  # (3,) from a piece's origin
    tags: Array  # (variants,) "S4"
    turns: Array  # (variants,)
    grid: Array  # (layers, lines, columns) int32: the variant, or -1
    shifts: Array  # (layers, 3): each layer's height and offset
    frames: Frames | None

    @cached_property
    def cells(self) -> tuple[Array, ...]:
        """Each placement's layer, line and column."""
        return np.nonzero(self.grid >= 0)

    @cached_property
    def variants(self) -> Array:
        return np.asarray(self.grid[self.cells])

    @property
    def bent(self) -> bool:
        return bool(self.level.track and self.level.track.bend)

    @property
    def start(self) -> Array:
        """The straight position of the first cell."""
        if self.frames is None:
            return np.zeros(3)
        left = (1 - self.grid.shape[2]) / 2 * self.size[0]
        return np.array([left - self.floor_center[0], -self.floor_center[1], 0])

    @property
    def variant_matrices(self) -> Array:
        """(variants, 4, 4): the turn about the cell's centre."""
        return moves(self.floor_center - TURNED[self.turns] @ self.floor_center, TURNED[self.turns])

    @cached_property
    def straight(self) -> Array:
        """(placements, 3): where the origin of an unturned piece would be."""
        layers, lines, columns = self.cells
        positions: Array = (self.shifts + self.start)[layers]
        positions[:, 0] += columns * self.size[0]
        if self.frames is None:
            positions[:, 1] -= lines * self.size[1]
        return positions

    @cached_property
    def poses(self) -> tuple[Array, Array]:
        """Each placement's position and rotation in the world."""
        positions = self.straight + self.variant_matrices[self.variants, :3, 3]
        rotations = TURNED[self.turns[self.variants]]
        if self.frames is None:
            return positions, rotations
        centers, spaces = (values[self.cells[1]] for values in self.frames.line_spaces)
        return centers + np.einsum("nij,nj->ni", spaces, positions), spaces @ rotations


def lay_out(level: Level, unit: float, origin: str) -> Layout:
    """`unit` and `origin` are the kit's."""
    size = np.array(level.cell_size or (unit,) * 3, float)[[0, 2, 1]]
    columns, lines = np.max([(0, 0), *(layer.map.size for layer in level.layers)], axis=0).tolist()
    check_size(level.name, columns, lines, len(level.layers))
    tags, turns, grid = _variants(level, columns, lines)
    frames = frames_along(level.track, size[1], level.name) if level.track else None
    if level.track and frames and lines:
        check_size(level.name, columns, frames.lines, len(level.layers))
        grid = _along(grid, frames, level.track.repeat, level.name)
    if not 0 < (count := np.count_nonzero(grid >= 0)) <= limits.PLACEMENTS:
        if not count:
            raise refusal("empty-level", level.name, "The level has no pieces.", "Put a tag in one of its cells.")
        cause = f"It places {count:,} pieces; the limit is {limits.PLACEMENTS:,}."
        raise refusal("too-large", level.name, cause, "Split it.")
    heights = [-size[2]]
    for layer in level.layers:
        heights.append(heights[-1] + size[2] if layer.height is None else layer.height)
    shifts = from_gltf(np.array([layer.offset for layer in level.layers], float)) + np.outer(heights[1:], (0, 0, 1))
    floor_center = size * ORIGINS[level.origin or origin].to_floor_center
    return Layout(level, size, floor_center, tags, turns, grid, shifts, frames)


def _variants(level: Level, columns: int, lines: int) -> tuple[Array, Array, Array]:
    def keys(number: int) -> Array:
        map_ = level.layers[number].map
        tags = np.ascontiguousarray(map_.tags, "S4").view(np.uint32).astype(np.int64)
        return np.asarray((tags * 4 + map_.turns % 4) * (tags > 0))

    layers = range(len(level.layers))
    kinds = np.unique(np.concatenate([[0], *(np.unique(keys(number)) for number in layers)]))
    grid = np.full((len(layers), lines, columns), -1, np.int32)
    for number in layers:
        width, height = level.layers[number].map.size
        grid[number, :height, :width] = np.searchsorted(kinds, keys(number)) - 1
    return (kinds[1:] // 4).astype(np.uint32).view("S4"), kinds[1:] % 4, grid


def _along(grid: Array, frames: Frames, repeat: bool, place: str) -> Array:
    """With a line for each of the track's."""
    lines = grid.shape[1]
    if (grid[:, frames.lines :] >= 0).any():
        cause = f"The map has {counted(lines, 'line')} of cells, and the track has room for {frames.lines:,}."
        raise refusal("short-track", place, cause, "Lengthen the track, or shorten the map.")
    along = grid[:, np.arange(frames.lines) % lines]
    if not repeat:
        along[:, lines:] = -1
    return along
