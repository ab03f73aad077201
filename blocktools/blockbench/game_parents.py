"""Forms of our own for the parents that the game has, and that a pack therefore leaves out."""

from collections.abc import Mapping, Sequence
from typing import Any

from .cubes import SIDES

_Json = dict[str, Any]
_WALLS = SIDES[:4]
_WHOLE = (0, 0, 0, 16, 16, 16)
_LOWER, _UPPER = (0, 0, 0, 16, 8, 16), (0, 8, 0, 16, 16, 16)
_SIDE_AND_ENDS = {**dict.fromkeys(_WALLS, "side"), "up": "top", "down": "bottom"}


def _box(box: Sequence[float], images: Mapping[str, str], **of_each_face: Any) -> _Json:
    faces = {side: {"texture": f"#{name}", **of_each_face} for side, name in images.items()}
    return {"from": box[:3], "to": box[3:], "faces": faces}


def _boxes(images: Mapping[str, str] | str, *boxes: Sequence[float], **of_each_face: Any) -> _Json:
    by_side = dict.fromkeys(SIDES, images) if isinstance(images, str) else images
    return {"elements": [_box(box, by_side, **of_each_face) for box in boxes]}


def _planes(name: str, places: Sequence[float], **of_each_face: Any) -> list[_Json]:
    """Return upright planes across the block, both ways, at those places."""
    across = (_box((0, 0, at, 16, 16, at), dict.fromkeys(("north", "south"), name), **of_each_face) for at in places)
    along = (_box((at, 0, 0, at, 16, 16), dict.fromkeys(("west", "east"), name), **of_each_face) for at in places)
    return [*across, *along]


def _cross(**of_each_face: Any) -> _Json:
    turn = {"rotation": {"origin": (8, 8, 8), "axis": "y", "angle": 45}}
    return {"elements": [each | turn for each in _planes("cross", [8], **of_each_face)]}


def _cube(**images: str) -> _Json:
    return {"parent": "block/cube", "textures": {side: f"#{name}" for side, name in images.items()}}


def _lying_column() -> _Json:
    column = _box(_WHOLE, _SIDE_AND_ENDS | {"up": "end", "down": "end"})
    column["faces"]["up"]["rotation"] = 180
    return {"elements": [column]}


GAME_PARENTS: dict[str, _Json] = {
    "block": {},
    "thin_block": {},
    "cube": _boxes({side: side for side in SIDES}, _WHOLE),
    "cube_all": _cube(**dict.fromkeys(SIDES, "all")),
    "cube_mirrored_all": _boxes("all", _WHOLE, uv=(16, 0, 0, 16)),
    "cube_bottom_top": _cube(**_SIDE_AND_ENDS),
    "cube_top": _cube(**_SIDE_AND_ENDS | {"down": "side"}),
    "cube_column": _cube(**_SIDE_AND_ENDS | {"up": "end", "down": "end"}),
    "cube_column_horizontal": _lying_column(),
    "orientable": _cube(**_SIDE_AND_ENDS | {"north": "front", "down": "top"}),
    "orientable_with_bottom": _cube(**_SIDE_AND_ENDS | {"north": "front"}),
    "leaves": _boxes("all", _WHOLE, tintindex=0),
    "carpet": _boxes("wool", (0, 0, 0, 16, 1, 16)),
    "cross": _cross(),
    "tinted_cross": _cross(tintindex=0),
    "crop": {"elements": _planes("crop", [4, 12])},
    "slab": _boxes(_SIDE_AND_ENDS, _LOWER),
    "slab_top": _boxes(_SIDE_AND_ENDS, _UPPER),
    "stairs": _boxes(_SIDE_AND_ENDS, _LOWER, (8, 8, 0, 16, 16, 16)),
    "inner_stairs": _boxes(_SIDE_AND_ENDS, _LOWER, (8, 8, 0, 16, 16, 16), (0, 8, 8, 8, 16, 16)),
    "outer_stairs": _boxes(_SIDE_AND_ENDS, _LOWER, (8, 8, 8, 16, 16, 16)),
}
