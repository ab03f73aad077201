"""Carrying out a plan for the objects of a kit's blocks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from math import ceil, sqrt
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Material, Mesh, Object

from ...blocks.meshing import Batch
from ...blocks.scene_plan import Listed, ScenePlan, Step, plan_scene
from ...kit import naming
from ...kit.block import Block
from ...tiles.places import Tiles
from ..data.options import quietly
from ..data.properties import BlockItem, Holder, settings_of
from ..data.stubs import current, custom, mesh_of
from ..materials.recipes import ALPHA
from ..read.kits import families_of, labels
from ..read.stamps import FRAMES
from .atlas import kit_tiles
from .block_list import read_listed
from .family_members import follow_members
from .materials import Look, atlas_materials
from .tile_animation import mark_frames
from .tile_uvs import set_uvs

_PITCH = np.array([2, 3])  # In units, from one block to the next, and from row to row, with room for the tags.


def plan_for(kit: Holder, blocks: Sequence[Block], listed: Sequence[Listed], overwrite: bool = False) -> ScenePlan:
    """Plan the objects for those blocks, with the atlas and the style that the kit has."""
    return plan_scene(blocks, listed, kit_tiles(kit), settings_of(kit).style, labels(), overwrite)


def build(kit: Holder, items: Sequence[BlockItem], overwrite: bool = False) -> list[str]:
    """Make or update the objects of these blocks. Return the names of those that are kept because they were edited."""
    listed = read_listed(kit, items)
    plan = plan_for(kit, [each.block for each in listed], listed, overwrite)
    apply(kit, plan, [item.object for item in items], items)
    return plan.kept


def refresh(kit: Holder) -> list[str]:
    """Build the blocks that are in the scene. Only Generate brings back one that was deleted there."""
    present = set(kit.all_objects) if isinstance(kit, Collection) else set()
    items = [item for item in settings_of(kit).blocks if item.object in present]
    return build(kit, items) if items else []


@quietly()
def apply(kit: Holder, plan: ScenePlan, old_objects: Sequence[Object | None], items: Sequence[BlockItem]) -> None:
    """Carry out the plan. Nothing here refuses, so it is carried out whole.

    `old_objects` are those of the Listed that were planned with. Each step goes to one of `items`.
    """
    assert isinstance(kit, Collection)
    materials = atlas_materials(kit, {_look(step.block) for step in plan.steps})
    objects = {}
    new_steps = {}
    new_words: dict[str, str] = {}
    for index, step in enumerate(plan.steps):
        if step.heir_to is not None and (obj := old_objects[step.heir_to]):
            objects[index] = obj
            if obj.name != step.label:
                words = zip(naming.split(obj.name), (step.block.name, step.block.tag))
                new_words |= {old: new for old, new in words if old != new}
            _follow(obj, step, materials[_look(step.block)])
        else:
            new_steps[index] = step
    objects |= _new_objects(kit, new_steps, materials)

    tiles = kit_tiles(kit)
    present = set(kit.all_objects)  # The list keeps an object alive that the artist deleted from the scene.
    for index, (item, step) in enumerate(zip(items, plan.steps)):
        obj = objects[index]
        item.write(step.block)
        item.object = obj
        item.stamp = step.stamp
        if obj.type == "MESH":
            _mark_animated_faces(mesh_of(obj), step, tiles)
        if obj not in present:
            kit.objects.link(obj)
    follow_members(kit, new_words)
    remove([obj for index in plan.removed if (obj := old_objects[index])])


def _new_objects(kit: Holder, steps: dict[int, Step], materials: dict[Look, Material]) -> dict[int, Object]:
    """Make an object for each step, at a free place, and return them by the same keys."""
    shapes = {index: step.mesh for index, step in steps.items() if step.mesh}
    # Blender keeps its data in name order, and is quadratic if it is made in any other.
    order = sorted(shapes, key=lambda index: steps[index].label.lower())
    meshes = _copies([(shapes[index][0], materials[_look(steps[index].block)]) for index in order])
    objects = {}
    for index, mesh in zip(order, meshes):
        mesh.name = steps[index].label
        set_uvs(mesh, "UVMap", shapes[index][1])
        objects[index] = bpy.data.objects.new(steps[index].label, mesh)

    settings = settings_of(kit)
    for index, place in zip(shapes, _free_places(len(settings.blocks), settings.style.unit)):
        objects[index].location = place
    return objects


def _follow(obj: Object, step: Step, material: Material) -> None:
    """Bring the object that a block has already up to date. An empty has only its name to change."""
    is_renamed = obj.name != step.label
    if is_renamed:
        obj.name = step.label
    if obj.type != "MESH":
        return
    mesh = mesh_of(obj)
    if is_renamed:
        mesh.name = step.label
    if step.mesh:
        _shape(mesh, step.mesh[0])
        set_uvs(mesh, "UVMap", step.mesh[1])
    _dress(mesh, material)


def _mark_animated_faces(mesh: Mesh, step: Step, tiles: Tiles) -> None:
    plays = tiles.animations and any(tiles.shown_on(face) in tiles.animations for face in step.block.faces.values())
    if plays or (step.heir_to is not None and FRAMES in mesh.attributes):
        mark_frames(mesh, tiles)


def remove_blocks(kit: Holder, indices: Sequence[int]) -> None:
    """Remove those blocks from the list, with their objects, parts and colliders."""
    settings = settings_of(kit)
    heads = {settings.blocks[index].object for index in indices} - {None}
    words = [word for index in indices for word in (settings.blocks[index].name, settings.blocks[index].tag)]
    for index in sorted(indices, reverse=True):
        settings.blocks.remove(index)
    follow_members(kit, dict.fromkeys(words, ""))
    remove([*heads | {each for family in families_of(kit) if family.anchor in heads for each in family.members}])
    settings.active_block = max(0, min(*indices, len(settings.blocks) - 1))


def remove(objects: Sequence[Object]) -> None:
    # Blender may crash on its next redraw if one of the artist's nodes still points at one of them.
    doomed = set(objects)
    trees: Any = bpy.data.node_groups if objects else ()
    for socket in (socket for tree in trees if not tree.library for node in tree.nodes for socket in node.inputs):
        if socket.type == "OBJECT" and socket.default_value in doomed:
            socket.default_value = None
    meshes = {obj.data for obj in objects if obj.data and obj.data.users == 1}
    bpy.data.batch_remove([*objects, *meshes])


def _look(block: Block) -> Look:
    return block.alpha, block.glow


def _shape(mesh: Mesh, batch: Batch) -> None:
    surface = batch.surface
    mesh.clear_geometry()
    polygons = [each.tolist() for each in np.split(surface.corner_points, surface.polygon_starts[1:-1])]
    mesh.from_pydata(batch.points.tolist(), [], polygons)
    mesh.uv_layers.new(name="UVMap", do_init=False)
    while len(mesh.materials) > 1:
        mesh.materials.pop()


def _dress(mesh: Mesh, material: Material) -> None:
    """Give the mesh the material, unless it has one of the artist's own."""
    if not mesh.materials:
        mesh.materials.append(material)
    elif (old := mesh.materials[0]) != material and (old is None or ALPHA in custom(old)):
        mesh.materials[0] = material


def _copies(wanted: list[tuple[Batch, Material]]) -> list[Mesh]:
    """Return a mesh for each shape and material. Each kind is built once and then copied, which is far faster."""
    kinds = defaultdict(list)
    for index, (batch, material) in enumerate(wanted):
        kinds[id(batch), material].append(index)
    meshes: dict[int, Mesh] = {}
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
    """Yield places in rows right of the origin and behind it, clear of other objects and of the levels to come."""
    pitch = _PITCH * unit
    objects = current().scene.objects
    locations = np.empty(3 * len(objects), np.float32)
    objects.foreach_get("location", locations)
    on_floor = locations.reshape(-1, 3)[np.abs(locations[2::3]) < unit, :2]
    taken = set(map(tuple, np.rint(on_floor / pitch).tolist()))
    first = ceil(3 / pitch[0])
    columns = ceil(sqrt(1.7 * total))
    for number in count():
        x = first + number % columns
        y = ceil(total / columns) - number // columns
        if (x, y) not in taken:
            yield x * pitch[0], y * pitch[1], 0
