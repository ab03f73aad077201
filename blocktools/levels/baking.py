"""A level's pieces, merged into chunks."""

from dataclasses import replace

import numpy as np

from ..kit import limits
from ..kit.arrays import Array, spread, starts_of
from ..kit.findings import refusal
from ..kit.geometry import TANGENTS, Geometry, concatenate
from ..kit.scene import Placements
from ..kit.welded_kit import Entry, WeldedKit
from ..kit.welding import weld
from .hiding import find_remnants
from .layout import Layout
from .rows import distinct_rows

_BATCH = 200_000  # Triangles that are placed at a time, since that takes several times their final memory.


def bake(layout: Layout, kit: WeldedKit, ids: Array) -> tuple[WeldedKit, Placements]:
    """The chunks, and where they stand. Their points count from there, so float32 serves however far out they are."""
    meshes = np.array([kit.entries[index].mesh for index in ids.tolist()])
    shapes = kit.meshes.as_geometry().take(meshes).transformed(layout.variant_matrices)
    left = find_remnants(layout, shapes, kit.materials)
    remnants = _with_only(shapes.take(left.variants), left.kept)
    sizes = np.diff(remnants.triangle_starts)[left.remnant_of]
    if sizes.sum() > limits.BAKED_TRIANGLES:
        cause = f"Baked, it has {sizes.sum():,} triangles; the limit is {limits.BAKED_TRIANGLES:,}."
        raise refusal("too-large", layout.level.name, cause, "Split it, or place its pieces as instances.")

    _, lines, columns = (values[left.placements] for values in layout.cells)
    storeys = np.floor((layout.straight[left.placements, 2] - layout.shifts[:, 2].min()) / layout.size[2] + 1e-6)
    chunks = np.column_stack([columns, storeys.astype(np.int64), lines]) // layout.level.chunk
    firsts, chunk_of = distinct_rows(chunks)
    order = np.argsort(chunk_of, kind="stable")
    centers = layout.poses[0][left.placements[firsts]]

    batches = np.split(order, np.flatnonzero(np.diff(np.cumsum(sizes[order]) // _BATCH)) + 1)
    centered = ((left.remnant_of[batch], left.placements[batch], centers[chunk_of[batch]]) for batch in batches)
    placed = concatenate([_placed(remnants.take(which), layout, *where) for which, *where in centered])
    entries = [Entry("chunk_{}_{}_{}".format(*chunk), index) for index, chunk in enumerate(chunks[firsts].tolist())]
    baked = replace(kit, entries=entries, meshes=weld(placed.merged(starts_of(np.bincount(chunk_of)))))
    return baked, Placements(np.arange(len(entries)), centers, np.tile(np.eye(3), (len(entries), 1, 1)))


def _placed(pieces: Geometry, layout: Layout, placements: Array, centers: Array) -> Geometry:
    """Each of `pieces` at its placement, less its centre. They have a normal for each point."""
    starts, frames, normals = pieces.point_starts, layout.frames, pieces.normals
    points = pieces.points + spread(layout.straight[placements], starts)
    if frames:
        lines = spread(layout.cells[1][placements], starts)
        if layout.bent:
            points, normals = frames.bent(lines, 0.5 - points[:, 1] / layout.size[1], points[:, ::2], normals)
        else:
            positions, rotations = (values[lines] for values in frames.line_spaces)
            points, normals = (np.einsum("nij,nj->ni", rotations, vectors) for vectors in (points, normals))
            points += positions
    points -= spread(centers, starts)
    return replace(pieces, points=points.astype(np.float32), normals=normals.astype(np.float32))


def _with_only(pieces: Geometry, kept: Array) -> Geometry:
    """Without the other triangles. Tangents go too, since bending would turn them; the writers make new ones."""
    layers = {name: values for name, values in pieces.layers.items() if name != TANGENTS}
    rest = replace(pieces, triangles=pieces.triangles[kept], materials=pieces.materials[kept], layers=layers)
    return replace(rest, triangle_starts=starts_of(kept)[pieces.triangle_starts]).without_loose_vertices()
