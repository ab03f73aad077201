"""A dataclass with an option of every kind, and a value for each."""

from dataclasses import make_dataclass
from typing import Any, NamedTuple

from blocktools.kit import options as kinds
from blocktools.kit.options import Item, Kind, OneOf, SomeOf, option
from blocktools.kit.piece_settings import CORNERS, JOINS, LIGHT, MEMBER, NAME, SCENE, TERRAIN

_ITEMS = {"red": Item(1, "Red"), "blue": Item(2, "Blue")}


class Example(NamedTuple):
    kind: Kind
    default: Any
    value: Any
    in_toml: str
    after_flag: list[str]


EXAMPLES = {
    "switch": Example(kinds.SWITCH, False, True, "true", []),
    "text": Example(kinds.TEXT, "", "12", '"12"', ["12"]),
    "file": Example(kinds.FILE, None, "art/a.png", '"art/a.png"', ["art/a.png"]),
    "folder": Example(kinds.FOLDER, None, "art", '"art"', ["art"]),
    "tag": Example(kinds.TAG, "", "A1", '"A1"', ["A1"]),
    "color": Example(kinds.COLOR, "", "#ff8000", '"#FF8000"', ["#FF8000"]),
    "length": Example(kinds.LENGTH, 1.0, 0.5, "0.5", [".5"]),
    "strength": Example(kinds.STRENGTH, 0.0, 2.0, "2", ["2"]),
    "share": Example(kinds.SHARE, 0.0, 0.25, "0.25", [".25"]),
    "offset": Example(kinds.OFFSET, (0, 0, 0), (0, 1.5, -2), "[0, 1.5, -2]", ["0,1.5,-2"]),
    "angles": Example(kinds.ANGLES, (0, 0, 0), (0, 90, 0), "[0, 90, 0]", ["0,90,0"]),
    "factors": Example(kinds.FACTORS, (1, 1, 1), (2, 2, 2), "2", ["2"]),
    "properties": Example(kinds.PROPERTIES, None, {"gold": 5}, "{ gold = 5 }", ["{ gold = 5 }"]),
    "pixels": Example(kinds.PIXELS, 0, 2, "2", ["2"]),
    "size": Example(kinds.SIZE, (16, 16), (8, 24), "[8, 24]", ["8x24"]),
    "boxes": Example(kinds.BOXES, (), ((0, 0, 0, 1, 1, 0.5),), "[[0, 0, 0, 1, 1, 0.5]]", ["[[0,0,0,1,1,0.5]]"]),
    "joins": Example(JOINS, None, {"end": "cap"}, '{ end = "cap" }', ['{ end = "cap" }']),
    "terrain": Example(TERRAIN, None, {"edge": ["a", "b"]}, '{ edge = ["a", "b"] }', ['{ edge = ["a", "b"] }']),
    "corners": Example(CORNERS, None, {"outer": "hip"}, '{ outer = "hip" }', ['{ outer = "hip" }']),
    "member": Example(MEMBER, None, "dirt", '"dirt"', ["dirt"]),
    "light": Example(LIGHT, None, {"color": "#ffffff", "range": 2}, "{ range = 2 }", ["{ range = 2 }"]),
    "label": Example(NAME, "", "gate", '"gate"', ["gate"]),
    "scene": Example(SCENE, "", "res://a.tscn", '"res://a.tscn"', ["res://a.tscn"]),
    "one": Example(OneOf(_ITEMS), "red", "blue", '"blue"', ["blue"]),
    "some": Example(SomeOf(_ITEMS, may_be_empty=True), (), ("red", "blue"), '["blue", "red"]', ["blue,red"]),
    "own": Example(Kind("an odd number", lambda value: value in (1, 3)), None, 3, "3", ["3"]),
}

EveryKind = make_dataclass(
    "EveryKind", [(name, Any, option(each.kind, each.default, name, "An example")) for name, each in EXAMPLES.items()]
)
