"""From blocks to polygons with UVs on the atlas, a whole shape's worth at a time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..kit.block import FALLBACKS, Block, Face
from ..kit.findings import Finding, listing, stop_on_errors
from ..kit.origins import ORIGINS
from ..kit.shapes import FACES, Surface, surface
from ..tiles.places import Tiles
from .block_set import Style


@dataclass(frozen=True)
class Batch:
    """The blocks of one shape."""

    blocks: list[int]
    surface: Surface
    points: Array  # (N, 3) float32, scaled and moved to the origin
    uvs: Array  # (blocks, C, 2) float32


def mesh_blocks(blocks: Sequence[Block], tiles: Tiles, style: Style) -> list[Batch]:
    """Return a batch for each shape. Raise InputError for tiles that are not there, and faces without one."""
    by_shape = defaultdict(list)
    for index, block in enumerate(blocks):
        by_shape[block.shape, block.boxes].append(index)
    findings: list[Finding] = []
    batches = []
    for key, members in by_shape.items():
        shape = surface(*key)
        faces = shape.faces
        choices = np.zeros((len(members), len(FACES), 3), np.int64)
        columns = [FACES.index(face) for face in faces]
        choices[:, columns] = [_choices(blocks[i], faces, tiles, findings) for i in members]
        points = ((shape.points - ORIGINS[style.origin].in_cell) * style.unit).astype(np.float32)
        spots = shape.corner_spots
        chosen = choices[:, shape.corner_faces]
        if key[0] == "door":  # A tall tile is the whole door.
            width, height = np.moveaxis(tiles.rects[chosen[..., 0], 2:], -1, 0)
            halved = (spots + np.outer(shape.corner_faces == FACES.index("top"), (0, 1))) / (1, 2)
            spots = np.where((height > 1.5 * width)[..., None], halved, spots)
        uvs = tile_uvs(spots, chosen, tiles)
        batches.append(Batch(members, shape, points, uvs))
    stop_on_errors(findings)
    return batches


def choice(face: Face, tiles: Tiles) -> tuple[int, int, int]:
    """Return what a face shows as numbers: the tile's index, its quarter turns, and its flips as two bits."""
    return tiles.shown_on(face), face.rotate // 90, ("x" in face.flip) + 2 * ("y" in face.flip)


def tile_uvs(spots: Array, choices: Array, tiles: Tiles) -> Array:
    """Return the (..., 2) UVs of spots on a tile, given a `choice` for each."""
    tile, turns, flips = np.moveaxis(choices, -1, 0)
    s, t = spots[..., 0], spots[..., 1]
    s, t = np.choose(turns, (s, 1 - t, 1 - s, t)), np.choose(turns, (t, s, 1 - t, 1 - s))
    s = np.where(flips & 1, 1 - s, s)
    t = np.where(flips & 2, 1 - t, t)
    left, top, width, height = np.moveaxis(tiles.rects[tile], -1, 0)
    uvs = (left + s * width) / tiles.size[0], 1 - (top + (1 - t) * height) / tiles.size[1]
    return np.stack(uvs, axis=-1).astype(np.float32)


def _choices(block: Block, faces: list[str], tiles: Tiles, findings: list[Finding]) -> list[tuple[int, int, int]]:
    """Return the `choice` for each of those faces of the block, and add a finding for each that has no tile."""
    chosen = {}
    for key, face in block.faces.items():
        try:
            chosen[key] = choice(face, tiles) if face.tile else (0, 0, 0)  # The reader has named an empty one.
        except LookupError as error:
            chosen[key] = (0, 0, 0)
            findings.append(Finding("unknown-tile", block.place or block.name, *error.args))
    result = []
    missing = []
    for name in faces:
        own, group, everything = FALLBACKS[name]
        found = chosen.get(own) or chosen.get(group) or chosen.get(everything)
        result.append(found or (0, 0, 0))
        if not found:
            missing.append(name)
    if missing:
        remedy = f'Give a tile to "{missing[0]}", "{FALLBACKS[missing[0]][1]}" or "all".'
        findings.append(Finding("missing-face", block.place or block.name, f"No tile for: {listing(missing)}.", remedy))
    return result
