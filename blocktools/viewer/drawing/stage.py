"""A window or a hidden buffer, with a scene in the .glb's axes and an overlay in pixels."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from panda3d import core

from ...base.arrays import Array
from ...kit.findings import refusal

BACKGROUND = (38 / 255, 42 / 255, 51 / 255)

# A display's module and its pipe, best first. The tiny ones need no OpenGL.
_SYSTEM = {"win32": ("wgl", "Win"), "darwin": ("Cocoa", "Cocoa")}.get(sys.platform, ("glx", "X"))
_OPENGL = ("pandagl", f"{_SYSTEM[0]}GraphicsPipe")
_TINY = ("p3tinydisplay", f"Tiny{_SYSTEM[1]}GraphicsPipe")
_HEADLESS = ("p3headlessgl", "eglGraphicsPipe")
_TINY_HEADLESS = ("p3tinydisplay", "TinyOffscreenGraphicsPipe")

# How much of its painted colour a face shows, by its normal.
_DARKEST = 0.62
FROM_ABOVE = {(0, 1, 0): 1.0, (0, 0, 1): 0.9, (0, 0, -1): 0.9, (1, 0, 0): 0.74, (-1, 0, 0): 0.74}
FROM_THE_FRONT = {(0, 0, 1): 1.0, (0, 1, 0): 0.9, (1, 0, 0): 0.74, (-1, 0, 0): 0.74}

# The failures that matter become findings.
core.load_prc_file_data("blocktools", "notify-level-display fatal\nnotify-level-pnmimage fatal")


class Stage:
    def __init__(self, output: Any) -> None:
        self.output = output
        self.scene = core.NodePath("scene")
        self.overlay = core.NodePath("overlay")
        self.scene.set_antialias(core.AntialiasAttrib.M_multisample)
        self.scene.set_attrib(core.RescaleNormalAttrib.make(core.RescaleNormalAttrib.M_normalize))
        self.overlay.set_depth_test(False)
        self.overlay.set_bin("unsorted", 0)
        self.camera = self._camera(self.scene, 0)
        self._overlay_camera = self._camera(self.overlay, 1)
        self.paint(BACKGROUND)

    def _camera(self, root: Any, order: int) -> Any:
        region = self.output.make_display_region()
        region.sort = order
        region.camera = root.attach_new_node(core.Camera("camera"))
        return region.camera

    @property
    def size(self) -> tuple[int, int]:
        return max(self.output.get_x_size(), 1), max(self.output.get_y_size(), 1)

    def paint(self, background: Sequence[float]) -> None:
        self.output.set_clear_color_active(True)
        self.output.set_clear_color((*background, 1))

    def shade(self, brightness: dict[tuple[int, int, int], float] | None) -> None:
        """Light the scene so that a face with each normal is that bright.

        With None, every face shows as it is painted.
        """
        self.scene.clear_light()
        self.scene.find_all_matches("shade").detach()
        if brightness:
            self._light(core.AmbientLight("shade"), _DARKEST)
            for normal, value in brightness.items():
                light = core.DirectionalLight("shade")
                light.direction = -core.Vec3(*normal)
                self._light(light, value - _DARKEST)

    def _light(self, light: Any, value: float) -> None:
        light.color = (value, value, value, 1)
        self.scene.set_light(self.scene.attach_new_node(light))

    def look(self, eye: Array, width: float, near: float, far: float, parallel: bool = False) -> None:
        """Look along the +Z of the pose `eye`. The view is `width` across at a distance of 1."""
        lens = core.OrthographicLens() if parallel else core.PerspectiveLens()
        lens.coordinate_system = core.CS_yup_right
        lens.set_film_size(width, width * self.size[1] / self.size[0])
        lens.set_focal_length(1)
        lens.set_near_far(near, far)
        self.camera.node().set_lens(lens)
        self.camera.set_mat(matrix(eye * (-1, 1, -1, 1)))  # A camera looks along its -Z.

    def draw(self) -> None:
        """Draw a frame. The overlay's x runs right and its z up, from the top left corner."""
        width, height = self.size
        lens = core.OrthographicLens()
        lens.set_film_size(width, height)
        lens.set_film_offset(width / 2, -height / 2)
        lens.set_near_far(-1, 1)
        self._overlay_camera.node().set_lens(lens)
        self.output.engine.render_frame()

    def pixels(self) -> Array:
        """Draw a hidden stage, and return opaque RGBA rows from the top."""
        self.draw()
        return _screenshot(self.output)

    def pixels_within(self, low: Array, high: Array, background: Sequence[float]) -> Array:
        """Return the pixels between two corners. Only that part is cleared and read, which is most of the work."""
        (left, top) = low / self.size
        (right, bottom) = high / self.size
        region = self.output.make_display_region(left, right, 1 - bottom, 1 - top)
        self.output.disable_clears()
        region.sort = -1
        region.clear_color = (*background, 1)
        region.set_clear_color_active(True)
        region.set_clear_depth_active(True)
        self.draw()
        pixels = _screenshot(region)
        self.output.remove_display_region(region)
        return pixels


def _screenshot(source: Any) -> Array:
    texture = source.get_screenshot()
    rows = np.frombuffer(texture.get_ram_image_as("RGBA"), np.uint8)
    result = rows.reshape(texture.y_size, texture.x_size, 4)[::-1].copy()
    result[..., 3] = 255
    return result


def matrix(pose: Array) -> Any:
    return core.Mat4(*pose.T.ravel().tolist())


@cache
def _pipe(kind: str, module: str) -> Any:
    """Return the pipe, which is kept for good: dropping one would end every other OpenGL context on its display."""
    return core.GraphicsPipeSelection.get_global_ptr().make_pipe(kind, module)


@contextmanager
def open_stage(size: tuple[int, int], *, window: bool = False, smooth: bool = True) -> Iterator[Stage]:
    """Open a stage with the best renderer that starts.

    `smooth` is for the edges of faces, and leaves textures sharp.
    """
    has_screen = sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY"))
    displays = [_OPENGL, _TINY] if window else [_HEADLESS, _OPENGL, _TINY_HEADLESS]
    displays = [each for each in displays if has_screen or each not in (_OPENGL, _TINY)]
    engine = core.GraphicsEngine.get_global_ptr()
    properties = core.WindowProperties(core.WindowProperties.get_default(), size=size, title="blocktools")
    flag = core.GraphicsPipe.BF_require_window if window else core.GraphicsPipe.BF_refuse_window
    for (module, kind), samples in product(displays, (4, 0) if smooth else (0,)):
        pipe = _pipe(kind, module)
        wanted = core.FrameBufferProperties()
        wanted.set_rgba_bits(8, 8, 8, 0)
        wanted.rgb_color = True
        wanted.depth_bits = 24
        wanted.back_buffers = int(window)
        wanted.multisamples = samples
        output = pipe and pipe.is_valid() and engine.make_output(pipe, "viewer", 0, wanted, properties, flag)
        if output:
            try:
                engine.open_windows()
                # Without a graphics card, smooth edges would cost a window two thirds of its frames.
                if output.is_valid() and not (window and samples and "llvmpipe" in output.get_gsg().driver_renderer):
                    yield Stage(output)
                    return
            finally:
                engine.remove_window(output)
    if window:
        remedy = "Run it on a desktop, with DISPLAY set on Linux, or add --png FILE to write a picture instead."
        raise refusal("no-screen", "view", "There is no screen to open a window on.", remedy)
    raise refusal("no-renderer", "Panda3D", "None of its renderers starts.", "Install it again, or an OpenGL driver.")
