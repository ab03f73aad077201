"""Blender's materials as the kit's, each read once."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...kit import images, naming
from ...kit.arrays import Array
from ...kit.findings import Finding, InputError, listing
from ...kit.materials import COLLIDER, DEFAULT, Alpha, Material, Texture, TextureMap, Wrap
from ..stubs import custom
from .atlases import tiles_on_disk
from .images import file_of, texture_of
from .nodes import Signal, Tracer
from .shaders import Shading, shading_of

ALPHA = "blocktools_alpha"  # A custom property of generated materials: the mode that their blocks ask for.
NO_MAPPING = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)
_WRAPS: dict[str, Wrap] = {"REPEAT": "repeat", "EXTEND": "clamp", "CLIP": "clamp", "MIRROR": "mirror"}


class Use(NamedTuple):
    """A material, and what it wants of the meshes that use it."""

    material: Material
    uv_map: str = ""
    mapping: tuple[float, ...] = NO_MAPPING
    color_attribute: str | None = None


@dataclass
class Library:
    """The materials of one kit, which may come from many files. Equal ones are shared."""

    many_files: bool = False  # Then materials that differ only in name are equal.
    uses: list[Use] = field(default_factory=list)
    problems: dict[int, list[Finding]] = field(default_factory=dict)  # By index in `uses`.
    findings: list[Finding] = field(default_factory=list)  # Of no material in particular.
    inputs: set[Path] = field(default_factory=set)
    _indices: dict[Hashable, int] = field(default_factory=dict)
    _textures: dict[Hashable, Texture] = field(default_factory=dict)
    _of_file: dict[Any, Any] = field(default_factory=dict)  # Blender's materials and images, and what they became.

    def next_file(self) -> None:
        self._of_file.clear()

    def index(self, source: bpy.types.Material | None) -> int:
        if (index := self._of_file.get(source)) is None:
            index = self._add(*self._read(source.original or source)) if source else self._add(Use(DEFAULT), [])
            self._of_file[source] = index
        return int(index)

    def painted(self) -> int:
        """For a mesh with colours and no material."""
        return self._add(Use(Material("vertex_colors", roughness=0.5, vertex_colors=True), color_attribute=""), [])

    def collider(self) -> int:
        return self._add(Use(COLLIDER), [])

    def _add(self, use: Use, problems: list[Finding]) -> int:
        name = "" if self.many_files else naming.COPY_SUFFIX.sub("", use.material.name)
        key = use._replace(material=replace(use.material, name=name)), tuple(problems)
        if key not in self._indices:
            self._indices[key] = len(self.uses)
            if problems:
                self.problems[len(self.uses)] = problems
            self.uses.append(use)
        return self._indices[key]

    def _read(self, source: bpy.types.Material) -> tuple[Use, list[Finding]]:
        tracer = Tracer()
        shading = shading_of(source, tracer)
        signals = (shading.color, shading.alpha, shading.emission, shading.metallic, shading.roughness, shading.normal)
        lookups = list(dict.fromkeys(tracer.coordinates(signal.image) for signal in signals if signal.image))
        if len(lookups) > 1:
            tracer.lost.append("a second UV map or mapping")
        if any(signal.attribute is not None for signal in signals[2:]):
            tracer.lost.append("an attribute other than as base colour")
        if shading.color.image and shading.color.image.node.image.colorspace_settings.is_data:
            tracer.lost.append("a Non-Color image as its colour")
        attribute = shading.alpha.attribute if shading.color.attribute is None else shading.color.attribute
        try:
            material = self._material(source, shading)
        except InputError as error:
            return Use(replace(DEFAULT, name=source.name)), error.findings
        problems = []
        if tracer.lost:
            instead = "its image as it is" if material.color_map else "a plain colour"
            lost = listing(list(dict.fromkeys(tracer.lost)))
            cause = f"It uses what an export cannot carry: {lost}. It is exported with {instead}."
            remedy = "Bake it to an image, or do without it."
            problems.append(Finding("lost-nodes", f'material "{source.name}"', cause, remedy, "warning"))
        material = replace(material, vertex_colors=attribute is not None)
        return Use(material, *(lookups[0] if lookups else ("", NO_MAPPING)), attribute), problems

    def _material(self, source: bpy.types.Material, shading: Shading) -> Material:
        color, alpha = shading.color, shading.alpha
        mode: Alpha = "opaque"
        if alpha.cutoff is not None:
            mode = "mask"
        elif alpha.value < 1 or alpha.attribute is not None:
            mode = "blend"
        elif alpha.image:
            mode = "auto"
        own_alpha = not alpha.image or (
            color.image and alpha.image.node.image == color.image.node.image and alpha.channel == 3
        )
        return Material(
            source.name,
            color=_numbers([*color.factor[:3], alpha.value]),
            alpha=source[ALPHA] if custom(source).get(ALPHA) in ("mask", "blend") else mode,
            cutoff=_numbers([0.5 if alpha.cutoff is None else alpha.cutoff])[0],
            metallic=_numbers([shading.metallic.value])[0],
            roughness=_numbers([shading.roughness.value])[0],
            emission=_numbers(shading.emission.factor[:3], most=1e6),
            normal_scale=_numbers([shading.normal.value], most=1e6)[0],
            double_sided=not source.use_backface_culling,
            unlit=shading.unlit,
            color_map=self._map(color)
            if own_alpha and (alpha.image or mode == "opaque")
            else self._with_alpha(color, alpha),
            metal_rough_map=self._combined([None, (shading.roughness, 1), (shading.metallic, 2), None]),
            normal_map=self._map(shading.normal),
            emission_map=self._map(shading.emission),
        )

    def _with_alpha(self, color: Signal, alpha: Signal) -> TextureMap | None:
        """The colour image, with its own alpha replaced by that of the material."""
        found = self._map(color)
        if found and not alpha.image and (found.texture.is_jpeg or found.texture.pixels[..., 3].min() == 255):
            return found
        return self._combined([(color, 0), (color, 1), (color, 2), (alpha, 0)], always=True)

    def _map(self, signal: Signal) -> TextureMap | None:
        if signal.image is None:
            return None
        node = signal.image.node
        image = node.image
        if image not in self._of_file:
            fresh, files, findings = tiles_on_disk(image)
            self.inputs.update(files)
            self.findings += findings
            texture = texture_of(image, not self.many_files, fresh)
            tiles = None if texture.tiles is None else texture.tiles.tobytes()
            key = (texture.original or texture.pixels.tobytes(), texture.size, tiles)
            self._of_file[image] = self._textures.setdefault(key, texture)
            self.inputs.update(filter(None, [file_of(image)]))
        return TextureMap(self._of_file[image], node.interpolation == "Closest", _WRAPS[node.extension])

    def _combined(self, wanted: list[tuple[Signal, int] | None], always: bool = False) -> TextureMap | None:
        """One image from a channel of each signal: the one it names, else the one given."""
        maps = [each and self._map(each[0]) for each in wanted]
        first = next(filter(None, maps), None)
        if first is None:
            return None
        channels = tuple(
            (found.texture, each[1] if each[0].channel is None else each[0].channel) if each and found else None
            for each, found in zip(wanted, maps)
        )
        if not always and all(channel == (first.texture, i) for i, channel in enumerate(channels) if wanted[i]):
            return first
        texture = Texture(first.texture.name, partial(_compose, channels), tiles=first.texture.tiles)
        return replace(first, texture=self._textures.setdefault(channels, texture))


def _compose(channels: tuple[tuple[Texture, int] | None, ...]) -> Array:
    width, height = next(channel[0].size for channel in channels if channel)
    pixels = np.full((height, width, 4), 255, np.uint8)
    for index, channel in enumerate(channels):
        if channel:
            pixels[..., index] = images.resized(channel[0].pixels, width, height)[..., channel[1]]
    return pixels


def _numbers(values: Array | list[float], most: float = 1.0) -> tuple[float, ...]:
    """Within range, and without the tail that float32 gives 0.8."""
    return tuple(np.nan_to_num(np.array(values, float)).clip(0, most).round(6).tolist())
