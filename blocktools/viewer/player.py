"""What the keys do in a level."""

from collections.abc import Iterable
from math import radians

import numpy as np

from ..base.arrays import Array
from . import poses
from .collision import X, Y, Z, floor_of
from .controls import Controls
from .riding import NOTCHES, Train
from .walking import QUARTER, Stepper, Walker
from .world import World

# Cells ahead, cells right and turns left.
_MOVES = {"w": (1, 0, 0), "s": (-1, 0, 0), "d": (0, 1, 0), "a": (0, -1, 0)}
_MOVES |= {"arrow_up": (1, 0, 0), "arrow_down": (-1, 0, 0), "arrow_left": (0, 0, 1), "arrow_right": (0, 0, -1)}
_COMPASS = ("south", "east", "north", "west")  # By quarter turns. North is up the map.
_STEEPEST = radians(85)
_TRIED = 400  # The most cells that are tried for a start.


class Player:
    walker: Walker  # In the level, or in the train.
    stepper: Stepper | None
    train: Train | None

    def __init__(self, world: World) -> None:
        self.world = world
        self.stepper = None
        self.train = None
        self._land(self._start_cells())
        if world.track and world.cars:
            self.train = Train(world.track, world.cars, world.rails, world.unit)
            self.train.distance = self.walker.feet[Z] + self.train.length / 2
            self.train.run(0)
            if world.start is None:
                self._board(self.train)

    @property
    def riding(self) -> Train | None:
        return None if self.walker.solids is self.world.solids else self.train

    @property
    def eye(self) -> Array:
        carrier = self.riding or self.world.track
        return carrier.to_world(self.walker.eye[None])[0] if carrier else self.walker.eye

    def update(self, controls: Controls, seconds: float) -> None:
        for key in controls.pressed:
            self._press(key)
        if self.train:
            self.train.run(seconds)
        walker = self.walker
        (turn, tilt) = controls.drag("mouse1") * 3
        tilt += 1.2 * seconds * controls.axis("page_down", "page_up")
        walker.pitch = min(max(walker.pitch - tilt, -_STEEPEST), _STEEPEST)
        held = [move for key, move in _MOVES.items() if controls.is_down(key)]
        if self.stepper:
            if self.stepper.is_idle:
                self.stepper.orders.extend(held[:1])
            self.stepper.update(seconds)
        else:
            ahead, right, turns = np.sign(np.sum([(0, 0, 0), *held], axis=0)).tolist()
            walker.heading += 2.2 * turns * seconds - turn
            walker.walk(ahead, right, seconds, 2.5 if controls.is_down("shift", "lshift", "rshift") else 1)
        if (track := self.world.track) and track.closed and not self.riding:
            walker.feet[Z] %= track.length

    def _press(self, key: str) -> None:
        if key in _MOVES and self.stepper:
            self.stepper.orders.append(_MOVES[key])
        elif key == "space" and not self.riding:
            self.walker.jump()
        elif key == "tab" and not self.riding:
            self.stepper = None if self.stepper else Stepper(self.walker, self.world.cell)
            if self.stepper:
                self.stepper.align(self.world.middle(*self.world.cell_at(self.walker.feet)))
        elif key == "home":
            self._land(self._start_cells())
        elif self.train and key == "enter":
            (self._alight if self.riding else self._board)(self.train)
        elif self.train and key in ("x", "z", "b"):
            wanted = {"x": self.train.throttle + 1, "z": self.train.throttle - 1, "b": 0}[key]
            self.train.throttle = min(max(wanted, -NOTCHES), NOTCHES)

    def _start_cells(self) -> list[tuple[int, int]]:
        """Return the cells to try for a start. Those with a piece come first."""
        if self.world.start:
            return [self.world.start]
        columns, lines = self.world.shape
        around = [divmod(index, columns)[::-1] for index in range(min(columns * lines, _TRIED))]
        return [*map(tuple, self.world.occupied[:_TRIED].tolist()), *around]

    def _land(self, cells: Iterable[tuple[int, int]]) -> None:
        """Stand on the first of the cells that has room in the lowest storey, and face a free way into the level."""
        world = self.world
        lift = np.array([0, world.start_height - world.first[Y], 0])
        walkers = [Walker.standing(world.solids, world.body, world.middle(*cell) + lift) for cell in cells]
        walker = min(walkers, key=lambda each: max(each.feet[Y] - world.first[Y], 0) // (0.9 * world.cell[Y]))
        ways = {turns * QUARTER: poses.pose((0, 0, 0), turns * QUARTER)[:3, Z] * 3 * world.unit for turns in range(4)}
        inwards = world.middle(world.shape[0] // 2, world.shape[1] // 2) - walker.feet
        walker.heading = max(ways, key=lambda turn: (round(walker.reach(ways[turn]), 3), ways[turn] @ inwards))
        if world.start_heading is not None:
            walker.heading = world.start_heading
        self.walker = walker
        self.stepper = self.stepper and Stepper(walker, world.cell)

    def _board(self, train: Train) -> None:
        """Get on at the lowest free place along the middle of the last car, facing forward."""
        solids = train.solids()
        last = train.cars[-1]
        spots = (last["max"][Z] - last["min"][Z]) * np.array([0.3, 0.5, 0.7, 0.15, 0.85]) - train.length
        x = (last["min"][X] + last["max"][X]) / 2
        walkers = [Walker.standing(solids, self.world.body, np.array([x, floor_of(last), z])) for z in spots]
        self.walker = min(walkers, key=lambda each: each.feet[Y])
        self.stepper = None

    def _alight(self, train: Train) -> None:
        """Get off beside the rails where a piece is there, else onto them."""
        column, line = self.world.cell_at(train.rails[:3, 3] + (0, 0, train.distance + self.walker.feet[Z]))
        line %= self.world.shape[1]
        columns = set(self.world.occupied[self.world.occupied[:, 1] == line, 0].tolist()) - {column}
        self._land((each, line) for each in [*sorted(columns, key=lambda each: abs(each - column)), column])

    def take_over(self, earlier: "Player") -> None:
        """Go on from where the player was before a reload, if there is still room."""
        if self.train and (old := earlier.train):
            self.train.distance = old.distance
            self.train.speed = old.speed
            self.train.throttle = old.throttle
        solids = self.train.solids() if self.train and earlier.riding else self.world.solids
        walker = Walker(solids, self.world.body, earlier.walker.feet, earlier.walker.heading, earlier.walker.pitch)
        if walker.is_free():
            self.walker = walker
            self.stepper = None
            if earlier.stepper:
                self._press("tab")

    def __str__(self) -> str:
        feet = self.walker.feet
        heading = round(self.walker.heading / QUARTER) % 4
        if train := self.riding:
            parts = [f"car {train.car_at(feet[Z]) + 1} of {len(train.cars)}"]
        else:
            column, line = self.world.cell_at(feet)
            parts = [f"cell {column}, {line}" + ("" if self.world.track else f", facing {_COMPASS[heading]}")]
            if self.stepper:
                parts.append("cell by cell")
        if self.train:
            parts.append(f"throttle {self.train.throttle}, {abs(self.train.speed) * 3.6:.0f} km/h")
        return "  |  ".join([self.world.name, *parts])
