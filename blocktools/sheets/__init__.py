"""Putting the tiles that a kit shows on a sheet, where they cannot bleed."""
