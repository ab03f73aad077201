"""Where a level's pieces stand."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base import limits
from ...base.arrays import Array, distinct, moves
from ...base.distinct_rows import ranked
from ...formats.common.scene import Marker
from ...kit.findings import counted, refusal
from ...kit.origins import ORIGINS
from ...mesh.axes import from_gltf
from ...mesh.orientations import ORIENTATIONS
from ..text.level import Level
from ..text.notation import check_size
from ..text.palette import Palette
from ..text.tracks import Frames, frames_along
from .planes import Mark, Plane, Planes, join_families

_ALL = slice(None)


@dataclass(frozen=True)
class Layout:
    """In Blender's axes. A variant is a tag with an orientation. Placements are in the order of plane, line and column.

    A layer is one plane, or more where its cells hold several pieces.
    Without a track, "straight" positions are the world's. With one, they are in the space of their line.
    """

    level: Level
    size: Array  # (3,) of a cell
    floor_center: Array  # (3,) from a piece's origin
    tags: Array  # (variants,) "S4"
    orientations: Array  # (variants,)
    grid: Array  # (planes, lines, columns) int32: the variant, or -1
    layers: Array  # (planes,)
    shifts: Array  # (planes, 3): the layer's height and offset
    frames: Frames | None
    marks: list[tuple[int, Mark]]  # Each with a plane of its layer.

    @cached_property
    def cells(self) -> tuple[Array, ...]:
        """Each placement's plane, line and column."""
        planes, rest = np.divmod(np.flatnonzero(self.grid >= 0).astype(np.int32), np.int32(self.grid[0].size))
        return planes, *np.divmod(rest, np.int32(self.grid.shape[2]))

    @cached_property
    def variants(self) -> Array:
        return np.asarray(self.grid[self.grid >= 0])

    @property
    def bent(self) -> bool:
        return bool(self.level.track and self.level.track.bend)

    @property
    def solid(self) -> Array:
        """A switch for each plane."""
        return np.asarray(np.array([layer.solid for layer in self.level.layers])[self.layers])

    @property
    def start(self) -> Array:
        """The straight position of the first cell."""
        if self.frames is None:
            return np.zeros(3)
        left = (1 - self.grid.shape[2]) / 2 * self.size[0]
        return np.array([left - self.floor_center[0], -self.floor_center[1], 0])

    @cached_property
    def variant_matrices(self) -> Array:
        """(variants, 4, 4): the turn about the cell's centre."""
        turns, center = ORIENTATIONS[self.orientations], self.floor_center + self.size * (0, 0, 0.5)
        return moves(center - turns @ center, turns)

    def straight(self, chosen: Array | slice = _ALL) -> Array:
        """(n, 3) for those placements: where the origin of an unturned piece would be."""
        return self._straight(*(values[chosen] for values in self.cells))

    def _straight(self, planes: Array, lines: Array, columns: Array) -> Array:
        positions: Array = (self.shifts + self.start)[planes]
        positions[:, 0] += columns * self.size[0]
        if self.frames is None:
            positions[:, 1] -= lines * self.size[1]
        return positions

    def poses(self, chosen: Array | slice = _ALL) -> tuple[Array, Array]:
        """The position and rotation of those placements in the world."""
        matrices, variants = self.variant_matrices, self.variants[chosen]
        return self._in_world(
            self.straight(chosen) + matrices[variants, :3, 3], matrices[variants, :3, :3], self.cells[1][chosen]
        )

    def _in_world(self, positions: Array, rotations: Array, lines: Array) -> tuple[Array, Array]:
        if self.frames is None:
            return positions, rotations
        centers, spaces = (values[lines] for values in self.frames.line_spaces)
        return centers + np.einsum("nij,nj->ni", spaces, positions), spaces @ rotations

    @cached_property
    def markers(self) -> list[Marker]:
        """Each in the middle of its cell's floor."""
        rows = [(plane, mark.line, mark.column, mark.orientation) for plane, mark in self.marks]
        planes, lines, columns, turns = np.array(rows, int).reshape(-1, 4).T
        poses = moves(
            *self._in_world(self._straight(planes, lines, columns) + self.floor_center, ORIENTATIONS[turns], lines)
        )
        return [
            Marker(mark.entry.marker, (mark.column, mark.line, int(self.layers[plane])), pose, mark.entry.properties)
            for (plane, mark), pose in zip(self.marks, poses)
        ]

    def with_only(self, variants: Array, planes: Array) -> "Layout":
        """With the placements for which both switches are on."""
        numbers = np.append(np.where(variants, np.cumsum(variants) - 1, -1), -1).astype(np.int32)
        grid = np.where(planes[:, None, None], numbers[self.grid], np.int32(-1))
        return replace(self, tags=self.tags[variants], orientations=self.orientations[variants], grid=grid)


def lay_out(level: Level, palette: Palette, unit: float, origin: str) -> Layout:
    """`unit` and `origin` are the kit's."""
    size = np.array(level.cell_size or (unit,) * 3, float)[[0, 2, 1]]
    columns, lines = np.max([(0, 0), *(layer.map.size for layer in level.layers)], axis=0).tolist()
    check_size(level.name, columns, lines, len(level.layers))
    frames = frames_along(level.track, size[1], level.name) if level.track else None
    planes: list[Plane] = []
    layers: list[int] = []
    marks: list[tuple[int, Mark]] = []
    for number, layer in enumerate(level.layers):
        found = Planes.of(layer.map, palette, f"{level.name}: layer {number + 1}")
        own = [_padded(plane, columns, lines) for plane in found.planes]
        if level.track and frames and lines:
            check_size(level.name, columns, frames.lines, len(planes) + len(own))
            own = [_along(plane, found.marks, frames, level.track.repeat, level.name) for plane in own]
        join_families(own, palette, bool(frames and frames.closed))
        repeats = range(0, frames.lines, lines) if frames and level.track and level.track.repeat and lines else [0]
        marks += (
            (len(planes), m._replace(line=m.line + r))
            for r in repeats
            for m in found.marks
            if m.line + r < len(own[0].tags)
        )
        planes, layers = planes + own, layers + [number] * len(own)
        check_size(level.name, columns, lines, len(planes))
    tags, turns, grid = _variants(planes)
    if not 0 < (count := np.count_nonzero(grid >= 0)) <= limits.PLACEMENTS:
        if not count:
            raise refusal("empty-level", level.name, "The level has no pieces.", "Put a tag in one of its cells.")
        cause = f"It places {count:,} pieces; the limit is {limits.PLACEMENTS:,}."
        raise refusal("too-large", level.name, cause, "Split it.")
    floor_center = size * ORIGINS[level.origin or origin].to_floor_center
    return Layout(
        level, size, floor_center, tags, turns, grid, np.array(layers), layer_shifts(level, size)[layers], frames, marks
    )


def layer_shifts(level: Level, size: Array) -> Array:
    """(layers, 3): each one's height and offset."""
    heights = [-size[2]]
    for layer in level.layers:
        heights.append(heights[-1] + size[2] if layer.height is None else layer.height)
    offsets = from_gltf(np.array([layer.offset for layer in level.layers], float).reshape(-1, 3))
    return np.asarray(offsets + np.outer(heights[1:], (0, 0, 1)))


def _padded(plane: Plane, columns: int, lines: int) -> Plane:
    grown = Plane(*(np.zeros((lines, columns), values.dtype) for values in plane))
    for target, values in zip(grown, plane):
        target[: len(values), : values.shape[1]] = values
    return grown


def _variants(planes: list[Plane]) -> tuple[Array, Array, Array]:
    grid, found = np.empty((len(planes), *(planes[0].tags.shape if planes else (0, 0))), np.int32), []
    for own, plane in zip(grid, planes):
        tags = plane.tags.view(np.uint32).astype(np.int64).ravel()
        kinds, own.ravel()[:] = ranked((tags * len(ORIENTATIONS) + plane.orientations.ravel()) * (tags > 0))
        found.append(kinds)
    kinds = distinct(np.concatenate([[0], *found]))
    for own, own_kinds in zip(grid, found):
        own[:] = (np.searchsorted(kinds, own_kinds) - 1).astype(np.int32).take(own)
    tags, turns = np.divmod(kinds[1:], len(ORIENTATIONS))
    return tags.astype(np.uint32).view("S4"), turns, grid


def _along(plane: Plane, marks: list[Mark], frames: Frames, repeat: bool, place: str) -> Plane:
    """With a line for each of the track's."""
    lines = len(plane.tags)
    if (plane.tags[frames.lines :] != b"").any() or any(mark.line >= frames.lines for mark in marks):
        cause = f"The map has {counted(lines, 'line')} of cells, and the track has room for {frames.lines:,}."
        raise refusal("short-track", place, cause, "Lengthen the track, or shorten the map.")
    along = Plane(*(values[np.arange(frames.lines) % lines] for values in plane))
    if not repeat:
        along.tags[lines:] = b""
    return along
