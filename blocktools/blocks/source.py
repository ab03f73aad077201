"""A block set file as a kit."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..files.paths import path_in
from ..kit import images
from ..kit.arrays import owners
from ..kit.block import ALPHAS, Block
from ..kit.findings import Finding, InputError, refusal, stop_on_errors
from ..kit.geometry import Geometry, concatenate, empty_geometry
from ..kit.images import Decoder
from ..kit.materials import Alpha, Material, Texture, TextureMap
from ..kit.model import Kit, Piece
from ..kit.tagging import repeated_tags
from ..settings import read_saved
from .atlas import CELL, Atlas, described_by, load_atlas
from .block_set import BlockSet, Grid
from .meshing import Batch, mesh_blocks
from .toml_reader import read_block_set


class Loaded(NamedTuple):
    block_set: BlockSet
    atlas: Atlas
    atlas_path: Path
    batches: list[Batch]
    saved: dict[str, Any]  # Fields of Settings.


def load_block_set(path: Path, decode: Decoder) -> Loaded:
    """Raises InputError with all that is wrong in it."""
    block_set, findings = read_block_set(path)
    if not block_set.atlas:
        raise InputError(findings or [Finding("bad-value", str(path), "atlas is empty.", "Name an image or a folder.")])
    try:
        saved = read_saved(block_set.export, path, findings)
        if not (atlas_path := path_in(path, block_set.atlas)).exists():
            remedy = "Check the path, which is relative to the block set."
            raise refusal("missing-file", path, f"The atlas {atlas_path} is missing.", remedy)
        if not any(CELL.fullmatch(face.tile) for block in block_set.blocks for face in block.faces.values()):
            atlas_path = described_by(atlas_path, Grid())
        atlas = load_atlas(atlas_path, block_set.grid, decode)
        batches = mesh_blocks(block_set.blocks, atlas.tiles, block_set.style)
    except InputError as error:
        raise InputError(findings + error.findings) from None
    if findings:
        stop_on_errors(findings + repeated_tags([block_piece(block) for block in block_set.blocks]))
    return Loaded(block_set, atlas, atlas_path, batches, saved)


def read_kit(path: Path, decode: Decoder) -> Kit:
    block_set, atlas, _, batches, saved = load_block_set(path, decode)
    name, blocks, style = block_set.name, block_set.blocks, block_set.style
    pixels = images.keyed_out(atlas.pixels, style.color_key)
    color_map = TextureMap(Texture(name, pixels.view, tiles=atlas.tiles.rects), style.filter == "nearest")
    built = [index for batch in batches for index in batch.blocks]
    order = sorted(range(len(built)), key=lambda position: blocks[built[position]].name)
    geometry = concatenate([_geometry(batch, blocks) for batch in batches] or [empty_geometry()])
    return Kit(
        name=name,
        pieces=[block_piece(blocks[built[position]]) for position in order],
        geometry=geometry.take(np.array(order, int)),
        materials=[Material(material_name(name, alpha), alpha=alpha, color_map=color_map) for alpha in ALPHAS],
        folder=path.parent,
        identities=(path,),
        unit=style.unit,
        origin=style.origin,
        auto_tags=True,
        saved={"file_names": "name"} | saved,
        inputs=frozenset((path, *atlas.inputs)),
        findings=atlas.findings,
    )


def block_piece(block: Block) -> Piece:
    return Piece(block.name, block.name, block.tag, block.place, freeform=True, block=lambda: block)


def material_name(kit_name: str, alpha: Alpha) -> str:
    return kit_name if alpha == "auto" else f"{kit_name}_{alpha}"


def _geometry(batch: Batch, blocks: list[Block]) -> Geometry:
    surface, starts = batch.surface, batch.surface.polygon_starts.tolist()
    fans = [(first, corner, corner + 1) for first, end in pairwise(starts) for corner in range(first + 1, end - 1)]
    template = Geometry(
        points=batch.points,
        normals=surface.normals.astype(np.float32),
        corner_points=surface.corner_points,
        corner_normals=owners(surface.polygon_starts),
        uvs=batch.uvs[0],
        colors=None,
        triangles=np.array(fans, np.int32),
        materials=np.zeros(len(fans), np.int32),
        point_starts=np.array([0, len(batch.points)]),
        normal_starts=np.array([0, len(surface.normals)]),
        corner_starts=np.array([0, starts[-1]]),
        triangle_starts=np.array([0, len(fans)]),
    )
    material_of = {alpha: index for index, alpha in enumerate(ALPHAS)}
    alphas = np.array([material_of[blocks[index].alpha] for index in batch.blocks], np.int32)
    copies = template.take(np.zeros(len(alphas), int))
    return replace(copies, uvs=batch.uvs.reshape(-1, 2), materials=np.repeat(alphas, len(fans)))
