"""Keeping our paths right when a .blend is saved in another place."""

from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Image, PropertyGroup

from ..data.options import quietly
from ..data.paths import absolute, resolved, stored
from ..data.properties import PATHS, Holder, has_settings, level_settings, settings_of
from ..levels.listed import all_levels


class _Place(NamedTuple):
    """A property that holds a path."""

    data_block: int  # Its `session_uid`.
    key: str


class _Saving(NamedTuple):
    target: str
    moved_before: dict[_Place, dict[str, str]]


_saving: list[_Saving] = []  # While a save is under way.
# Earlier undo steps hold each path as it was before Save As. This has what each such path has become.
_moved: dict[_Place, dict[str, str]] = {}


def before_saving(target: str) -> None:
    """Rebase our paths to the target. Blender does that only for images, and makes none relative on the first save."""
    if not bpy.data.filepath:
        for image in _atlases():
            image.filepath_raw = stored(absolute(image.filepath_raw), target)
    _saving[:] = [_Saving(target, dict(_moved))]
    _rebase(bpy.data.filepath, target)


def after_saving(_: str, __: object = None) -> None:
    """Rebase the paths back after Save Copy or a failed save, which leave the open file where it was."""
    if not _saving:
        return
    base, moved_before = _saving.pop()
    if base == bpy.data.filepath:
        return
    _rebase(base, bpy.data.filepath)
    _moved.clear()
    _moved.update(moved_before)
    if not bpy.data.filepath:
        for image in _atlases():
            image.filepath_raw = str(resolved(image.filepath_raw, base))


@quietly()
def after_undo() -> None:
    """Rebase the paths that Undo has brought back from before a Save As."""
    if _moved:
        for place, owner in _paths():
            if new := _moved.get(place, {}).get(getattr(owner, place.key)):
                setattr(owner, place.key, new)


def _holders() -> list[Holder]:
    holders: list[Holder] = [*bpy.data.collections, *bpy.data.scenes]
    return [holder for holder in holders if has_settings(holder) and not holder.library]


def _atlases() -> list[Image]:
    images = (settings_of(holder).image for holder in _holders())
    return [image for image in images if image and not image.packed_file]


def _paths() -> list[tuple[_Place, PropertyGroup | Image]]:
    """Return each place with the owner of its property."""
    paths: list[tuple[_Place, PropertyGroup | Image]] = []
    paths += ((_Place(holder.session_uid, key), settings_of(holder)) for holder in _holders() for key in PATHS)
    paths += ((_Place(level.session_uid, "path"), level_settings(level)) for level in all_levels())
    paths += ((_Place(image.session_uid, "filepath_raw"), image) for image in _atlases())
    return paths


@quietly()
def _rebase(old_blend: str, new_blend: str) -> None:
    for place, owner in _paths():
        old = getattr(owner, place.key)
        is_of_posix = old.startswith("/") and not Path(old).is_absolute() and not old.startswith("//")
        if not old or is_of_posix:  # It stays whole for the colleague whose it is.
            continue
        new = stored(resolved(old, old_blend), new_blend)
        if not isinstance(owner, Image):
            setattr(owner, place.key, new)
        if new != old and old_blend:
            _moved[place] = {earlier: new for earlier in (*_earlier_forms(place, old), old) if earlier != new}


def _earlier_forms(place: _Place, path: str) -> list[str]:
    return [earlier for earlier, later in _moved.get(place, {}).items() if later == path]


forget = _moved.clear
