"""The frames that a face shows, step by step at one rate."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base import limits
from ..base.arrays import Array
from ..image import images
from ..kit.block import Face
from ..kit.findings import refusal
from .atlas import Atlas
from .strips import Steps, Strip, steps_of

_LEAST_SQUARES = 4  # That make a tile a strip, where nothing else says so.


class Frames(NamedTuple):
    drawn: list[Array]  # Views of the atlas, so they take no memory yet.
    steps: Steps
    fades: bool

    @property
    def size(self) -> tuple[int, int]:
        return self.drawn[0].shape[1], self.drawn[0].shape[0]

    def each_step(self) -> Iterator[Array]:
        """Yield the pixels of each step, all of one size. Where a frame stays, they are the same array again."""
        for frame, after, count in zip(self.drawn, [*self.drawn[1:], self.drawn[0]], self.steps.counts):
            frame, after = (images.resized(each, *self.size) for each in (frame, after))
            for step in range(count):
                yield _mixed(frame, after, step / count) if self.fades and step else frame


def frames_of(face: Face, atlas: Atlas) -> Frames:
    """Raise LookupError if a tile is missing."""
    strip = Strip(face.frames) if face.frames else atlas.strips.get(face.tile)
    if not (strip and strip.frames and isinstance(strip.frames[0], str)):
        index = atlas.tiles.find(face.tile)
        strip = atlas.strips.get(atlas.tiles.names[index])
    if strip and strip.frames and isinstance(strip.frames[0], str):
        drawn = [atlas.crop(atlas.tiles.find(str(name))) for name in strip.frames]
    else:
        size = _frame_size(atlas.crop(index), strip, is_said=bool(strip or face.fps), is_on_grid=atlas.tiles.is_grid)
        drawn, strip = _cut(atlas.crop(index), size, strip or Strip(), face)
    return _timed(drawn, strip, face)


def frames_in(pixels: Array, strip: Strip, name: str) -> Frames:
    """Return the frames of an image that is no tile of an atlas. The strip must state their size."""
    return _timed(*_cut(pixels, strip.frame_size, strip, Face(name)), Face(name))


def _timed(drawn: list[Array], strip: Strip, face: Face) -> Frames:
    _check_count(len(drawn), face)
    if len(drawn) == 1:
        return Frames(drawn, Steps([1], 0, is_rough=False), fades=False)
    room = min(limits.FRAMES, limits.IMAGE_SIDE // drawn[0].shape[1])  # The steps lie side by side.
    return Frames(drawn, steps_of(strip, len(drawn), room, face.fps), strip.fades)


def _frame_size(tile: Array, strip: Strip | None, is_said: bool, is_on_grid: bool) -> tuple[int, int]:
    """Return the size that the strip states, or a square's if the tile is said to be a strip or looks like one."""
    height, width = tile.shape[:2]
    if strip and any(strip.frame_size):
        return min(strip.frame_size[0] or width, width), min(strip.frame_size[1] or height, height)
    side = min(height, width)
    count, rest = divmod(max(height, width), side)
    looks_like_one = count >= _LEAST_SQUARES and not is_on_grid
    return (side, side) if not rest and (is_said or looks_like_one) else (width, height)


def _cut(tile: Array, size: tuple[int, int], strip: Strip, face: Face) -> tuple[list[Array], Strip]:
    """Return the strip's frames, which count row by row, and the strip without those that the tile lacks."""
    across, down = size
    columns = tile.shape[1] // across
    count = columns * (tile.shape[0] // down)
    listed = [(int(number), time) for number, time in zip(strip.frames, strip.times) if 0 <= int(number) < count]
    numbers = [number for number, _ in listed] or range(count)
    _check_count(len(numbers), face)
    frames = [tile[number // columns * down :, number % columns * across :][:down, :across] for number in numbers]
    return frames, strip._replace(times=tuple(time for _, time in listed) or strip.times[:1])


def _check_count(frames: int, face: Face) -> None:
    if frames > limits.FRAMES:
        cause = f"It has {frames:,} frames; the limit is {limits.FRAMES}."
        raise refusal("too-large", f'tile "{face.tile}"', cause, "Leave some out.")


def _mixed(frame: Array, after: Array, share: float) -> Array:
    """Blend the colours. The alpha stays the frame's, so that a cut-out stays one."""
    mixed = frame.copy()
    mixed[..., :3] = np.rint(frame[..., :3] * np.float32(1 - share) + after[..., :3] * np.float32(share))
    return mixed
