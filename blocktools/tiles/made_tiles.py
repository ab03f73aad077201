"""Tinted, layered and animated tiles. Each is drawn once, below the atlas, and is then a tile like any other."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..image import images
from ..kit import image_checks
from ..kit.block import Block, Face
from ..kit.findings import Finding, listing
from ..sheets.packing import sheet_for
from .atlas import Atlas
from .frames import Frames, frames_of
from .places import Tiles, crop, made_name
from .tints import wanted_tint

_PLACE = "the atlas with its tinted and animated tiles"


class _Made(NamedTuple):
    face: Face
    frames: Frames
    under: Array | None

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.frames.size
        return (
            (width, height) if self.under is None else (max(width, self.under.shape[1]), max(height, len(self.under)))
        )

    @property
    def steps(self) -> int:
        return sum(self.frames.steps.counts)


def with_made_tiles(atlas: Atlas, blocks: Sequence[Block], color_key: str) -> Atlas:
    """Return the atlas with a tile for each face that needs one made.

    A face whose tiles are missing gets none, and is named when its block is meshed.
    """
    made: dict[str, _Made] = {}
    for face in _faces(blocks, atlas):
        with suppress(LookupError):
            frames = frames_of(face, atlas)
            if len(frames.drawn) > 1 or face.tint or face.under or face.tile in atlas.strips:
                made[made_name(face)] = _Made(
                    face, frames, atlas.crop(atlas.tiles.find(face.under)) if face.under else None
                )
    result = _extended(atlas, dict(sorted(made.items())), color_key) if made else atlas
    findings = *_squashed(result.tiles, blocks), *_roughly_timed(made.values()), *_untinted(atlas, blocks)
    return replace(result, findings=(*atlas.findings, *findings))


def _faces(blocks: Sequence[Block], atlas: Atlas) -> Iterable[Face]:
    """Return the faces that may need a tile made, unturned. On a grid, only what says so is a strip."""
    faces: Iterable[Face] = dict.fromkeys(face for block in blocks for face in block.faces.values())
    if atlas.tiles.is_grid:
        faces = [face for face in faces if face.is_dressed or face.tile in atlas.strips]
    return dict.fromkeys(face._replace(rotate=0, flip="") for face in faces)


def painted(tile: Array, tint: str, under: Array | None, color_key: str) -> Array:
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


def _extended(atlas: Atlas, made: dict[str, _Made], color_key: str) -> Atlas:
    """Add the made tiles below the atlas. An animation's frames lie side by side, for the viewport to step through."""
    old_width, old_height = atlas.tiles.size
    width = max(old_width, *(each.steps * each.size[0] for each in made.values()))
    names = list(atlas.tiles.names)
    rects = []
    x, y = width, 0  # As if a row were full, so that the first tile starts a new one.
    height = old_height
    for name, each in made.items():
        across, down = each.size
        if x + across * each.steps > width:
            x, y = 0, height
        rects += [(x + across * number, y, across, down) for number in range(each.steps)]
        names += _frame_names(name, each.steps, each.frames.steps.fps)
        x += across * each.steps
        height = max(height, y + down)
        image_checks.check_size(width, height, _PLACE)
    sheet_for(np.array([each.size for each in made.values() for _ in each.frames.drawn]), _PLACE)

    pixels = np.pad(atlas.pixels, ((0, height - old_height), (0, width - old_width), (0, 0)))
    steps = ((each, frame) for each in made.values() for frame in each.frames.each_step())
    for rect, (each, frame) in zip(np.array(rects), steps):
        crop(pixels, rect)[:] = painted(frame, each.face.tint, each.under, color_key)
    tiles = Tiles((width, height), np.vstack([atlas.tiles.rects, rects]), names)
    return replace(atlas, tiles=tiles, pixels=pixels, image=None)


def _frame_names(name: str, count: int, fps: float) -> list[str]:
    """Return the names of a made tile's frames, as places.py describes them."""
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


def _roughly_timed(made: Iterable[_Made]) -> list[Finding]:
    names = sorted({each.face.tile for each in made if each.frames.steps.is_rough})
    cause = f"The frames of these tiles differ so much in length that the short ones last longer: {listing(names)}."
    return [Finding("rough-timing", names[0], cause, "Shorten the longest frames.", "warning")] if names else []


def _untinted(atlas: Atlas, blocks: Sequence[Block]) -> list[Finding]:
    tiles = (
        () if atlas.tiles.is_grid else {face.tile for block in blocks for face in block.faces.values() if not face.tint}
    )
    grey = {tile: tint for tile in sorted(tiles) if (tint := wanted_tint(tile, atlas))}
    if not grey:
        return []
    tile, tint = next(iter(grey.items()))
    cause = f"These tiles are grey, as those are that a game colours: {listing(list(grey))}."
    return [Finding("no-tint", tile, cause, f'Give each a tint, as in {{ tile = "{tile}", tint = "{tint}" }}.', "note")]
