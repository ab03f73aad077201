"""Drawing over the viewport with Blender's own shaders."""

from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...base.arrays import Array
from ..data.stubs import current

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], np.float32)  # As two triangles.
_shaders: Any = gpu.shader
_batch: Any = batch_for_shader


def draw_colored(kind: str, color: tuple[float, ...], points: Array) -> None:
    """Draw points as "LINES" or as "TRIS"."""
    _draw(_colored(kind, color), kind, pos=points)


def _colored(kind: str, color: tuple[float, ...]) -> Any:
    shader = _shaders.from_builtin("POLYLINE_UNIFORM_COLOR" if kind == "LINES" else "UNIFORM_COLOR")
    shader.uniform_float("color", color)
    if kind == "LINES":
        shader.uniform_float("viewportSize", (current().region.width, current().region.height))
        shader.uniform_float("lineWidth", 1.5 * current().preferences.system.ui_scale)
    return shader


class LineBatch:
    """Pairs of points that are sent to the graphics card once."""

    def __init__(self, points: Array, color: tuple[float, ...]) -> None:
        self._batch = _batch(_colored("LINES", color), "LINES", {"pos": np.ascontiguousarray(points, np.float32)})
        self._color = color

    def draw(self) -> None:
        gpu.state.blend_set("ALPHA")
        self._batch.draw(_colored("LINES", self._color))
        gpu.state.blend_set("NONE")


def texture_of(values: Array) -> object:
    """Return a texture of (height, width, 4) float32 in sRGB."""
    types: Any = gpu.types
    data = types.Buffer("FLOAT", values.size, values.ravel())
    kind = "SRGB8_A8" if bpy.app.version < (5, 0) else "RGBA8"  # From 5.0, the shader converts to linear itself.
    return types.GPUTexture(values.shape[1::-1], format=kind, data=data)


def draw_texture(texture: object, points: Array) -> None:
    """Draw the texture on a rectangle whose points are in the order of SQUARE."""
    shader = _shaders.from_builtin("IMAGE")
    shader.uniform_sampler("image", texture)
    _draw(shader, "TRIS", pos=points, texCoord=SQUARE)


class TexturedBatch:
    """Triangles that are sent to the graphics card once, and hide each other and what lies behind them."""

    def __init__(self, points: Array, uvs: Array, texture: object, color: tuple[float, ...]) -> None:
        self._shader = _shaders.from_builtin("IMAGE_COLOR")
        arrays = {"pos": np.ascontiguousarray(points, np.float32), "texCoord": np.ascontiguousarray(uvs, np.float32)}
        self._batch = _batch(self._shader, "TRIS", arrays)
        self._texture = texture
        self._color = color

    def draw(self) -> None:
        self._shader.bind()
        self._shader.uniform_sampler("image", self._texture)
        self._shader.uniform_float("color", self._color)
        gpu.state.blend_set("ALPHA")
        gpu.state.face_culling_set("BACK")
        gpu.state.depth_test_set("LESS_EQUAL")
        gpu.state.depth_mask_set(True)
        self._batch.draw(self._shader)
        gpu.state.depth_mask_set(False)
        gpu.state.depth_test_set("NONE")
        gpu.state.face_culling_set("NONE")
        gpu.state.blend_set("NONE")


def _draw(shader: Any, kind: str, **attributes: Array) -> None:
    if len(attributes["pos"]):
        gpu.state.blend_set("ALPHA")
        arrays = {name: np.ascontiguousarray(values, np.float32) for name, values in attributes.items()}
        _batch(shader, kind, arrays).draw(shader)
        gpu.state.blend_set("NONE")
