"""Each piece's tag and forward arrow in the viewport."""

import blf
import gpu
import numpy as np
from bpy.types import Collection, Object, bpy_prop_collection

from ...base.arrays import BOX_CORNERS, Array
from ...kit import naming
from ..brushes.pointing import LEVEL_TOOLS, active_tool
from ..data.properties import settings_of
from ..data.stubs import Context, current, marks, shows_our_tab
from ..read.active import active_kit
from ..read.families import COLLIDER
from ..widgets.shading import draw_colored
from ..workspace.state import state_of

_MOST = 100  # Pieces that are labelled: the nearest on screen. More could not be read.
# In units, on the ground before a piece: the shaft and two barbs.
_ARROW = np.array([(0, 0, 0), (0, -0.3, 0), (0, -0.3, 0), (-0.1, -0.18, 0), (0, -0.3, 0), (0.1, -0.18, 0)])
_CORNERS_AND_ARROW = BOX_CORNERS * (1, 1.2, 1) - (0, 0.2, 0)
_SIZE = 11
_tags: list[tuple[str, float, float]] = []


def draw_arrows() -> None:
    """Draw the arrows, and find where the tags go. Those are drawn later, over everything."""
    _tags.clear()
    context = current()
    kit = active_kit(context)
    # Without a kit, the overlay waits until the artist looks at our tab.
    is_wanted = (isinstance(kit, Collection) or shows_our_tab(context.area)) and active_tool(context) not in LEVEL_TOOLS
    if not (is_wanted and state_of(context).show_overlay and context.space_data.overlay.show_overlays):
        return
    objects = kit.all_objects if isinstance(kit, Collection) else kit.objects
    pieces, matrices = _nearest(context, objects)
    if not pieces:
        return
    boxes = np.array([(*obj.bound_box[0], *obj.bound_box[6]) for obj, _ in pieces])
    low, high = boxes[:, None, :3], boxes[:, None, 3:]
    fronts = _moved(matrices, low + (high - low) * (0.5, 0, 0))
    gpu.state.depth_test_set("LESS_EQUAL")
    draw_colored("LINES", (1, 0.8, 0.25, 0.8), (fronts + _ARROW * settings_of(kit).style.unit).reshape(-1, 3))
    gpu.state.depth_test_set("NONE")
    _place_tags(context, pieces, _moved(matrices, low + (high - low) * _CORNERS_AND_ARROW))


def _nearest(context: Context, objects: "bpy_prop_collection[Object]") -> tuple[list[tuple[Object, str]], Array]:
    """Return the nearest pieces with their tags, and their matrices as Blender stores them, column by column."""
    matrices = np.empty((len(objects), 4, 4), np.float32)
    objects.foreach_get("matrix_world", matrices.ravel())
    pixels, depths = _on_screen(context, matrices[:, 3, :3])
    size = np.array([context.region.width, context.region.height])
    seen = np.flatnonzero((depths > 0) & ((pixels >= 0) & (pixels <= size)).all(axis=1))
    # An orthographic view has no depth, so the distance from its middle decides.
    rank = depths[seen] if context.region_data.is_perspective else np.linalg.norm(pixels[seen] - size / 2, axis=1)
    pieces: list[tuple[Object, str]] = []
    every = objects[:]
    indices = []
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
    return np.asarray(points @ matrices[:, :3, :3] + matrices[:, None, 3, :3])


def _on_screen(context: Context, points: Array) -> tuple[Array, Array]:
    """Return the points' pixels and their depths, which are negative behind the eye."""
    projection = np.array(context.region_data.perspective_matrix, np.float32)
    clip = points @ projection[:, :3].T + projection[:, 3]
    size = (context.region.width / 2, context.region.height / 2)
    return (clip[:, :2] / np.maximum(clip[:, 3:], 1e-6) + 1) * size, clip[:, 3]


def _place_tags(context: Context, pieces: list[tuple[Object, str]], corners: Array) -> None:
    """Place a tag below each piece. One that would cover another piece is shown only while its own is selected."""
    size = _SIZE * context.preferences.system.ui_scale
    pixels = _on_screen(context, corners.reshape(-1, 3))[0]
    low = pixels.reshape(-1, 8, 2).min(axis=1)
    high = pixels.reshape(-1, 8, 2).max(axis=1)
    sizes = np.array([(0.7 * len(tag), 0.8) for _, tag in pieces]) * size
    starts = np.column_stack([(low[:, 0] + high[:, 0] - sizes[:, 0]) / 2, low[:, 1] - size])
    slack = 0.1 * (high - low)  # A box on the screen is larger than what it holds.
    covers = ((starts[:, None] < high - slack) & ((starts + sizes)[:, None] > low + slack)).all(axis=2).any(axis=1)
    taken = set()
    for (obj, tag), (x, y), is_in_the_way in zip(pieces, starts.tolist(), covers.tolist()):
        if (obj.select_get() or not is_in_the_way) and (spot := (x // (2 * size), y // size)) not in taken:
            taken.add(spot)
            _tags.append((tag, x, y))


def draw_tags() -> None:
    blf.size(0, _SIZE * current().preferences.system.ui_scale)
    blf.color(0, 1, 1, 1, 1)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)
    blf.shadow_offset(0, 0, 0)
    for tag, x, y in _tags:
        blf.position(0, round(x), round(y), 0)
        blf.draw(0, tag)
    blf.disable(0, blf.SHADOW)


DRAWN = {"POST_VIEW": draw_arrows, "POST_PIXEL": draw_tags}
