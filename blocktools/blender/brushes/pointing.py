"""What the mouse points at."""

from typing import Any

import numpy as np
from bpy_extras import view3d_utils
from mathutils import Matrix

from ...base.arrays import Array
from ..data.stubs import Context

LEVEL_TOOL = "blocktools.level_brush"
SELECT_TOOL = "blocktools.level_select"
LEVEL_TOOLS = (LEVEL_TOOL, SELECT_TOOL)
TILE_TOOL = "blocktools.tile_brush"


def ray(context: Context, spot: Array, space: Array) -> tuple[Array, Array]:
    """Return the start and direction of the ray through a spot, in the space that the matrix puts into the world."""
    view: Any = context.region, context.region_data, spot.tolist()
    start = view3d_utils.region_2d_to_origin_3d(*view)
    direction = view3d_utils.region_2d_to_vector_3d(*view)
    back = np.array(Matrix(space.tolist()).inverted_safe())
    return back[:3] @ (*start[:], 1), back[:3, :3] @ direction[:]


def active_tool(context: Context) -> str:
    tool = context.workspace.tools.from_space_view3d_mode(context.mode, create=False)
    return str(tool.idname) if tool else ""
