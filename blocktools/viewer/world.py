"""What walking and riding need, from a level's JSON and its kit's tag table. docs/level-json.md has the format."""

import re
from dataclasses import dataclass
from functools import cache
from math import atan2
from pathlib import Path
from typing import Any

import numpy as np

from ..base import limits
from ..base.arrays import Array, moves
from ..base.shown_paths import shown_path
from ..files.reading import read_json
from ..kit import naming
from ..kit.findings import InputError, refusal, suggestion
from ..mesh import axes
from . import poses
from .collision import Solids, X, Y, Z, in_slices, interior
from .riding import Track
from .walking import Body

_REACH = 12  # Cells around the player, whose boxes are kept at hand.


@dataclass(frozen=True)
class World:
    """The level as if it were straight: on a track, z is the distance along it."""

    name: str
    table_path: Path
    unit: float
    shape: tuple[int, int]  # Columns and lines.
    cell: Array  # A cell's size.
    first: Array  # The middle of the first cell's floor.
    occupied: Array  # (n, 2): the column and line of each placement.
    solids: Solids
    body: Body
    start: tuple[int, int] | None
    start_height: float
    start_heading: float | None  # A spawn marker's.
    track: Track | None
    cars: list[dict[str, Any]]  # Rows of the tag table, from the front.
    rails: Array  # Their pose in the track's frames.
    lights: dict[str, Array]  # Their places in the world, by their colour.

    def middle(self, column: int, line: int) -> Array:
        return np.asarray(self.first + self.cell * (column, 0, line))

    def cell_at(self, point: Array) -> tuple[int, int]:
        column, _, line = np.rint((point - self.first) / self.cell).astype(int).tolist()
        return column, line


def read_world(path: Path) -> World:
    level = read_json(path, limits.LEVEL_JSON_BYTES)
    try:
        if level["version"] not in (1, 2):
            raise ValueError(f"its version is {level['version']}, and this program reads 1 and 2")
        table_path = path.with_name(level["table"])
        with np.errstate(all="raise", under="ignore"):
            return _world(level, read_json(table_path), path, table_path)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        cause = f"It is not a whole level, or it does not fit its tag table: {reason}."
        raise refusal("bad-level", path, cause, "Build it again with `blocktools level`.") from None


def _world(level: dict[str, Any], kit: dict[str, Any], path: Path, table_path: Path) -> World:
    pieces = {row["tag"]: row for row in kit["pieces"]}
    track = Track(level["track"]) if level["track"] else None
    unit = float(level["unit"])
    cells = level["cells"]
    settings = _Properties(level["properties"], path)
    shape = int(cells["columns"]), int(cells["lines"])
    cell = np.array(cells["size"])
    first = np.array(cells["center"])
    occupied = _occupied(level, shape)
    if not len(occupied) and level.get("props"):
        shape, occupied = (1, 1), np.zeros((1, 2), int)
    if not min(unit, *shape, *cell) > 0 or not len(occupied):
        raise ValueError("it has no cells")
    if track:
        cell = np.array([cell[X], cell[Y], track.step])
        first = first + np.array([0, 0, track.step / 2])
    boxes = np.concatenate([_boxes(level, track), _grid_boxes(level, pieces, track), _prop_boxes(level, pieces, track)])
    if track and track.closed:
        boxes = _with_both_sides_of_the_seam(boxes, track)
    lowest = boxes[:, 0, Y].min(initial=first[Y] + min(layer["offset"][Y] for layer in level["layers"]))
    ground = np.array([[(-1, -1, -1), (1, 0, 1)]]) * 2 * limits.COORDINATE + (0, lowest, 0)
    spawn = next((marker for marker in level.get("markers", ()) if marker["name"] == "spawn"), None)
    rails = first[X] + settings.number("rail_column", -first[X] / cell[X]) * cell[X]
    return World(
        name=str(level["level"]),
        table_path=table_path,
        unit=unit,
        shape=shape,
        cell=cell,
        first=first,
        occupied=occupied,
        solids=Solids(np.concatenate([boxes, ground]), _REACH * unit),
        body=Body.of(unit, settings.number("eye_height", 0, least=unit / 100)),
        start=settings.start(shape) or (spawn and (int(spawn["cell"][0]), int(spawn["cell"][1]))),
        start_height=float(spawn["position"][Y] if spawn and not track else first[Y]),
        start_heading=2 * atan2(*spawn["rotation"][1::2]) if spawn and not track else None,
        track=track,
        cars=settings.cars(pieces) if track else [],
        lights=_lights(level),
        rails=moves((rails, first[Y] + settings.number("rail_height", 0), 0)),
    )


def _with_both_sides_of_the_seam(boxes: Array, track: Track) -> Array:
    """Repeat the boxes near each end of a loop past its other end, where they block the way too."""
    lap = np.array([0, 0, track.length])
    reach = _REACH * track.step
    near_start = boxes[boxes[:, 0, Z] < reach]
    near_end = boxes[boxes[:, 1, Z] > track.length - reach]
    return np.concatenate([boxes, near_start + lap, near_end - lap])


def _lights(level: dict[str, Any]) -> dict[str, Array]:
    places: dict[str, list[Any]] = {}
    for row in level.get("lights", ()):
        places.setdefault(bytes.fromhex(row["color"][1:7]).hex(), []).append(row["position"])
    return {color: np.array(own, float).reshape(-1, 3) for color, own in places.items()}


def _occupied(level: dict[str, Any], shape: tuple[int, int]) -> Array:
    if level["version"] == 1:
        return np.array([placement["cell"][:2] for placement in level["placements"]], int).reshape(-1, 2)
    planes = [plane["cells"] for plane in level["runs"]]
    if any(sum(runs[::2]) != shape[0] * shape[1] for runs in planes) or shape[0] * shape[1] > limits.CELLS:
        raise ValueError("its runs do not fill its layers")
    cells = np.concatenate([np.flatnonzero(np.repeat(runs[1::2], runs[::2]) >= 0) for runs in planes])
    return np.column_stack(np.divmod(cells, shape[0])[::-1])


def _boxes(level: dict[str, Any], track: Track | None) -> Array:
    boxes = np.array([(box["min"], box["max"]) for box in level["boxes"]], float).reshape(-1, 2, 3)
    if track:
        boxes[..., Z] += (np.array([box["line"] for box in level["boxes"]])[:, None] + 0.5) * track.step
    return boxes


def _grid_boxes(level: dict[str, Any], pieces: dict[str, Any], track: Track | None) -> Array:
    rows = [level["placements"][index] for index in level["grids"]] if level["version"] == 1 else level["grids"]
    placed = axes.placed([row["position"] for row in rows], [row["rotation"] for row in rows])
    if track:
        lines = np.array([row["cell"][1] for row in rows], int)
        placed = (np.linalg.inv(track.line_spaces())[lines] @ placed).round(3)
        placed[:, Z, 3] += (lines + 0.5) * track.step
    placed[:, :3, :3] = placed[:, :3, :3].round()  # Quarter turns, so a box stays along the axes.
    boxes_of = cache(lambda tag: interior(pieces[tag]))
    _check_count(sum(len(boxes_of(row["tag"])) for row in rows), "collision grids", level)
    ends = [poses.apply(pose, boxes_of(row["tag"])) for row, pose in zip(rows, placed)]
    return np.sort(np.concatenate([np.zeros((0, 2, 3)), *ends]), axis=1)


def _prop_boxes(level: dict[str, Any], pieces: dict[str, Any], track: Track | None) -> Array:
    """Return boxes along the axes for the props. Parts are left out, since nobody here can open a door."""
    rows = [row for row in level.get("props", ()) if row.get("solid", True) and "part_of" not in row]
    placed = axes.placed([row["position"] for row in rows], [row["rotation"] for row in rows])
    placed[:, :3, :3] *= np.reshape([np.broadcast_to(row["scale"], 3) for row in rows], (-1, 1, 3))
    if track:
        lines = np.array([row["line"] for row in rows], int)
        placed = np.linalg.inv(track.line_spaces())[lines] @ placed
        placed[:, Z, 3] += (lines + 0.5) * track.step

    @cache
    def corners_of(tag: str, is_aslant: bool) -> Array:
        boxes = np.array([(box["min"], box["max"]) for box in pieces[tag]["boxes"]], float).reshape(-1, 2, 3)
        return poses.corners(in_slices(boxes, level["unit"] / 8) if is_aslant else boxes)

    are_aslant = (np.abs(placed[:, :3, :3]) > 1e-3).sum(axis=(1, 2)) > 3
    own = [corners_of(row["tag"], is_aslant) for row, is_aslant in zip(rows, are_aslant.tolist())]
    _check_count(sum(map(len, own)), "props", level)
    corners = np.concatenate([np.zeros((0, 8, 3)), *map(poses.apply, placed, own)])
    return np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1)


def _check_count(count: int, what: str, level: dict[str, Any]) -> None:
    if count > limits.GRID_BOXES:
        cause = f"Its {what} make {count:,} boxes; the viewer's limit is {limits.GRID_BOXES:,}."
        raise refusal("too-large", level["level"], cause, "Use coarser ones, or split the level.")


@dataclass(frozen=True)
class _Properties:
    """The keys of the level file's `[properties]` that the viewer knows."""

    values: dict[str, Any]
    path: Path

    def _wrong(self, key: str, cause: str, remedy: str = "") -> InputError:
        remedy += " Change it under [properties] in the level file, and build the level again."
        return refusal("bad-property", f"{shown_path(self.path)}: {key}", cause, remedy.strip())

    def number(self, key: str, default: float, least: float = -limits.COORDINATE) -> float:
        value = self.values.get(key, default)
        if key in self.values and not (isinstance(value, int | float) and least <= value <= limits.COORDINATE):
            raise self._wrong(key, f"{value!r} is not a number from {least:g} to {limits.COORDINATE:g}.")
        return float(value)

    def start(self, shape: tuple[int, int]) -> tuple[int, int] | None:
        match self.values.get("start"):
            case None:
                return None
            case [int(column), int(line)] if column in range(shape[0]) and line in range(shape[1]):
                return column, line
            case other:
                cause = f"{other!r} is not a [column, line] from [0, 0] to [{shape[0] - 1}, {shape[1] - 1}]."
                raise self._wrong("start", cause)

    def cars(self, pieces: dict[str, Any]) -> list[dict[str, Any]]:
        tags = self.values.get(
            "cars", sorted((tag for tag in pieces if re.fullmatch(r"TR\d+", tag)), key=naming.natural)
        )
        if not isinstance(tags, list) or len(tags) > limits.CARS:
            raise self._wrong("cars", f'It is not a list of up to {limits.CARS} tags, such as ["TR1", "TR2"].')
        for tag in map(str, tags):
            if tag not in pieces:
                raise self._wrong("cars", f'The kit has no piece with the tag "{tag}".', suggestion(tag, pieces))
            if pieces[tag]["max"][Z] <= pieces[tag]["min"][Z]:
                raise self._wrong("cars", f'The piece "{tag}" has no length.')
        return [pieces[tag] for tag in tags]
