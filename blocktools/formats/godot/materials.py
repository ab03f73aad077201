"""A material as a StandardMaterial3D, or as a shader if its tile is animated."""

from collections.abc import Mapping
from typing import Any

from ...image.textures import Texture
from ...kit.findings import Finding
from ...mesh.materials import Material
from ..common.side_textures import display_color
from .text import Code, Document, call, fields


def add_material(document: Document, material: Material, image_names: Mapping[Texture, str]) -> Code:
    """Add the material for meshes whose UVs are those at which its first image is read."""
    first = next(iter(material.maps.values()), None)
    maps = {}
    for slot, each in material.maps.items():
        if first and (each.uv_set, each.transform) == (first.uv_set, first.transform):
            maps[slot] = document.image(image_names[each.texture], each.texture.encoded)
    if len(maps) < len(material.all_maps):
        cause = "Godot's material leaves out its images that have other UVs than the first, or belong to extensions."
        document.output.findings.append(Finding("color-only", material.name, cause, "The .glb has them.", "note"))
    if material.animation:
        shader = document.resource("Shader", fields({"code": _playing(material)}))
        values = {"resource_name": material.name, "shader": shader, "shader_parameter/image": maps["color_map"]}
        return document.resource("ShaderMaterial", fields(values))
    return document.resource("StandardMaterial3D", fields(_standard(material, maps)))


def _standard(material: Material, maps: Mapping[str, Code]) -> dict[str, Any]:
    values: dict[str, Any] = {
        "resource_name": material.name,
        "transparency": {"blend": 1, "mask": 2}.get(material.alpha),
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
    if "normal_map" in maps:
        values |= {"normal_enabled": True, "normal_scale": material.normal_scale, "normal_texture": maps["normal_map"]}
    if "occlusion_map" in maps:
        values |= {"ao_enabled": True, "ao_texture": maps["occlusion_map"]}
    return values


def _playing(material: Material) -> str:
    """Return the code of a shader that steps through the frames of the material's tile."""
    assert material.animation
    assert material.color_map
    offsets, fps = material.animation
    modes = ["cull_disabled" if material.double_sided else "cull_back", *["unshaded"] * material.unlit]
    alpha = {"blend": "ALPHA = color.a;", "mask": f"ALPHA = color.a; ALPHA_SCISSOR_THRESHOLD = {material.cutoff:f};"}
    return f"""shader_type spatial;
render_mode {", ".join(modes)};
uniform sampler2D image : source_color, filter_{"nearest" if material.color_map.nearest else "linear"}_mipmap;
const vec2 OFFSETS[] = {{{", ".join(f"vec2({u:.8f}, {0 - v:.8f})" for u, v in offsets)}}};

void fragment() {{
\tvec4 texel = texture(image, UV + OFFSETS[int(TIME * {fps:f}) % {len(offsets)}]);
\tvec4 color = texel * vec4({", ".join(f"{part:f}" for part in material.color)});
\tALBEDO = color.rgb;
\tROUGHNESS = {material.roughness:f};
\tEMISSION = texel.rgb * vec3({", ".join(f"{part:f}" for part in material.emission)});
\t{alpha.get(material.alpha, "")}
}}
"""
