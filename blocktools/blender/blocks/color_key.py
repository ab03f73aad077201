"""A colour key in Solid shading, which knows no nodes, and shows only the active image with its alpha."""

from typing import Any

import bpy
from bpy.types import Image, Material

from ...image import images
from ...image.png import encode_png
from ..data.node_trees import add_node
from ..data.stubs import Context, custom, pack
from ..images.atlases import SHOWN
from ..images.reading import pixels_of

_NODE, _MADE_FROM = "Solid View", "blocktools_made_from"


def show_holes(materials: list[Material], atlas: Image, key: str, nearest: bool) -> None:
    """Give the materials a keyed copy of the atlas, in a node that is wired to nothing.

    It is an Environment Texture, which Solid shading shows and texture painting does not paint on.
    """
    if not (key and all(atlas.size)):
        return
    wanted = f"{key} {custom(atlas).get(SHOWN)}"
    trees = [each.node_tree for each in materials if each.node_tree]
    nodes: list[Any] = [tree.nodes[_NODE] for tree in trees if _NODE in tree.nodes]
    copy = next((node.image for node in nodes if node.image), None)
    is_stale = copy is None or custom(copy).get(_MADE_FROM) != wanted or atlas.is_dirty
    copy = copy or bpy.data.images.new(f".{atlas.name} with holes", 1, 1)
    if is_stale:
        pack(copy, encode_png(images.keyed_out(pixels_of(atlas), key)))
        copy.source = "FILE"
        copy[_MADE_FROM] = wanted
        copy.buffers_free()
    for tree in trees:
        if is_stale or _NODE not in tree.nodes:
            fields = {"name": _NODE, "label": _NODE, "interpolation": "Closest" if nearest else "Linear"}
            node: Any = tree.nodes.get(_NODE) or add_node(tree, "ShaderNodeTexEnvironment", (-1100, -400), {}, **fields)
            node.image = copy
            tree.nodes.active = node


def keyed_copies() -> list[Image]:
    return [image for image in bpy.data.images if _MADE_FROM in custom(image)]


def is_in_the_way(context: Context) -> bool:
    """Tell whether the object that is being painted shows the keyed copy, on which no stroke would appear."""
    return context.mode == "PAINT_TEXTURE" and any(_NODE in tree.nodes for tree in _trees_of(context.object))


def _trees_of(obj: Any) -> list[Any]:
    materials = (slot.material for slot in obj.material_slots)
    return [each.node_tree for each in materials if each and each.node_tree and not each.library]


def show_the_atlas_itself(obj: Any) -> None:
    """Show the atlas in place of the keyed copy, for painting. Reload Atlas and Generate bring the holes back."""
    for tree in _trees_of(obj):
        if node := tree.nodes.get(_NODE):
            tree.nodes.remove(node)
            tree.nodes.active = next((each for each in tree.nodes if each.type == "TEX_IMAGE"), None)
