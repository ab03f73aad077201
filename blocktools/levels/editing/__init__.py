"""Changing a level, as the brush and the panel do."""
