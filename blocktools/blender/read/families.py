"""Which objects make up which piece."""

from collections.abc import Iterable
from dataclasses import dataclass

from bpy.types import Object
from mathutils import Matrix

from ...kit import naming
from ...kit.piece_settings import GODOT_SUFFIX
from ..data.stubs import marks

COLLIDER = "Collider"


@dataclass(slots=True)
class Family:
    """The objects of one piece."""

    source: str
    members: list[Object]  # The first gives the piece its name.
    parent: "Family | None" = None  # Of a collider.
    name_and_tag: tuple[str, str] = ("", "")
    is_unseen: bool = False  # Its name ends in Godot's `-colonly`.

    @property
    def head(self) -> Object:
        return self.members[0]

    @property
    def anchor(self) -> Object:
        """The object whose location is the piece's origin."""
        return self.parent.anchor if self.parent else self.members[0]


def world_of(obj: Object) -> Matrix:
    """Return the object's matrix in the world.

    `matrix_world` is stale until the next update, or for good if it is disabled.
    """
    if obj.constraints or obj.parent_type != "OBJECT":
        return obj.matrix_world.copy()
    above = world_of(obj.parent) @ obj.matrix_parent_inverse if obj.parent else Matrix.Identity(4)
    return above @ obj.matrix_basis


def find_families(objects: Iterable[Object]) -> list[Family]:
    """Return the families in the order of their names, without what is left out.

    This goes from each object up to its parent, since each call of `obj.children` would walk the whole file.
    """
    names = {obj: obj.name for obj in objects}
    family_by_object: dict[Object, Family | None] = {}
    families = []
    waiting = sorted(names, key=names.__getitem__, reverse=True)
    while waiting:
        obj = waiting.pop()
        parent = obj.parent
        while parent is not None and parent not in names:
            parent = parent.parent
        if parent is not None and parent not in family_by_object:
            waiting += obj, parent
        elif obj not in family_by_object:
            above = None if parent is None else family_by_object[parent]
            family = family_by_object[obj] = _join_or_found(obj, names[obj], above, has_parent=parent is not None)
            if family is not None and family is not above:
                families.append(family)
    return sorted(families, key=lambda family: (family.name_and_tag, family.source))


def _join_or_found(obj: Object, name: str, above: Family | None, has_parent: bool) -> Family | None:
    """Add the object to its parent's family, or found one with it. Return None if it is left out, or its parent is."""
    if marks(obj).blocktools_skip:
        return None
    source = obj.name_full if obj.library else name
    is_unseen = False
    if "-" in name and (suffix := GODOT_SUFFIX.search(name)):
        is_unseen = bool(suffix["only"])
        name = name[: suffix.start()]
    if not has_parent:
        return Family(source, [obj], None, naming.split(name), is_unseen)

    is_part_of_collider = above and above.parent and not _has_tag(name)
    if (is_unseen or name.startswith(COLLIDER)) and not is_part_of_collider:
        return Family(source, [obj], above, naming.split(name), is_unseen) if above else None
    if _has_tag(name):
        return Family(source, [obj], None, naming.split(name), is_unseen)
    if above:
        above.members.append(obj)
    return above


def _has_tag(name: str) -> bool:
    """Tell whether the name is a piece's. A copy of a piece is meant as a piece too."""
    return bool(naming.split(naming.COPY_SUFFIX.sub("", name))[1])
