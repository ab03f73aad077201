"""What a model file shows, whoever has read it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..base.arrays import Array
from ..mesh.geometry import Geometry
from .findings import Finding

# What an object's name says of it, as Unreal, Unity and Godot have it. A copy's number may follow.
_END = r"(\.\d{3,})?$"
ONLY_COLLIDES = re.compile(rf"^U(CX|BX|SP|CP)_|(?i:[-_](conv)?colonly){_END}")
ALSO_COLLIDES = re.compile(rf"(?i)[-_](conv)?col{_END}")
NOT_IMPORTED = re.compile(rf"(?i)[-_]noimp{_END}")
LEVEL_OF_DETAIL = re.compile(rf"(?i)_LOD(?P<level>\d+){_END}")


class ModelObject(NamedTuple):
    name: str  # Unique in the file.
    parent: int | None
    pose: Array  # (4, 4), in the world.
    properties: dict[str, Any]
    is_empty: bool  # It is no mesh, light or camera, and only marks a place.
    findings: Sequence[Finding] = ()


@dataclass
class PassedOver:
    """What a file holds that is not exported: for each kind of thing, such as "animations", their names."""

    names: dict[str, dict[str, None]] = field(default_factory=dict)

    def add(self, kind: str, name: object) -> None:
        self.names.setdefault(kind, {})[str(name)] = None


@dataclass(frozen=True)
class ModelFile:
    objects: list[ModelObject]  # In the order of their names.
    geometry: Geometry  # A piece for each, as it stands in the world.
    findings: Sequence[Finding] = ()
    passed_over: PassedOver = field(default_factory=PassedOver)
    is_in_cells: bool = False  # Its lengths are cells, from the middle of the floor of its own. It is as it is meant.
    asks_for_a_tint: bool = False
    is_a_plant: bool = False  # Then it has no collision unless it is given some.
    lacks: str = ""  # Of a block model: the parent or image without which it is skipped.
    is_a_template: bool = False  # Of a block model: it only serves others.


def is_a_convention(name: str) -> bool:
    """Tell whether the name gives its object another use than to be drawn."""
    return any(pattern.search(name) for pattern in (ONLY_COLLIDES, NOT_IMPORTED, LEVEL_OF_DETAIL))


def unique_names(wanted_names: Iterable[str]) -> list[str]:
    """Number equal names as Blender does, since locks know the parts of a split file by those names."""
    copies: dict[str, int] = {}  # By each name that is taken, how many more have wanted it.
    for wanted in wanted_names:
        name = wanted
        while name in copies:
            copies[wanted] += 1
            name = f"{wanted}.{copies[wanted]:03}"
        copies[name] = 0
    return list(copies)


def lost(what: str, name: str) -> Finding:
    """Return the warning that an object's "armature" or "shape keys" are not exported."""
    if what == "armature":
        cause = f'"{name}" has an armature. It is exported as it is posed now, without bones or animation.'
        return Finding("lost-armature", name, cause, "Use Blender's glTF exporter for animated models.", "warning")
    cause = f'"{name}" has shape keys. It is exported in the shape that it has now, without them.'
    return Finding("lost-shape-keys", name, cause, "Make a piece of each shape that the game needs.", "warning")
