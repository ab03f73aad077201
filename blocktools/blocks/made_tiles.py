"""Tinted, layered and animated tiles. Each is drawn once, below the atlas, and is then a tile like any other."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..base import limits
from ..base.arrays import Array
from ..image import images
from ..kit import image_checks
from ..kit.block import Block, Face
from ..kit.findings import Finding, listing, refusal
from .atlas import Atlas
from .strips import Strip
from .tiles import Tiles, crop, made_name

_USUAL_FPS = 8
_LEAST_SQUARES = 4  # That make a tile a strip, where nothing else says so.


def with_made_tiles(atlas: Atlas, blocks: Sequence[Block], color_key: str) -> Atlas:
    """Return the atlas with a tile for each face that needs one made.

    A face whose tiles are missing gets none, and is named when its block is meshed.
    """
    made: dict[str, tuple[list[Array], float]] = {}
    for face in _faces(blocks, atlas):
        with suppress(LookupError):
            frames, fps = _frames(face, atlas)
            if len(frames) > 1 or face.tint or face.under or face.tile in atlas.strips:
                under = atlas.crop(atlas.tiles.find(face.under)) if face.under else None
                made[made_name(face)] = [_painted(each, face.tint, under, color_key) for each in frames], fps
    result = _extended(atlas, dict(sorted(made.items()))) if made else atlas
    return replace(result, findings=(*atlas.findings, *_squashed(result.tiles, blocks)))


def _faces(blocks: Sequence[Block], atlas: Atlas) -> Iterable[Face]:
    """Return the faces that may need a tile made, unturned. On a grid, no tile is a strip unless its face says so."""
    faces = {face for block in blocks for face in block.faces.values()}
    if atlas.tiles.is_grid:
        faces = {face for face in faces if face.is_dressed}
    return {face._replace(rotate=0, flip="") for face in faces}


def _frames(face: Face, atlas: Atlas) -> tuple[list[Array], float]:
    """Return the face's frames, all of one size, and their rate. Raise LookupError if a tile is missing."""
    strip = Strip(_USUAL_FPS, face.frames) if face.frames else atlas.strips.get(face.tile)
    if strip and strip.frames and isinstance(strip.frames[0], str):
        frames = [atlas.crop(atlas.tiles.find(str(name))) for name in strip.frames]
    else:
        index = atlas.tiles.find(face.tile)
        strip = atlas.strips.get(atlas.tiles.names[index])
        frames = _squares_of(atlas.crop(index), is_said=bool(strip or face.fps), is_on_grid=atlas.tiles.is_grid)
        if strip and strip.frames:
            frames = [frames[int(number) % len(frames)] for number in strip.frames]
    if len(frames) > limits.FRAMES:
        cause = f"It has {len(frames):,} frames; the limit is {limits.FRAMES}."
        raise refusal("too-large", f'tile "{face.tile}"', cause, "Leave some out.")
    height, width = frames[0].shape[:2]
    return [images.resized(each, width, height) for each in frames], face.fps or (strip.fps if strip else _USUAL_FPS)


def _squares_of(tile: Array, is_said: bool, is_on_grid: bool) -> list[Array]:
    """Cut a tile into its squares if it is said to be a strip, or looks like one. Else return it whole."""
    height, width = tile.shape[:2]
    count, rest = divmod(max(height, width), min(height, width))
    looks_like_one = count >= _LEAST_SQUARES and not is_on_grid
    if rest or not (is_said or looks_like_one):
        return [tile]
    return np.split(tile, count, axis=int(width > height))


def _painted(tile: Array, tint: str, under: Array | None, color_key: str) -> Array:
    """Tint the tile and lay it over another. This is done in sRGB, as in the games that such tiles come from."""
    if not tint and under is None:
        return tile
    factor = np.array([*bytes.fromhex(tint[1:] or "ffffff"), 255]) / 255
    top = images.keyed_out(tile, color_key) / 255 * factor
    if under is not None:
        height, width = np.maximum(tile.shape[:2], under.shape[:2]).tolist()
        top = images.resized(top, width, height)
        below = images.resized(images.keyed_out(under, color_key), width, height) / 255
        showing_through = below[..., 3:] * (1 - top[..., 3:])
        alpha = top[..., 3:] + showing_through
        color = (top[..., :3] * top[..., 3:] + below[..., :3] * showing_through) / np.maximum(alpha, 1e-9)
        top = np.dstack([color, alpha])
    return np.asarray(np.rint(top * 255).astype(np.uint8))


def _extended(atlas: Atlas, made: dict[str, tuple[list[Array], float]]) -> Atlas:
    """Add the made tiles below the atlas. An animation's frames lie side by side, for the viewport to step through."""
    old_width, old_height = atlas.tiles.size
    width = max(old_width, *(len(frames) * frames[0].shape[1] for frames, _ in made.values()))
    names = list(atlas.tiles.names)
    rects = []
    x, y = width, 0  # As if a row were full, so that the first tile starts a new one.
    height = old_height
    for name, (frames, fps) in made.items():
        down, across = frames[0].shape[:2]
        if x + across * len(frames) > width:
            x, y = 0, height
        rects += [(x + across * number, y, across, down) for number in range(len(frames))]
        names += _frame_names(name, len(frames), fps)
        x += across * len(frames)
        height = max(height, y + down)

    image_checks.check_size(width, height, "the atlas with its tinted and animated tiles")
    pixels = np.pad(atlas.pixels, ((0, height - old_height), (0, width - old_width), (0, 0)))
    for rect, frame in zip(np.array(rects), (frame for frames, _ in made.values() for frame in frames)):
        crop(pixels, rect)[:] = frame
    tiles = Tiles((width, height), np.vstack([atlas.tiles.rects, rects]), names)
    return replace(atlas, tiles=tiles, pixels=pixels, image=None)


def _frame_names(name: str, count: int, fps: float) -> list[str]:
    """Return the names of a made tile's frames, as tiles.py describes them."""
    if count == 1:
        return [name]
    return [f"{name}\t{count}\t{fps}", *(f"{name}\t{number}" for number in range(1, count))]


def _squashed(tiles: Tiles, blocks: Sequence[Block]) -> list[Finding]:
    """Warn of the blocks that show a tile which is not square."""
    is_oblong = tiles.rects[:, 2] != tiles.rects[:, 3]
    if not is_oblong.any():
        return []
    names = []
    for block in blocks:
        with suppress(LookupError):
            if block.shape != "door" and any(is_oblong[tiles.shown_on(face)] for face in block.faces.values()):
                names.append(block.name)
    cause = f"These blocks squash a tile that is not square: {listing(names)}."
    remedy = 'If it is a strip of frames, give it a rate, as in { tile = "water", fps = 8 }.'
    return [Finding("not-square", names[0], cause, remedy, "warning")] if names else []
