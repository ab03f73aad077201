"""A level's pieces, merged into chunks."""

from dataclasses import replace

import numpy as np

from ...base import limits
from ...base.arrays import Array, in_batches, spread, starts_of
from ...base.distinct_rows import distinct_rows
from ...base.progress import counting
from ...formats.common.scene import PlacedMeshes, Placements
from ...formats.common.welded_kit import Entry, WeldedKit
from ...kit.findings import refusal
from ...mesh.geometry import TANGENTS, Geometry
from ...mesh.materials import Material
from ...mesh.welding import Meshes, joined_meshes, weld
from .hidden_faces import find_remnants
from .layout import Layout

_BATCH = 25_000  # Triangles that are placed at a time, since that takes several times their final memory.


def bake(layout: Layout, kit: WeldedKit, ids: Array) -> PlacedMeshes | None:
    """Return the visible faces of the level's cells in chunks, if it has any. `ids` holds each variant's id."""
    if not len(layout.variants):
        return None
    entries = [kit.entries[index] for index in ids.tolist()]
    shapes = kit.meshes.as_geometry().take(np.array([entry.mesh for entry in entries]))
    return _in_chunks(layout, kit, shapes, np.array([kit.is_one_with_its_like(entry) for entry in entries]))


def bake_solid(layout: Layout, kit: WeldedKit, ids: Array) -> PlacedMeshes | None:
    """Return the triangles that block the way in chunks, or None if nothing collides."""
    collides = kit.solids.forms[ids] >= 0
    layout = layout.with_only(collides, layout.solid)
    if not len(layout.variants):
        return None
    plain = replace(kit, materials=[Material("solid")])
    return _in_chunks(layout, plain, kit.solids.triangles(ids[collides]), np.zeros(collides.sum(), bool))


def _in_chunks(layout: Layout, kit: WeldedKit, shapes: Geometry, merging: Array) -> PlacedMeshes:
    """Place what is left of each variant's shape, and merge it by chunk.

    A chunk's points count from where it stands, so float32 serves however far out it is.
    """
    shapes = shapes.transformed(layout.variant_matrices)
    left = find_remnants(layout, shapes, kit.materials, merging)
    remnants = _with_only(shapes.take(left.variants), left.kept)
    sizes = np.diff(remnants.triangle_starts)[left.remnant_of]
    if sizes.sum() > limits.BAKED_TRIANGLES:
        cause = f"Baked, it has {sizes.sum():,} triangles; the limit is {limits.BAKED_TRIANGLES:,}."
        raise refusal("too-large", layout.level.name, cause, "Split it, or place its pieces as instances.")

    places = _chunk_places(layout, left.placements)
    firsts, chunk_of = distinct_rows(places)
    by_chunk = np.argsort(chunk_of, kind="stable")
    chunk_starts = starts_of(np.bincount(chunk_of))
    centers, _ = layout.poses(left.placements[firsts])

    def meshes_of(chunks: Array) -> Meshes:
        starts = chunk_starts[chunks[0] : chunks[-1] + 2]
        own = by_chunk[starts[0] : starts[-1]]
        placed = _placed(remnants.take(left.remnant_of[own]), layout, left.placements[own], centers[chunk_of[own]])
        return weld(placed.merged(starts - starts[0]))

    batches = in_batches(np.arange(len(firsts)), np.bincount(chunk_of, sizes), _BATCH)
    meshes = joined_meshes(map(meshes_of, counting(batches, len(batches), "Baking")))
    entries = [Entry(f"chunk_{x}_{y}_{z}", index) for index, (x, y, z) in enumerate(places[firsts].tolist())]
    placements = Placements(np.arange(len(entries)), centers, np.tile(np.eye(3), (len(entries), 1, 1)))
    return PlacedMeshes(replace(kit, entries=entries, meshes=meshes), placements)


def _chunk_places(layout: Layout, placements: Array) -> Array:
    """Return the chunk that each placement lies in, as its x, y and z among the chunks."""
    planes, lines, columns = (values[placements] for values in layout.cells)
    heights = layout.shifts[:, 2] - layout.shifts[:, 2].min()
    storeys = np.floor(heights / layout.size[2] + 1e-6).astype(np.int32)
    return np.asarray(np.column_stack([columns, storeys[planes], lines]) // layout.level.chunk)


def _placed(pieces: Geometry, layout: Layout, placements: Array, centers: Array) -> Geometry:
    """Move each of `pieces` to its placement, counted from its centre. They must have a normal for each point."""
    starts = pieces.point_starts
    frames = layout.frames
    normals = pieces.normals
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
    """Keep only those triangles. Tangents are dropped, since bending would turn them; the writers make new ones."""
    layers = {name: values for name, values in pieces.layers.items() if name != TANGENTS}
    rest = replace(pieces, triangles=pieces.triangles[kept], materials=pieces.materials[kept], layers=layers)
    return replace(rest, triangle_starts=starts_of(kept)[pieces.triangle_starts]).without_loose_vertices()
