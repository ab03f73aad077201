"""Pixels, PNG files and textures."""
