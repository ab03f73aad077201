"""A glTF file's materials as the kit's. What the kit has no field for passes through as it is."""

import json
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from ...base import limits
from ...base.shown_paths import shown_path
from ...image import images
from ...image.textures import Texture
from ...kit import image_checks
from ...kit.findings import refusal
from ...kit.material_set import MaterialSet
from ...kit.private_paths import fit_to_publish
from ...mesh import uv_transforms
from ...mesh.materials import Alpha, Animation, Material, TextureMap, Wrap, textures_in
from ..common.model_images import BytesDecoder
from .document import Document

_WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_ALPHAS: dict[str, Alpha] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_NEAREST = 9728


@dataclass
class MaterialReader:
    document: Document
    shared: MaterialSet
    decode: BytesDecoder
    dropped_extensions: list[str] = field(default_factory=list)
    _textures: dict[int, Texture] = field(default_factory=dict)

    def material(self, index: int, vertex_colors: bool) -> Material:
        source = self.document.item("materials", index)
        surface = _surface_of(source)
        extensions = deepcopy(source.get("extensions", {}))
        unlit = extensions.pop("KHR_materials_unlit", None) is not None
        strength = extensions.pop("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
        for name in [name for name, values in extensions.items() if _may_hold_indices(name, values)]:
            self.dropped_extensions.append(name)
            del extensions[name]
        more_maps = []
        for reference in textures_in(extensions):
            more_maps.append(self._map(reference))
            for key in ("texCoord", "extensions"):
                reference.pop(key, None)
            reference["index"] = len(more_maps) - 1
        extras = fit_to_publish(source.get("extras"))
        more = {key: value for key, value in (("extensions", extensions), ("extras", extras)) if value}
        references = {
            "color_map": surface.get("baseColorTexture"),
            "metal_rough_map": surface.get("metallicRoughnessTexture"),
            "normal_map": source.get("normalTexture"),
            "emission_map": source.get("emissiveTexture"),
            "occlusion_map": source.get("occlusionTexture"),
        }
        maps: dict[str, Any] = {slot: self._map(each) for slot, each in references.items() if each}
        alpha = _ALPHAS[source.get("alphaMode", "OPAQUE")]
        color = _numbers(surface.get("baseColorFactor", [1] * 4), 4)
        return Material(
            name=str(source.get("name") or f"Material_{index}"),
            color=(*color[:3], 1.0) if alpha == "opaque" else color,  # Only glTF would know to ignore its alpha.
            alpha=alpha,
            cutoff=_number(source, "alphaCutoff", 0.5),
            metallic=_number(surface, "metallicFactor"),
            roughness=_number(surface, "roughnessFactor"),
            emission=_numbers([part * strength for part in source.get("emissiveFactor", [0] * 3)], 3, most=1e6),
            normal_scale=_numbers([source.get("normalTexture", {}).get("scale", 1)], 1, -1e6, 1e6)[0],
            occlusion_strength=_number(source.get("occlusionTexture", {}), "strength"),
            double_sided=bool(source.get("doubleSided")),
            unlit=unlit,
            vertex_colors=vertex_colors,
            animation=_animation(source.get("extras")) if "color_map" in maps else None,
            more=json.dumps(more, allow_nan=False) if more else "",
            more_maps=tuple(more_maps),
            **maps,
        )

    def _map(self, reference: dict[str, Any]) -> TextureMap:
        texture = self.document.item("textures", reference["index"])
        sampler = self.document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        transform = reference.get("extensions", {}).get("KHR_texture_transform", {})
        image = texture.get("source", texture.get("extensions", {}).get("EXT_texture_webp", {}).get("source"))
        if image is None:
            remedy = "Export it again with PNG or JPEG images."
            raise refusal("bad-image", self.document.path, "A texture has no PNG, JPEG or WebP image.", remedy)
        magnified, minified = (int(sampler.get(key, 0)) or None for key in ("magFilter", "minFilter"))
        found = TextureMap(
            texture=self._textures.get(image) or self._textures.setdefault(image, self._texture(image)),
            nearest=magnified == _NEAREST,
            wrap=(_WRAPS[sampler.get("wrapS", 10497)], _WRAPS[sampler.get("wrapT", 10497)]),
            uv_set=int(transform.get("texCoord", reference.get("texCoord", 0))),
            filters=(magnified, minified),
        )
        if transform.keys() - {"texCoord"}:
            found = found.moved(uv_transforms.from_gltf(transform))
            _numbers(found.transform, 6)  # This refuses a transform that is not finite.
        return found

    def _texture(self, index: int) -> Texture:
        image = self.document.item("images", index)
        data = self.document.image(index)
        uri = "" if image.get("uri", "data:").startswith("data:") else unquote(image["uri"])
        # An image's name may be the whole path that it had on the artist's machine.
        name = PurePosixPath(str(image.get("name") or uri).replace("\\", "/")).name or f"Image_{index}"
        place = f"{shown_path(self.document.path)}: {name}"
        image_checks.check_header(data, place)
        return self.shared.shared(Texture(images.without_suffix(name), partial(self.decode, data, place), data))


def _may_hold_indices(name: str, values: Any) -> bool:
    """Tell whether an extension that is not Khronos's has whole numbers beside its textures.

    Those may refer to other things in its file, and would mean something else in ours.
    """
    if name.startswith("KHR_materials_"):
        return False
    bare = deepcopy(values)
    for reference in textures_in(bare):
        reference.clear()
    numbers: list[str] = []
    json.loads(json.dumps(bare), parse_int=numbers.append)
    return bool(numbers)


def _surface_of(source: dict[str, Any]) -> dict[str, Any]:
    """Return a material's metallic and roughness part. Where the older specular one stands for it, derive it."""
    surface: dict[str, Any] = source.get("pbrMetallicRoughness", {})
    older = source.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness")
    if not older:
        return surface
    return {
        "baseColorFactor": older.get("diffuseFactor", [1] * 4),
        "baseColorTexture": older.get("diffuseTexture"),
        "metallicFactor": 0,
        "roughnessFactor": 1 - older.get("glossinessFactor", 1),
        **surface,
    }


def _animation(extras: Any) -> Animation | None:
    """Return the animation in a material's extras, as our own writer gives it."""
    match extras:
        case {"animation": {"fps": int(fps) | float(fps), "offsets": [[_, _], *_] as offsets}} if 0 < fps <= 1000:
            pairs = [_numbers(each, 2, -1, 1, decimals=12) for each in offsets[: limits.FRAMES]]
            return Animation(tuple((u, 0.0 - v) for u, v in pairs), fps)
    return None


def _number(source: dict[str, Any], key: str, default: float = 1) -> float:
    return _numbers([source.get(key, default)], 1)[0]


def _numbers(values: Any, count: int, least: float = 0, most: float = 1, decimals: int = 6) -> tuple[float, ...]:
    if len(values) != count or not all(abs(value) < float("inf") for value in values):
        raise ValueError(f"a material has {values}, where {count} numbers belong")
    return tuple(round(float(min(max(value, least), most)), decimals) for value in values)
