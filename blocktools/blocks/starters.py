"""The block sets that come with blocktools."""

from pathlib import Path

_FOLDER = Path(__file__).parent.parent / "sample"

SAMPLE = _FOLDER / "meadow.toml"
PRESETS = {"terrain": _FOLDER / "terrain.toml"}
TERRAIN_COLUMNS = 24
