"""Maps, and the levels that are built from them. docs/levels.md describes these names."""

from .level import Layer, Level
from .level_reader import read_level
from .level_writer import level_text
from .maps import Map
from .notation import Notation
from .tracks import Track

__all__ = ["Layer", "Level", "Map", "Notation", "Track", "level_text", "read_level"]
