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
        """The triangles, for how many each stands, and where each wanted mesh's start among them.

        A mesh with up to twice the budget is taken whole. In a denser one, a triangle has a chance by its size.
        """
        starts = self.meshes.triangle_starts[self.meshes.primitive_starts]
        firsts, counts = starts[wanted], np.diff(starts)[wanted]
        lots = scattered(np.arange(1, min(counts.max(), _MOST_LOTS) + 1))
        large = np.linalg.norm(np.subtract(*self.meshes.bounds)[wanted], axis=1) * _LARGE
        triangles, weights = [], []
        for first, count, least in zip(firsts.tolist(), counts.tolist(), large.tolist()):
            if count <= 2 * budget:
                triangles.append(np.arange(first, first + count, dtype=np.int32))
                weights.append(np.ones(count, np.float32))
                continue
            sizes = self._sizes[first : first + count]
            step = sizes.sum() / budget
            bars = np.minimum(lots[:count] * step, least)
            chosen = np.flatnonzero(sizes >= (bars if len(bars) == count else np.resize(bars, count)))
            sizes = sizes.take(chosen)
            triangles.append((chosen + first).astype(np.int32))
            weights.append(np.where(sizes < min(least, step), step / sizes, np.float32(1)))
        return np.concatenate(triangles), np.concatenate(weights), starts_of(list(map(len, triangles)))

    def corners(self, triangles: Array) -> Array:
        """As (corner, axis, triangle)."""
        vertices = self.meshes.indices.take(triangles, axis=0).T + self._first_vertices.take(triangles)
        return np.ascontiguousarray(self.meshes.positions.take(vertices, axis=0).transpose(0, 2, 1))

    @cached_property
    def _sizes(self) -> Array:
        """How far each triangle reaches along one slanted line, which is a third of the work of its true size."""
        positions, indices = self.meshes.positions, self.meshes.indices
        along = by_slices(len(positions), lambda own: positions[own] @ _SLANT)

        def reach(own: slice) -> Array:
            firsts = self._first_vertices[own].astype(np.intp)
            a, b, c = (along.take(column + firsts, mode="wrap") for column in indices[own].T)
            return np.asarray(np.abs(a - b) + np.abs(a - c) + 1e-30)

        return by_slices(len(indices), reach)
