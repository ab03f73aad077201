"""Counting the changes of the file, so that what was read from it can be kept until it is out of date."""

from dataclasses import dataclass

import bpy
from bpy.types import ID, Collection, Curve, Depsgraph, Mesh, Object

from .properties import has_prop_settings, is_level, prop_settings
from .stubs import custom

VIEW = "blocktools_view"  # A custom property of the objects and meshes that only show a level.


@dataclass
class _Counts:
    of_anything: int = 0
    of_pieces: int = 0  # Also of tracks, and of a kit's settings.


counts = _Counts()


def note_update(depsgraph: Depsgraph) -> None:
    """Count a change. A stroke or a selection changes no piece, and must not make the brush read the kit again."""
    counts.of_anything += 1
    if any(update.id and _may_shape_a_piece(update.id.original) for update in depsgraph.updates):
        counts.of_pieces += 1


def _may_shape_a_piece(changed: ID | None) -> bool:
    if isinstance(changed, Collection):
        return not is_level(changed)
    if isinstance(changed, Object) and has_prop_settings(changed) and prop_settings(changed).is_ours:
        return False
    return isinstance(changed, Object | Mesh | Curve) and VIEW not in custom(changed)


def note_everything() -> None:
    counts.of_anything += 1
    counts.of_pieces += 1


def data_blocks() -> set[int]:
    """Return a number for each data-block of the kinds that the add-on makes. No two ever have the same."""
    data = bpy.data
    kinds = (
        data.objects,
        data.meshes,
        data.materials,
        data.images,
        data.node_groups,
        data.texts,
        data.collections,
        data.lights,
    )
    numbers: set[int] = set()
    for kind in kinds:
        own = [0] * len(kind)
        kind.foreach_get("session_uid", own)
        numbers.update(own)
    return numbers
