"""Blocks to start from, given only tiles."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import starmap

from ..base import limits
from ..ids.lock import Lock
from ..ids.tagging import settle_tags
from ..image import images
from ..kit import naming
from ..kit.block import Block, Face
from ..kit.findings import refusal
from ..kit.shapes import FACES
from ..tiles.atlas import Atlas, visible_tiles
from ..tiles.places import CELL
from ..tiles.tints import wanted_tint
from .source import block_piece

_ROLES = {"side": "side", "sides": "side", "end": "ends", "ends": "ends"} | {face: face for face in FACES}
_ROLE = re.compile(rf"(?i)(.+)[_ -]({'|'.join(_ROLES)})")
_LIQUID = re.compile(r"(^|_)(water|lava)($|_(source|still|flow))")
_MOVING = ("_source_animated", "_animated", "_still")  # After the name of a still tile, the strip to use in its place.


def propose_blocks(atlas: Atlas, color_key: str, place: object, known: Collection[str] = ()) -> list[Block]:
    """Propose a cube for each tile that is not empty. Tiles named like `oak_top` and `oak_side` make one together.

    A block keeps a name that is `known`, to the lock or the list.
    """
    atlas = replace(atlas, pixels=images.keyed_out(atlas.pixels, color_key))
    names = _tiles_to_use(atlas, known)
    if not 0 < len(names) <= limits.BLOCKS:
        cause = f"It has {len(names):,} tiles that are not empty, and a block set has from 1 to {limits.BLOCKS:,}."
        raise refusal("bad-grid", place, cause, "Check the tile size.")
    if atlas.tiles.is_grid:
        return [Block(_name_on_a_grid(name), {"all": Face(name)}) for name in names]

    blocks = {block.name: block for block in starmap(_block, _faces_by_stem(names).items())}
    for block in blocks.values():
        _underlay(block, atlas, names)
        _use_moving_twin(block, blocks)
        block.faces = {key: face._replace(tint=wanted_tint(face.tile, atlas)) for key, face in block.faces.items()}
        if _LIQUID.search(block.name):
            block.collision = "none"
    _drop_shared_prefix(blocks, known)
    return list(blocks.values())


def _name_on_a_grid(tile: str) -> str:
    return f"tile_{tile.replace('-', '_')}" if CELL.fullmatch(tile) else tile


def _tiles_to_use(atlas: Atlas, known: Collection[str]) -> list[str]:
    """Return the names of the tiles that show something. An animation, or a tile's own name, stands for its frames."""
    drawn = set(atlas.tiles.names)
    named = {name: strip for name, strip in atlas.strips.items() if name not in drawn}
    have_names = set(named.values())
    frames = {frame for strip in atlas.strips.values() for frame in strip.frames} | atlas.strips.keys()
    frames -= {name for name, strip in atlas.strips.items() if strip not in have_names}
    shown = visible_tiles(atlas.tiles, atlas.pixels)
    return [name for name in shown if name not in frames or _name_on_a_grid(name) in known] + list(named)


def _faces_by_stem(names: list[str]) -> dict[str, dict[str, Face]]:
    """Group tiles such as `oak_top` and `oak_side`. A tile whose face is taken stands alone."""
    groups: dict[str, dict[str, Face]] = {}
    for name in names:
        found = _ROLE.fullmatch(name)
        stem, role = (found[1], _ROLES[found[2].lower()]) if found else (name, "all")
        faces = groups.setdefault(stem, {})
        if faces.setdefault(role, Face(name)).tile != name:
            groups[name] = {"all": Face(name)}
    return groups


def _use_moving_twin(block: Block, blocks: dict[str, Block]) -> None:
    """Give a block such as `water` the strip of `water_still`."""
    twins = [blocks[block.name + ending] for ending in _MOVING if block.name + ending in blocks]
    if twins and list(block.faces) == ["all"]:
        block.faces = twins[0].faces


def _drop_shared_prefix(blocks: dict[str, Block], known: Collection[str]) -> None:
    prefix = naming.shared_prefix(list(blocks)) or _dropped_before(list(blocks), known)
    for name, block in blocks.items():
        short = name.removeprefix(prefix)
        if name not in known and short not in blocks:
            block.name = short


def _dropped_before(names: list[str], known: Collection[str]) -> str:
    """Return the prefix that the known names have dropped, so that it stays dropped when tiles without it are added."""
    return naming.shared_prefix(
        [name for name in names if name not in known and re.split("[_ -]", name, maxsplit=1)[-1] in known]
    )


def _underlay(block: Block, atlas: Atlas, names: list[str]) -> None:
    """Put dirt under a side that has holes below a solid top, as the grass that hangs over a block's edge has."""

    def is_whole(face: Face | None) -> bool:
        return (
            face is not None
            and face.tile in atlas.tiles.names
            and atlas.crop(atlas.tiles.find(face.tile))[..., 3].min() == 255
        )

    side = block.faces.get("side")
    top = block.face("top")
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
    """Give each block the tag that an export would give it."""
    blocks = list(blocks)
    tags = settle_tags([block_piece(block) for block in blocks], lock)
    return [block if block.tag == tag else replace(block, tag=tag) for block, tag in zip(blocks, tags)]
