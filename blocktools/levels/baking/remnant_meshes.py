"""The meshes of what is left of pieces, beside their squares."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base.arrays import Array, in_batches, spread, starts_of
from ...base.distinct_rows import ranked
from ...base.progress import counting
from ...mesh.geometry import TANGENTS, Geometry
from ...mesh.materials import Material
from ...mesh.welding import Meshes, joined_meshes, weld
from ..building.layout import Layout
from ..lighting import shading
from ..lighting.volume import Volume
from .chunks import ChunkMeshes, Chunks
from .hidden_faces import Remnants
from .neighbours import Cells

_BATCH = 25_000  # Triangles that are placed at a time, since that takes several times their final memory.


def remnant_shapes(shapes: Geometry, left: Remnants) -> Geometry:
    """Return a piece for each remnant. Tangents are dropped, since bending would turn them; writers make new ones."""
    pieces = shapes.take(left.variants)
    layers = {name: values for name, values in pieces.layers.items() if name != TANGENTS}
    rest = replace(pieces, triangles=pieces.triangles[left.kept], materials=pieces.materials[left.kept], layers=layers)
    return replace(rest, triangle_starts=starts_of(left.kept)[pieces.triangle_starts]).without_loose_vertices()


def remnant_meshes(
    chunks: Chunks, left: Remnants, shapes: Geometry, light: tuple[Volume, Array, Sequence[Material]] | None
) -> ChunkMeshes:
    """Place a shape for each remnant, and merge them by chunk. `light` also has each variant's mesh, and materials."""
    layout = chunks.layout
    numbers, chunk_of = ranked(chunks.numbers_of(left.cells))
    by_chunk = np.argsort(chunk_of, kind="stable")
    chunk_starts = starts_of(np.bincount(chunk_of))
    centers = chunks.centers_of(numbers)

    def meshes_of(batch: Array) -> Meshes:
        starts = chunk_starts[batch[0] : batch[-1] + 2]
        own = by_chunk[starts[0] : starts[-1]]
        cells = tuple(each[own] for each in left.cells)
        pieces = shapes.take(left.remnant_of[own])
        if light:
            volume, meshes, materials = light
            unrolled = replace(
                pieces, points=pieces.points + spread(layout.unrolled_cells(*cells), pieces.point_starts)
            )
            colors = shading.on_pieces(volume, unrolled, meshes[left.variants[left.remnant_of[own]]], materials)
            pieces = replace(pieces, colors=colors)
        return weld(_placed(pieces, layout, cells, centers[chunk_of[own]]).merged(starts - starts[0]))

    sizes = np.bincount(chunk_of, np.diff(shapes.triangle_starts)[left.remnant_of])
    batches = in_batches(np.arange(len(numbers)), sizes, _BATCH)
    return ChunkMeshes(numbers, joined_meshes(map(meshes_of, counting(batches, len(batches), "Baking"))))


def _placed(pieces: Geometry, layout: Layout, cells: Cells, centers: Array) -> Geometry:
    """Move each of `pieces` to its cell, counted from its centre. They must have a normal for each point."""
    starts = pieces.point_starts
    frames = layout.frames
    normals = pieces.normals
    points = pieces.points + spread(layout.straight(cells), starts)
    if frames:
        lines = spread(cells[1], starts)
        if layout.bent:
            phases = spread((-layout.shifts[:, 1] / layout.size[1] % 1)[cells[0]], starts)
            points, normals = frames.bent(lines, 0.5 - points[:, 1] / layout.size[1], points[:, ::2], normals, phases)
        else:
            positions, rotations = (values[lines] for values in frames.line_spaces)
            points, normals = (np.einsum("nij,nj->ni", rotations, vectors) for vectors in (points, normals))
            points += positions
    points -= spread(centers, starts)
    return replace(pieces, points=points.astype(np.float32), normals=normals.astype(np.float32))
