"""A camera that circles a point."""

from dataclasses import dataclass, field
from math import radians

import numpy as np

from ...base.arrays import Array
from .. import poses
from ..controls import Controls
from .stage import Stage

_WIDTH = 0.6  # Of the view, at a distance of 1.
_FILLED = np.array([0.94, 0.8])  # How much of the view's width and height a framed box may take.
_STEEPEST = radians(89)

KEYS = {"Drag, arrows": "orbit", "Right drag, W A S D": "pan", "Wheel, + -": "zoom"}


@dataclass
class Orbit:
    heading: float = radians(200)  # Of the view: at the fronts, a little from the right.
    pitch: float = radians(-35)
    target: Array = field(default_factory=lambda: np.zeros(3))
    distance: float = 1.0

    @property
    def eye(self) -> Array:
        return np.asarray(poses.pose(self.target, self.heading, self.pitch) @ poses.pose((0, 0, -self.distance)))

    def frame(self, box: Array, size: tuple[int, int]) -> None:
        """Come as close as still shows the whole box."""
        axes = self.eye[:3, :3]
        slopes = _FILLED * _WIDTH / 2 * np.array([1, size[1] / size[0]])
        seen = (poses.corners(box) - box.mean(axis=0)) @ axes
        # The edges of the view, moved in until each touches the box.
        low = (seen[:, :2] + slopes * seen[:, 2:]).min(axis=0)
        high = (seen[:, :2] - slopes * seen[:, 2:]).max(axis=0)
        self.target = box.mean(axis=0) + axes[:, :2] @ (low + high) / 2
        self.distance = max(float(((high - low) / 2 / slopes).max()), 1e-3)

    def steer(self, controls: Controls, seconds: float) -> None:
        turn, tilt = controls.drag("mouse1") * 5
        self.heading += 1.8 * seconds * controls.axis("arrow_right", "arrow_left") - turn
        self.pitch -= 1.2 * seconds * controls.axis("arrow_up", "arrow_down") + tilt
        self.pitch = min(max(self.pitch, -_STEEPEST), _STEEPEST)
        steps = sum(map(controls.pressed.count, ("wheel_down", "-")))
        steps -= sum(map(controls.pressed.count, ("wheel_up", "+", "=")))
        self.distance = min(max(self.distance * 1.2**steps, 1e-3), 1e9)
        left, ahead = controls.drag("mouse3") * _WIDTH * (1, 1.6)
        way = np.array([left + seconds * controls.axis("a", "d") / 2, 0, ahead + seconds * controls.axis("w", "s") / 2])
        self.target = self.target + poses.pose((0, 0, 0), self.heading)[:3, :3] @ way * self.distance

    def look(self, stage: Stage) -> None:
        stage.look(self.eye, _WIDTH, self.distance / 50, self.distance * 200)

    def project(self, points: Array, size: tuple[int, int]) -> tuple[Array, Array]:
        """Return each point's pixel, and how many pixels a length of 1 takes there. That is 0 behind the camera."""
        seen = poses.apply(np.linalg.inv(self.eye), points)
        scales = size[0] / _WIDTH / np.where(seen[:, 2] > self.distance / 50, seen[:, 2], np.inf)
        return np.divide(size, 2) - seen[:, :2] * scales[:, None], scales
