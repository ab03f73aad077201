"""Animated tiles in the viewport. Each face says how its frames lie, and the material steps through them."""

from typing import Any

import numpy as np
from bpy.types import Image, Mesh

from ...base.arrays import run_bounds, starts_of
from ...kit.tile_lookup import tiles_under
from ...tiles.places import Tiles
from ..data.node_trees import add_node
from ..data.stubs import current, items_of
from ..materials.plugs import PLAYING
from ..read.meshes import values_of
from ..read.stamps import FRAMES


def mark_frames(mesh: Mesh, tiles: Tiles) -> None:
    """Give each face the number of its frames, their rate, and the step in U from one to the next."""
    if mesh.is_editmode or not (mesh.uv_layers and mesh.polygons):
        return
    uvs = values_of(mesh.uv_layers[0].uv, "vector", np.float32, 2) * (1, -1) + (0, 1)
    bounds = run_bounds(uvs, starts_of(values_of(mesh.polygons, "loop_total", np.uintc)))
    shown = tiles_under(tiles.rects, np.array(tiles.size), *bounds).tolist()
    values = np.array(
        [(*tiles.animations.get(tile, (0, 0)), tiles.rects[tile, 2] / tiles.size[0]) for tile in shown], np.float32
    )
    layer = mesh.attributes.get(FRAMES) or mesh.attributes.new(FRAMES, "FLOAT_VECTOR", "FACE")
    items_of(layer).foreach_set("vector", values.ravel())


def add_playing(tree: Any, image: Image) -> None:
    def add(kind: str, *inputs: Any, **fields: Any) -> Any:
        place = -3600 + 170 * len(tree.nodes), 400
        return add_node(tree, f"ShaderNode{kind}", place, dict(enumerate(inputs)), **fields).outputs

    readers = [node for node in tree.nodes if getattr(node, "image", None) == image and not node.inputs[0].is_linked]
    count, rate, step = add("SeparateXYZ", add("Attribute", attribute_name=FRAMES)["Vector"])
    (seconds,) = add("Value")
    seconds.driver_add("default_value").driver.expression = f"frame / {current().scene.render.fps}"
    elapsed = add("Math", add("Math", seconds, rate, operation="MULTIPLY")[0], operation="FLOOR")[0]
    across = add("Math", add("Math", elapsed, count, operation="FLOORED_MODULO")[0], step, operation="MULTIPLY")[0]
    moved = add("VectorMath", add("TexCoord")["UV"], add("CombineXYZ", across)[0], operation="ADD")[0]
    moved.node.name = PLAYING
    for node in readers:
        tree.links.new(moved, node.inputs[0])
