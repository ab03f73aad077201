"""What the viewer draws beside the pieces: text, lines and outlines."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from panda3d import core
from PIL import ImageFont

from ...base.arrays import Array
from .. import poses
from .scenery import Scenery, geom

WHITE = (0.96, 0.96, 0.98, 1)
GREY = (0.68, 0.72, 0.8, 1)
PANEL = (0.07, 0.08, 0.11, 0.78)
GREEN = (0.3, 0.95, 0.45, 1)
RED = (1, 0.38, 0.33, 1)
YELLOW = (1, 0.82, 0.3, 1)
BLUE = (0.35, 0.68, 1, 1)
# Between the corners that `poses.corners` lists.
_EDGES = [(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit]


def text(words: str, size: int, color: Sequence[float] = WHITE, align: str = "left") -> Any:
    """Return text for the overlay. Its origin is on the first line's baseline."""
    node = core.TextNode("text")
    node.font = _font(size)
    node.text_color = tuple(color)
    node.align = getattr(core.TextNode, f"A_{align}")
    node.text = "".join(letter if letter == "\n" or _can_show(letter) else "?" for letter in words)
    node.shadow = (1 / size, 1 / size)
    node.shadow_color = (0, 0, 0, 0.9)
    result = core.NodePath(node)
    result.set_scale(size)
    return result


@cache
def _font(size: int) -> Any:
    font = core.DynamicTextFont(_font_file())
    font.pixels_per_unit = size
    font.scale_factor = 4  # Scaled down, to space letters evenly.
    font.line_height = 1.3
    font.minfilter = font.magfilter = core.SamplerState.FT_linear
    return font


@cache
def _font_file() -> Any:
    """Return Pillow's font.

    In Panda3D's own, the digit 0 looks like the letter o, which will not do for tags and ids.
    """
    files = core.VirtualFileSystem.get_global_ptr()
    font = ImageFont.load_default(16)
    assert isinstance(font, ImageFont.FreeTypeFont)
    files.mount(core.VirtualFileMountRamdisk(), "/blocktools", 0)
    files.write_file("/blocktools/font.ttf", font.font_bytes, False)
    return core.Filename("/blocktools/font.ttf")


def _can_show(letter: str) -> bool:
    return letter.isascii() and letter.isprintable()


def label(row: dict[str, Any], with_name: bool = True) -> Any:
    """Return a piece's tag and id, and below them its name if the font has its letters."""
    result = core.NodePath("label")
    text(f"{row['tag']}  {row['id']}", 16, WHITE if "mesh" in row else GREY, "center").reparent_to(result)
    name = row["name"] if "mesh" in row else "retired"
    if with_name and all(map(_can_show, name)):
        below = text(name if len(name) <= 20 else f"{name[:11]}..{name[-7:]}", 13, GREY, "center")
        below.reparent_to(result)
        below.set_z(-16)
    return result


def card(width: int, height: int) -> Any:
    """Return a rectangle for the overlay, with its origin at the top left."""
    maker = core.CardMaker("card")
    maker.set_frame(0, width, -height, 0)
    node = core.NodePath(maker.generate())
    node.set_transparency(core.TransparencyAttrib.M_alpha)
    return node


def lines(ends: Array, color: Sequence[float], thickness: float = 1.5) -> Any:
    """Return a line between each two of the (..., 2, 3) ends."""
    node = core.NodePath(core.GeomNode("lines"))
    points = ends.reshape(-1, 3)
    if len(points):
        node.node().add_geom(geom(core.GeomLines, points, np.arange(len(points))))
    node.set_color(*color)
    node.set_light_off()
    node.set_render_mode_thickness(thickness)
    return node


def outlines(boxes: Array, color: Sequence[float]) -> Any:
    return edges(poses.corners(boxes), color)


def edges(corners: Array, color: Sequence[float]) -> Any:
    return lines(corners[:, _EDGES], color)


def wireframe(scenery: Scenery, mesh: int, pose: Array) -> Any:
    """Return a mesh as green lines. That shows a collider, whose own material is clear."""
    node = scenery.piece(mesh, pose)
    node.set_render_mode_wireframe(1)
    node.set_render_mode_thickness(1.5, 1)
    node.set_attrib(core.AlphaTestAttrib.make(core.RenderAttrib.M_none, 0), 1)
    node.set_color(core.LColor(*GREEN), 1)
    node.set_two_sided(True, 1)
    node.set_light_off(1)
    return node


def in_front(node: Any) -> Any:
    """Make the node show through everything else."""
    node.set_depth_test(False)
    node.set_bin("fixed", 0)
    return node
