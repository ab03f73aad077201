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
    """A face whose tiles are not there gets none, and is named when its block is meshed."""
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
    can_be_strips = not atlas.tiles.is_grid
    faces = {face for block in blocks for face in block.faces.values() if can_be_strips or any(face[3:])}
    return {face._replace(rotate=0, flip="") for face in faces}


def _frames(face: Face, atlas: Atlas) -> tuple[list[Array], float]:
    """Raises LookupError."""
    strip = Strip(_USUAL_FPS, face.frames) if face.frames else atlas.strips.get(face.tile)
    if strip and strip.frames and isinstance(strip.frames[0], str):
        frames = [atlas.crop(atlas.tiles.find(str(name))) for name in strip.frames]
    else:
        index = atlas.tiles.find(face.tile)
        whole, strip = atlas.crop(index), atlas.strips.get(atlas.tiles.names[index])
        count, rest = divmod(max(whole.shape[:2]), min(whole.shape[:2]))
        is_strip = not rest and (strip or face.fps or (count >= _LEAST_SQUARES and not atlas.tiles.is_grid))
        frames = np.split(whole, count, axis=int(whole.shape[1] > whole.shape[0])) if is_strip else [whole]
        frames = [frames[int(number) % len(frames)] for number in strip.frames] if strip and strip.frames else frames
    if len(frames) > limits.FRAMES:
        cause = f"It has {len(frames):,} frames; the limit is {limits.FRAMES}."
        raise refusal("too-large", f'tile "{face.tile}"', cause, "Leave some out.")
    height, width = frames[0].shape[:2]
    return [images.resized(each, width, height) for each in frames], face.fps or (strip.fps if strip else _USUAL_FPS)


def _painted(tile: Array, tint: str, under: Array | None, color_key: str) -> Array:
    """In sRGB, as the games that such tiles come from do it."""
    if not tint and under is None:
        return tile
    top = images.keyed_out(tile, color_key) / 255 * (*(np.array(list(bytes.fromhex(tint[1:] or "ffffff"))) / 255), 1)
    if under is not None:
        height, width = np.maximum(tile.shape[:2], under.shape[:2]).tolist()
        top, below = (
            images.resized(top, width, height),
            images.resized(images.keyed_out(under, color_key), width, height) / 255,
        )
        shown = below[..., 3:] * (1 - top[..., 3:])
        alpha = top[..., 3:] + shown
        top = np.dstack([(top[..., :3] * top[..., 3:] + below[..., :3] * shown) / np.maximum(alpha, 1e-9), alpha])
    return np.asarray(np.rint(top * 255).astype(np.uint8))


def _extended(atlas: Atlas, made: dict[str, tuple[list[Array], float]]) -> Atlas:
    """The frames of an animation lie side by side, so that Blender's viewport can step through them."""
    width = max(atlas.tiles.size[0], *(len(frames) * frames[0].shape[1] for frames, _ in made.values()))
    names, rects, x, y, bottom = list(atlas.tiles.names), [], width, 0, atlas.tiles.size[1]
    for name, (frames, fps) in made.items():
        down, across = frames[0].shape[:2]
        if x + across * len(frames) > width:
            x, y = 0, bottom
        rects += [(x + across * number, y, across, down) for number in range(len(frames))]
        names += (
            [f"{name}\t{len(frames)}\t{fps}", *(f"{name}\t{n}" for n in range(1, len(frames)))]
            if frames[1:]
            else [name]
        )
        x, bottom = x + across * len(frames), max(bottom, y + down)
    image_checks.check_size(width, bottom, "the atlas with its tinted and animated tiles")
    pixels = np.pad(atlas.pixels, ((0, bottom - atlas.tiles.size[1]), (0, width - atlas.tiles.size[0]), (0, 0)))
    for rect, frame in zip(np.array(rects), (frame for frames, _ in made.values() for frame in frames)):
        crop(pixels, rect)[:] = frame
    return replace(
        atlas, tiles=Tiles((width, bottom), np.vstack([atlas.tiles.rects, rects]), names), pixels=pixels, image=None
    )


def _squashed(tiles: Tiles, blocks: Sequence[Block]) -> list[Finding]:
    oblong, names = tiles.rects[:, 2] != tiles.rects[:, 3], []
    for block in blocks if oblong.any() else ():
        with suppress(LookupError):
            if block.shape != "door" and any(oblong[tiles.shown_on(face)] for face in block.faces.values()):
                names.append(block.name)
    cause = f"These blocks squash a tile that is not square: {listing(names)}."
    remedy = 'If it is a strip of frames, give it a rate, as in { tile = "water", fps = 8 }.'
    return [Finding("not-square", names[0], cause, remedy, "warning")] if names else []
