"""Writing a block set as TOML that people go on to edit."""

from typing import Any

from ..files.toml_values import toml_key, toml_value
from .blockset import Block, BlockSet, Face


def encode_block_set(block_set: BlockSet) -> str:
    grid = block_set.grid
    settings = {
        "name": block_set.name,
        "atlas": block_set.atlas,
        "tile": grid.tile[0] if grid.tile[0] == grid.tile[1] else grid.tile,
        "margin": grid.margin,
        "spacing": grid.spacing,
        "unit": block_set.unit,
        "origin": block_set.origin,
        "filter": block_set.filter,
        "color_key": block_set.color_key,
    }
    lines = [f"{key} = {toml_value(value)}" for key, value in settings.items() if value]
    if block_set.export:
        lines += [
            "",
            "[export]",
            *(f"{toml_key(key)} = {toml_value(value)}" for key, value in block_set.export.items()),
        ]
    width = max((len(toml_key(block.name)) for block in block_set.blocks), default=0)
    lines += [
        "",
        "[blocks]",
        *(f"{toml_key(block.name):{width}} = {toml_value(_table(block))}" for block in block_set.blocks),
    ]
    return "\n".join(lines) + "\n"


def _table(block: Block) -> Any:
    table: dict[str, Any] = {key: _face(face) for key, face in block.faces.items()}
    if block.boxes:
        table["boxes"] = block.boxes
    elif block.shape != "cube":
        table["shape"] = block.shape
    if block.alpha != "auto":
        table["alpha"] = block.alpha
    if block.tag:
        table["tag"] = block.tag
    return table["all"] if list(table) == ["all"] and isinstance(table["all"], str) else table


def _face(face: Face) -> Any:
    return {key: value for key, value in face._asdict().items() if value} if face.rotate or face.flip else face.tile
