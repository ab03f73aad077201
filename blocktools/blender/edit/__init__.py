"""Changing the scene: making blocks, and mending pieces."""
