"""The materials of an .fbx, as the file means them: its programs write one thing in different ways."""

from dataclasses import dataclass
from functools import partial
from math import sqrt
from pathlib import Path, PureWindowsPath

import numpy as np

from ...base.arrays import moves
from ...image.textures import Texture
from ...kit.model_file import PassedOver
from ...mesh import axes
from ...mesh.materials import TextureMap, Wrap
from ..common.classic_materials import ClassicMaterial, Purpose
from ..common.model_images import ModelImages, missing_image
from .things import Thing

# By the last part of a property's name. Those in lower case are Maya's and 3ds Max's.
_MAPS: dict[str, Purpose] = {
    **dict.fromkeys(("DiffuseColor", "Diffuse", "baseColor", "base_color_map", "TEX_color_map"), "color"),
    **dict.fromkeys(("TransparentColor", "TransparencyFactor", "cutout_map", "opacity_map"), "opacity"),
    **dict.fromkeys(("NormalMap", "normalCamera", "norm_map", "TEX_normal_map"), "normal"),
    **dict.fromkeys(("Bump", "bump_map"), "bump"),
    **dict.fromkeys(("EmissiveColor", "emissionColor", "emit_color_map", "TEX_emissive_map"), "emission"),
    **dict.fromkeys(("specularRoughness", "roughness_map", "TEX_roughness_map"), "roughness"),
    **dict.fromkeys(("metalness", "metalness_map", "TEX_metallic_map"), "metallic"),
}
_MAPS_OF_BLENDER: dict[str, Purpose] = {"ShininessExponent": "roughness", "ReflectionFactor": "metallic"}


@dataclass
class MaterialReader:
    path: Path
    images: ModelImages
    passed_over: PassedOver
    is_from_blender: bool  # It writes roughness and metal as shininess and reflection.
    embedded: dict[str, bytes]  # By file name. Only one of an image's records holds it.

    def material(self, thing: Thing, uv_names: list[str]) -> ClassicMaterial:
        shininess = thing.number("Shininess", thing.number("ShininessExponent", 20))
        material = ClassicMaterial(
            name=thing.name,
            color=_color(thing, "Diffuse", 0.8),
            opacity=_opacity(thing),
            emission=_color(thing, "Emissive", 0),
            roughness=1 - sqrt(max(shininess, 0)) / 10 if self.is_from_blender else (2 / (abs(shininess) + 2)) ** 0.25,
            metallic=thing.number("ReflectionFactor", 0) if self.is_from_blender else 0,
        )
        purposes = _MAPS | (_MAPS_OF_BLENDER if self.is_from_blender else {})
        for part, key in thing.parts:
            textures = [part] if part.kind == "Texture" else part.parts_of("Texture")
            for texture in filter(_paths_of, textures):
                purpose = purposes.get(key.rpartition("|")[2])
                if purpose is None or texture is not textures[0]:
                    self.passed_over.add("textures", f"{key} of {thing.name}")
                else:
                    material.maps.setdefault(purpose, partial(self._map, texture, uv_names))
        return material

    def _map(self, texture: Thing, uv_names: list[str]) -> TextureMap:
        across, up, _ = texture.numbers("Scaling", 1, 1, 1)
        turn = axes.euler_turn((0, 0, texture.numbers("Rotation", 0, 0, 0)[2]))
        matrix = moves(texture.numbers("Translation", 0, 0, 0), turn * (across or 1, up or 1, 1))
        wraps: list[Wrap] = ["clamp" if texture.number(f"WrapMode{axis}", 0) else "repeat" for axis in "UV"]
        uv_set = int(uv_names[1:2] == [texture.text("UVSet")] != uv_names[:1])
        found = TextureMap(self._texture(_paths_of(texture)), wrap=(wraps[0], wraps[1]), uv_set=uv_set)
        return found.moved(matrix[:2, [0, 1, 3]])

    def _texture(self, paths: list[str]) -> Texture:
        for written in paths:
            if data := self.embedded.get(written):
                return self.images.of_data(data, written, self.path)
        for written in paths:
            if file := self.images.find(written, self.path):
                return self.images.of_file(file)
        raise missing_image(paths[0], self.path)


def embedded_images(things: list[Thing]) -> dict[str, bytes]:
    videos = [(thing, thing.record.data("Content")) for thing in things if thing.kind == "Video"]
    return {written: data for video, data in videos if data for written in _paths_of(video)}


def _paths_of(thing: Thing) -> list[str]:
    """Return the paths that a texture gives for its image, the likeliest first. One with no suffix is a folder."""
    holders = [thing, *thing.parts_of("Video")]
    paths = (str(each.record.value(key)) for each in holders for key in ("RelativeFilename", "FileName", "Filename"))
    return [path for path in paths if PureWindowsPath(path).suffix or (thing.kind == "Video" and path)]


def _color(thing: Thing, name: str, default: float) -> tuple[float, ...]:
    factor = thing.number(f"{name}Factor", 1)
    return tuple(part * factor for part in thing.numbers(f"{name}Color", default, default, default))


def _opacity(thing: Thing) -> float:
    """Return how much the material hides.

    Its clearness is a colour times a factor, so either alone may be 1 in one that is opaque. Where the material itself
    has an opacity, its program has worked that out.
    """
    if "Opacity" in thing.own:
        return thing.number("Opacity", 1)
    factor = thing.number("TransparencyFactor", 0)
    color = float(np.mean(thing.numbers("TransparentColor", 0, 0, 0)))
    return 1 - factor * (color if color or factor >= 1 else 1)
