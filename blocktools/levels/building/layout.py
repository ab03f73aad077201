"""Where a level's pieces stand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from ...base import limits
from ...base.arrays import Array, distinct, moves, run_starts, spread
from ...base.distinct_rows import ranked
from ...formats.common.scene import Marker, PlacedProp
from ...kit.findings import counted, refusal
from ...kit.origins import ORIGINS
from ...mesh.axes import from_gltf
from ...mesh.orientations import ORIENTATIONS
from ..text.level import Level
from ..text.notation import check_size
from ..text.palette import Palette
from ..text.tracks import Frames, frames_along
from . import choosing
from .choosing import Storey
from .planes import Mark, Plane, Planes, as_numbers, check_markers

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


def lay_out(level: Level, palette: Palette, unit: float, origin: str) -> Layout:
    """Make every choice of the level's legends, and let its families choose. `unit` and `origin` are the kit's."""
    size = cell_size(level, unit)
    columns, lines = np.max([(0, 0), *(layer.map.size for layer in level.layers)], axis=0).tolist()
    check_size(level.name, columns, lines, len(level.layers))
    frames = frames_along(level.track, size[1], level.name) if level.track else None
    repeats = bool(level.track and level.track.repeat)

    storeys: list[Storey] = []
    marks: list[tuple[int, Mark]] = []
    shifts = layer_shifts(level, size)
    first_cells = np.floor(shifts / size * (1, -1, 1) + 0.499).clip(-(2**40), 2**40).astype(np.int64)[:, [1, 0, 2]]
    count = 0  # Of the planes so far.
    for number, layer in enumerate(level.layers):
        found = Planes.of(layer.map, palette, f"{level.name}: layer {number + 1}", first_cells[number])
        check_size(level.name, columns, lines, count + len(found.planes))
        own_planes = [_padded(plane, columns, lines) for plane in found.planes]
        own_marks = found.marks
        if frames and lines:
            check_size(level.name, columns, frames.lines, count + len(own_planes))
            own_planes = [_along(plane, own_marks, frames, repeats, level.name) for plane in own_planes]
            if repeats:
                check_markers(len(own_marks) * (frames.lines // lines), level.name)
                own_marks = _repeated(own_marks, lines, frames.lines)
        for mark in own_marks:  # What acts must stay in its cell.
            if mark.entry.acts and own_planes[mark.depth].tags[mark.line, mark.column].decode() in palette.terrains:
                own_planes[mark.depth].may_join[mark.line, mark.column] = False
        storeys.append(Storey(own_planes, first_cells[number], is_a_loop=bool(frames and frames.closed)))
        marks += [(count + mark.depth, mark) for mark in own_marks]
        count += len(own_planes)
        check_markers(len(marks), level.name)

    if palette.covered:
        choosing.cover(storeys, shifts / size, palette)
    for storey in storeys:
        choosing.join(storey, palette)
        choosing.turn_corners(storey, palette)
    as_painted = [plane for storey in storeys for plane in storey.planes]
    if any(next(storey.placed(palette.terrains), None) for storey in storeys):
        level, storeys = _with_terrains(level, storeys, palette, size, is_on_a_track=bool(frames))
        planes = [plane for storey in storeys for plane in storey.planes]
        tags, orientations, (grid, painted) = _variants(planes, as_painted)
    else:
        tags, orientations, (grid,) = _variants(as_painted)
        painted = grid

    _check_count(int(np.count_nonzero(grid >= 0)) or any(prop.piece for prop in level.props), level.name)
    details = [(plane, mark) for plane, mark in marks if mark.entry.piece]
    layers = np.array([number for number, storey in enumerate(storeys) for _ in storey.planes], int)
    return Layout(
        level=level,
        size=size,
        floor_center=size * ORIGINS[level.origin or origin].to_floor_center,
        tags=tags,
        orientations=orientations,
        grid=_without_those_that_act(grid, tags, details, palette),
        whole_grid=grid,
        painted=painted,
        layers=layers,
        shifts=layer_shifts(level, size)[layers],
        frames=frames,
        marks=[(plane, mark) for plane, mark in marks if mark.entry.marker],
        details=details,
        palette=palette,
    )


def _with_terrains(
    level: Level, storeys: list[Storey], palette: Palette, size: Array, is_on_a_track: bool
) -> tuple[Level, list[Storey]]:
    """Take the painted cells out, and add a layer for each one that had any, half a cell to the left and the back."""
    lines, columns = storeys[0].planes[0].tags.shape
    lines, columns = lines + (not is_on_a_track), columns + 1
    storeys = [each._replace(planes=[_padded(plane, columns, lines) for plane in each.planes]) for each in storeys]
    layers = list(level.layers)
    for layer, height, storey in zip(level.layers, level.heights(size[2]), list(storeys)):
        planes = []
        for plane, is_painted, own in choosing.terrains(storey, palette):
            np.copyto(as_numbers(plane.tags), 0, where=is_painted)
            planes += own
        if planes:
            x, y, z = np.subtract(layer.offset, (size[0] / 2, 0, size[1] / 2)).tolist()
            layers.append(replace(layer, height=height, offset=(x, y, z)))
            storeys.append(storey._replace(planes=planes))
            check_size(level.name, columns, lines, sum(len(each.planes) for each in storeys))
    return replace(level, layers=layers), storeys


def _without_those_that_act(grid: Array, tags: Array, details: list[tuple[int, Mark]], palette: Palette) -> Array:
    has_a_scene = np.array([tag in palette.scenes for tag in tags.astype(str).tolist()], bool)
    acting = [(plane, mark.line, mark.column) for plane, mark in details if mark.entry.acts]
    if not (acting or has_a_scene.any()):
        return grid
    plain = np.where(np.append(has_a_scene, False)[grid], np.int32(-1), grid)
    plain[tuple(np.array(acting, int).reshape(-1, 3).T)] = -1
    return plain


def _check_count(placements: int, place: str) -> None:
    if not placements:
        raise refusal("empty-level", place, "The level has no pieces.", "Put a tag in one of its cells.")
    if placements > limits.PLACEMENTS:
        cause = f"It places {placements:,} pieces; the limit is {limits.PLACEMENTS:,}."
        raise refusal("too-large", place, cause, "Split it.")


def _repeated(marks: list[Mark], map_lines: int, track_lines: int) -> list[Mark]:
    """Return the marks again for each time that the map repeats along the track."""
    moved = (mark._replace(line=first + mark.line) for first in range(0, track_lines, map_lines) for mark in marks)
    return [mark for mark in moved if mark.line < track_lines]


def cell_size(level: Level, unit: float) -> Array:
    """Return the size of the level's cells in Blender's axes."""
    return np.array(level.cell_size or (unit,) * 3, float)[[0, 2, 1]]


def layer_shifts(level: Level, size: Array) -> Array:
    """Return each layer's height and offset together, as (layers, 3)."""
    offsets = from_gltf(np.array([layer.offset for layer in level.layers], float).reshape(-1, 3))
    return np.asarray(offsets + np.outer(level.heights(size[2]), (0, 0, 1)))


def _padded(plane: Plane, columns: int, lines: int) -> Plane:
    if plane.tags.shape == (lines, columns):
        return plane
    grown = Plane(*(np.zeros((lines, columns), values.dtype) for values in plane))
    for target, values in zip(grown, plane):
        target[: len(values), : values.shape[1]] = values
    return grown


def _variants(*stacks: list[Plane]) -> tuple[Array, Array, list[Array]]:
    """Return each variant's tag and orientation, and a grid of variants for each stack of planes.

    A cell's code is its tag and orientation as one number, and 0 if it is empty. Each plane first numbers the
    codes of its runs of equal cells.
    """
    runs = []
    for plane in chain(*stacks):
        tags, turns = as_numbers(plane.tags).ravel(), plane.orientations.ravel()
        starts = run_starts(tags, turns)
        own = tags[starts[:-1]].astype(np.int64)
        runs.append((*ranked((own * len(ORIENTATIONS) + turns[starts[:-1]]) * (own > 0)), starts))

    all_codes = distinct(np.concatenate([[0], *(codes for codes, _, _ in runs)]))
    grids = [np.empty((len(planes), *(planes[0].tags.shape if planes else (0, 0))), np.int32) for planes in stacks]
    for cells, (codes, numbers, starts) in zip(chain(*grids), runs):
        cells.ravel()[:] = spread((np.searchsorted(all_codes, codes) - 1).astype(np.int32).take(numbers), starts)
    tags, orientations = np.divmod(all_codes[1:], len(ORIENTATIONS))
    return tags.astype(np.uint32).view("S4"), orientations, grids


def _along(plane: Plane, marks: list[Mark], frames: Frames, repeat: bool, place: str) -> Plane:
    """Return the plane with a line for each line of the track: repeated, or else empty past its end."""
    lines = len(plane.tags)
    if (plane.tags[frames.lines :] != b"").any() or any(mark.line >= frames.lines for mark in marks):
        cause = f"The map has {counted(lines, 'line')} of cells, and the track has room for {frames.lines:,}."
        raise refusal("short-track", place, cause, "Lengthen the track, or shorten the map.")
    along = Plane(*(values[np.arange(frames.lines) % lines] for values in plane))
    if not repeat:
        along.tags[lines:] = b""
    return along
