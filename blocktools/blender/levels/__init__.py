"""Levels and collision grids in Blender."""
