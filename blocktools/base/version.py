"""The release that this is. pyproject.toml and blender_manifest.toml have it too."""

VERSION = "0.3.0"
