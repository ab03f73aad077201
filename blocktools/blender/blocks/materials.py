"""The materials that show a kit's atlas."""

from typing import Any, TypeAlias

import bpy
import numpy as np
from bpy.types import Image, Material

from ...blocks.source import material_name
from ...image import images
from ...mesh.materials import Alpha
from ..data.node_trees import add_node
from ..data.properties import Holder, settings_of
from ..data.stubs import custom
from ..images.reading import COLOR_KEY, tiles_of
from ..materials.plugs import PLAYING
from ..materials.recipes import ALPHA
from ..read.kits import kit_name
from .color_key import show_holes
from .tile_animation import add_playing

Look: TypeAlias = tuple[Alpha, float]  # With the glow.
_GLOW = "blocktools_glow"
_LOOK = "blocktools_look"  # What a material's nodes were made for. Until that changes, the artist's changes stay.


def materials_showing(image: Image) -> list[Material]:
    trees = ((each, each.node_tree) for each in bpy.data.materials if each.node_tree and not each.library)
    return [each for each, tree in trees if any(getattr(node, "image", None) == image for node in tree.nodes)]


def atlas_materials(kit: Holder, wanted: set[Look]) -> dict[Look, Material]:
    """Bring the kit's materials up to date, make the wanted ones that are missing, and return all."""
    image = settings_of(kit).image
    style = settings_of(kit).style
    assert image is not None
    key = style.color_key
    if custom(image).get(COLOR_KEY, "") != key:
        image[COLOR_KEY] = key
    # A copy that the artist made sorts after its original.
    materials = {
        (each[ALPHA], custom(each).get(_GLOW, 0.0)): each
        for each in reversed(materials_showing(image))
        if ALPHA in custom(each)
    }
    for alpha, glow in sorted(wanted - materials.keys()):
        material = materials[alpha, glow] = bpy.data.materials.new(material_name(kit_name(kit), alpha, glow))
        material[ALPHA] = alpha
        material[_GLOW] = glow
    plays = bool(tiles_of(image).animations)
    for (alpha, glow), material in materials.items():
        if custom(material).get(_LOOK) != (look := f"{style.filter} {key}"):
            material[_LOOK] = look
            _wire(material, image, alpha, glow, style.filter == "nearest", key)
        if plays and material.node_tree and PLAYING not in material.node_tree.nodes:
            add_playing(material.node_tree, image)
    show_holes(list(materials.values()), image, key, style.filter == "nearest")
    return materials


def _wire(material: Any, image: Image, alpha: Alpha, glow: float, nearest: bool, color_key: str) -> None:
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.use_backface_culling = True
    material.surface_render_method = "BLENDED" if alpha == "blend" else "DITHERED"
    material.roughness = 1
    material.specular_intensity = 0
    nodes = material.node_tree.nodes
    link = material.node_tree.links.new
    nodes.clear()
    material.node_tree.animation_data_clear()

    def add(kind: str, column: int, *inputs: Any, row: int = 0, **fields: Any) -> Any:
        place = (220 * column, -300 * row)
        return add_node(material.node_tree, "ShaderNode" + kind, place, dict(enumerate(inputs)), **fields)

    texture = add("TexImage", -5, image=image, interpolation="Closest" if nearest else "Linear")
    color, opacity = texture.outputs
    shader = add("BsdfPrincipled", 1, color)
    shader.inputs["Roughness"].default_value = 1
    shader.inputs["Specular IOR Level"].default_value = 0
    if glow:
        link(color, shader.inputs["Emission Color"])
        shader.inputs["Emission Strength"].default_value = glow
    add("OutputMaterial", 3, shader.outputs[0])
    if color_key:
        linear = images.to_linear(np.array(list(bytes.fromhex(color_key[1:]))) / 255).tolist()
        distance = add("VectorMath", -3, color, linear, row=1, operation="DISTANCE").outputs["Value"]
        other = add("Math", -2, distance, 0.002, row=1, operation="GREATER_THAN").outputs[0]
        opacity = add("Math", -1, opacity, other, row=1, operation="MULTIPLY").outputs[0]
    if alpha == "mask":
        opacity = add("Math", 0, opacity, row=1, operation="ROUND").outputs[0]
    if alpha != "opaque":
        link(opacity, shader.inputs["Alpha"])
    nodes.active = texture  # Solid shading shows the active image.
