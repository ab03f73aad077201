"""Materials and their textures, in glTF's terms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from . import images
from .arrays import Array
from .metadata import without_metadata

Alpha = Literal["auto", "opaque", "mask", "blend"]
Wrap = Literal["repeat", "clamp", "mirror"]
MAPS = ("color_map", "metal_rough_map", "normal_map", "emission_map")


@dataclass(eq=False)
class Texture:
    name: str
    decode: Callable[[], Array]
    original: bytes = b""  # The file that the pixels come from unchanged, if there is one.
    tiles: Array | None = None  # (n, 4) int: left, top, width and height in pixels.

    @cached_property
    def pixels(self) -> Array:
        return self.decode()

    @cached_property
    def encoded(self) -> bytes:
        """A PNG or JPEG file."""
        passes = self.original.startswith((images.PNG, images.JPEG))
        return without_metadata(self.original) if passes else images.encode_png(self.pixels)

    @property
    def is_jpeg(self) -> bool:
        return self.original.startswith(images.JPEG)

    @cached_property
    def size(self) -> tuple[int, int]:
        width, height = images.stated_size(self.original)
        return (width, height) if width else (self.pixels.shape[1], self.pixels.shape[0])


@dataclass(frozen=True)
class TextureMap:
    """A texture, and how it is sampled."""

    texture: Texture
    nearest: bool = False
    wrap: Wrap = "repeat"


@dataclass(frozen=True)
class Material:
    """Colours are linear. An alpha of "auto" is settled from the pixels that each piece uses."""

    name: str
    color: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    alpha: Alpha = "opaque"
    cutoff: float = 0.5
    metallic: float = 0.0
    roughness: float = 1.0
    emission: tuple[float, ...] = (0.0, 0.0, 0.0)
    normal_scale: float = 1.0
    double_sided: bool = False
    unlit: bool = False
    vertex_colors: bool = False
    color_map: TextureMap | None = None
    metal_rough_map: TextureMap | None = None  # Roughness in green, metallic in blue.
    normal_map: TextureMap | None = None
    emission_map: TextureMap | None = None

    @property
    def maps(self) -> dict[str, TextureMap]:
        return {slot: found for slot in MAPS if (found := getattr(self, slot))}

    def with_maps(self, change: Callable[[TextureMap], TextureMap]) -> "Material":
        changed: dict[str, Any] = {slot: change(found) for slot, found in self.maps.items()}
        return replace(self, **changed)


DEFAULT = Material("default", color=(0.8, 0.8, 0.8, 1.0), roughness=0.5)
# A game that loads the whole .glb as a scene must not see the colliders.
COLLIDER = Material("collider", color=(0.0, 1.0, 0.0, 0.0), alpha="mask")
