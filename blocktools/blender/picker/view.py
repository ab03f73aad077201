"""An open board: what is chosen on it, and which part of it is in sight. Places are pixels from the top left."""

from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Array
from ...tiles.places import crop
from ..workspace.mouse import spots_between
from .board import Board

_LARGEST_CELL, _BAR, _BUTTON, _LEAST_WIDTH = 96, 30, 70, 620  # Pixels at a scale of 1.
_STEP = 4  # Pixels between the places that a drag tries.
_LEAST_GRID = 5  # Pixels across a cell. A finer grid would hide the tiles.


@dataclass
class View:
    board: Board
    room: Array  # Left, top, width and height of what the picker may cover.
    scale: float  # Of Blender's interface.
    buttons: tuple[str, ...] = ("Cancel",)
    chosen: set[str] = field(default_factory=set)
    search: str = ""
    note: str = ""  # Stands in the lower bar, after the name of what is under the mouse.
    hovered: int | None = None
    zoom: float = 1.0  # 1 shows the whole board.
    middle: Array = field(default_factory=lambda: np.full(2, 0.5))  # What is in the middle, as parts of the board.

    @property
    def bar(self) -> int:
        return round(_BAR * self.scale)

    @property
    def _fitting(self) -> float:
        largest = _LARGEST_CELL * self.scale / self.board.least_side
        return float(min(*np.maximum(self.room[2:] - (0, 2 * self.bar), 1) / self.board.size, largest))

    @property
    def pane(self) -> Array:
        """The rectangle that shows the board. The search lies above it, and the buttons below."""
        wanted = np.maximum(self.board.size * self._fitting * self.zoom, (_LEAST_WIDTH * self.scale, 1))
        size = np.minimum(wanted, self.room[2:] - (0, 2 * self.bar)).clip(1).astype(int)
        return np.concatenate([self.room[:2] + (self.room[2:] - size) // 2, size])

    @property
    def frame(self) -> Array:
        return np.asarray(self.pane + np.array([0, -self.bar, 0, 2 * self.bar]))

    def button_rects(self) -> dict[str, Array]:
        left, top, width, height = self.pane
        across = round(_BUTTON * self.scale)
        gap = round(4 * self.scale)
        first = left + width - len(self.buttons) * (across + gap)
        return {
            name: np.array([first + number * (across + gap), top + height + gap, across, self.bar - 2 * gap])
            for number, name in enumerate(self.buttons)
        }

    def _projection(self) -> tuple[float, Array]:
        """Return how many of the screen's pixels one of the board's takes, and where the board's corner is."""
        factor = self._fitting * self.zoom
        pane = self.pane
        return factor, pane[:2] + pane[2:] / 2 - self.middle * self.board.size * factor

    @property
    def cell_width(self) -> float:
        return float(self.board.rects[:, 2].max(initial=0) * self._projection()[0])

    def in_sight(self) -> Array:
        (factor, corner) = self._projection()
        rects = self.board.rects
        pane = self.pane
        low = rects[:, :2] * factor + corner
        high = (rects[:, :2] + rects[:, 2:]) * factor + corner
        return np.flatnonzero(((high > pane[:2]) & (low < pane[:2] + pane[2:])).all(axis=1))

    def on_screen(self, cells: Array | list[int]) -> Array:
        """Return the cells' rectangles, cut to the pane. Those out of sight are left out."""
        (factor, corner) = self._projection()
        rects = self.board.rects[cells]
        pane = self.pane
        low, high = (
            np.rint(each * factor + corner).clip(pane[:2], pane[:2] + pane[2:]).astype(int)
            for each in (rects[:, :2], rects[:, :2] + rects[:, 2:])
        )
        return np.asarray(np.hstack([low, high - low])[(high > low).all(axis=1)])

    def cell_at(self, spot: Array) -> int | None:
        factor, corner = self._projection()
        return self.board.cell_at((spot + 0.5 - corner) / factor) if holds(self.pane, spot) else None

    def point_at(self, spot: Array) -> None:
        self.hovered = self.cell_at(spot)

    def keys_along(self, first: Array, last: Array) -> list[str]:
        """Return the keys of the cells that the mouse has passed."""
        cells = dict.fromkeys(map(self.cell_at, spots_between(first, last, _STEP)))
        return [key for cell in cells if cell is not None and (key := self.board.keys[cell])]

    def zoom_about(self, spot: Array, step: float) -> None:
        factor, corner = self._projection()
        self.zoom = float(np.clip(self.zoom * step, 1, max(1, 32 / self._fitting)))
        new_factor, new_corner = self._projection()
        self.pan(spot - ((spot - corner) / factor * new_factor + new_corner))

    def pan(self, pixels: Array) -> None:
        size = self.board.size * self._projection()[0]
        half = np.minimum(self.pane[2:] / size / 2, 0.5)
        self.middle = (self.middle - pixels / size).clip(half, 1 - half)

    def picture(self) -> Array:
        """Return what the pane shows: sharp pixels over checks, with the grid, and dark where nothing is offered."""
        (factor, corner) = self._projection()
        pane = self.pane
        size = self.board.size
        xs, ys = (np.floor((pane[a] + np.arange(pane[2 + a]) + 0.5 - corner[a]) / factor).astype(int) for a in (0, 1))
        seen = self.board.pixels.take(ys, axis=0, mode="clip").take(xs, axis=1, mode="clip") / np.float32(255)
        checks = 0.25 + 0.06 * ((np.arange(pane[3])[:, None] // 8 + np.arange(pane[2]) // 8) % 2).astype(np.float32)
        seen[..., :3] = seen[..., :3] * seen[..., 3:] + checks[..., None] * (1 - seen[..., 3:])
        seen[..., 3] = np.outer((ys >= 0) & (ys < size[1]), (xs >= 0) & (xs < size[0])) * 0.25
        for rect in (self.on_screen(self.board.matching(self.search)) - (*pane[:2], 0, 0)).tolist():
            crop(seen, rect)[..., 3] = 1
        cells = self.on_screen(np.arange(len(self.board.keys))) - (*pane[:2], 0, 0)
        if cells[:, 2:].max(initial=0) > _LEAST_GRID:
            for x, y, across, down in cells.tolist():
                seen[y, x : x + across, :3] *= 0.5
                seen[y + 1 : y + down, x, :3] *= 0.5
        return np.asarray(seen)


def holds(rect: Array, spot: Array) -> bool:
    return bool(((rect[:2] <= spot) & (spot < rect[:2] + rect[2:])).all())
