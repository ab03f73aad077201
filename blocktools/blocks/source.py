"""A block set file as a kit."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import owners
from ..base.shown_paths import shown_path
from ..files.paths import path_in
from ..ids.name_checks import repeated_tags
from ..image import images
from ..image.images import Decoder
from ..image.textures import Texture
from ..kit.block import ALPHAS, Block
from ..kit.findings import Finding, InputError, refusal, stop_on_errors
from ..kit.model import Kit, Piece
from ..kit.piece_keys import PieceKey
from ..mesh.geometry import Geometry, concatenate, empty_geometry
from ..mesh.materials import Alpha, Material, TextureMap
from ..settings import read_saved
from ..tiles.atlas import Atlas, described_by, load_atlas
from ..tiles.grid import Grid
from ..tiles.made_tiles import with_made_tiles
from ..tiles.places import CELL, Tiles
from .block_set import BlockSet, Style
from .meshing import Batch, mesh_blocks
from .toml_reader import read_block_set


class Loaded(NamedTuple):
    block_set: BlockSet
    atlas: Atlas  # As it was drawn.
    atlas_path: Path
    with_made_tiles: Atlas
    batches: list[Batch]
    saved: dict[str, Any]  # Fields of Settings.


def load_block_set(path: Path, decode: Decoder, unit: float | None = None) -> Loaded:
    """Read a block set with its atlas. Raise InputError with all that is wrong in it."""
    block_set, findings = read_block_set(path)
    block_set = replace(block_set, style=replace(block_set.style, unit=unit or block_set.style.unit))
    if not block_set.atlas:
        raise InputError(
            findings or [Finding("bad-value", shown_path(path), "atlas is empty.", "Name an image or a folder.")]
        )
    try:
        saved = read_saved(block_set.export, path, findings)
        if not os.path.exists(atlas_path := path_in(path, block_set.atlas)):  # noqa: PTH110 (It may be too long.)
            remedy = "Check the path, which is relative to the block set."
            raise refusal("missing-file", path, f"The atlas {shown_path(atlas_path)} is missing.", remedy)
        if not any(CELL.fullmatch(face.tile) for block in block_set.blocks for face in block.faces.values()):
            atlas_path = described_by(atlas_path, Grid())
        atlas = load_atlas(atlas_path, block_set.grid, decode)
        extended = with_made_tiles(atlas, block_set.blocks, block_set.style.color_key)
        batches = mesh_blocks(block_set.blocks, extended.tiles, block_set.style)
    except InputError as error:
        raise InputError(findings + error.findings) from None
    if findings:
        stop_on_errors(findings + repeated_tags([block_piece(block) for block in block_set.blocks]))
    return Loaded(block_set, atlas, atlas_path, extended, batches, saved)


def read_kit(path: Path, decode: Decoder, unit: float | None = None) -> Kit:
    block_set, _, atlas_path, atlas, batches, saved = load_block_set(path, decode, unit)
    name = block_set.name
    blocks = block_set.blocks
    style = block_set.style
    tiles = atlas.tiles
    pixels = images.keyed_out(atlas.pixels, style.color_key)
    color_map = TextureMap(Texture(name, pixels.view, b"", tiles.rects, tiles.animations), style.filter == "nearest")
    looks = dict.fromkeys([*((alpha, 0.0) for alpha in ALPHAS), *((block.alpha, block.glow) for block in blocks)])
    material_of = {look: index for index, look in enumerate(looks)}
    materials = [material_of[block.alpha, block.glow] for block in blocks]
    pieces, geometry = in_name_order([block_piece(block) for block in blocks], batches, materials)
    posts = [(block.name, block, material) for block, material in zip(blocks, materials) if block.family]
    more, their_geometry = joining_pieces(posts, tiles, style)
    return Kit(
        name=name,
        pieces=pieces + more,
        geometry=concatenate([geometry, their_geometry]) if more else geometry,
        materials=[_material(name, alpha, glow, color_map) for alpha, glow in looks],
        folder=path.parent,
        identities=(path,),
        unit=style.unit,
        origin=style.origin,
        auto_tags=True,
        tile_image=partial(tiles.image_of, pixels=pixels),
        saved={"file_names": "name"} | saved,
        inputs=frozenset((path, atlas_path, *atlas.inputs)),
        findings=atlas.findings,
    )


def joining_pieces(posts: Sequence[tuple[str, Block, int]], tiles: Tiles, style: Style) -> tuple[list[Piece], Geometry]:
    """Return the other pieces of the family that each block brings, such as a fence's corners.

    A block is given with its piece's `source` and its material.
    """
    pieces = []
    blocks = []
    materials = []
    for source, post, material in posts:
        for role, member in post.family.items():
            blocks.append(member)
            key = PieceKey(source, role)
            pieces.append(replace(block_piece(blocks[-1]), source=str(key), made_for=key))
            materials.append(material)
    return in_name_order(pieces, mesh_blocks(blocks, tiles, style), materials)


def in_name_order(pieces: list[Piece], batches: list[Batch], materials: list[int]) -> tuple[list[Piece], Geometry]:
    built = [index for batch in batches for index in batch.blocks]
    order = sorted(range(len(built)), key=lambda position: pieces[built[position]].name)
    geometry = concatenate([_geometry(batch, materials) for batch in batches] or [empty_geometry()])
    return [pieces[built[position]] for position in order], geometry.take(np.array(order, int))


def block_piece(block: Block) -> Piece:
    return Piece(
        block.name,
        block.name,
        block.tag,
        block.place,
        freeform=True,
        properties=block.properties,
        settings=block,
        block=lambda: block,
    )


def material_name(kit_name: str, alpha: Alpha, glow: float) -> str:
    name = kit_name if alpha == "auto" else f"{kit_name}_{alpha}"
    return f"{name}_glow_{glow:g}" if glow else name


def _material(kit_name: str, alpha: Alpha, glow: float, color_map: TextureMap) -> Material:
    name = material_name(kit_name, alpha, glow)
    glowing = color_map if glow else None
    return Material(name, alpha=alpha, emission=(round(glow, 6),) * 3, color_map=color_map, emission_map=glowing)


def _geometry(batch: Batch, materials: list[int]) -> Geometry:
    surface = batch.surface
    starts = batch.surface.polygon_starts.tolist()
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
    own = np.array([materials[index] for index in batch.blocks], np.int32)
    copies = template.take(np.zeros(len(own), int)) if len(own) > 1 else template
    return replace(copies, uvs=batch.uvs.reshape(-1, 2), materials=np.repeat(own, len(fans)))
