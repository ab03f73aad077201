"""Atlases: tiles by name from a grid, a sprite sheet, a tileset or a folder, and the tiles that are made from them."""
