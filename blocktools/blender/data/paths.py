"""Paths in a .blend. They are kept relative, so that its folder can move."""

import os
from pathlib import Path

import bpy
from bpy.types import Library

from ...files.paths import is_foreign, written_path


def blend_folder() -> Path | None:
    return Path(bpy.data.filepath).parent if bpy.data.filepath else None


def absolute(stored: str, library: Library | None = None) -> Path:
    return resolved(stored, str(absolute(library.filepath)) if library else bpy.data.filepath)


def stored(path: Path, blend: str | None = None) -> str:
    """Return the path as a .blend stores it: relative if it is near the .blend, and so likely to move with it."""
    blend = bpy.data.filepath if blend is None else blend
    path = resolved(str(path), "")
    if blend and path.is_relative_to(Path(blend).parent.parent):
        return "//" + written_path(path, Path(blend).parent)
    return str(path)


def resolved(path: str, blend: str) -> Path:
    r"""Return the whole path. `//art` is relative to the .blend, and `\\nas\art`, with other slashes, is a share."""
    if path.startswith("//"):
        path = str(Path(blend).parent / path[2:].replace("\\", "/"))
    elif is_foreign(path):
        return Path(path)
    return Path(os.path.abspath(path.replace("\\", "/")))  # noqa: PTH100
