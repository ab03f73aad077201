"""A block set file as a kit."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ..files.paths import path_in
from ..kit import images
from ..kit.alpha import MODES
from ..kit.arrays import owners
from ..kit.findings import Finding, InputError, stop_on_errors
from ..kit.geometry import Geometry, concatenate, empty_geometry
from ..kit.images import Decoder
from ..kit.materials import Alpha, Map, Material, Texture
from ..kit.model import Kit, Piece
from ..settings import parse_saved
from .atlas import Atlas, load_atlas
from .blockset import Block, BlockSet
from .meshing import Batch, mesh_blocks
from .toml_reader import read_block_set

ALPHAS: tuple[Alpha, ...] = ("auto", *MODES)


def load_block_set(path: Path, decode: Decoder) -> tuple[BlockSet, Atlas, list[Batch], dict[str, Any]]:
    """The set, its atlas, its meshes and its saved settings. Raises InputError with all that is wrong in them."""
    block_set, findings = read_block_set(path)
    saved = {}
    try:
        saved = parse_saved(block_set.export, path, f"{path}: [export]")
    except InputError as error:
        findings += error.findings
    if not block_set.atlas:
        raise InputError(findings or [Finding("bad-value", str(path), "atlas is empty.", "Name an image or a folder.")])
    try:
        atlas_path = path_in(path, block_set.atlas)
        if not atlas_path.exists():
            remedy = "Check the path, which is relative to the block set."
            raise InputError([Finding("missing-file", str(path), f"The atlas {atlas_path} is missing.", remedy)])
        atlas = load_atlas(atlas_path, block_set.grid, decode)
        batches = mesh_blocks(block_set.blocks, atlas.tiles, block_set.unit, block_set.origin)
    except InputError as error:
        raise InputError(findings + error.findings) from None
    if findings:
        findings += repeated_tags(block_set.blocks)
    stop_on_errors(findings)
    return block_set, atlas, batches, saved


def repeated_tags(blocks: list[Block]) -> list[Finding]:
    holders: dict[str, Block] = {}
    return [
        Finding(
            "repeated-tag", block.place, f'The tag {block.tag} is also that of "{first.name}".', "Give it another tag."
        )
        for block in blocks
        if block.tag and (first := holders.setdefault(block.tag, block)) is not block
    ]


def read_kit(path: Path, decode: Decoder) -> Kit:
    block_set, atlas, batches, saved = load_block_set(path, decode)
    blocks = block_set.blocks
    pixels = images.keyed_out(atlas.pixels, block_set.color_key) if block_set.color_key else atlas.pixels
    color_map = Map(Texture(block_set.name, pixels.view, tiles=atlas.tiles.rects), block_set.filter == "nearest")
    materials = [Material(material_name(block_set.name, alpha), alpha=alpha, color_map=color_map) for alpha in ALPHAS]
    built = [index for batch in batches for index in batch.blocks]
    order = sorted(range(len(built)), key=lambda position: blocks[built[position]].name)
    geometry = concatenate([_geometry(batch, blocks) for batch in batches] or [empty_geometry()])
    return Kit(
        block_set.name,
        [block_piece(blocks[built[position]]) for position in order],
        geometry.take(np.array(order, int)),
        materials,
        path.parent,
        block_set.unit,
        origin=block_set.origin,
        auto_tags=True,
        saved={"file_names": "name"} | saved,
        inputs=frozenset((path, *atlas.inputs)),
    )


def block_piece(block: Block) -> Piece:
    return Piece(block.name, block.name, block.tag, block.place, freeform=True)


def material_name(kit_name: str, alpha: Alpha) -> str:
    return kit_name if alpha == "auto" else f"{kit_name}_{alpha}"


def _geometry(batch: Batch, blocks: list[Block]) -> Geometry:
    surface, starts = batch.surface, batch.surface.polygon_starts.tolist()
    fans = [(first, corner, corner + 1) for first, end in pairwise(starts) for corner in range(first + 1, end - 1)]
    sizes = len(batch.points), len(surface.normals), starts[-1], len(fans)
    template = Geometry(
        *(batch.points, surface.normals.astype(np.float32), surface.corner_points, owners(surface.polygon_starts)),
        *(batch.uvs[0], None, np.array(fans, np.int32), np.zeros(len(fans), np.int32)),
        *(np.array([0, size]) for size in sizes),
    )
    alphas = np.array([ALPHAS.index(blocks[index].alpha) for index in batch.blocks], np.int32)
    copies = template.take(np.zeros(len(alphas), int))
    return replace(copies, uvs=batch.uvs.reshape(-1, 2), materials=np.repeat(alphas, len(fans)))
