"""A body that walks among boxes: freely, or a cell at a time."""

from collections import deque
from dataclasses import dataclass, field
from math import ceil, cos, hypot, pi, sin, sqrt

import numpy as np

from ..base.arrays import Array
from . import poses
from .collision import Solids, X, Y, Z

QUARTER = pi / 2
_SLICE = 1 / 60  # Seconds. A longer frame is cut up, so that the path does not depend on the frame rate.
_STRIDE = 0.22  # Seconds for one cell, or for a quarter turn.


@dataclass(frozen=True)
class Body:
    eye: float
    radius: float
    step: float  # What is no higher is walked onto.
    jump: float
    speed: float
    gravity: float

    @classmethod
    def of(cls, unit: float, eye: float | None = None) -> "Body":
        """Return a body that is half a cell tall, up to a person's height. Among blocks it steps onto a slab."""
        eye = eye or min(unit / 2, 1.6)
        if unit <= 2 * eye:
            return cls(eye, radius=0.2 * unit, step=0.55 * unit, jump=1.2 * unit, speed=3 * unit, gravity=20 * unit)
        return cls(eye, radius=0.16 * eye, step=0.7 * eye, jump=0.4 * eye, speed=2 * eye, gravity=10 * eye)

    def box(self, feet: Array) -> Array:
        return np.asarray(
            feet + np.array([(-self.radius, 0, -self.radius), (self.radius, 1.1 * self.eye, self.radius)])
        )


@dataclass
class Walker:
    solids: Solids
    body: Body
    feet: Array
    heading: float = 0.0
    pitch: float = 0.0
    rising: float = 0.0  # The speed upwards. It is 0 on the ground.
    sag: float = 0.0  # How far the eye lags behind after a step up.

    @classmethod
    def standing(cls, solids: Solids, body: Body, at: Array) -> "Walker":
        """Return a walker on the first floor with room for the body: upwards from `at`, and failing that downwards."""
        walker = cls(solids, body, at.astype(float))
        column = body.box(at)
        column[:, Y] = -np.inf, np.inf
        tops = np.unique(solids.within(column)[:, 1, Y])
        below = tops < at[Y] - body.step
        for top in [*tops[~below], *tops[below][::-1]]:
            walker.feet[Y] = top
            if walker.is_free():
                break
        return walker

    @property
    def eye(self) -> Array:
        return poses.pose(self.feet + np.array([0, self.body.eye - self.sag, 0]), self.heading, self.pitch)

    def direction(self, ahead: float, right: float) -> Array:
        s = sin(self.heading)
        c = cos(self.heading)
        return np.array([ahead * s - right * c, 0, ahead * c + right * s])

    def jump(self) -> None:
        self.rising = self.rising or sqrt(2 * self.body.gravity * self.body.jump)

    def walk(self, ahead: float, right: float, seconds: float, haste: float = 1.0) -> None:
        """Walk for that long. `ahead` and `right` run from -1 to 1."""
        way = self.direction(ahead, right) / max(1, hypot(ahead, right))
        self.move(way * self.body.speed * haste * seconds, seconds)

    def move(self, way: Array, seconds: float) -> None:
        """Move along each axis apart, so that what a wall stops along one goes on along the other: the body slides."""
        slices = max(1, ceil(seconds / _SLICE))
        for _ in range(slices):
            for axis in (X, Z):
                self._advance(axis, way[axis] / slices)
            self._fall(seconds / slices)

    def _advance(self, axis: int, distance: float) -> None:
        """Move along the axis. Where the way is blocked, try it again a step higher."""
        rest = distance - self._shift(axis, distance)
        if rest and not self.rising:
            lifted = self._shift(Y, self.body.step)
            self._shift(axis, rest)
            self.sag = min(self.sag + lifted + self._shift(Y, -lifted), 0.8 * self.body.eye)

    def _fall(self, seconds: float) -> None:
        loss = self.body.gravity * seconds
        distance = (self.rising - loss / 2) * seconds
        if self._shift(Y, distance) == distance:
            self.rising -= loss
        else:
            self.rising = -loss if distance > 0 else 0.0  # A ceiling, or the ground.
        self.sag *= 0.5 ** (seconds / 0.05)

    def _shift(self, axis: int, distance: float) -> float:
        moved = self.solids.sweep(self.body.box(self.feet), axis, distance) if distance else 0.0
        self.feet[axis] += moved
        return moved

    def reach(self, way: Array) -> float:
        """Return how far the body would get, without moving it."""
        trial = Walker(self.solids, self.body, self.feet.copy())
        trial.move(way, _STRIDE)
        return hypot(*(trial.feet - self.feet)[[X, Z]])

    def is_free(self) -> bool:
        return not len(self.solids.within(self.body.box(self.feet)))


@dataclass
class Stepper:
    """Moves a walker from the middle of one cell to the next, and turns it by quarters."""

    walker: Walker
    cell: Array  # A cell's size.
    orders: deque[tuple[int, int, int]] = field(default_factory=deque)  # Cells ahead, cells right, turns left.
    _way: Array = field(default_factory=lambda: np.zeros(3))
    _turn: float = 0.0
    _left: float = 0.0  # What is left of the stride, from 1 to 0.

    @property
    def is_idle(self) -> bool:
        return not (self._left or self.orders)

    def align(self, middle: Array) -> None:
        """Start by going to the middle of the cell, and facing along the nearest axis."""
        heading = self.walker.heading
        self._begin((middle - self.walker.feet) * (1, 0, 1), round(heading / QUARTER) * QUARTER - heading)

    def update(self, seconds: float) -> None:
        while seconds > 0 and not self.is_idle:
            if not self._left:
                ahead, right, turns = self.orders.popleft()
                self._begin(self.walker.direction(ahead, right).round() * self.cell, turns * QUARTER)
            share = min(self._left, seconds / _STRIDE)
            self.walker.move(self._way * share, share * _STRIDE)
            self.walker.heading += self._turn * share
            self._left -= share
            seconds = seconds - share * _STRIDE if not self._left else 0
        self.walker.move(np.zeros(3), max(seconds, 0))

    def _begin(self, way: Array, turn: float) -> None:
        """Begin a stride, which is made whole or not at all."""
        is_clear = self.walker.reach(way) > 0.999 * np.linalg.norm(way)
        self._way = way if is_clear else np.zeros(3)
        self._turn = turn
        self._left = 1.0
