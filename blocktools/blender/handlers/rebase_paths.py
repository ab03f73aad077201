"""Keeping our paths right when a .blend is saved in another place."""

from pathlib import Path

import bpy
from bpy.types import PropertyGroup

from ..data.options import quietly
from ..data.paths import absolute, resolved, stored
from ..data.properties import PATHS, Holder, has_settings, level_settings, settings_of
from ..levels.listed import all_levels

_base_while_saving: list[str] = []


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
                image.filepath_raw = str(resolved(image.filepath_raw, base))


def _holders() -> list[Holder]:
    holders: list[Holder] = [*bpy.data.collections, *bpy.data.scenes]
    return [holder for holder in holders if has_settings(holder) and not holder.library]


@quietly()
def _rebase(old_blend: str, new_blend: str) -> None:
    owners: list[tuple[PropertyGroup, str]] = [(settings_of(holder), key) for holder in _holders() for key in PATHS]
    owners += ((level_settings(level), "path") for level in all_levels())
    for owner, key in owners:
        path = getattr(owner, key)
        is_of_posix = path.startswith("/") and not Path(path).is_absolute() and not path.startswith("//")
        if path and not is_of_posix:  # It stays whole for the colleague whose it is.
            setattr(owner, key, stored(resolved(path, old_blend), new_blend))
