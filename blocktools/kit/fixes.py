"""Applying fixes to a kit in memory."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..base.arrays import Array
from ..mesh.geometry import Geometry
from ..mesh.winding import inward_triangles
from .findings import Finding
from .model import Kit


def to_be_fixed(findings: Sequence[Finding], warnings: Collection[str] = ()) -> list[Finding]:
    """Return the errors that have a fix. A warning may be about something that is meant, so its code must be given."""
    return [each for each in findings if each.fixes and (each.severity == "error" or each.code in warnings)]


def apply_fixes(kit: Kit, findings: Sequence[Finding]) -> Kit:
    """Return the kit after the first fix of each finding."""
    pieces = list(kit.pieces)
    geometry = kit.geometry
    index_of = {piece.source: index for index, piece in enumerate(pieces)}
    matrices = np.tile(np.eye(4), (len(pieces), 1, 1))
    flipped = []
    left_out = set()
    for finding in findings:
        fix = finding.fixes[0]
        index = index_of[finding.piece]
        piece = pieces[index]
        match fix.kind:
            case "rename":
                pieces[index] = replace(piece, name=fix.name, tag=fix.tag, auto=fix.tag != piece.tag)
            case "apply_rotation":
                pieces[index] = replace(piece, rotated=False)
            case "snap":
                matrices[index, :3] = np.column_stack([np.diag(fix.scale), fix.shift])
            case "flip_faces":
                flipped.append(index)
            case "leave_out":
                left_out.add(piece.source)
    if flipped:
        geometry = _flipped(geometry, inward_triangles(geometry, np.array(flipped)))
    with_parents = [index_of[piece.collider_of or piece.source] for piece in pieces]
    kit = replace(kit, pieces=pieces, geometry=geometry.transformed(matrices[with_parents]))
    return kit.without(left_out) if left_out else kit


def _flipped(geometry: Geometry, triangles: Array) -> Geometry:
    """Reverse those triangles, and each of their normals that would then point inwards."""
    geometry = geometry.unshared()
    corners = geometry.triangles[triangles, ::-1]
    geometry.triangles[triangles] = corners
    normals = geometry.normals[geometry.corner_normals]
    a, b, c = geometry.points[geometry.corner_points[corners.T]]
    normals[corners[np.einsum("tcx,tx->tc", normals[corners], np.cross(b - a, c - a)) < 0]] *= -1
    own = np.arange(len(normals), dtype=np.int32)
    return replace(geometry, normals=normals, corner_normals=own, normal_starts=geometry.corner_starts)
