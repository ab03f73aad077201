"""A track, and a train on it.

Walking needs no turned boxes. One walks in the train, or the level, as if it were straight, where each car or line
of the map keeps its own axes. `to_world` then says where that place is now.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Array, moves
from ..mesh import axes
from . import poses
from .collision import Solids, X, Y, Z, interior

NOTCHES = 5  # Of the throttle, each way.
_TOP_SPEED, _ACCELERATION = 5.0, 1.0  # In units a second, and a second squared.
_BOGIE = 0.35  # From a car's middle, in lengths. On a curve, its middle and its ends then stray equally far.
_GANGWAY = 0.06  # From a coupling, in lengths: where one passes from one car's space into the next's.


class Track:
    def __init__(self, track: dict[str, Any]) -> None:
        """Read `track` of the level's JSON."""
        self.step = float(track["step"])
        self.closed = bool(track["closed"])
        self.positions = np.array([frame["position"] for frame in track["frames"]], float).reshape(-1, 3)
        self._rotations = np.array([frame["rotation"] for frame in track["frames"]], float).reshape(-1, 4)
        self.length = self.step * (len(self.positions) - 1)
        if not self.length > 0:
            raise ValueError("its track has no length")

    def frames(self, distances: Array) -> Array:
        """Return the poses at those distances. An open track goes straight on beyond its ends."""
        steps = (distances % self.length if self.closed else distances) / self.step
        before = np.floor(steps).astype(int).clip(0, len(self.positions) - 2)
        share = (steps - before)[:, None]
        turns = _blend(self._rotations[before], self._rotations[before + 1], share.clip(0, 1))
        return axes.placed(_blend(self.positions[before], self.positions[before + 1], share), turns)

    def line_spaces(self) -> Array:
        """Return the pose of each line of the map, which is halfway between its two frames."""
        frames = axes.placed(self.positions, self._rotations)
        middles = (frames[:-1] + frames[1:]) / 2
        forward = np.diff(self.positions, axis=0)
        return poses.facing(middles[:, :3, 3], forward, np.cross(forward, middles[:, :3, X]))

    def to_world(self, placed: Array) -> Array:
        """Bend (n, 4, 4) poses in the straight level, where z is the distance along the track, into the world."""
        return np.asarray(self.frames(placed[:, Z, 3]) @ moves(placed[:, :3, 3] * (0, 0, -1)) @ placed)


@dataclass
class Train:
    """A train on a track. As if it were straight, its nose is at z = 0 and each car touches the one before."""

    track: Track
    cars: list[dict[str, Any]]  # Rows of the tag table, from the front.
    rails: Array  # The pose that the cars run at, in the space of the track's frames.
    unit: float
    distance: float = 0.0  # Of the nose, along the track.
    speed: float = 0.0
    throttle: int = 0

    def __post_init__(self) -> None:
        self._boxes = np.array([(car["min"], car["max"]) for car in self.cars], float)
        self._lengths = self._boxes[:, 1, Z] - self._boxes[:, 0, Z]
        self._tails = -np.cumsum(self._lengths)
        self._origins = np.outer(self._tails - self._boxes[:, 0, Z], (0, 0, 1))
        self.length = -float(self._tails[-1])
        self.run(0)

    def run(self, seconds: float) -> None:
        """Move on for that long, while the speed rises or falls steadily to what the throttle asks for."""
        gain = self.throttle / NOTCHES * _TOP_SPEED * self.unit - self.speed
        changing = min(seconds, abs(gain) / (_ACCELERATION * self.unit))
        before = self.speed
        self.speed = self.speed + float(np.sign(gain)) * changing * _ACCELERATION * self.unit
        self.distance += (before + self.speed) / 2 * changing + self.speed * (seconds - changing)
        if self.track.closed:
            self.distance %= self.track.length
        elif (held := max(min(self.distance, self.track.length), self.length)) != self.distance:
            self.distance = held
            self.speed = 0.0
            self.throttle = 0

    def placed(self) -> Array:
        """Return the cars' poses. A car is rigid, and rests on the rails at two points."""
        middles = self.distance + self._tails + self._lengths / 2
        rear, front = (self.track.frames(middles + end * self._lengths) @ self.rails for end in (-_BOGIE, _BOGIE))
        between = (rear + front)[:, :3] / 2
        centered = poses.facing(between[..., 3], (front - rear)[:, :3, 3], between[..., Y])
        return np.asarray(centered @ moves(self._boxes.mean(axis=1) * (0, 0, -1)))

    def solids(self) -> Solids:
        """Return the straight train from inside: floors and grids, and a fence so that one cannot fall out."""
        boxes = [interior(car) + origin for car, origin in zip(self.cars, self._origins)]
        hulls = self._boxes + self._origins[:, None] + np.outer((0, 1), (0, self.length, 0))
        sides = [(hull, X, side) for hull in hulls for side in (0, 1)]
        ends = [(hulls[0], Z, 1), (hulls[-1], Z, 0)]
        for hull, axis, side in sides + ends:
            fence = hull.copy()
            fence[1 - side, axis] = hull[side, axis]
            boxes.append(fence[None])
        return Solids(np.concatenate(boxes), self.unit)

    def car_at(self, z: Array | float) -> Array:
        """Return the car at that place in the straight train, counted from 0 at the front."""
        return np.asarray(np.searchsorted(-self._tails[:-1], -z))

    def to_world(self, placed: Array) -> Array:
        """Move (n, 4, 4) poses in the straight train into the world.

        Around a coupling, the two cars' spaces are blended.
        """
        z = placed[:, Z, 3]
        reach = _GANGWAY * self._lengths.min()
        ahead = self.car_at(z + reach)
        behind = self.car_at(z - reach)
        share = ((self._tails[ahead] + reach - z) / (2 * reach)).clip(0, 1)
        spaces = self.placed() @ moves(-self._origins)
        blend = (_blend(spaces[ahead], spaces[behind], share[:, None, None]) @ placed)[:, :3]
        return poses.facing(blend[..., 3], blend[..., Z], blend[..., Y])


def _blend(first: Array, second: Array, share: Array) -> Array:
    return np.asarray(first + (second - first) * share)
