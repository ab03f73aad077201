"""Blocks to start from, given only tiles."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ..kit import images, limits
from ..kit.block import Block, Face
from ..kit.findings import refusal
from ..kit.ids import Lock
from ..kit.shapes import FACES
from ..kit.tagging import settle_tags
from .atlas import Atlas, visible_tiles
from .source import block_piece

_ROLES = {"side": "side", "sides": "side", "end": "ends", "ends": "ends"} | {face: face for face in FACES}
_ROLE = re.compile(rf"(?i)(.+)[_ -]({'|'.join(_ROLES)})")


def propose_blocks(atlas: Atlas, color_key: str, place: object) -> list[Block]:
    """A cube for each tile that is not empty. Tiles named like `oak_top` and `oak_side` make one."""
    names = visible_tiles(atlas.tiles, images.keyed_out(atlas.pixels, color_key))
    if not 0 < len(names) <= limits.BLOCKS:
        cause = f"It has {len(names):,} tiles that are not empty, and a block set has from 1 to {limits.BLOCKS:,}."
        raise refusal("bad-grid", place, cause, "Check the tile size.")
    if atlas.tiles.is_grid:
        return [Block(f"tile_{name.replace('-', '_')}", {"all": Face(name)}) for name in names]
    groups: dict[str, dict[str, Face]] = {}
    for name in names:
        stem, role = (found[1], _ROLES[found[2].lower()]) if (found := _ROLE.fullmatch(name)) else (name, "all")
        if groups.setdefault(stem, {}).setdefault(role, Face(name)).tile != name:
            groups[name] = {"all": Face(name)}
    return [_block(stem, faces) for stem, faces in groups.items()]


def _block(stem: str, faces: dict[str, Face]) -> Block:
    if len(faces) == 1:
        (face,) = faces.values()
        return Block(face.tile, {"all": face})
    if "top" in faces and not faces.keys() & {"bottom", "ends"}:
        faces = {"ends" if key == "top" else key: face for key, face in faces.items()}
    block = Block(stem, faces)
    if not all(map(block.face, FACES)):
        faces["all"] = faces.get("side") or next(iter(faces.values()))
    return block


def with_tags(blocks: Iterable[Block], lock: Lock) -> list[Block]:
    """The blocks, each with the tag that an export would give it."""
    blocks = list(blocks)
    tags = settle_tags([block_piece(block) for block in blocks], lock)
    return [block if block.tag == tag else replace(block, tag=tag) for block, tag in zip(blocks, tags)]
