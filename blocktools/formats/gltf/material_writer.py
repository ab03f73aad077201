"""A material as glTF's JSON, with its textures, samplers and images."""

import json
from typing import Any

import numpy as np

from ...mesh.materials import UNMOVED, Material, TextureMap, textures_in
from ...mesh.uv_transforms import as_gltf
from .file import File

_WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
_FILTERS = {True: (9728, 9986), False: (9729, 9987)}  # By `nearest`: magnified, and minified with mipmaps.


def material_json(material: Material, file: File) -> dict[str, Any]:
    maps = {slot: _texture(source, file) for slot, source in material.maps.items()}
    if material.normal_map and material.normal_scale != 1:
        maps["normal_map"]["scale"] = material.normal_scale
    if material.occlusion_map and material.occlusion_strength != 1:
        maps["occlusion_map"]["strength"] = material.occlusion_strength
    more = json.loads(material.more or "{}")
    strength = max(1.0, *material.emission)
    if material.animation:
        more["extras"] = {"animation": material.animation.as_json()}
    extensions: dict[str, Any] = {"KHR_materials_unlit": {}} if material.unlit else more.get("extensions", {})
    for reference in textures_in(extensions):
        reference |= _texture(material.more_maps[reference["index"]], file)
    if strength > 1 and not material.unlit:
        extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": strength}
    file.extensions.update(extensions)
    surface = {
        "baseColorFactor": material.color if min(material.color) < 1 else None,
        "baseColorTexture": maps.get("color_map"),
        "metallicFactor": material.metallic if material.metallic != 1 else None,
        "roughnessFactor": material.roughness if material.roughness != 1 else None,
        "metallicRoughnessTexture": maps.get("metal_rough_map"),
    }
    fields = {
        "name": material.name,
        "pbrMetallicRoughness": {key: value for key, value in surface.items() if value is not None},
        "normalTexture": maps.get("normal_map"),
        "occlusionTexture": maps.get("occlusion_map"),
        "emissiveTexture": maps.get("emission_map"),
        "emissiveFactor": np.divide(material.emission, strength).tolist() if any(material.emission) else None,
        "alphaMode": material.alpha.upper() if material.alpha != "opaque" else None,
        "alphaCutoff": material.cutoff if material.alpha == "mask" and material.cutoff != 0.5 else None,
        "doubleSided": material.double_sided or None,
        "extensions": extensions or None,
        "extras": more.get("extras"),
    }
    return {key: value for key, value in fields.items() if value is not None}


def _texture(source: TextureMap, file: File) -> dict[str, Any]:
    image = file.image(source.texture)
    filters = zip(("magFilter", "minFilter"), source.filters or _FILTERS[source.nearest])
    sampler = {key: number for key, number in filters if number}
    if source.wrap != ("repeat", "repeat"):
        sampler |= {"wrapS": _WRAPS[source.wrap[0]], "wrapT": _WRAPS[source.wrap[1]]}
    item = {"source": image, "sampler": file.add("samplers", sampler, repr(sampler))}
    reference: dict[str, Any] = {"index": file.add("textures", item, repr(item))}
    if source.uv_set:
        reference["texCoord"] = source.uv_set
    if source.transform != UNMOVED:
        reference["extensions"] = {"KHR_texture_transform": as_gltf(source.matrix)}
        file.extensions.add("KHR_texture_transform")
    return reference
