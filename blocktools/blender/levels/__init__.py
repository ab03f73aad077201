"""Levels and collision grids in Blender."""

from types import ModuleType

MODULES: tuple[ModuleType, ...] = ()
