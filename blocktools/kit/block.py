"""A block: a shape with a tile on each face."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..mesh.materials import Alpha
from .options import BOXES, STRENGTH, TAG, Item, OneOf, option
from .piece_settings import NEEDED_ROLES, NO_FAMILY, ROLES, PieceSettings
from .shapes import FACES, SHAPES, Box, turned_box

# The keys that can give each face its tile, the most specific first.
FALLBACKS = {face: (face, "ends" if face in ("top", "bottom") else "side", "all") for face in FACES}
FACE_KEYS = ("all", "side", "ends", *FACES)
ALPHAS: dict[Alpha, Item] = {
    "auto": Item(0, "Opaque, cut-out or blended, as the pixels of its tiles need", "From Pixels"),
    "opaque": Item(1, "Ignore the tiles' alpha"),
    "mask": Item(2, "Each pixel is either drawn or a hole", "Cut-out"),
    "blend": Item(3, "What lies behind shows through", "Blended"),
}


class Face(NamedTuple):
    """What a face shows: a tile, which is first flipped and then turned clockwise."""

    tile: str
    rotate: int = 0
    flip: str = ""  # "x", "y" or "xy"
    tint: str = ""  # `#rrggbb`, which it is multiplied by.
    under: str = ""  # The tile that shows through its clear pixels.
    fps: float = 0  # 0 for a still tile, or for the rate that a strip has by itself.
    frames: tuple[str, ...] = ()  # Then `tile` is the first of them.

    @property
    def is_dressed(self) -> bool:
        """Whether it is tinted, layered or animated, and so needs a tile that is made for it."""
        return bool(self.tint or self.under or self.fps or self.frames)

    def rotated(self) -> "Face":
        return self._replace(rotate=(self.rotate + 90) % 360)

    def mirrored(self) -> "Face":
        """Return the face mirrored left to right, as it is seen."""
        return self._replace(rotate=-self.rotate % 360, flip="".join(sorted(set(self.flip) ^ {"x"})))

    def oriented(self, pixels: Array) -> Array:
        """Flip and turn pixels of the shape (..., height, width, 4)."""
        flipped = np.flip(pixels, tuple({"x": -2, "y": -3}[axis] for axis in self.flip))
        return np.rot90(flipped, -self.rotate // 90, (-3, -2))


@dataclass(slots=True)
class Block(PieceSettings):
    name: str
    faces: dict[str, Face]  # By the keys that the artist used.
    shape: str = option(OneOf(SHAPES), "cube", "Shape", "The block's form")
    boxes: tuple[Box, ...] = option(
        BOXES,
        ((0, 0, 0, 1, 1, 0.5),),
        "Boxes",
        "For each box its least x, y, z and its greatest, from 0 to 1",
        only_for_shape="boxes",
    )
    alpha: Alpha = option(OneOf(ALPHAS), "auto", "Alpha", "How clear pixels are drawn")
    glow: float = option(STRENGTH, 0.0, "Glow", "How brightly it shines in its own colors")
    tag: str = option(TAG, "", "Tag", "The code for maps and games, which the id goes with: 2 to 4 capitals and digits")
    place: str = field(default="", compare=False)

    @property
    def collides_by(self) -> str:
        return SHAPES[self.shape].collision if self.collision == "auto" else self.collision

    @property
    def has_arms(self) -> bool:
        shape = SHAPES[self.shape]
        return bool(shape.arm) and (self.joins is True if shape.post else self.joins is not False)

    @property
    def family(self) -> dict[str, "Block"]:
        """The blocks that it brings along, by their roles."""
        shape = SHAPES[self.shape]
        forms: dict[str, dict[str, Any]] = {}
        if self.has_arms:
            for role, sides in ROLES["joins"].items():
                arms = (turned_box(box, side) for side in sides for box in shape.arm)
                forms[role] = {"shape": "boxes", "boxes": (*(shape.post or shape.boxes), *arms)}
        elif shape.has_corners and self.joins is True:
            forms = {role: {"shape": f"{self.shape}_{role}"} for role in NEEDED_ROLES["corners"]}
        return {
            role: replace(self, name=f"{self.name}_{role}", tag="", **form, **NO_FAMILY) for role, form in forms.items()
        }

    def face(self, name: str) -> Face | None:
        """Return what the face shows. The name may also be a wider key, such as `side`."""
        for key in FALLBACKS.get(name, (name, "all")):
            if key in self.faces:
                return self.faces[key]
        return None

    def with_face(self, key: str, face: Face) -> "Block":
        """Return the block with that face set.

        A wide key, such as `side`, replaces the narrower ones that it covers.
        """
        narrower = {each for keys in FALLBACKS.values() if key in keys for each in keys[: keys.index(key)]}
        return replace(self, faces={k: v for k, v in self.faces.items() if k not in narrower} | {key: face})
