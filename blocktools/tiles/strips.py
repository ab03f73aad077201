"""Tiles that are animations by themselves, and how their frames become steps at one rate."""

from collections.abc import Sequence
from math import gcd
from typing import NamedTuple

import numpy as np

from ..base import limits
from ..base.arrays import Array

_TIMING = 0.05  # By how much a frame may be shown longer or shorter than it says.
_FADING_STEPS = 16  # From one frame to the next.


class Strip(NamedTuple):
    # In the order of playing: the numbers of frames in the tile, or the names of other tiles. Empty for all its frames.
    frames: tuple[int | str, ...] = ()
    times: tuple[int, ...] = (1,)  # Of each frame in ticks, or one for all.
    ticks: int = 8  # In a second.
    frame_size: tuple[int, int] = (0, 0)  # Where it is stated. A side of 0 is the whole tile's.
    fades: bool = False  # Each frame blends into the next.


class Steps(NamedTuple):
    counts: list[int]  # For how many steps each frame shows.
    fps: float
    is_rough: bool  # There is no room for the steps that its timing needs.


def steps_of(strip: Strip, frames: int, room: int, fps: float) -> Steps:
    """Return the steps for that many frames, at most `room` unless the frames are more. `fps` overrides the timing."""
    times = np.broadcast_to(strip.times, frames).tolist()
    unit = gcd(*times)
    if fps:
        exact = [time // unit for time in times]
        counts = exact if sum(exact) <= limits.FRAMES else [1] * frames
        return Steps(counts, fps, is_rough=False)

    counts = _fewest_steps(times, max(room, frames))
    if strip.fades:
        finer = min(-(-_FADING_STEPS // min(counts)), room // sum(counts), sum(times) // sum(counts))
        counts = [count * max(finer, 1) for count in counts]
    rate = sum(counts) * strip.ticks / sum(times)
    return Steps(counts, float(f"{rate:.6g}"), is_rough=_error(np.array(counts), np.array(times, float)) > 4 * _TIMING)


def _fewest_steps(times: Sequence[int], room: int) -> list[int]:
    """Return the exact counts if they fit. Else return the fewest that keep the timing or, failing that, the best."""
    unit = gcd(*times)
    if sum(times) <= room * unit:
        return [time // unit for time in times]
    lengths = np.array(times, float)
    tried = [np.rint(lengths * total / lengths.sum()).clip(1) for total in range(room + 1)]
    fitting = [counts for counts in tried if counts.sum() <= room]
    return list(map(int, min(fitting, key=lambda counts: max(_error(counts, lengths), _TIMING))))


def _error(counts: Array, times: Array) -> float:
    """Return by what part of its time the worst frame is off, if the whole takes as long as it should."""
    return float(np.abs(counts / counts.sum() * times.sum() / times - 1).max())
