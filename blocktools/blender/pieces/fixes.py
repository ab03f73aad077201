"""Applying fixes to the scene. kit/fixes.py applies the same ones in memory."""

from collections.abc import Sequence

import bmesh
import numpy as np
from bpy.types import Mesh
from mathutils import Matrix

from ...kit.findings import Finding, Fix, refusal
from ...mesh.winding import inward_triangles
from ..data.options import quietly
from ..data.properties import Holder
from ..data.stubs import marks, mesh_of
from ..materials.library import Library
from ..read.kits import families_of, labels
from ..read.meshes import Part, read_parts
from .reshaping import Reshaper

# A snap is measured on the piece as it looks, and a piece is found by the name that it had.
_ORDER = ("flip_faces", "apply_rotation", "clear_rotation", "snap", "leave_out", "rename")


@quietly()
def apply_fixes(kit: Holder, chosen: Sequence[tuple[Finding, Fix]]) -> None:
    families = {family.source: family for family in families_of(kit)}
    for finding, _ in chosen:
        if families[finding.piece].head.library:
            remedy = 'Fix it in its own file, make it local, or turn on "Fix on Export".'
            raise refusal("linked", finding.place, "It is linked from another file.", remedy)
    names = labels()
    reshaper = Reshaper(list(families.values()))
    left_out = {finding.piece for finding, fix in chosen if fix.kind == "leave_out"}
    for finding, fix in sorted(chosen, key=lambda pair: _ORDER.index(pair[1].kind)):
        family = families[finding.piece]
        if finding.piece in left_out and fix.kind != "leave_out":  # A placed copy keeps its turn and its shared mesh.
            continue
        match fix.kind:
            case "rename":
                suffix = "-colonly" if family.is_unseen else ""
                family.head.name = names.claim(fix.name, fix.tag, family.head.name) + suffix
            case "apply_rotation":
                reshaper.reshape(family, Matrix.Identity(4))
            case "clear_rotation":
                reshaper.clear_rotation(family)
            case "snap":
                reshaper.reshape(family, Matrix.LocRotScale(fix.shift, None, fix.scale))
            case "leave_out":
                marks(family.head).blocktools_skip = True
            case "flip_faces":
                for mesh in {mesh_of(obj) for obj in family.members if obj.type == "MESH" and not mesh_of(obj).library}:
                    _turn_outwards(mesh)


def _turn_outwards(mesh: Mesh) -> None:
    triangles = inward_triangles(read_parts([Part(mesh, None, [0])], Library()), np.array([0]))
    polygons = {mesh.loop_triangle_polygons[triangle].value for triangle in triangles.tolist()}
    editable = bmesh.new()
    editable.from_mesh(mesh)
    bmesh.ops.reverse_faces(editable, faces=[face for face in editable.faces if face.index in polygons])
    editable.to_mesh(mesh)
    editable.free()
    mesh.update()
