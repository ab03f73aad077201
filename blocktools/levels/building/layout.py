"""Where a level's pieces stand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base.arrays import Array, moves, run_starts
from ...formats.common.scene import Marker, PlacedProp
from ...mesh.axes import from_gltf
from ...mesh.orientations import ORIENTATIONS
from ..text.level import Level
from ..text.palette import Palette
from ..text.tracks import Frames
from .planes import Mark

_ALL = slice(None)
_FEW = 8  # Variants. Comparing the grid with each is then faster than looking every cell up.


@dataclass(frozen=True)
class Layout:
    """A level's pieces in their cells, in Blender's axes.

    A variant is a tag with an orientation. Placements are in the order of plane, line and column.
    A layer is one plane, or more where its cells hold several pieces. Terrain adds layers to the level.
    Without a track, "straight" positions are the world's. With one, they are in the space of their line.
    """

    level: Level
    size: Array  # (3,) of a cell
    floor_center: Array  # (3,) from a piece's origin
    tags: Array  # (variants,) "S4"
    orientations: Array  # (variants,)
    grid: Array  # (planes, lines, columns) int32: the variant, or -1. It lacks the pieces that act.
    whole_grid: Array  # With those.
    painted: Array  # The same before terrain took the place of its cells: without its planes, spare line and column.
    layers: Array  # (planes,)
    shifts: Array  # (planes, 3): the layer's height and offset
    frames: Frames | None
    marks: list[tuple[int, Mark]]  # Each with a plane of its layer.
    details: list[tuple[int, Mark]]  # The pieces of which the legend says more than their turn, each with its plane.
    palette: Palette

    @cached_property
    def cells(self) -> tuple[Array, ...]:
        """Each placement's plane, line and column."""
        return self.cells_at(self.grid >= 0)

    def cells_at(self, switches: Array) -> tuple[Array, ...]:
        """Return the plane, line and column of each switch that is on, in an array like the grid."""
        indices = np.flatnonzero(switches).astype(np.int32)
        _, lines, columns = map(np.int32, self.grid.shape)
        rows = indices // columns
        planes = rows // lines
        return planes, rows - planes * lines, indices - rows * columns

    def cells_of(self, variants: Array) -> tuple[Array, ...]:
        """Return the cells in which those variants stand."""
        if len(variants) > _FEW:
            return self.cells_at(np.isin(np.arange(len(self.tags) + 1), variants)[self.grid])
        switches = np.zeros(self.grid.shape, bool)
        for variant in variants.tolist():
            switches |= self.grid == variant
        return self.cells_at(switches)

    @cached_property
    def plane_counts(self) -> Array:
        """The number of placements in each plane."""
        return np.array([np.count_nonzero(plane >= 0) for plane in self.grid])

    @property
    def variant_counts(self) -> Array:
        starts = run_starts(self.grid.ravel())
        return np.bincount(self.grid.ravel()[starts[:-1]] + 1, np.diff(starts), len(self.tags) + 1)[1:]

    @cached_property
    def variants(self) -> Array:
        return np.asarray(self.grid[self.grid >= 0])

    @property
    def bent(self) -> bool:
        return bool(self.level.track and self.level.track.bend)

    @property
    def is_baked(self) -> bool:
        """Whether the pieces are merged into chunks, as they must be to carry light, lose faces or bend."""
        return self.level.bake or self.level.light or self.level.outer_faces == "drop" or self.bent

    @property
    def solid(self) -> Array:
        """For each plane, whether its pieces collide."""
        return np.asarray(np.array([layer.solid for layer in self.level.layers])[self.layers])

    @property
    def start(self) -> Array:
        """The straight position of the first cell."""
        if self.frames is None:
            return np.zeros(3)
        left = (1 - self.painted.shape[2]) / 2 * self.size[0]
        return np.array([left - self.floor_center[0], -self.floor_center[1], 0])

    @cached_property
    def variant_matrices(self) -> Array:
        """Each variant's turn about the centre of its cell, as (variants, 4, 4)."""
        turns = ORIENTATIONS[self.orientations]
        center = self.floor_center + self.size * (0, 0, 0.5)
        return moves(center - turns @ center, turns)

    def straight(self, cells: tuple[Array, ...]) -> Array:
        """Return the (n, 3) straight positions of the origins of unturned pieces in those cells."""
        planes, lines, columns = cells
        positions: Array = (self.shifts + self.start).take(planes, axis=0)
        positions[:, 0] += columns * self.size[0]
        if self.frames is None:
            positions[:, 1] -= lines * self.size[1]
        return positions

    def poses(self, chosen: Array | slice = _ALL) -> tuple[Array, Array]:
        """Return the position and rotation of those placements in the world."""
        matrices = self.variant_matrices
        variants = self.variants[chosen]
        cells = tuple(values[chosen] for values in self.cells)
        return self.in_world(self.straight(cells) + matrices[variants, :3, 3], matrices[variants, :3, :3], cells[1])

    def unrolled_cells(self, planes: Array, lines: Array, columns: Array) -> Array:
        """Return the same as `straight`, but with a track's lines one behind the other, as a map has them."""
        positions = self.straight((planes, lines, columns))
        if self.frames:
            positions[:, 1] -= lines * self.size[1]
        return positions

    def unrolled(self, poses: Array, lines: Array) -> Array:
        """Return where poses of the world, each of which goes with a line, would be if the track were straight."""
        if self.frames is None:
            return poses
        spaces = moves(*(values[lines] for values in self.frames.line_spaces))
        return np.asarray(moves(np.outer(lines, (0, -self.size[1], 0))) @ np.linalg.inv(spaces) @ poses)

    def unrolled_props(self, props: Sequence[PlacedProp]) -> Array:
        poses = np.reshape([each.pose for each in props], (-1, 4, 4))
        return self.unrolled(poses, np.array([each.line for each in props], int))

    def in_world(self, positions: Array, rotations: Array, lines: Array) -> tuple[Array, Array]:
        if self.frames is None:
            return positions, rotations
        centers, spaces = (values[lines] for values in self.frames.line_spaces)
        return centers + np.einsum("nij,nj->ni", spaces, positions), spaces @ rotations

    @cached_property
    def markers(self) -> list[Marker]:
        """The level's markers, each in the middle of its cell's floor."""
        rows = [(plane, mark.line, mark.column, mark.orientation) for plane, mark in self.marks]
        planes, lines, columns, turns = np.array(rows, int).reshape(-1, 4).T
        poses = moves(
            *self.in_world(self.straight((planes, lines, columns)) + self.floor_center, ORIENTATIONS[turns], lines)
        )
        return [
            Marker(mark.entry.marker, (mark.column, mark.line, int(self.layers[plane])), pose)
            for (plane, mark), pose in zip(self.marks, poses)
        ]

    def with_only(self, planes: Array | None, variants: Array | None) -> "Layout":
        """Return the layout with only the placements whose plane and variant are both switched on."""
        grid = self.grid.copy()
        if planes is not None:
            grid[~planes] = -1
        if variants is not None:
            grid[self.cells_of(np.flatnonzero(~variants))] = -1
        return replace(self, grid=grid, whole_grid=grid, details=[])


def cell_size(level: Level, unit: float) -> Array:
    """Return the size of the level's cells in Blender's axes."""
    return np.array(level.cell_size or (unit,) * 3, float)[[0, 2, 1]]


def layer_shifts(level: Level, size: Array) -> Array:
    """Return each layer's height and offset together, as (layers, 3)."""
    offsets = from_gltf(np.array([layer.offset for layer in level.layers], float).reshape(-1, 3))
    return np.asarray(offsets + np.outer(level.heights(size[2]), (0, 0, 1)))
