"""A few of a dense mesh's triangles that stand for all."""

from functools import cached_property

import numpy as np

from ..base.arrays import Array, scattered, spread, starts_of
from ..base.threads import by_slices
from ..mesh.welding import Meshes

_SLANT = np.array([0.7, 0.58, 0.41], np.float32)
_MOST_LOTS = 832_040  # They repeat in a larger mesh, and after a Fibonacci number they go on evenly.
_LARGE = 1 / 12  # Of a mesh's diagonal. Such a triangle is always taken.


class Sampler:
    def __init__(self, meshes: Meshes) -> None:
        self.meshes = meshes
        self._first_vertices = spread(meshes.vertex_starts[:-1].astype(np.int32), meshes.triangle_starts)

    def sample(self, wanted: Array, budget: int) -> tuple[Array, Array, Array]:
        """Return the sampled triangles, how many each stands for, and where each wanted mesh's start among them.

        A mesh with up to twice the budget is taken whole.
        """
        starts = self.meshes.triangle_starts[self.meshes.primitive_starts]
        counts = np.diff(starts)[wanted]
        lots = scattered(np.arange(1, min(counts.max(), _MOST_LOTS) + 1))
        large_sizes = np.linalg.norm(np.subtract(*self.meshes.bounds)[wanted], axis=1) * _LARGE

        triangles = []
        weights = []
        for first, count, large_size in zip(starts[wanted].tolist(), counts.tolist(), large_sizes.tolist()):
            if count <= 2 * budget:
                triangles.append(np.arange(first, first + count, dtype=np.int32))
                weights.append(np.ones(count, np.float32))
            else:
                chosen, own_weights = _drawn_by_size(self._sizes[first : first + count], lots, budget, large_size)
                triangles.append((chosen + first).astype(np.int32))
                weights.append(own_weights)
        return np.concatenate(triangles), np.concatenate(weights), starts_of(list(map(len, triangles)))

    def corners(self, triangles: Array) -> Array:
        """Return the corners of those triangles, as (corner, axis, triangle)."""
        vertices = self.meshes.indices.take(triangles, axis=0).T + self._first_vertices.take(triangles)
        return np.ascontiguousarray(self.meshes.positions.take(vertices, axis=0).transpose(0, 2, 1))

    @cached_property
    def _sizes(self) -> Array:
        """How far each triangle reaches along one slanted line, which is a third of the work of its true size."""
        positions = self.meshes.positions
        indices = self.meshes.indices
        along = by_slices(len(positions), lambda own: positions[own] @ _SLANT)

        def reach(own: slice) -> Array:
            firsts = self._first_vertices[own].astype(np.intp)
            a, b, c = (along.take(column + firsts, mode="wrap") for column in indices[own].T)
            return np.asarray(np.abs(a - b) + np.abs(a - c) + 1e-30)

        return by_slices(len(indices), reach)


def _drawn_by_size(sizes: Array, lots: Array, budget: int, large_size: float) -> tuple[Array, Array]:
    """Draw about `budget` triangles, each with a chance in proportion to its size, and every large one.

    Return those, and how many each stands for.
    """
    certain_size = sizes.sum() / budget
    needed_sizes = np.minimum(lots[: len(sizes)] * certain_size, large_size)
    if len(needed_sizes) < len(sizes):
        needed_sizes = np.resize(needed_sizes, len(sizes))
    chosen = np.flatnonzero(sizes >= needed_sizes)
    sizes = sizes.take(chosen)
    return chosen, np.where(sizes < min(large_size, certain_size), certain_size / sizes, np.float32(1))
