"""What the writers of a level take: meshes, and where they are placed."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, moves
from .welded_kit import WeldedKit


@dataclass(frozen=True)
class Placements:
    """In Blender's axes."""

    ids: Array  # (n,) int
    positions: Array  # (n, 3) float64
    rotations: Array  # (n, 3, 3) float64

    @property
    def matrices(self) -> Array:
        return moves(self.positions, self.rotations)


@dataclass(frozen=True)
class Scene:
    stem: str  # Of its files' names.
    kit: WeldedKit  # Of a baked level, its chunks.
    placements: Placements
    is_baked: bool

    @property
    def triangles(self) -> int:
        sizes = np.diff(self.kit.meshes.triangle_starts[self.kit.meshes.primitive_starts])
        return int(sizes[[entry.mesh or 0 for entry in self.kit.entries]][self.placements.ids].sum())
