"""What stands anywhere in a level, at any angle: a piece, a marker or a light."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Array, moves
from ...files.toml import toml_value
from ...kit import naming
from ...kit.options import ANGLES, OFFSET, PROPERTIES, SWITCH, Kind, changed_options, is_list, is_number, option
from ...kit.piece_settings import LIGHT, NAME, SCENE
from ...mesh import axes
from .tracks import Vector

KINDS = ("piece", "marker", "light")
_DECIMALS = 4
_SCALE = Kind(
    "a number from 0.0001 to 10,000, such as 1.2, or [x, y, z] with y upwards",
    lambda value: is_list(
        value if isinstance(value, list) else [value] * 3, lambda each: is_number(each, 1e-4, 1e4), 3
    ),
    lambda value: tuple(value) if isinstance(value, list) else value,
)


@dataclass(frozen=True, eq=False)
class Prop:
    """A row of a level's `props`. Exactly one of `piece`, `marker` and `light` is given."""

    piece: str = option(NAME, "", "Piece", "A tag, or a name that one piece has")
    marker: str = option(NAME, "", "Marker", "What kind of place it is")
    light: dict[str, Any] | None = option(LIGHT, None, "Light", "Its colour and range")
    at: Vector = option(OFFSET, (0, 0, 0), "At", "Where its origin is")
    rotate: Vector = option(ANGLES, (0, 0, 0), "Rotate", "About X, then Y, then Z")
    scale: float | Vector = option(_SCALE, 1, "Scale", "Before it is turned")
    name: str = option(NAME, "", "Name", "That of its node")
    properties: dict[str, Any] | None = option(PROPERTIES, None, "Properties", "For the game")
    scene: str = option(SCENE, "", "Scene", "What stands in its place in Godot")
    parts: bool = option(SWITCH, True, "Parts", "Whether it brings the piece's parts")

    @cached_property
    def line(self) -> str:
        """As a level file has it."""
        changed = changed_options(self)
        return toml_value({key: changed[key] for key in KINDS if key in changed} | {"at": self.at} | changed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prop) and self.line == other.line

    def __hash__(self) -> int:
        return hash(self.line)

    def moved(self, shift: Iterable[float]) -> "Prop":
        return replace(self, at=_plain(part + step for part, step in zip(self.at, shift)))


def poses_of(props: Sequence[Prop]) -> Array:
    """Return their (n, 4, 4) matrices in Blender's axes."""
    scales = [each.scale if isinstance(each.scale, tuple | list) else (each.scale,) * 3 for each in props]
    turns = axes.euler_turns(np.reshape([each.rotate for each in props], (-1, 3))) * np.reshape(scales, (-1, 1, 3))
    return axes.matrices_from_gltf(moves(np.reshape([each.at for each in props], (-1, 3)), turns))


def posed(props: Sequence[Prop], poses: Array) -> list[Prop]:
    """Return the props at those poses, which must not mirror them."""
    matrices = axes.matrices_to_gltf(poses)
    turns, scales = axes.without_scale(matrices)
    rows = zip(
        props, matrices[:, :3, 3].tolist(), axes.euler_angles(turns).round(2).tolist(), map(_plain, scales.tolist())
    )
    return [
        replace(prop, at=_plain(at), rotate=_plain(angles), scale=scale[0] if len(set(scale)) == 1 else scale)
        for prop, at, angles, scale in rows
    ]


def with_added(props: Sequence[Prop], added: Iterable[Prop]) -> list[Prop]:
    """Return both together. A copy gets a name of its own."""
    together = list(props)
    names = {prop.name for prop in props}
    for prop in added:
        is_taken = prop.name and prop.name in names
        together.append(replace(prop, name=naming.next_name(prop.name, names.__contains__)) if is_taken else prop)
        names.add(together[-1].name)
    return together


def _plain(numbers: Iterable[float]) -> Vector:
    """Return them as one would type them."""
    x, y, z = (int(each) if each % 1 == 0 else each for each in (round(float(number), _DECIMALS) for number in numbers))
    return x, y, z
