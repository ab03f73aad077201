"""What a block, a model in a kit file and an object can all say about their piece."""

import re
from dataclasses import dataclass
from typing import Any

from .options import COLOR, LENGTH, OFFSET, PROPERTIES, Item, Kind, OneOf, is_list, matching, option

# The roles in each kind of family, with the sides that they reach or the quarters that they fill. See
# families/roles.py.
ROLES: dict[str, dict[str, tuple[int, ...]]] = {
    "joins": {"end": (0,), "straight": (0, 2), "corner": (0, 1), "tee": (0, 1, 3), "cross": (0, 1, 2, 3)},
    "terrain": {"ground": (0, 1, 2, 3), "edge": (1, 2), "outer": (2,), "inner": (1, 2, 3), "diagonal": (0, 2)},
    "corners": {"straight": (1, 2), "outer": (1,), "inner": (0, 1, 2)},
}
NEEDED_ROLES = {
    "joins": ("straight", "corner", "tee", "cross"),
    "terrain": ("edge", "outer", "inner"),
    "corners": ("outer", "inner"),
}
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


def _is_member(value: Any) -> bool:
    return isinstance(value, str) or (bool(value) and is_list(value, lambda each: isinstance(each, str)))


def _or_none(value: Any) -> Any:
    return value if value is False else value or None


def _family(kind: str, example: str) -> Kind:
    keys = [*ROLES[kind], "with", *["cubes"] * (kind == "joins")]

    def fits(key: str, value: Any) -> bool:
        if key == "with":
            return is_list(value, lambda each: isinstance(each, str))
        return key in keys and (isinstance(value, bool) if key == "cubes" else _is_member(value))

    def accepts(value: Any) -> bool:
        is_a_switch = kind == "joins" and isinstance(value, bool)
        return is_a_switch or (isinstance(value, dict) and all(fits(*member) for member in value.items()))

    return Kind(f"a table such as {{ {example} }}, of {', '.join(keys)}", accepts, _or_none)


JOINS = _family("joins", 'end = "wall_cap", straight = "wall>"')
TERRAIN = _family("terrain", 'edge = "cliff_side", outer = "cliff_corner>", inner = "cliff_inner"')
CORNERS = _family("corners", 'outer = "roof_hip", inner = "roof_valley"')
MEMBER = Kind("a piece's name in quotes, or a list of them", _is_member, lambda value: value or None)
FAMILY_SETTINGS = (*ROLES, "covered")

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
NO_FAMILY: dict[str, Any] = dict.fromkeys(FAMILY_SETTINGS)


@dataclass(slots=True, kw_only=True)
class PieceSettings:
    collision: str = option(OneOf(_COLLISIONS), "auto", "Collision", "What blocks the way")
    inner_faces: str = option(OneOf(_INNER_FACES), "auto", "Inner Faces", "Between two of it, if it is see-through")
    joins: Any = option(JOINS, None, "Joins", 'Its family, as in: end = "cap". Or true, for a pane, stairs or a ramp')
    terrain: dict[str, Any] | None = option(TERRAIN, None, "Terrain", "The pieces for the edges of its ground")
    corners: dict[str, Any] | None = option(CORNERS, None, "Corners", "The pieces for where its slope turns")
    covered: str | list[str] | None = option(MEMBER, None, "Covered", "What it becomes under a cube or its like")
    light: dict[str, Any] | None = option(LIGHT, None, "Light", 'What it gives, as in: color = "#ffb060", range = 6')
    scene: str = option(SCENE, "", "Scene", "What stands in its place in Godot, as in: res://door.tscn")
    properties: dict[str, Any] | None = option(PROPERTIES, None, "Properties", "For the game, as in: health = 3")

    @property
    def family_settings(self) -> dict[str, Any]:
        return {name: value for name in FAMILY_SETTINGS if (value := getattr(self, name))}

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
