"""Which objects make up which piece."""

from collections.abc import Iterable
from dataclasses import dataclass

from bpy.types import Object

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


def find_families(objects: Iterable[Object]) -> list[Family]:
    """In name order, and without what is switched off. `obj.children` is avoided, since each call walks the file."""
    named = {obj: obj.name for obj in objects}
    families: dict[Object, Family | None] = {}
    heads = []

    def family_of(obj: Object) -> Family | None:
        if obj in families:
            return families[obj]
        name, parent = named[obj], obj.parent
        while parent is not None and parent not in named:
            parent = parent.parent
        above = None if parent is None else family_of(parent)
        source, suffix = obj.name_full if obj.library else name, "-" in name and GODOT_SUFFIX.search(name)
        name, is_unseen = (name[: suffix.start()], bool(suffix["only"])) if suffix else (name, False)
        is_part_of_collider = above and above.parent and not _has_tag(name)
        is_collider = parent is not None and (is_unseen or name.startswith(COLLIDER)) and not is_part_of_collider
        family = None
        if marks(obj).blocktools_skip or (is_collider and above is None):
            pass
        elif parent is None or is_collider or _has_tag(name):
            family = Family(source, [obj], above if is_collider else None, naming.split(name), is_unseen)
            heads.append(family)
        elif family := above:
            family.members.append(obj)
        families[obj] = family
        return family

    for obj in sorted(named, key=named.__getitem__):
        family_of(obj)
    return sorted(heads, key=lambda family: (family.name_and_tag, family.source))


def _has_tag(name: str) -> bool:
    """A copy of a piece is meant as a piece too."""
    return bool(naming.split(naming.COPY_SUFFIX.sub("", name))[1])
