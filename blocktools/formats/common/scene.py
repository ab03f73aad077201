"""What the writers of a level take: meshes, and where they are placed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, moves
from .welded_kit import WeldedKit


@dataclass(frozen=True)
class Placements:
    """Which ids stand where, in Blender's axes."""

    ids: Array  # (n,) int
    positions: Array  # (n, 3) float64
    rotations: Array  # (n, 3, 3) float64

    @property
    def matrices(self) -> Array:
        return moves(self.positions, self.rotations)


class Marker(NamedTuple):
    name: str
    cell: tuple[int, int, int]  # Column, line and layer.
    pose: Array  # (4, 4)
    properties: dict[str, Any]


class PlacedMeshes(NamedTuple):
    """Meshes with their placements: the pieces of a kit, or the chunks of a baked level."""

    kit: WeldedKit
    placements: Placements


@dataclass(frozen=True)
class Cells:
    """A level on its grid, for an engine that has one. A variant is an id with an orientation."""

    size: Array  # (3,) of a cell
    ids: Array  # (variants,)
    matrices: Array  # (variants, 4, 4), from where an unturned piece's origin would be.
    grid: Array  # (planes, lines, columns): the variant, or -1
    shifts: Array  # (planes, 3)
    solid: Array  # (planes,)


@dataclass(frozen=True)
class Scene:
    """A level, as the writers take it. What is costly is made when a format asks for it."""

    stem: str  # Of its files' names.
    kit: WeldedKit
    is_baked: bool
    markers: Sequence[Marker]
    cells: Cells | None  # None on a track.
    instanced: Callable[[], PlacedMeshes]
    baked: Callable[[], PlacedMeshes]
    baked_only: Callable[[Array], PlacedMeshes]  # Those variants, given a switch for each.
    solid: Callable[[], PlacedMeshes | None]  # Chunks of the triangles that block the way.

    @property
    def model(self) -> PlacedMeshes:
        return self.baked() if self.is_baked else self.instanced()

    @cached_property
    def see_through_masses(self) -> Array:
        """For each variant, whether cells of it touch, and would show faces between them that a baked level lacks."""
        assert self.cells
        entries = [self.kit.entries[index] for index in self.cells.ids.tolist()]
        is_chosen = np.array([self.kit.is_one_with_its_like(entry) for entry in entries])
        if not self.is_baked:
            is_chosen &= [any(each.alpha == "blend" for each in self.kit.materials_of(entry)) for entry in entries]
        if not is_chosen.any():
            return is_chosen
        ids = np.append(np.where(is_chosen, self.cells.ids, -1), -1).astype(np.int32)[self.cells.grid]
        pairs = ((each[1:], each[:-1]) for each in (np.moveaxis(ids, axis, 0) for axis in range(3)))
        touching = np.concatenate([one[(one == other) & (one >= 0)] for one, other in pairs])
        return np.isin(self.cells.ids, touching)

    @property
    def triangles(self) -> int:
        kit, placements = self.model
        sizes = np.diff(kit.meshes.triangle_starts[kit.meshes.primitive_starts])
        return int(sizes[[entry.mesh or 0 for entry in kit.entries]][placements.ids].sum())
