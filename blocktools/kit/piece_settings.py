"""What a block, a model in a kit file and an object can all say about their piece."""

import re
from dataclasses import dataclass
from typing import Any

from .options import COLOR, LENGTH, OFFSET, PROPERTIES, Item, Kind, OneOf, is_list, matching, option

# The sides that each piece of a family reaches to, counter-clockwise from the front: front, right, back and left.
ROLES = {"end": (0,), "straight": (0, 2), "corner": (0, 1), "tee": (0, 1, 3), "cross": (0, 1, 2, 3)}
GODOT_SUFFIX = re.compile(r"-(conv)?col(?P<only>only)?(\.\d{3,})?$")

_COLLISIONS = {
    "auto": Item(0, "By its shape, but for a cross or a torch", "Usual"),
    "shape": Item(1, "By its collider, else by its own form"),
    "box": Item(2, "By its bounds"),
    "boxes": Item(4, "By the boxes that are fitted to it, in every engine"),
    "none": Item(3, "One walks through it"),
}
_INNER_FACES = {
    "auto": Item(0, "They go if it is half clear or named like glass, and stay if it is named like leaves", "Usual"),
    "drop": Item(1, "Equal neighbours look like one body, as water does"),
    "keep": Item(2, "Each shows all its faces, as leaves do"),
}


def _is_join(key: str, value: Any) -> bool:
    if key == "with":
        return is_list(value, lambda each: isinstance(each, str))
    return isinstance(value, bool) if key == "cubes" else key in ROLES and isinstance(value, str)


JOINS = Kind(
    f'a table such as {{ end = "wall_cap", straight = "wall>" }}, of {", ".join(ROLES)}, with and cubes',
    lambda value: isinstance(value, dict) and all(_is_join(*member) for member in value.items()),
    lambda value: value or None,
)

_OF_A_LIGHT = {"color": COLOR, "range": LENGTH, "at": OFFSET}
LIGHT = Kind(
    'a table such as { color = "#ffb060", range = 6, at = [0, 0.7, 0] }',
    lambda value: (
        isinstance(value, dict) and all(key in _OF_A_LIGHT and _OF_A_LIGHT[key].accepts(value[key]) for key in value)
    ),
    lambda value: value | {"color": value.get("color", "#ffffff").lower(), "range": value.get("range", 6)},
)
NAME = matching(r"[^\x00-\x1f]*", "a name in quotes")
SCENE = matching(r"[^\x00-\x1f]*", 'a path in quotes, such as "res://door.tscn"')


@dataclass(slots=True, kw_only=True)
class PieceSettings:
    collision: str = option(OneOf(_COLLISIONS), "auto", "Collision", "What blocks the way")
    inner_faces: str = option(OneOf(_INNER_FACES), "auto", "Inner Faces", "Between two of it, if it is see-through")
    joins: dict[str, Any] | None = option(JOINS, None, "Joins", 'Its family, as in: end = "cap", straight = "wall>"')
    light: dict[str, Any] | None = option(LIGHT, None, "Light", 'What it gives, as in: color = "#ffb060", range = 6')
    scene: str = option(SCENE, "", "Scene", "What stands in its place in Godot, as in: res://door.tscn")
    properties: dict[str, Any] | None = option(PROPERTIES, None, "Properties", "For the game, as in: health = 3")

    @property
    def collides_by(self) -> str:
        return "shape" if self.collision == "auto" else self.collision


def drops_inner_faces(setting: str, name: str, is_blended: bool) -> bool:
    """Tell whether the faces between two of a see-through piece go, as in water, or stay, as in leaves."""
    if setting != "auto":
        return setting == "drop"
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    is_foliage = not words.isdisjoint(("leaves", "leaf", "needles", "bush", "hedge", "foliage"))
    return not is_foliage and (is_blended or not words.isdisjoint(("glass", "window", "ice", "water")))
