"""The meshes that the viewport shows for each piece."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import cast

import bpy
import numpy as np
from bpy.types import Depsgraph, Material, Mesh, Object
from mathutils import Matrix, Vector

from ...mesh.geometry import Geometry
from ..data.stubs import current, marks, mesh_of
from ..materials.library import Library
from .families import Family
from .meshes import Part, read_parts
from .surroundings import cutters

_Posed = tuple[Mesh, Matrix, list[Material | None]]  # With its matrix in the world, and its materials.
_IDENTITY = Matrix.Identity(3)
_AS_STORED = {"MESH", "EMPTY", "LIGHT", "CAMERA"}
_WITH_SURFACES = {"CURVE", "SURFACE", "FONT", "META"}


@dataclass(frozen=True)
class Shown:
    geometry: Geometry  # A piece for each family.
    frames: list[Matrix | None]  # Each anchor's rotation and scale in the world, if it has any.
    evaluated: list[int]  # The families that are more than plain meshes.
    poses: dict[Object, Matrix]  # Of empties that are no heads, and with `in_place` of all objects, in their piece.


def read_shown(
    families: Sequence[Family], library: Library, in_place: bool = False, evaluates_hidden: bool = True
) -> Shown:
    """Read what each family shows. With `in_place`, the origin is the world's and not each piece's own.

    Without `evaluates_hidden`, an object that the scene does not evaluate is read without its modifiers.
    """
    evaluated = {index: family for index, family in enumerate(families) if in_place or not _is_plain(family)}
    needed = {obj for family in evaluated.values() for obj in (*family.members, family.anchor)}
    reader = _Reader(library, in_place)
    frames = []
    part_starts = [0]
    with _evaluation(needed, evaluates_hidden) as shown:
        for index, family in enumerate(families):
            frame = reader.add_evaluated(family, shown) if index in evaluated else reader.add_as_stored(family)
            frames.append(None if frame == _IDENTITY else frame)
            part_starts.append(len(reader.parts))
        geometry = read_parts(reader.parts, library).merged(np.array(part_starts))
    return Shown(geometry, frames, list(evaluated), reader.poses)


@dataclass
class _Reader:
    """Collects the meshes and poses of families. Each method returns the rotation and scale of the family's anchor."""

    library: Library
    in_place: bool
    parts: list[Part] = field(default_factory=list)
    poses: dict[Object, Matrix] = field(default_factory=dict)

    def add_as_stored(self, family: Family) -> Matrix:
        anchor = family.anchor
        frame = anchor.matrix_basis.to_3x3()
        for obj in family.members:
            if obj.type == "MESH":
                mesh = mesh_of(obj)
                matrix = None if obj is anchor and frame == _IDENTITY else _relative(obj, frame.to_4x4())
                slots = obj.material_slots  # Walking them takes twice as long as asking for the only one.
                materials = [obj.active_material] if len(slots) == 1 else [slot.material for slot in slots]
                self.parts.append(Part(mesh, matrix, _slots(family, mesh, materials, self.library)))
            elif obj.type == "EMPTY" and obj is not family.head:
                self.poses[obj] = _relative(obj, frame.to_4x4())
        return frame

    def add_evaluated(self, family: Family, shown: dict[Object, "_Object"]) -> Matrix:
        world = shown[family.anchor].world
        into_piece = Matrix.Translation(Vector() if self.in_place else -world.translation)
        for obj in family.members:
            if self.in_place or (obj.type == "EMPTY" and obj is not family.head):
                self.poses[obj] = into_piece @ shown[obj].world
            for mesh, matrix, materials in shown[obj].meshes:
                self.parts.append(Part(mesh, into_piece @ matrix, _slots(family, mesh, materials, self.library)))
        return world.to_3x3()


def _is_plain(family: Family) -> bool:
    """Tell whether the objects can be read as they are stored, which is faster and does not care what is hidden."""
    if family.parent and not (_is_plain(family.parent) and family.head.parent in family.parent.members):
        return False
    for obj in family.members:
        kind = obj.type
        parent = obj.parent
        if obj.modifiers or obj.constraints or obj.instance_type != "NONE" or kind not in _AS_STORED:
            return False
        if obj.animation_data:
            return False
        if kind == "MESH" and ((mesh := mesh_of(obj)).shape_keys or mesh.is_editmode):
            return False
        if parent is not None:
            hangs_within = parent in family.members or (family.parent and obj is family.head)
            if obj.parent_type != "OBJECT" or not hangs_within:
                return False
    return True


def _relative(obj: Object, frame: Matrix) -> Matrix:
    parent = obj.parent
    return frame if parent is None else _relative(parent, frame) @ obj.matrix_parent_inverse @ obj.matrix_basis


def _slots(family: Family, mesh: Mesh, materials: list[Material | None], library: Library) -> list[int]:
    if family.parent or family.is_unseen:
        return [library.collider()]
    if not any(materials):
        return [library.painted() if mesh.color_attributes else library.index(None, mesh)]
    return [library.index(material, mesh) for material in materials]


@dataclass(frozen=True)
class _Object:
    world: Matrix
    meshes: list[_Posed]


@contextmanager
def _evaluation(objects: set[Object], evaluates_hidden: bool) -> Iterator[dict[Object, _Object]]:
    """Yield what each object shows. The meshes are valid only inside the block."""
    if not objects:
        yield {}
        return
    with _depsgraph(objects if evaluates_hidden else set()) as (depsgraph, stand_ins):
        shown = {}
        instancers = {}
        converted = []
        for obj in objects:
            result = stand_ins.get(obj, obj).evaluated_get(depsgraph)
            shown[obj] = _Object(result.matrix_world.copy(), [])
            if result.type == "MESH" and (result.show_instancer_for_viewport or not _is_an_emitter(result)):
                mesh = mesh_of(result)
                if mesh_of(obj).is_editmode:
                    mesh = result.to_mesh()
                    converted.append(result)
                shown[obj].meshes.append((mesh, shown[obj].world, [slot.material for slot in result.material_slots]))
            # The surface of a curve or a text comes as an instance, too.
            if result.is_instancer or result.type in _WITH_SURFACES or any(m.type == "NODES" for m in obj.modifiers):
                instancers[result] = obj
        if instancers:
            for obj, meshes in _instances(depsgraph, instancers).items():
                shown[obj].meshes.extend(meshes)
        try:
            yield shown
        finally:
            for result in converted:
                result.to_mesh_clear()


def _is_an_emitter(obj: Object) -> bool:
    return obj.instance_type != "NONE" or bool(obj.particle_systems)


def _instances(depsgraph: Depsgraph, instancers: dict[Object, Object]) -> dict[Object, list[_Posed]]:
    found = defaultdict(list)
    for instance in depsgraph.object_instances:
        if instance.is_instance and instance.parent in instancers:
            source = instance.object  # Valid only until the next step.
            if source and source.type == "MESH" and instance.show_self:
                materials = [slot.material for slot in source.material_slots]
                posed = mesh_of(source), instance.matrix_world.copy(), materials
                found[instancers[instance.parent]].append((source.original or source, posed))
    shown = {}
    for obj, items in found.items():
        helpers = cutters({source for source, _ in items})
        kept = [item for item in items if item[0] not in helpers and not marks(item[0]).blocktools_skip]
        # Blender's order depends on the order in which the objects were made.
        shown[obj] = [posed for _, posed in sorted(kept, key=lambda item: item[0].name)]
    return shown


@contextmanager
def _depsgraph(objects: set[Object]) -> Iterator[tuple[Depsgraph, dict[Object, Object]]]:
    """Yield a graph that evaluates all the objects, and the copies that stand in for some.

    Blender evaluates nothing that is excluded, disabled or in another scene, and does not say so.
    """
    if all(obj.visible_get() for obj in objects):
        yield current().evaluated_depsgraph_get(), {}
        return
    scene = bpy.data.scenes.new("blocktools")
    stand_ins = {}
    try:
        scene.frame_current = current().scene.frame_current
        for key in ("use_simplify", "simplify_subdivision", "simplify_child_particles"):
            setattr(scene.render, key, getattr(current().scene.render, key))
        for obj in objects:
            if obj.hide_viewport:
                stand_ins[obj] = obj.copy()
                stand_ins[obj].hide_viewport = False
            scene.collection.objects.link(stand_ins.get(obj, obj))
        scene.view_layers[0].update()
        yield cast(Depsgraph, scene.view_layers[0].depsgraph), stand_ins
    finally:
        bpy.data.batch_remove([scene, *stand_ins.values()])
