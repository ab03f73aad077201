"""A clip as a level of its own: to keep it as text, and to lay it out for a picture."""

from pathlib import Path

import numpy as np

from ...base.arrays import Array
from ..text.level import Layer, Level
from ..text.level_reader import parse_level
from ..text.maps import Map
from ..text.palette import Palette
from .clips import Clip
from .drawing import Drawing
from .storeys import NOTATION


def as_level(clip: Clip, like: Drawing, name: str = "stamp") -> Level:
    """Return a level with cells as that drawing's, whose first cell is the clip's at the back left and the bottom."""
    level = Level(name, [Layer(Map.empty(1, 1, NOTATION))], cell_size=like.level.cell_size, origin=like.level.origin)
    drawing = Drawing(level, like.size[0], like.origin)
    drawing.forms = like.forms
    drawing.paste(clip.moved(-first_cell(clip)))
    drawing.tidy()
    return level


def first_cell(clip: Clip) -> Array:
    low, high = clip.bounds
    return np.array([low[0], high[1], low[2]])


def read_stamp(text: str, palette: Palette) -> Level:
    """It may raise InputError, as for a piece that the kit has lost."""
    return parse_level(text, Path("stamp.toml"), palette)
