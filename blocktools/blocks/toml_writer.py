"""Writing a block set as TOML that people go on to edit."""

import json
import re
from typing import Any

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
    lines = [f"{key} = {_value(value)}" for key, value in settings.items() if value]
    if block_set.export:
        lines += ["", "[export]", *(f"{_key(key)} = {_value(value)}" for key, value in block_set.export.items())]
    width = max((len(_key(block.name)) for block in block_set.blocks), default=0)
    lines += ["", "[blocks]", *(f"{_key(block.name):{width}} = {_value(_table(block))}" for block in block_set.blocks)]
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


def _key(key: str) -> str:
    return key if re.fullmatch("[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_value(item)}" for key, item in value.items()) + " }"
    # TOML's strings, numbers and arrays are JSON's, but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
