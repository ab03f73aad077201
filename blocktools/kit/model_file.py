"""What a model file shows, whoever has read it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..base.arrays import Array
from ..mesh.geometry import Geometry
from .findings import Finding


class ModelObject(NamedTuple):
    name: str  # Unique in the file.
    parent: int | None
    pose: Array  # (4, 4), in the world.
    properties: dict[str, Any]
    is_empty: bool  # It is no mesh, light or camera, and only marks a place.
    findings: Sequence[Finding] = ()


@dataclass(frozen=True)
class ModelFile:
    objects: list[ModelObject]  # In the order of their names.
    geometry: Geometry  # A piece for each, as it stands in the world.
    findings: Sequence[Finding] = ()


def lost(what: str, name: str) -> Finding:
    """Return the warning that an object's "armature" or "shape keys" are not exported."""
    if what == "armature":
        cause = f'"{name}" has an armature. It is exported as it is posed now, without bones or animation.'
        return Finding("lost-armature", name, cause, "Use Blender's glTF exporter for animated models.", "warning")
    cause = f'"{name}" has shape keys. It is exported in the shape that it has now, without them.'
    return Finding("lost-shape-keys", name, cause, "Make a piece of each shape that the game needs.", "warning")
