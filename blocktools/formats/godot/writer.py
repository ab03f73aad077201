"""What the table of formats asks of Godot's."""

from .library import library as kit_output
from .scenes import level_scene as level_output

__all__ = ["kit_output", "level_output"]
