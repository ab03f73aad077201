"""A smooth curve through points, and steps of equal length along it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base.arrays import Array

_SAMPLES = 32  # For each span, to measure it.


@dataclass(frozen=True)
class Curve:
    """Cubic Bezier spans. A parameter's whole part is the span, so it is n at point n."""

    spans: Array  # (spans, 4, 3) float64
    closed: bool

    @classmethod
    def through(cls, points: Array, closed: bool) -> "Curve":
        """Return the curve through the points, of which neighbours must differ.

        It is a centripetal Catmull-Rom spline, which makes no loops where points are unevenly spaced.
        """
        if closed:
            points = np.vstack([points[-1], points, points[:2]])
        else:
            points = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
        chords = np.diff(points, axis=0)
        times = np.sqrt(np.linalg.norm(chords, axis=1, keepdims=True))
        speeds = chords / times
        tangents = (speeds[:-1] * times[1:] + speeds[1:] * times[:-1]) / (times[:-1] + times[1:])
        first = points[1:-2]
        last = points[2:-1]
        third = times[1:-1] / 3
        return cls(np.stack([first, first + tangents[:-1] * third, last - tangents[1:] * third, last], axis=1), closed)

    def at(self, parameters: Array) -> Array:
        t, (a, b, c, d) = self._spans_at(parameters)
        return np.asarray((1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d)

    def velocity(self, parameters: Array) -> Array:
        t, (a, b, c, d) = self._spans_at(parameters)
        return np.asarray(3 * (1 - t) ** 2 * (b - a) + 6 * (1 - t) * t * (c - b) + 3 * t**2 * (d - c))

    @property
    def length(self) -> float:
        return float(self._ruler[0][-1])

    def steps(self, size: float) -> Array:
        """Return the parameters of points that are equally far apart in a straight line, as a piece spans them.

        An open curve takes steps of `size` while they fit. A closed one takes the nearest size that comes out even.
        """
        length = self.length
        count = max(round(length / size), 3) if self.closed else int(length / size + 1e-6)
        if count == 0:
            return np.zeros(1)
        arcs = np.full(count, length / count if self.closed else size)
        for _ in range(50):
            distances = np.concatenate([[0], np.cumsum(arcs)])
            parameters: Array = np.interp(distances, *self._ruler)
            chords = np.linalg.norm(np.diff(self.at(parameters), axis=0), axis=1)
            if not self.closed:  # A chord is shorter than its arc, so the last steps may have been pushed off the end.
                fit = max(int(np.searchsorted(distances, length + size * 1e-4, "right")) - 1, 1)
                arcs = arcs[:fit]
                chords = chords[:fit]
                parameters = parameters[: fit + 1]
            wanted = chords.mean() if self.closed else size
            if np.abs(chords - wanted).max() < wanted * 1e-9:
                break
            arcs = arcs * wanted / np.maximum(chords, wanted / 2)
            if self.closed:
                arcs *= length / arcs.sum()
        return parameters

    @cached_property
    def _ruler(self) -> tuple[Array, Array]:
        """Distances along the curve, and the parameter at each."""
        parameters = np.arange(len(self.spans) * _SAMPLES + 1) / _SAMPLES
        lengths = np.linalg.norm(np.diff(self.at(parameters), axis=0), axis=1)
        return np.concatenate([[0], np.cumsum(lengths)]), parameters

    def _spans_at(self, parameters: Array) -> tuple[Array, Array]:
        spans = np.minimum(parameters.astype(np.intp), len(self.spans) - 1)
        return (parameters - spans)[:, None], self.spans[spans].transpose(1, 0, 2)
