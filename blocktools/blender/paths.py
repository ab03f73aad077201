"""Paths in a .blend. They are kept relative, so that its folder can move."""

import os
from pathlib import Path

import bpy
from bpy.types import Library

from ..files.paths import is_foreign, written_path
from .properties import PATHS, Holder, has_settings, settings_of

_base_while_saving: list[str] = []


def blend_folder() -> Path | None:
    return Path(bpy.data.filepath).parent if bpy.data.filepath else None


def absolute(stored: str, library: Library | None = None) -> Path:
    return _resolved(stored, str(absolute(library.filepath)) if library else bpy.data.filepath)


def stored(path: Path, blend: str | None = None) -> str:
    """Relative where the path is near the .blend, and so likely to move with it."""
    blend = bpy.data.filepath if blend is None else blend
    path = _resolved(str(path), "")
    if blend and path.is_relative_to(Path(blend).parent.parent):
        return "//" + written_path(path, Path(blend).parent)
    return str(path)


def before_saving(target: str) -> None:
    """Blender rebases the paths of images on Save As, but not ours, and makes none relative on the first save."""
    for holder in _holders():
        image = settings_of(holder).image
        if image and not image.packed_file and not bpy.data.filepath:
            image.filepath_raw = stored(absolute(image.filepath_raw), target)
    _rebase(bpy.data.filepath, target)
    _base_while_saving[:] = [target]


def after_saving(_: str, __: object = None) -> None:
    """Save Copy, or a save that fails, leaves the open file where it was."""
    if _base_while_saving and (base := _base_while_saving.pop()) != bpy.data.filepath:
        _rebase(base, bpy.data.filepath)
        for holder in _holders():
            image = settings_of(holder).image
            if image and not image.packed_file and not bpy.data.filepath:
                image.filepath_raw = str(_resolved(image.filepath_raw, base))


def _holders() -> list[Holder]:
    holders: list[Holder] = [*bpy.data.collections, *bpy.data.scenes]
    return [holder for holder in holders if has_settings(holder) and not holder.library]


def _resolved(path: str, blend: str) -> Path:
    r"""`//art` is relative to the .blend, and `\\nas\art` is a share: the two differ only in their slashes."""
    if path.startswith("//"):
        path = str(Path(blend).parent / path[2:].replace("\\", "/"))
    elif is_foreign(path):
        return Path(path)
    return Path(os.path.abspath(path.replace("\\", "/")))  # noqa: PTH100


def _rebase(old_blend: str, new_blend: str) -> None:
    for settings in map(settings_of, _holders()):
        for key in PATHS:
            path = getattr(settings, key)
            is_of_posix = path.startswith("/") and not Path(path).is_absolute() and not path.startswith("//")
            if path and not is_of_posix:  # It stays whole for the colleague whose it is.
                setattr(settings, key, stored(_resolved(path, old_blend), new_blend))
