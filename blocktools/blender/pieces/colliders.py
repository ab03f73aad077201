"""Making a collider that fits a piece."""

import bmesh
import bpy
import numpy as np
from bmesh.types import BMesh
from bpy.types import Object
from mathutils import Matrix

from ...base.arrays import Array
from ...kit.findings import refusal
from ..blocks.block_list import tag_proposer
from ..data.properties import Holder, settings_of
from ..materials.library import Library
from ..read.families import COLLIDER, Family, world_of
from ..read.kits import labels
from ..read.parts import read_shown

_THINNEST = 0.02  # In units. A flat piece's collider needs some depth to be solid.


def add_collider(kit: Holder, family: Family, old: Family | None, convex: bool) -> Object:
    """Give the piece a collider. An old one gets the new shape, and so keeps its id."""
    points = read_shown([family], Library()).geometry.points
    if not len(points) or not np.isfinite(points).all():
        raise refusal("no-faces", family.source, "It has no shape to fit a collider to.", "Give it faces.")
    shape = _fitted(points, convex, _THINNEST * settings_of(kit).style.unit)
    head = family.head
    name = old.source if old else labels().claim(COLLIDER, tag_proposer(kit).propose(COLLIDER))
    mesh = bpy.data.meshes.new(name)
    shape.to_mesh(mesh)
    shape.free()
    if old and old.head.type == "MESH":
        collider = old.head
        collider.data = mesh
        collider.modifiers.clear()
    elif old:
        raise refusal("two-colliders", family.source, f'It has the collider "{old.source}".', "Delete that one first.")
    else:
        collider = bpy.data.objects.new(name, mesh)
        for collection in head.users_collection:
            collection.objects.link(collider)
    collider.parent = head
    collider.display_type = "WIRE"
    collider.hide_render = True
    collider.matrix_basis = Matrix.Identity(4)
    collider.matrix_parent_inverse = world_of(head).to_3x3().to_4x4().inverted_safe()
    return collider


def _fitted(points: Array, convex: bool, thinnest: float) -> BMesh:
    shape = bmesh.new()
    points = np.unique(points.round(6), axis=0).astype(np.float64)
    if not convex:
        low, high = points.min(axis=0), points.max(axis=0)
        matrix = Matrix.LocRotScale(((low + high) / 2).tolist(), None, np.maximum(high - low, thinnest).tolist())
        bmesh.ops.create_cube(shape, size=1, matrix=matrix)
        return shape
    centered = points - points.mean(axis=0)
    for direction in np.linalg.eigh(centered.T @ centered)[1].T:
        if np.ptp(centered @ direction) < thinnest:
            points = np.concatenate([points - direction * thinnest / 2, points + direction * thinnest / 2])
    bmesh.ops.convex_hull(shape, input=[shape.verts.new(point) for point in points.tolist()])
    bmesh.ops.delete(shape, geom=[vertex for vertex in shape.verts if not vertex.link_faces])
    bmesh.ops.recalc_face_normals(shape, faces=shape.faces[:])
    return shape
