"""Materials, in glTF's terms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..image.textures import Texture
from .uv_transforms import tidied

Alpha = Literal["auto", "opaque", "mask", "blend"]
Wrap = Literal["repeat", "clamp", "mirror"]
MAPS = ("color_map", "metal_rough_map", "normal_map", "emission_map", "occlusion_map")
UNMOVED = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)


class TileImage(NamedTuple):
    frames: Array  # (frames, height, width, 4) uint8
    fps: float


class Animation(NamedTuple):
    offsets: tuple[tuple[float, float], ...]  # What each frame adds to the UVs, with V upwards.
    fps: float

    def as_json(self) -> dict[str, Any]:
        return {"fps": self.fps, "offsets": [[u, 0 - v] for u, v in self.offsets]}


@dataclass(frozen=True)
class TextureMap:
    """A texture, and how it is sampled."""

    texture: Texture
    nearest: bool = False
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")  # Across, and up.
    uv_set: int = 0
    transform: tuple[float, ...] = UNMOVED  # The top two rows of a matrix on the UVs, with V upwards.
    filters: tuple[int | None, int | None] | None = None  # glTF's own numbers, where a glTF file has given them.

    @property
    def matrix(self) -> Array:
        return np.array([*self.transform, 0, 0, 1], float).reshape(3, 3)

    def moved(self, matrix: Array) -> "TextureMap":
        return replace(self, transform=tuple(tidied(matrix[:2].ravel(), 7)))


@dataclass(frozen=True)
class Material:
    """A material with linear colours. An alpha of "auto" is settled from the pixels that each piece uses."""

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
    occlusion_map: TextureMap | None = None  # In red.
    occlusion_strength: float = 1.0
    animation: Animation | None = None
    # The JSON of glTF's `extensions` and `extras`, which only a .glb carries. A texture's `index` is into `more_maps`.
    more: str = ""
    more_maps: tuple[TextureMap, ...] = ()

    @property
    def maps(self) -> dict[str, TextureMap]:
        return {slot: found for slot in MAPS if (found := getattr(self, slot))}

    def with_maps(self, change: Callable[[TextureMap], TextureMap]) -> "Material":
        changed: dict[str, Any] = {slot: change(found) for slot, found in self.maps.items()}
        return replace(self, **changed, more_maps=tuple(map(change, self.more_maps)))

    @property
    def is_wholly_clear(self) -> bool:
        """Whether its colour's alpha hides all of it."""
        return self.color[3] < {"blend": 0.01, "mask": self.cutoff}.get(self.alpha, 0)

    @property
    def needs_tangents(self) -> bool:
        return bool(self.normal_map) or '"clearcoatNormalTexture"' in self.more or "_materials_anisotropy" in self.more

    @property
    def all_maps(self) -> tuple[TextureMap, ...]:
        return (*self.maps.values(), *self.more_maps)


def textures_in(value: Any) -> Iterator[dict[str, Any]]:
    """Yield the textures that a material's extensions refer to, at any depth. glTF names each `...Texture`."""
    if isinstance(value, list):
        for item in value:
            yield from textures_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if str(key).endswith("Texture") and isinstance(item, dict) and "index" in item:
                yield item
            else:
                yield from textures_in(item)


DEFAULT = Material("default", color=(0.8, 0.8, 0.8, 1.0), roughness=0.5)
VERTEX_COLORS = Material("vertex_colors", roughness=0.5, vertex_colors=True)  # For a mesh with colours and no material.
# A game that loads the whole .glb as a scene must not see the colliders.
COLLIDER = Material("collider", color=(0.0, 1.0, 0.0, 0.0), alpha="mask")
