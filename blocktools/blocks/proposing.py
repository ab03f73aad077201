"""Blocks to start from, given only tiles."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from ..base import limits
from ..ids.lock import Lock
from ..ids.tagging import settle_tags
from ..image import images
from ..kit import naming
from ..kit.block import Block, Face
from ..kit.findings import refusal
from ..kit.shapes import FACES
from .atlas import Atlas, visible_tiles
from .source import block_piece

_ROLES = {"side": "side", "sides": "side", "end": "ends", "ends": "ends"} | {face: face for face in FACES}
_ROLE = re.compile(rf"(?i)(.+)[_ -]({'|'.join(_ROLES)})")
_MOVING = ("_source_animated", "_animated", "_still")  # After the name of a still tile, the strip to use in its place.


def propose_blocks(atlas: Atlas, color_key: str, place: object, known: Collection[str] = ()) -> list[Block]:
    """A cube for each tile that is not empty. Tiles named like `oak_top` and `oak_side` make one.

    A block keeps a name that is `known`, to the lock or the list.
    """
    atlas = replace(atlas, pixels=images.keyed_out(atlas.pixels, color_key))
    frames = {frame for strip in atlas.strips.values() for frame in strip.frames}
    tags = [name for name in atlas.strips if name not in atlas.tiles.names]
    names = [name for name in visible_tiles(atlas.tiles, atlas.pixels) if name not in frames or name in known] + tags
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
    blocks = {block.name: block for block in (_block(stem, faces) for stem, faces in groups.items())}
    for block in blocks.values():
        _underlay(block, atlas, names)
        moving = next(filter(blocks.__contains__, (block.name + ending for ending in _MOVING)), None)
        if moving and list(block.faces) == ["all"]:
            block.faces = blocks[moving].faces
        if re.search(r"(^|_)(water|lava)($|_(source|still|flow))", block.name):
            block.collision = "none"
    prefix = naming.shared_prefix(list(blocks)) or _dropped_before(list(blocks), known)
    for name, block in blocks.items():
        short = name.removeprefix(prefix)
        block.name = name if name in known or short in blocks else short
    return list(blocks.values())


def _dropped_before(names: list[str], known: Collection[str]) -> str:
    """The prefix stays dropped when tiles without it are added."""
    return naming.shared_prefix(
        [name for name in names if name not in known and re.split("[_ -]", name, maxsplit=1)[-1] in known]
    )


def _underlay(block: Block, atlas: Atlas, names: list[str]) -> None:
    """A side with holes under a solid top is an overlay, as the grass that hangs over dirt is."""

    def is_whole(face: Face | None) -> bool:
        return (
            face is not None
            and face.tile in atlas.tiles.names
            and atlas.crop(atlas.tiles.find(face.tile))[..., 3].min() == 255
        )

    side, top = block.faces.get("side"), block.face("top")
    if side and top and is_whole(top) and not is_whole(side):
        soil = min((name for name in names if re.search(r"(^|[_ -])dirt$", name)), key=len, default=top.tile)
        bottom = block.faces.get("bottom", Face(soil))
        block.faces = {"side": side._replace(under=bottom.tile), "top": top, "bottom": bottom}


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
