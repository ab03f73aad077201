"""Luanti's files: a mod for a kit, and a schematic for a level."""
