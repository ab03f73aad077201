"""A track, and the frames along it that a map's lines lie between."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...kit.findings import refusal
from ...mesh.axes import from_gltf, to_gltf
from ...mesh.geometry import unit_vectors
from .curves import Curve

Vector: TypeAlias = tuple[float, float, float]
_STEEP = np.sin(np.radians(60))  # Past this slope, "upright" says little about which way a frame should face.
_TWIST = np.radians(10)  # For each line, where a frame has to roll to be level again.


@dataclass
class Track:
    points: Sequence[Sequence[float]]  # x, y, z in the .glb's axes, and perhaps a bank in degrees.
    closed: bool = False
    bend: bool = True
    repeat: bool = False


@dataclass(frozen=True)
class Frames:
    """Poses along a track, in Blender's axes. Each turns a piece's front along it. A loop's last is its first."""

    positions: Array  # (lines + 1, 3) float64
    rotations: Array  # (lines + 1, 3, 3) float64
    closed: bool

    @property
    def lines(self) -> int:
        return len(self.positions) - 1

    @property
    def step(self) -> float:
        return float(np.linalg.norm(np.diff(self.positions, axis=0), axis=1).mean())

    @cached_property
    def line_spaces(self) -> tuple[Array, Array]:
        """The position and rotation halfway along each line."""
        forward = unit_vectors(np.diff(self.positions, axis=0))
        across = self.rotations[:-1, :, 0] + self.rotations[1:, :, 0]
        across = unit_vectors(across - forward * _dot(across, forward)[:, None])
        return (self.positions[:-1] + self.positions[1:]) / 2, _rotations(across, forward)

    def bent(self, lines: Array, along: Array, offsets: Array, normals: Array, phase: Array) -> tuple[Array, Array]:
        """Return points and normals in the world. A point is `along` its line, 0 to 1, at `offsets` across and up.

        Between frames the blend is straight, so a point on an edge of its neighbour's stays on that edge. Where
        its layer is shifted along the track by a `phase` of a line, the blend runs between that layer's own borders.
        """
        distance = lines + along
        if phase.any():
            border = np.floor(distance - phase) + phase
            share = (distance - border)[:, None, None]
            poses = self._poses_at(border) * (1 - share) + self._poses_at(border + 1) * share
        else:
            poses = self._poses_at(distance)
        x, y, z, middle = poses.transpose(1, 0, 2)
        points = middle + x * offsets[:, :1] + z * offsets[:, 1:]
        return points, x * normals[:, :1] + y * normals[:, 1:2] + z * normals[:, 2:]

    def _poses_at(self, distance: Array) -> Array:
        """Return (n, 4, 3): the three axes and the position at each distance, which counts in lines."""
        poses = np.concatenate([self.rotations.transpose(0, 2, 1), self.positions[:, None]], axis=1)
        before = np.floor(distance) if self.closed else np.floor(distance).clip(0, self.lines - 1)
        share = (distance - before)[:, None, None]
        before = before.astype(np.intp) % self.lines
        return np.asarray(poses[before] * (1 - share) + poses[before + 1] * share)


def frames_along(track: Track, step: float, place: str) -> Frames:
    points, banks = _distinct_points(track, step, place)
    curve = Curve.through(points, track.closed)
    if curve.length / step > limits.TRACK_LINES:
        cause = f"The track is {curve.length / step:,.0f} cells long; the limit is {limits.TRACK_LINES:,}."
        raise refusal("too-large", place, cause, "Split it, or check the units of its points.")
    if curve.length / step < (2.5 if track.closed else 1 - 1e-6):
        cause = f"The track is {curve.length:.4g} long, and one cell is {step:g}."
        raise refusal("short-track", place, cause, "Its points are lengths, not cells: move them apart.")
    parameters = curve.steps(step)
    positions = curve.at(parameters)
    forward = unit_vectors(curve.velocity(parameters))
    chords = np.diff(positions, axis=0)
    sharp = np.minimum(_dot(chords, forward[:-1]), _dot(chords, forward[1:])) < 0.45 * step
    sharp |= _dot(forward[:-1], forward[1:]) < -0.6
    if sharp.any():
        point = to_gltf(points[round(parameters[sharp.argmax()]) % len(points)])
        near = ", ".join(f"{value:g}" for value in point)
        cause = f"The track doubles back within one cell, near its point [{near}]."
        raise refusal("sharp-track", place, cause, "Widen the turn there.")
    across = _unflipped(forward, track.closed)
    across = _rolled(across, forward, np.radians(_banks_at(banks, parameters, track.closed)))
    if track.closed:
        positions[-1] = positions[0]
        across[-1] = across[0]
        forward[-1] = forward[0]
    return Frames(positions, _rotations(across, forward), track.closed)


def _distinct_points(track: Track, step: float, place: str) -> tuple[Array, Array]:
    """Return the points and their banks, without any that repeats the one before, as the last of a loop often does."""
    if len(track.points) > limits.TRACK_POINTS:
        cause = f"The track has {len(track.points):,} points; the limit is {limits.TRACK_POINTS:,}."
        raise refusal("too-large", place, cause, "Use fewer: the curve between them is smooth.")
    rows = np.array([(*point, 0)[:4] for point in track.points], np.float64).reshape(-1, 4)
    if not (np.abs(rows) <= limits.COORDINATE).all():
        cause = f"A point of the track is not a number, or is beyond {limits.COORDINATE:,.0f}."
        raise refusal("not-finite", place, cause, "Check its points.")
    rows = rows[np.linalg.norm(np.diff(rows[:, :3], axis=0, prepend=np.inf), axis=1) > step * 1e-6]
    if track.closed and len(rows) and np.linalg.norm(rows[-1, :3] - rows[0, :3]) <= step * 1e-6:
        rows = rows[:-1]
    if len(rows) < 2 + track.closed:
        cause = f"{'A closed' if track.closed else 'An open'} track needs {2 + track.closed} different points."
        raise refusal("short-track", place, cause, "Add points.")
    return from_gltf(rows[:, :3]), rows[:, 3]


def _unflipped(forward: Array, closed: bool) -> Array:
    """Return each frame's X. It is level where the track is not steep, and gets across the rest with the least twist.

    The frames that are not steep are the anchors. Between two of them, the roll is blended.
    """
    level, rolls = _level_frames(forward)
    lines = len(forward) - 1
    frames = np.arange(len(forward))
    is_gentle = np.abs(forward[: lines + (not closed), 2]) < _STEEP
    anchors = np.flatnonzero(is_gentle) if is_gentle.any() else frames[:1]
    if closed:  # Go once around from the first anchor, back to itself.
        frames = frames + lines * (frames < anchors[0])
        anchors = np.append(anchors, anchors[0] + lines)
        rolls = np.concatenate([rolls, rolls[1:] + rolls[-1]])

    half_turns = np.diff(rolls[anchors]) / np.pi
    wanted = rolls[anchors] - np.pi * np.concatenate([[0], np.cumsum(_flips(half_turns, closed))])
    kept = _with_room_to_twist(anchors, wanted, (np.diff(anchors) > 1) | (np.abs(half_turns) > 0.5))
    return _rolled(level, forward, np.interp(frames, anchors[kept], wanted[kept]) - rolls[frames])


def _level_frames(forward: Array) -> tuple[Array, Array]:
    """Return a level X for each frame, and how far that is rolled from one that is carried along with no twist."""
    level = np.cross((0, 0, 1), forward)
    level[np.linalg.norm(level, axis=1) < 1e-6] = (1, 0, 0)
    level = unit_vectors(level - forward * _dot(level, forward)[:, None])
    halfway = unit_vectors(forward[:-1] + forward[1:])
    carried = level[:-1] - 2 * halfway * _dot(level[:-1], halfway)[:, None]
    slips = np.arctan2(_dot(np.cross(carried, level[1:]), forward[1:]), _dot(carried, level[1:]))
    return level, np.concatenate([[0], np.cumsum(slips)])


def _flips(half_turns: Array, closed: bool) -> Array:
    """Return how often the track goes over between each two anchors. Level is upside down at the top of a loop."""
    flips: Array = np.rint(half_turns)
    if closed and flips.sum() % 2:  # It would come back upside down, so it stays upright where it last went over.
        last = np.flatnonzero(flips % 2)[-1]
        flips[last] += 1 if half_turns[last] > flips[last] else -1
    return flips


def _with_room_to_twist(anchors: Array, rolls: Array, gaps: Array) -> Array:
    """Tell which anchors stay level. Those around a steep stretch that is too short for its twist share that twist."""
    kept = np.ones(len(anchors), bool)
    needed = np.abs(np.diff(rolls)) / _TWIST
    for gap in np.flatnonzero(gaps & (needed > np.diff(anchors))):
        middle = (anchors[gap] + anchors[gap + 1]) / 2
        kept[slice(*np.searchsorted(anchors, (middle - needed[gap] / 2, middle + needed[gap] / 2)))] = False
    kept[[0, -1]] = True
    return kept


def _banks_at(values: Array, parameters: Array, closed: bool) -> Array:
    """Return the bank at each parameter, blended between the points.

    A loop's last goes to its first by the shortest way.
    """
    if closed:
        values = np.append(values, values[0] + 360 * np.rint((values[-1] - values[0]) / 360))
    return np.asarray(np.interp(parameters, np.arange(len(values)), values))


def _rolled(across: Array, forward: Array, angles: Array) -> Array:
    return np.asarray(across * np.cos(angles)[:, None] + np.cross(forward, across) * np.sin(angles)[:, None])


def _rotations(across: Array, forward: Array) -> Array:
    return np.stack([across, -forward, np.cross(forward, across)], axis=2)


def _dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", a, b))
