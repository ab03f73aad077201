"""From a level as it is written to where its pieces stand."""

from dataclasses import replace
from itertools import chain

import numpy as np

from ...base import limits
from ...base.arrays import Array, distinct, run_starts, spread
from ...base.distinct_rows import ranked
from ...kit.findings import counted, refusal
from ...kit.origins import ORIGINS
from ...mesh.orientations import ORIENTATIONS
from ..text.level import Level
from ..text.notation import check_size
from ..text.palette import Palette
from ..text.tracks import Frames, frames_along
from . import choosing
from .choosing import Storey
from .layout import Layout, cell_size, layer_shifts
from .planes import Mark, Plane, Planes, as_numbers, check_markers


def lay_out(level: Level, palette: Palette, unit: float, origin: str) -> Layout:
    """Make every choice of the level's legends, and let its families choose. `unit` and `origin` are the kit's."""
    size = cell_size(level, unit)
    check_size(level.name, *level.size)
    frames = frames_along(level.track, size[1], level.name) if level.track else None

    storeys, marks = _storeys(level, palette, size, frames)
    if palette.covered:
        choosing.cover(storeys, layer_shifts(level, size) / size, palette)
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


def _storeys(
    level: Level, palette: Palette, size: Array, frames: Frames | None
) -> tuple[list[Storey], list[tuple[int, Mark]]]:
    """Return each layer's planes, all of one size, and the marks with the number of their plane in the level."""
    columns, lines, _ = level.size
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
    return storeys, marks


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
