"""Materials as .mtl and .fbx files describe them, with an image for each purpose, in glTF's terms."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from ...image.channels import BRIGHTNESS, Channel, composed, is_grey
from ...image.textures import Texture
from ...kit.findings import InputError
from ...kit.material_set import MaterialSet
from ...kit.model_file import PassedOver
from ...mesh.materials import Alpha, Material, TextureMap

Purpose = Literal["color", "opacity", "normal", "bump", "emission", "roughness", "metallic"]


@dataclass
class ClassicMaterial:
    name: str
    color: tuple[float, ...] = (0.8, 0.8, 0.8)
    opacity: float = 1.0
    emission: tuple[float, ...] = (0.0, 0.0, 0.0)
    roughness: float = 0.5
    metallic: float = 0.0
    normal_scale: float = 1.0
    # Each image is opened only if a face has the material. That may raise InputError.
    maps: dict[Purpose, Callable[[], TextureMap]] = field(default_factory=dict)

    def add_to(self, materials: MaterialSet, has_colors: bool, passed_over: PassedOver) -> int:
        """Add the material to the kit's, and return its index there.

        An image stands in place of its colour or number, and of vertex colours, which are then mostly a shader's data.
        The alpha of the colour's image counts only if that is the opacity's image too: packs keep smoothness there.
        """
        maps = self._opened_maps(passed_over)
        if has_colors and "color" in maps:
            passed_over.add("vertex colours under a texture", self.name)
        color = (1.0, 1.0, 1.0) if "color" in maps else self.color
        opacity = 1.0 if "opacity" in maps and not self.opacity else self.opacity
        emission = (1.0, 1.0, 1.0) if "emission" in maps and not any(self.emission) else self.emission
        alpha: Alpha = "auto" if "opacity" in maps else "opaque"
        material = Material(
            name=self.name,
            color=tuple(map(_within, (*color, opacity))),
            alpha="blend" if _within(opacity) < 1 else alpha,
            metallic=1.0 if "metallic" in maps else _within(self.metallic),
            roughness=1.0 if "roughness" in maps else _within(self.roughness),
            emission=tuple(_within(part, most=1e6) for part in emission),
            normal_scale=self.normal_scale if "normal" in maps else 1.0,
            double_sided=True,  # These files do not say, and a face too many is the lesser harm.
            vertex_colors=has_colors and "color" not in maps,
            color_map=_with_opacity(maps.get("color"), maps.get("opacity"), materials),
            metal_rough_map=_metal_rough(maps.get("metallic"), maps.get("roughness"), materials),
            normal_map=maps.get("normal"),
            emission_map=maps.get("emission"),
        )
        return materials.add(material)

    def _opened_maps(self, passed_over: PassedOver) -> dict[Purpose, TextureMap]:
        maps = {}
        for purpose, opened in self.maps.items():
            try:
                maps[purpose] = opened()
            except InputError as error:
                if purpose != "bump" or error.first.code != "missing-image":
                    raise
                passed_over.add("bump maps", self.name)
        if bump := maps.pop("bump", None):  # Many programs write a normal map as that.
            if "normal" in maps or is_grey(bump.texture):
                passed_over.add("bump maps", self.name)
            else:
                maps["normal"] = bump
        return maps


def _within(value: float, most: float = 1) -> float:
    return round(min(max(float(value), 0), most), 6)


def _with_opacity(color: TextureMap | None, opacity: TextureMap | None, materials: MaterialSet) -> TextureMap | None:
    if opacity is None or (color and color.texture is opacity.texture):
        return color
    colors = [(color.texture, index) if color else None for index in range(3)]
    alpha = opacity.texture, BRIGHTNESS if opacity.texture.is_opaque else 3
    return _of_channels(color or opacity, [*colors, alpha], materials)


def _metal_rough(
    metallic: TextureMap | None, roughness: TextureMap | None, materials: MaterialSet
) -> TextureMap | None:
    if (either := roughness or metallic) is None:
        return None
    green, blue = ((each.texture, BRIGHTNESS) if each else None for each in (roughness, metallic))
    return _of_channels(either, [None, green, blue], materials)


def _of_channels(like: TextureMap, channels: list[Channel], materials: MaterialSet) -> TextureMap:
    width, height = map(max, zip(*(channel[0].size for channel in channels if channel)))
    texture = Texture(like.texture.name, partial(composed, channels, width, height), has_alpha=len(channels) == 4)
    texture.size = width, height
    return replace(like, texture=materials.shared(texture, key=tuple(channels)))
