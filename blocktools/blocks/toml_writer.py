"""Writing a block set as TOML that people go on to edit."""

from dataclasses import asdict
from typing import Any

from ..files.toml import toml_key, toml_lines
from ..image import images
from ..kit.block import Block, Face
from ..kit.options import changed_options
from .block_set import BlockSet

_ALWAYS_SHOWN = ("tile", "unit", "origin", "filter")  # Also at their defaults, as an invitation to change them.


def encode_block_set(block_set: BlockSet) -> str:
    document = document_of(block_set)
    blocks = document.pop("blocks")
    export = document.pop("export", None)
    if not block_set.atlas.lower().endswith(images.SUFFIXES) and "tile" not in changed_options(block_set.grid):
        del document["tile"]  # A folder or a sheet gives each tile its size.
    width = max(map(len, map(toml_key, blocks)), default=0)
    sections = [
        toml_lines(document),
        export and "[export]\n" + toml_lines(export),
        "[blocks]\n" + toml_lines(blocks, width),
    ]
    return "\n".join(filter(None, sections))


def document_of(block_set: BlockSet) -> dict[str, Any]:
    """Return the tables and values of the block set's file."""
    grid = block_set.grid
    style = block_set.style
    shown = {*_ALWAYS_SHOWN, *changed_options(grid), *changed_options(style)}
    options = {key: value for key, value in (asdict(grid) | asdict(style)).items() if key in shown}
    if grid.tile[0] == grid.tile[1]:
        options["tile"] = grid.tile[0]
    head = {"name": block_set.name, "atlas": block_set.atlas, **options, "export": block_set.export}
    blocks = {block.name: _block(block) for block in block_set.blocks}
    return {key: value for key, value in head.items() if value or key in options} | {"blocks": blocks}


def _block(block: Block) -> Any:
    table: dict[str, Any] = {key: _face(face) for key, face in block.faces.items()}
    options = changed_options(block)
    if block.shape == "boxes":  # Its boxes say so.
        del options["shape"]
        table["boxes"] = block.boxes
    table |= options
    return table["all"] if list(table) == ["all"] and isinstance(table["all"], str) else table


def _face(face: Face) -> Any:
    keys = {key: value for key, value in face._asdict().items() if value and not (key == "tile" and face.frames)}
    return keys if face != Face(face.tile) else face.tile
