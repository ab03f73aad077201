"""A kit's atlas as an image, and the materials that show it."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...blocks import starters
from ...blocks.atlas import Atlas, Tiles, grid_tiles, load_atlas
from ...blocks.source import material_name
from ...kit import images
from ...kit.findings import refusal
from ...kit.materials import Alpha
from ..paths import absolute, stored
from ..properties import Holder, settings_of
from ..read.images import COLOR_KEY, NAMES, SIZE, TILES, decode_file, file_of, tiles_of
from ..read.kits import kit_name
from ..read.materials import ALPHA
from .block_list import color_key_of, grid_of
from .remapping import follow_tiles, has_moved
from .stamps import is_edited
from .wiring import add_node

_LOOK = "blocktools_look"  # What a material's nodes were made for. Until that changes, the artist's changes stay.


def show_atlas(kit: Holder, atlas: Atlas, path: Path) -> None:
    """Makes it the kit's image. One that has no file of its own, or only the add-on's, is packed."""
    settings = settings_of(kit)
    is_sample = path.parent == starters.SAMPLE.parent
    file = None if is_sample else atlas.image
    image: Any = settings.image or bpy.data.images.new((file or path).name, 1, 1)
    settings.image, settings.atlas = image, "" if is_sample else stored(path)
    if not image.is_dirty:  # Painting that is not saved yet is not thrown away.
        was_packed = bool(image.packed_file) and file is not None and absolute(image.filepath_raw) == file
        if file is None:
            data = images.encode_png(atlas.pixels)
            image.pack(data=data, data_len=len(data))
        image.filepath_raw = stored(file) if file else f"//{path.stem}.png"
        if file and image.packed_file:
            image.unpack(method="REMOVE")
        image.source = "FILE"
        if file and file.suffix.lower() == ".bmp":  # Blender would take its padding for alpha.
            image.alpha_mode = "NONE" if atlas.pixels[..., 3].min() == 255 else "STRAIGHT"
        image.buffers_free()
        if file:
            image.reload()
        if was_packed:
            image.pack()
    _mark_tiles(kit, atlas.tiles)


def reload_atlas(kit: Holder) -> None:
    """Reads the atlas again, with the grid that the panel has now."""
    settings = settings_of(kit)
    image: Any = settings.image
    if settings.atlas:
        path = absolute(settings.atlas)
        if not path.exists() and image and (found := file_of(image)) and found.name == path.name:
            path = found  # Find Missing Files has mended the image's path.
        show_atlas(kit, load_atlas(path, grid_of(settings), decode_file), path)
    elif image:
        if not image.is_dirty:
            image.reload()
        _mark_tiles(kit, grid_tiles((image.size[0], image.size[1]), grid_of(settings), image.name))


def kit_tiles(kit: Holder) -> Tiles:
    image: Any = settings_of(kit).image
    if image is None or TILES not in image:
        raise refusal("no-atlas", kit_name(kit), "The kit has no atlas.", "Choose a source, and generate.")
    return tiles_of(image)


def _showing(image: Any) -> list[Any]:
    materials: Any = bpy.data.materials
    trees = ((each, each.node_tree) for each in materials if each.node_tree and not each.library)
    return [each for each, tree in trees if any(getattr(node, "image", None) == image for node in tree.nodes)]


def _mark_tiles(kit: Holder, tiles: Tiles) -> None:
    settings = settings_of(kit)
    image: Any = settings.image
    if TILES in image and has_moved(old := tiles_of(image), tiles):
        generated = {item.object.data for item in settings.blocks if item.object and not is_edited(item)}
        follow_tiles(_showing(image), old, tiles, skipped=generated)
    image[TILES], image[NAMES], image[SIZE] = tiles.rects.ravel().tolist(), "\n".join(tiles.names), tiles.size


def atlas_materials(kit: Holder, wanted: set[Alpha]) -> dict[Alpha, Any]:
    """The kit's materials, brought up to date, and with the wanted ones made."""
    settings = settings_of(kit)
    image: Any = settings.image
    key = color_key_of(settings)
    if image.get(COLOR_KEY, "") != key:
        image[COLOR_KEY] = key
    # A copy that the artist made sorts after its original.
    materials = {each[ALPHA]: each for each in reversed(_showing(image)) if ALPHA in each}
    for alpha in sorted(wanted - materials.keys()):
        materials[alpha] = bpy.data.materials.new(material_name(kit_name(kit), alpha))
        materials[alpha][ALPHA] = alpha
    for alpha, material in materials.items():
        if material.get(_LOOK) != (look := f"{settings.filter} {key}"):
            material[_LOOK] = look
            _wire(material, image, alpha, settings.filter == "nearest", key)
    return materials


def _wire(material: Any, image: Any, alpha: Alpha, nearest: bool, color_key: str) -> None:
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.use_backface_culling = True
    material.surface_render_method = "BLENDED" if alpha == "blend" else "DITHERED"
    material.roughness, material.specular_intensity = 1, 0
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    nodes.clear()

    def add(kind: str, column: int, *inputs: Any, row: int = 0, **fields: Any) -> Any:
        return add_node(
            material.node_tree, "ShaderNode" + kind, (220 * column, -300 * row), dict(enumerate(inputs)), **fields
        )

    texture = add("TexImage", -5, image=image, interpolation="Closest" if nearest else "Linear")
    color, opacity = texture.outputs
    shader = add("BsdfPrincipled", 1, color)
    shader.inputs["Roughness"].default_value, shader.inputs["Specular IOR Level"].default_value = 1, 0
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
