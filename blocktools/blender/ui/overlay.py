"""Each piece's tag and forward arrow in the viewport."""

from typing import Any

import blf
import gpu
import numpy as np
from bpy.types import Collection, Object, bpy_prop_collection
from gpu_extras.batch import batch_for_shader

from ...kit import naming
from ...kit.arrays import Array
from ..active import active_kit
from ..properties import settings_of
from ..read.families import COLLIDER
from ..state import state_of
from ..stubs import Context, current, marks

_MOST = 100  # Pieces that are labelled: the nearest on screen. More could not be read.
# In units, on the ground before a piece: the shaft and two barbs.
_ARROW = np.array([(0, 0, 0), (0, -0.3, 0), (0, -0.3, 0), (-0.1, -0.18, 0), (0, -0.3, 0), (0.1, -0.18, 0)])
_tags: list[tuple[str, list[float]]] = []


def draw_arrows() -> None:
    """Also finds where the tags go, which are drawn later, over everything."""
    _tags.clear()
    context = current()
    kit = active_kit(context)
    # Without a kit, the overlay waits until the artist looks at our tab.
    tabs = [str(region.active_panel_category) for region in context.area.regions if region.type == "UI"]
    is_wanted = isinstance(kit, Collection) or "blocktools" in tabs
    if not (is_wanted and state_of(context).show_overlay and context.space_data.overlay.show_overlays):
        return
    objects = kit.all_objects if isinstance(kit, Collection) else kit.objects
    pieces, matrices = _nearest(context, objects)
    if not pieces:
        return
    boxes = np.array([(*obj.bound_box[0], *obj.bound_box[6]) for obj, _ in pieces])
    middle = (boxes[:, :3] + boxes[:, 3:]) / 2
    tops = _moved(matrices, np.column_stack([middle[:, :2], boxes[:, 5]]))
    fronts = _moved(matrices, np.column_stack([middle[:, 0], boxes[:, 1], boxes[:, 2]]))
    _draw_lines(context, (fronts[:, None] + _ARROW * settings_of(kit).style.unit).reshape(-1, 3))
    _tags.extend(zip((tag for _, tag in pieces), _on_screen(context, tops)[0].tolist()))


def _nearest(context: Context, objects: "bpy_prop_collection[Object]") -> tuple[list[tuple[Object, str]], Array]:
    """Pieces with their tags, and their matrices as Blender stores them, column by column."""
    matrices = np.empty((len(objects), 4, 4), np.float32)
    objects.foreach_get("matrix_world", matrices.ravel())
    pixels, depths = _on_screen(context, matrices[:, 3, :3])
    size = np.array([context.region.width, context.region.height])
    seen = np.flatnonzero((depths > 0) & ((pixels >= 0) & (pixels <= size)).all(axis=1))
    # An orthographic view has no depth, so the distance from its middle decides.
    rank = depths[seen] if context.region_data.is_perspective else np.linalg.norm(pixels[seen] - size / 2, axis=1)
    pieces: list[tuple[Object, str]] = []
    every, indices = objects[:], []
    for index in seen[np.argsort(rank)[: 4 * _MOST]].tolist():
        obj = every[index]
        name, tag = naming.split(obj.name)
        if tag and not marks(obj).blocktools_skip and not name.startswith(COLLIDER) and obj.visible_get():
            pieces.append((obj, tag))
            indices.append(index)
            if len(pieces) == _MOST:
                break
    return pieces, matrices[indices]


def _moved(matrices: Array, points: Array) -> Array:
    return np.asarray(np.einsum("nij,ni->nj", matrices[:, :3, :3], points) + matrices[:, 3, :3])


def _on_screen(context: Context, points: Array) -> tuple[Array, Array]:
    """Pixels, and depths, which are negative behind the eye."""
    projection = np.array(context.region_data.perspective_matrix, np.float32)
    clip = points @ projection[:, :3].T + projection[:, 3]
    size = (context.region.width / 2, context.region.height / 2)
    return (clip[:, :2] / np.maximum(clip[:, 3:], 1e-6) + 1) * size, clip[:, 3]


def _draw_lines(context: Context, points: Array) -> None:
    shaders: Any = gpu.shader
    shader = shaders.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", (context.region.width, context.region.height))
    shader.uniform_float("lineWidth", 1.5 * context.preferences.system.ui_scale)
    shader.uniform_float("color", (1, 0.8, 0.25, 0.8))
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    make: Any = batch_for_shader
    make(shader, "LINES", {"pos": points.astype(np.float32)}).draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def draw_tags() -> None:
    size = 12 * current().preferences.system.ui_scale
    blf.size(0, size)
    blf.color(0, 1, 1, 1, 1)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)
    blf.shadow_offset(0, 0, 0)
    taken = set()
    for tag, (x, y) in _tags:
        if (spot := (x // (3.5 * size), y // (1.5 * size))) not in taken:
            taken.add(spot)
            blf.position(0, round(x - 0.33 * size * len(tag)), round(y - 0.3 * size), 0)
            blf.draw(0, tag)
    blf.disable(0, blf.SHADOW)


DRAWN = {"POST_VIEW": draw_arrows, "POST_PIXEL": draw_tags}
