"""The chunks that a baked level is cut into."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, pick_runs, spread, starts_of
from ...formats.common.scene import PlacedMeshes, Placements
from ...formats.common.welded_kit import Entry, WeldedKit
from ...mesh.welding import Meshes, joined_meshes, with_equal_layers
from ..building.layout import Layout
from .neighbours import Cells


class ChunkMeshes(NamedTuple):
    numbers: Array  # Of the chunks, in order.
    meshes: Meshes  # One for each.


@dataclass(frozen=True)
class Chunks:
    """A chunk's points count from where it stands, so float32 serves however far out it is."""

    layout: Layout

    @cached_property
    def storeys(self) -> Array:
        """For each plane, the whole cells from the lowest one up to it."""
        heights = self.layout.shifts[:, 2] - self.layout.shifts[:, 2].min()
        return np.asarray(np.floor(heights / self.layout.size[2] + 1e-6).astype(np.int32))

    @cached_property
    def _counts(self) -> tuple[int, ...]:
        _, lines, columns = self.layout.grid.shape
        return tuple(last // self.layout.level.chunk + 1 for last in (columns, int(self.storeys.max()), lines))

    def numbers_of(self, cells: Cells) -> Array:
        planes, lines, columns = cells
        side = self.layout.level.chunk
        _, storeys, rows = self._counts
        return np.asarray(
            ((columns // side).astype(np.int64) * storeys + (self.storeys // side).take(planes)) * rows + lines // side
        )

    def centers_of(self, numbers: Array) -> Array:
        """Return where those chunks stand: at their first cell."""
        layout = self.layout
        columns, storeys, lines = (each * layout.level.chunk for each in np.unravel_index(numbers, self._counts))
        lowest = np.full(len(numbers), layout.shifts[:, 2].argmin())
        straight = layout.straight((lowest, lines, columns)) + np.outer(storeys, layout.size * (0, 0, 1))
        return layout.in_world(straight, np.eye(3), lines)[0]

    def placed(self, kit: WeldedKit, parts: Sequence[ChunkMeshes]) -> PlacedMeshes:
        numbers, meshes = parts[0] if len(parts) == 1 else _together(parts)
        places = np.column_stack(np.unravel_index(numbers, self._counts)).tolist()
        entries = [Entry(f"chunk_{x}_{y}_{z}", index) for index, (x, y, z) in enumerate(places)]
        turns = np.tile(np.eye(3), (len(entries), 1, 1))
        placements = Placements(np.arange(len(entries)), self.centers_of(numbers), turns)
        return PlacedMeshes(replace(kit, entries=entries, meshes=meshes), placements)


def _together(parts: Sequence[ChunkMeshes]) -> ChunkMeshes:
    """Return one mesh for each chunk, with one primitive for each of its materials."""
    meshes = joined_meshes(with_equal_layers([part.meshes for part in parts]))
    chunk_of = spread(np.concatenate([part.numbers for part in parts]), meshes.primitive_starts)
    order = np.lexsort([meshes.materials, chunk_of])
    chunk_of, materials = chunk_of[order], meshes.materials[order]
    vertices, vertex_starts = pick_runs(meshes.vertex_starts, order)
    triangles, triangle_starts = pick_runs(meshes.triangle_starts, order)
    firsts = np.flatnonzero((np.diff(chunk_of, prepend=-1) != 0) | (np.diff(materials, prepend=-1) != 0))
    runs = np.append(firsts, len(order))
    shifts = (vertex_starts[:-1] - spread(vertex_starts[firsts], runs)).astype(np.int32)
    numbers, counts = np.unique(chunk_of[firsts], return_counts=True)
    merged = Meshes(
        positions=meshes.positions.take(vertices, axis=0),
        normals=meshes.normals.take(vertices, axis=0),
        uvs=meshes.uvs.take(vertices, axis=0),
        colors=None if meshes.colors is None else meshes.colors.take(vertices, axis=0),
        indices=meshes.indices.take(triangles, axis=0) + spread(shifts, triangle_starts)[:, None],
        materials=materials[firsts],
        vertex_starts=vertex_starts[runs],
        triangle_starts=triangle_starts[runs],
        primitive_starts=starts_of(counts),
        layers={name: values.take(vertices, axis=0) for name, values in meshes.layers.items()},
    )
    return ChunkMeshes(numbers, merged)
