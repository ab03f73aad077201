"""A block set as plain data."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..kit.materials import Alpha
from .atlas import Grid

FACES = ("front", "back", "left", "right", "top", "bottom")
# The keys that can give each face its tile, the most specific first.
FALLBACKS = {face: (face, "ends" if face in ("top", "bottom") else "side", "all") for face in FACES}
FACE_KEYS = ("all", "side", "ends", *FACES)
ORIGINS = {"bottom": (0.5, 0.5, 0.0), "center": (0.5, 0.5, 0.5), "corner": (0.0, 0.0, 0.0)}
Box = tuple[float, ...]  # Least x, y, z and greatest x, y, z, as parts of the unit, in Blender's axes.


class Face(NamedTuple):
    """The tile is flipped, then turned clockwise."""

    tile: str
    rotate: int = 0
    flip: str = ""  # "x", "y" or "xy"

    def rotated(self) -> "Face":
        return self._replace(rotate=(self.rotate + 90) % 360)

    def mirrored(self) -> "Face":
        """Left to right, as it is seen."""
        return Face(self.tile, -self.rotate % 360, "".join(sorted(set(self.flip) ^ {"x"})))


@dataclass(slots=True)
class Block:
    name: str
    faces: dict[str, Face]  # By the keys that the artist used.
    tag: str = ""
    shape: str = "cube"
    boxes: tuple[Box, ...] = ()  # These stand in for the shape.
    alpha: Alpha = "auto"
    place: str = field(default="", compare=False)

    def face(self, name: str) -> Face | None:
        """What a face shows, or one of the wider keys."""
        for key in FALLBACKS.get(name, (name, "all")):
            if key in self.faces:
                return self.faces[key]
        return None


@dataclass(frozen=True)
class BlockSet:
    name: str
    atlas: str  # As written, relative to the block set's file.
    blocks: list[Block]
    grid: Grid = field(default_factory=Grid)
    unit: float = 1.0
    origin: str = "bottom"
    filter: str = "nearest"
    color_key: str = ""
    export: dict[str, Any] = field(default_factory=dict)  # The `[export]` table, as written.
