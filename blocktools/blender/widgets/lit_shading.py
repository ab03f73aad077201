"""Drawing meshes that carry their light in their vertex colours, over the same faces in the viewport."""

from functools import cache
from typing import Any

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ...base.arrays import Array
from ...image.textures import Texture
from ...mesh.materials import Material

_types: Any = gpu.types
_shaders: Any = gpu.shader
_batch: Any = batch_for_shader
# A vertex comes a little nearer to the eye, along its ray, so that it hides Blender's own drawing of the face.
_VERTEX = """
void main() {
    vec4 seen = to_view * vec4(point, 1.0);
    seen.xyz += projection[3][3] == 0.0 ? -0.001 * seen.xyz : vec3(0.0, 0.0, 0.02);
    gl_Position = projection * seen;
    spot = uv;
    light = color;
    kept = dot(slice, vec4(point, 1.0));
}
"""
_FRAGMENT = """
void main() {
    ivec2 size = textureSize(image, 0);
    vec4 texel = texelFetch(image, clamp(ivec2(fract(spot) * vec2(size)), ivec2(0), size - 1), 0);
    if (kept < 0.0 || texel.a * light.a < alphas.x) discard;
    shown = vec4(pow(texel.rgb, vec3(2.2)) * light.rgb, max(texel.a * light.a, alphas.y));
}
"""
_ALPHAS = {"opaque": (0, 1), "mask": (0.5, 1), "blend": (0, 0)}  # What is left out below, and the least that is drawn.


@cache
def _shader() -> Any:
    passed = _types.GPUStageInterfaceInfo("blocktools_lit")
    for kind, name in (("VEC2", "spot"), ("VEC4", "light"), ("FLOAT", "kept")):
        passed.smooth(kind, name)
    info = _types.GPUShaderCreateInfo()
    for kind, name in (("MAT4", "to_view"), ("MAT4", "projection"), ("VEC4", "slice"), ("VEC2", "alphas")):
        info.push_constant(kind, name)
    for number, (kind, name) in enumerate((("VEC3", "point"), ("VEC2", "uv"), ("VEC4", "color"))):
        info.vertex_in(number, kind, name)
    info.sampler(0, "FLOAT_2D", "image")
    info.vertex_out(passed)
    info.fragment_out(0, "VEC4", "shown")
    info.vertex_source(_VERTEX)
    info.fragment_source(_FRAGMENT)
    return _shaders.create_from_info(info)


def raw_texture(texture: Texture | None) -> object:
    values = (texture.pixels[::-1] / np.float32(255)) if texture else np.ones((1, 1, 4), np.float32)
    return _types.GPUTexture(
        values.shape[1::-1], format="RGBA8", data=_types.Buffer("FLOAT", values.size, values.ravel())
    )


class LitBatch:
    """The triangles of one material. They are sent to the graphics card once."""

    def __init__(self, points: Array, uvs: Array, colors: Array, material: Material, texture: object) -> None:
        arrays = {"point": points, "uv": uvs, "color": colors * material.color}
        self._batch = _batch(_shader(), "TRIS", {name: each.astype(np.float32) for name, each in arrays.items()})
        self._material = material
        self._texture = texture

    def draw(self, to_view: Matrix, projection: Matrix, slice_: Array) -> None:
        """`slice_` is a plane, behind which nothing is drawn."""
        shader = _shader()
        shader.bind()
        shader.uniform_sampler("image", self._texture)
        values = {"to_view": to_view, "projection": projection, "slice": slice_.tolist()}
        for name, value in (values | {"alphas": _ALPHAS[self._material.alpha]}).items():
            shader.uniform_float(name, value)
        gpu.state.blend_set("ALPHA")
        gpu.state.face_culling_set("NONE" if self._material.double_sided else "BACK")
        gpu.state.depth_test_set("LESS_EQUAL")
        gpu.state.depth_mask_set(self._material.alpha != "blend")
        self._batch.draw(shader)
        gpu.state.depth_mask_set(False)
        gpu.state.depth_test_set("NONE")
        gpu.state.face_culling_set("NONE")
        gpu.state.blend_set("NONE")
