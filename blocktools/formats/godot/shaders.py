"""The shader for what a StandardMaterial3D cannot do: play a tile, mirror an image, or repeat it along one axis only.

Colours are uniforms, as in Godot's own material, since its renderers take them in different colour spaces.
"""

from collections.abc import Mapping
from typing import Any

from ...mesh.materials import Material

_CHANNELS = {
    "albedo_texture": ("source_color", "color *= {};"),
    "metallic_texture": ("hint_default_white", "METALLIC *= {0}.b;\n\tROUGHNESS *= {0}.g;"),
    "emission_texture": ("source_color", "EMISSION *= {}.rgb;"),
    "normal_texture": ("hint_normal", "NORMAL_MAP = {}.rgb;\n\tNORMAL_MAP_DEPTH = normal_scale;"),
    "ao_texture": ("hint_default_white", "AO = {}.r;"),
}
_PLAIN_UNIFORMS = {
    "albedo_color": "vec4 albedo_color : source_color",
    "emission": "vec4 emission : source_color = vec4(0.0, 0.0, 0.0, 1.0)",
    "emission_energy_multiplier": "float emission_energy_multiplier = 1.0",
    "metallic": "float metallic",
    "roughness": "float roughness",
    "normal_scale": "float normal_scale = 1.0",
}
_WRAPS = {
    "repeat": "{0}",
    "clamp": "clamp({0}, {1}, 1.0 - {1})",
    "mirror": "clamp(1.0 - abs(mod({0}, 2.0) - 1.0), {1}, 1.0 - {1})",
}
_LINEAR_COLOR = "OUTPUT_IS_SRGB ? COLOR : vec4(pow((COLOR.rgb + 0.055) / 1.055, vec3(2.4)), COLOR.a)"


def needs_a_shader(material: Material) -> bool:
    wraps = {wrap for each in material.maps.values() for wrap in each.wrap}
    return bool(material.animation) or len(wraps) > 1 or "mirror" in wraps


def parameters(standard: Mapping[str, Any]) -> dict[str, Any]:
    """Return the shader's parameters, given the properties that a StandardMaterial3D would have."""
    defaults = {"emission_energy_multiplier": 1.0, "normal_scale": 1.0}
    return {f"shader_parameter/{key}": standard.get(key, defaults.get(key)) for key in (*_PLAIN_UNIFORMS, *_CHANNELS)}


def code(material: Material, standard: Mapping[str, Any], slots: Mapping[str, str]) -> str:
    """Return the shader. `slots` has the material's slot for each of Godot's textures."""
    modes = ["cull_disabled" if material.double_sided else "cull_back"]
    modes += ["unshaded"] * material.unlit + ["depth_prepass_alpha"] * (material.alpha == "blend")
    head = [f"render_mode {', '.join(modes)};", *(f"uniform {each};" for each in _PLAIN_UNIFORMS.values())]
    body = [
        "vec2 shift = vec2(0.0);",
        f"vec4 color = albedo_color{f' * ({_LINEAR_COLOR})' * material.vertex_colors};",
        "METALLIC = metallic;",
        "ROUGHNESS = roughness;",
        "SPECULAR = 0.5;",
        "EMISSION = emission.rgb * emission_energy_multiplier;",
    ]
    if material.animation:
        offsets, fps = material.animation
        head.append(f"const vec2 OFFSETS[] = {{{', '.join(f'vec2({u:.8f}, {0 - v:.8f})' for u, v in offsets)}}};")
        body[0] = f"vec2 shift = OFFSETS[int(TIME * {fps:.9f}) % {len(offsets)}];"
    for name, (hint, use) in _CHANNELS.items():
        if standard.get(name):
            source = material.maps[slots[name]]
            uv = "UV2" if standard.get(name.replace("texture", "on_uv2")) else "UV"
            head.append(
                f"uniform sampler2D {name} : {hint}, filter_{'nearest' if source.nearest else 'linear'}_mipmap;"
            )
            margin = f"0.5 / vec2(textureSize({name}, 0))"
            across, down = (
                _WRAPS[wrap].format(f"({uv} + shift).{axis}", f"({margin}).{axis}")
                for wrap, axis in zip(source.wrap, "xy")
            )
            body.append(f"vec4 from_{name} = textureGrad({name}, vec2({across}, {down}), dFdx({uv}), dFdy({uv}));")
            body.append(use.format(f"from_{name}"))
    body.append("ALBEDO = color.rgb;")
    body += ["ALPHA = color.a;"] * (material.alpha != "opaque")
    body += [f"ALPHA_SCISSOR_THRESHOLD = {material.cutoff:f};"] * (material.alpha == "mask")
    return "\n".join(["shader_type spatial;", *head, "", "void fragment() {", *(f"\t{line}" for line in body), "}", ""])
