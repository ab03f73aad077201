"""A block set as plain data."""

from dataclasses import dataclass, field
from typing import Any

from ..kit.block import Block
from ..kit.options import COLOR, LENGTH, Item, OneOf, option
from ..kit.origins import ORIGINS
from ..tiles.grid import Grid

_FILTERS = {"nearest": Item(0, "Square pixels", "Sharp"), "linear": Item(1, "Pixels blend into each other", "Smooth")}


@dataclass(frozen=True)
class Style:
    """What all blocks of a set share."""

    unit: float = option(LENGTH, 1.0, "Unit", "The size of a block, and of the grid that pieces fit")
    origin: str = option(OneOf(ORIGINS), "bottom", "Origin", "Where a block's origin lies")
    filter: str = option(OneOf(_FILTERS), "nearest", "Pixels", "How tiles look from close by")
    color_key: str = option(COLOR, "", "Color Key", "A color of the atlas that marks holes")


@dataclass(frozen=True)
class BlockSet:
    name: str
    blocks: list[Block]
    atlas: str = ""  # As written, relative to the block set's file.
    grid: Grid = field(default_factory=Grid)
    style: Style = field(default_factory=Style)
    export: dict[str, Any] = field(default_factory=dict)  # The `[export]` table, with its values as written.
