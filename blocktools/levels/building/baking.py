"""A level's pieces, merged into chunks."""

from dataclasses import replace

import numpy as np

from ...base import limits
from ...base.arrays import Array, in_batches, spread, starts_of
from ...base.distinct_rows import distinct_rows
from ...base.progress import counting
from ...formats.common.scene import Placed, Placements
from ...formats.common.welded_kit import Entry, WeldedKit
from ...kit.findings import refusal
from ...mesh.geometry import TANGENTS, Geometry
from ...mesh.materials import Material
from ...mesh.welding import Meshes, joined_meshes, weld
from .hidden_faces import find_remnants
from .layout import Layout

_BATCH = 25_000  # Triangles that are placed at a time, since that takes several times their final memory.


def bake(layout: Layout, kit: WeldedKit, ids: Array) -> Placed:
    """`ids` has each variant's."""
    entries = [kit.entries[index] for index in ids.tolist()]
    shapes = kit.meshes.as_geometry().take(np.array([entry.mesh for entry in entries]))
    return _in_chunks(layout, kit, shapes, np.array([kit.is_one_with_its_like(entry) for entry in entries]))


def bake_solid(layout: Layout, kit: WeldedKit, ids: Array) -> Placed | None:
    collides = kit.solids.forms[ids] >= 0
    layout = layout.with_only(collides, layout.solid)
    if not len(layout.variants):
        return None
    plain = replace(kit, materials=[Material("solid")])
    return _in_chunks(layout, plain, kit.solids.triangles(ids[collides]), np.zeros(collides.sum(), bool))


def _in_chunks(layout: Layout, kit: WeldedKit, shapes: Geometry, merging: Array) -> Placed:
    """A chunk's points count from where it stands, so float32 serves however far out it is."""
    shapes = shapes.transformed(layout.variant_matrices)
    left = find_remnants(layout, shapes, kit.materials, merging)
    remnants = _with_only(shapes.take(left.variants), left.kept)
    sizes = np.diff(remnants.triangle_starts)[left.remnant_of]
    if sizes.sum() > limits.BAKED_TRIANGLES:
        cause = f"Baked, it has {sizes.sum():,} triangles; the limit is {limits.BAKED_TRIANGLES:,}."
        raise refusal("too-large", layout.level.name, cause, "Split it, or place its pieces as instances.")

    planes, lines, columns = (values[left.placements] for values in layout.cells)
    storeys = np.floor((layout.shifts[:, 2] - layout.shifts[:, 2].min()) / layout.size[2] + 1e-6).astype(np.int32)
    chunks = np.column_stack([columns, storeys[planes], lines]) // layout.level.chunk
    firsts, chunk_of = distinct_rows(chunks)
    order, starts = np.argsort(chunk_of, kind="stable"), starts_of(np.bincount(chunk_of))
    centers = layout.poses(left.placements[firsts])[0]
    batches = in_batches(np.arange(len(firsts)), np.bincount(chunk_of, sizes), _BATCH)

    def part(own: Array) -> Meshes:
        own_starts = starts[own[0] : own[-1] + 2]
        batch = order[own_starts[0] : own_starts[-1]]
        placed = _placed(
            remnants.take(left.remnant_of[batch]), layout, left.placements[batch], centers[chunk_of[batch]]
        )
        return weld(placed.merged(own_starts - own_starts[0]))

    meshes = joined_meshes(map(part, counting(batches, len(batches), "Baking")))
    entries = [Entry("chunk_{}_{}_{}".format(*chunk), index) for index, chunk in enumerate(chunks[firsts].tolist())]
    placements = Placements(np.arange(len(entries)), centers, np.tile(np.eye(3), (len(entries), 1, 1)))
    return Placed(replace(kit, entries=entries, meshes=meshes), placements)


def _placed(pieces: Geometry, layout: Layout, placements: Array, centers: Array) -> Geometry:
    """Each of `pieces` at its placement, less its centre. They have a normal for each point."""
    starts, frames, normals = pieces.point_starts, layout.frames, pieces.normals
    points = pieces.points + spread(layout.straight(placements), starts)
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
