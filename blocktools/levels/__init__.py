"""Maps, and the levels that are built from them. docs/levels.md describes these names."""

from .text.level import Layer, Level
from .text.level_reader import read_level
from .text.level_writer import level_text
from .text.maps import Map
from .text.notation import Notation
from .text.props import Prop
from .text.tracks import Track

__all__ = ["Layer", "Level", "Map", "Notation", "Prop", "Track", "level_text", "read_level"]
