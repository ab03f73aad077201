"""A material as a StandardMaterial3D, or as a shader where that does not do."""

from collections.abc import Mapping
from typing import Any

from ...image.textures import Texture
from ...kit.findings import Finding
from ...mesh.materials import UNMOVED, Material
from ..common.side_textures import display_color
from . import shaders
from .text import Code, Document, call, fields

_SLOTS = {
    "albedo_texture": "color_map",
    "metallic_texture": "metal_rough_map",
    "emission_texture": "emission_map",
    "normal_texture": "normal_map",
    "ao_texture": "occlusion_map",
}
_MAY_USE_THE_SECOND_UVS = ("emission_map", "occlusion_map")
_BLEND_AFTER_DEPTH = 4  # As Godot's own importer sets. Plain blending draws a GridMap's far cells over its near ones.


def add_material(document: Document, material: Material, image_names: Mapping[Texture, str]) -> Code:
    """Add the material for meshes whose UVs are those at which its first image is read."""
    first = next(iter(material.maps.values()), None)
    maps = {}
    for slot, each in material.maps.items():
        is_as_the_first = first and (each.uv_set, each.transform) == (first.uv_set, first.transform)
        if is_as_the_first or _is_on_the_second_uvs(slot, material):
            maps[slot] = document.image(image_names[each.texture], each.texture.encoded)
    if len(maps) < len(material.all_maps):
        cause = "Godot's material leaves out its images that have other UVs than the first, or belong to extensions."
        document.output.findings.append(Finding("color-only", material.name, cause, "The .glb has them.", "note"))
    standard = _standard(material, maps)
    if shaders.needs_a_shader(material):
        shader = document.resource("Shader", fields({"code": shaders.code(material, standard, _SLOTS)}))
        values = {"resource_name": material.name, "shader": shader, **shaders.parameters(standard)}
        return document.resource("ShaderMaterial", fields(values))
    return document.resource("StandardMaterial3D", fields(standard))


def _is_on_the_second_uvs(slot: str, material: Material) -> bool:
    source = material.maps[slot]
    is_on_them = (source.uv_set, source.transform) == (1, UNMOVED) and next(iter(material.maps.values())).uv_set == 0
    return is_on_them and slot in _MAY_USE_THE_SECOND_UVS


def _standard(material: Material, maps: Mapping[str, Code]) -> dict[str, Any]:
    values: dict[str, Any] = {
        "resource_name": material.name,
        "transparency": {"blend": _BLEND_AFTER_DEPTH, "mask": 2}.get(material.alpha),
        "alpha_scissor_threshold": material.cutoff if material.alpha == "mask" else None,
        "cull_mode": 2 if material.double_sided else None,
        "shading_mode": 0 if material.unlit else None,
        "vertex_color_use_as_albedo": material.vertex_colors or None,
        "vertex_color_is_srgb": material.vertex_colors or None,
        "albedo_color": call("Color", display_color(material.color)),
        "albedo_texture": maps.get("color_map"),
        "metallic": material.metallic,
        "roughness": material.roughness,
    }
    if first := next(iter(material.maps.values()), None):
        values |= {"texture_filter": 2 if first.nearest else 3, "texture_repeat": first.wrap != ("clamp", "clamp")}
    if both := maps.get("metal_rough_map"):
        values |= {"metallic_texture": both, "metallic_texture_channel": 2}
        values |= {"roughness_texture": both, "roughness_texture_channel": 1}
    if any(material.emission) and (material.emission_map is None or "emission_map" in maps):
        strength = max(1.0, *material.emission)
        color = display_color((*(part / strength for part in material.emission), 1.0))
        values |= {"emission_enabled": True, "emission": call("Color", color), "emission_energy_multiplier": strength}
        if material.emission_map:
            values |= {"emission_operator": 1, "emission_texture": maps["emission_map"]}
            values["emission_on_uv2"] = _is_on_the_second_uvs("emission_map", material) or None
    if "normal_map" in maps:
        values |= {"normal_enabled": True, "normal_scale": material.normal_scale, "normal_texture": maps["normal_map"]}
    if "occlusion_map" in maps:
        values |= {"ao_enabled": True, "ao_texture": maps["occlusion_map"]}
        values["ao_on_uv2"] = _is_on_the_second_uvs("occlusion_map", material) or None
    return values
