"""The objects that a kit's list of blocks makes."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from math import ceil, sqrt
from typing import Any

import bpy
import numpy as np

from ...blocks.blockset import FALLBACKS, Face
from ...blocks.meshing import Batch, mesh_blocks
from ...kit import naming
from ...kit.arrays import Array
from ...kit.findings import InputError, refusal
from ..context import current
from ..properties import BlockItem, KitSettings, settings_of
from ..read.materials import ALPHA
from . import block_list
from .atlas import atlas_materials, kit_tiles
from .labels import Labels
from .stamps import checksum, stamp_of

_PITCH = 2  # In units, from one block to the next in the rows.

# Why the last change to a block in the panel was refused, by the block's name. A property cannot report.
complaints: dict[str, str] = {}


def build(kit: Any, items: Sequence[BlockItem], overwrite: bool = False) -> list[str]:
    """Makes or updates the objects of these blocks. Returns the names of those kept because they were edited."""
    settings = settings_of(kit)
    blocks = [block_list.block_of(item) for item in items]
    batches = mesh_blocks(blocks, kit_tiles(kit), settings.exact_unit, settings.origin)
    objects: list[Any] = [item.object if item.object and item.object.type == "MESH" else None for item in items]
    labels = Labels()
    names = [labels.claim(block.name, block.tag, obj.name if obj else "") for block, obj in zip(blocks, objects)]
    materials = atlas_materials(kit, {block.alpha for block in blocks})

    kept, fresh = [], {}
    for batch in batches:
        for index, uvs in zip(batch.blocks, batch.uvs):
            item, obj, stamp = items[index], objects[index], checksum(batch.points, batch.surface.corner_points, uvs)
            if obj is None:
                fresh[index] = batch, uvs
            elif (now := stamp_of(obj)) != stamp:
                if obj.data.is_editmode or (now != item.stamp and not overwrite):
                    kept.append(item.name)
                    continue
                _shape(obj.data, batch)
                _set_uvs(obj.data, uvs)
            item.stamp = stamp
    for index, obj in enumerate(objects):
        if obj:
            if obj.name != names[index]:
                obj.name = obj.data.name = names[index]
            _dress(obj.data, materials[blocks[index].alpha])

    # Blender keeps its data in name order, and is quadratic if it is made in any other.
    order = sorted(fresh, key=lambda index: names[index].lower())
    meshes = _copies([(fresh[index][0], materials[blocks[index].alpha]) for index in order])
    for index, mesh in zip(order, meshes):
        mesh.name = names[index]
        _set_uvs(mesh, fresh[index][1])
        items[index].object = objects[index] = bpy.data.objects.new(names[index], mesh)
    for index, place in zip(sorted(fresh), _free_places(len(settings.blocks), settings.unit) if fresh else ()):
        objects[index].location = place
    # The list keeps an object alive that the artist deleted from the scene.
    present = set(kit.all_objects)
    for obj in objects:
        if obj not in present:
            kit.objects.link(obj)
    return kept


def refresh(kit: Any) -> list[str]:
    """Builds the blocks that are in the scene. Only Generate brings back one that was deleted there."""
    settings = settings_of(kit)
    present = set(kit.all_objects) if settings.blocks else set()  # A scene has no blocks, and no `all_objects`.
    items = [item for item in settings.blocks if item.object in present]
    if not items:
        return []
    block_list.adopt_names(settings)
    return build(kit, items)


def follow_settings(settings: KitSettings) -> None:
    """Updates the blocks after a change to what they all share."""
    if not block_list.is_quiet():
        with suppress(InputError):  # Generate names the cause.
            refresh(settings.id_data)


def follow(item: BlockItem) -> None:
    """Updates a block's object after a change in the panel."""
    if block_list.is_quiet():
        return
    kit: Any = item.id_data
    complaints.clear()
    old_name, old_tag = naming.split(item.object.name) if item.object else ("block", "")
    with block_list.quietly():
        item.name = block_list.unused_name(settings_of(kit), item.name.strip() or old_name, item)
        item.tag = item.tag.strip().upper()
        try:
            if not naming.TAG.fullmatch(item.tag):
                raise refusal("bad-value", item.name, f'"{item.tag}" is not a tag.', naming.TAG_RULE)
            if item.tag != old_tag and (other := _holder_of(item.tag, kit, item.object)):
                raise refusal("repeated-tag", item.name, f'"{other.name}" has the tag {item.tag}.', "Choose another.")
            build(kit, [item])
        except InputError as error:
            item.name, item.tag = (old_name, old_tag) if old_tag else (item.name, item.tag)
            complaints[item.name] = f"{error.findings[0].cause} {error.findings[0].remedy}"


def set_face(item: BlockItem, key: str, face: Face) -> None:
    """A wide key, such as `side`, takes over from the narrower ones."""
    narrower = {each for keys in FALLBACKS.values() if key in keys for each in keys[: keys.index(key)]}
    item.faces = json.dumps({k: v for k, v in block_list.faces_of(item).items() if k not in narrower} | {key: face})
    follow(item)


def remove(objects: Sequence[Any]) -> None:
    # Blender 5 crashes on its next redraw if a node, such as one of a built level, still points at one of them.
    doomed: set[Any] = set(objects)
    trees: Any = bpy.data.node_groups if objects else ()
    for socket in (socket for tree in trees if not tree.library for node in tree.nodes for socket in node.inputs):
        if socket.type == "OBJECT" and socket.default_value in doomed:
            socket.default_value = None
    meshes = {obj.data for obj in objects if obj.data and obj.data.users == 1}
    bpy.data.batch_remove([*objects, *meshes])


def _holder_of(tag: str, kit: Any, own: Any) -> Any:
    return next((obj for obj in kit.all_objects if obj != own and naming.split(obj.name)[1] == tag), None)


def _shape(mesh: Any, batch: Batch) -> None:
    surface = batch.surface
    mesh.clear_geometry()
    polygons = [each.tolist() for each in np.split(surface.corner_points, surface.polygon_starts[1:-1])]
    mesh.from_pydata(batch.points.tolist(), [], polygons)
    mesh.uv_layers.new(name="UVMap", do_init=False)
    while len(mesh.materials) > 1:
        mesh.materials.pop()


def _set_uvs(mesh: Any, uvs: Array) -> None:
    """Through `uv_layers`, Blender 4 would write into the array that a mesh still shares with its copies."""
    mesh.attributes["UVMap"].data.foreach_set("vector", uvs.ravel())


def _dress(mesh: Any, material: Any) -> None:
    """A material of the artist's own stays."""
    if not mesh.materials:
        mesh.materials.append(material)
    elif (old := mesh.materials[0]) != material and (old is None or ALPHA in old):
        mesh.materials[0] = material


def _copies(wanted: list[tuple[Batch, Any]]) -> list[Any]:
    """Copying a mesh is far faster than building one."""
    kinds = defaultdict(list)
    for index, (batch, material) in enumerate(wanted):
        kinds[id(batch), material].append(index)
    meshes: dict[int, Any] = {}
    templates = []
    for number, indices in enumerate(kinds.values()):
        batch, material = wanted[indices[0]]
        # Blender looks for a name's place from the end, so the copies wait at the start until they are named.
        templates.append(bpy.data.meshes.new(f"!{number:05}"))
        _shape(templates[-1], batch)
        _dress(templates[-1], material)
        meshes |= {index: templates[-1].copy() for index in indices}
    if templates:
        bpy.data.batch_remove(templates)
    return [meshes[index] for index in range(len(wanted))]


def _free_places(total: int, unit: float) -> Iterator[tuple[float, float, float]]:
    """Rows to the right of the origin, clear of Blender's default cube and of every other object."""
    pitch, objects = _PITCH * unit, current().scene.objects
    locations = np.empty(3 * len(objects), np.float32)
    objects.foreach_get("location", locations)
    on_floor = locations.reshape(-1, 3)[np.abs(locations[2::3]) < 0.5 * pitch, :2]
    taken = set(map(tuple, np.rint(on_floor / pitch).tolist()))
    first, columns = ceil(3 / pitch), ceil(sqrt(1.7 * total))
    for number in count():
        x, y = first + number % columns, ceil(total / columns) - 1 - number // columns
        if (x, y) not in taken:
            yield x * pitch, y * pitch, 0
