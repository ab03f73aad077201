"""What the writers of a level take: meshes, and where they are placed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, moves
from ...files.names import LEVEL
from ...mesh.axes import without_scale
from .welded_kit import Entry, WeldedKit


@dataclass(frozen=True)
class Placements:
    """Which ids stand where, in Blender's axes."""

    ids: Array  # (n,) int
    positions: Array  # (n, 3) float64
    rotations: Array  # (n, 3, 3) float64
    scales: Array | None = None  # (n, 3)

    @classmethod
    def at(cls, ids: Array, matrices: Array) -> "Placements":
        return cls(ids, matrices[:, :3, 3], *without_scale(matrices))

    @classmethod
    def of(cls, props: Sequence["PlacedProp"], kit: WeldedKit) -> "Placements":
        return cls.at(np.array([kit.ids[each.tag] for each in props]), np.array([each.pose for each in props]))

    @property
    def matrices(self) -> Array:
        return moves(self.positions, self.rotations if self.scales is None else self.rotations * self.scales[:, None])

    def take(self, chosen: Array | slice) -> "Placements":
        scales = None if self.scales is None else self.scales[chosen]
        return Placements(self.ids[chosen], self.positions[chosen], self.rotations[chosen], scales)

    def followed_by(self, other: "Placements") -> "Placements":
        def columns(each: Placements) -> tuple[Array, ...]:
            scales = np.ones_like(each.positions) if each.scales is None else each.scales
            return each.ids, each.positions, each.rotations, scales

        return Placements(*map(np.concatenate, zip(columns(self), columns(other))))


class Marker(NamedTuple):
    name: str
    cell: tuple[int, int, int]  # Column, line and layer.
    pose: Array  # (4, 4)
    properties: Mapping[str, Any] = {}
    node_name: str = ""
    scene: str = ""
    layer: str = ""  # Its name.

    @property
    def facts(self) -> dict[str, Any]:
        return {"marker": self.name} | ({"scene": self.scene} if self.scene else {}) | dict(self.properties)


class PlacedProp(NamedTuple):
    """A piece that is no plain cell: a prop, a part, or a cell that acts."""

    tag: str
    name: str  # Of its node. No other has it.
    pose: Array  # (4, 4), perhaps with a scale.
    line: int  # On a track, the one that it goes with.
    layer: str  # Its name.
    is_solid: bool
    row: int  # Its index in the level's `props`, or that of what brings it. -1 for a cell and its parts.
    properties: Mapping[str, Any] | None = None
    scene: str = ""
    owner: str = ""  # Of a part: the name of what brings it, if that acts.
    part_of: str = ""  # That one's tag, in any case.

    @property
    def is_written(self) -> bool:
        return self.row >= 0 and not self.part_of

    def with_those_of(self, entry: Entry) -> dict[str, Any]:
        """Return its properties, over its piece's."""
        return {**(entry.fact("properties") or {}), **(self.properties or {})}


class Light(NamedTuple):
    name: str
    position: Array
    color: str
    range: float
    owner: str  # The name of the piece that gives it, if that acts.
    layer: str
    line: int  # On a track, the one that it goes with.

    @property
    def srgb(self) -> Array:
        return np.frombuffer(bytes.fromhex(self.color[1:]), np.uint8) / 255

    @property
    def white_at(self) -> float:
        """The distance at which a face that looks at it shows its full colour."""
        return self.range / 3


class Furniture(NamedTuple):
    """All that a level holds beside its plain cells."""

    props: list[PlacedProp]  # Those that do not act.
    actors: list[PlacedProp]  # Each after its owner.
    markers: list[Marker]
    lights: list[Light]

    @property
    def pieces(self) -> list[PlacedProp]:
        return self.props + self.actors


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
    painted: Array  # The first planes as their maps have them: with the pieces that act, and a terrain's own piece.
    shifts: Array  # (planes, 3)
    solid: Array  # (planes,)


@dataclass(frozen=True)
class Scene:
    """A level, as the writers take it. What is costly is made when a format asks for it."""

    stem: str  # Of its files' names.
    kit: WeldedKit
    is_baked: bool
    is_lit: bool
    has_gpu_instances: bool
    pieces: WeldedKit  # Only those that it places have a mesh.
    furniture: Furniture
    properties: Mapping[str, Any]
    layer_names: Sequence[str]  # Of each plane.
    cells: Cells | None  # None on a track.
    make_model: Callable[[], PlacedMeshes]
    props: Callable[[], PlacedMeshes]  # Each of the furniture's pieces by itself.
    # Chunks of the plain cells in those planes. Without a switch for each variant, they have all.
    chunks: Callable[[Array, Array | None], PlacedMeshes | None]
    solid: Callable[[], PlacedMeshes | None]  # Chunks of the plain cells' triangles that block the way.

    @property
    def name(self) -> str:
        return self.stem.removesuffix(LEVEL)

    @cached_property
    def model(self) -> PlacedMeshes:
        """All that is drawn. Its last placements are those that act."""
        return self.make_model()

    @cached_property
    def see_through_masses(self) -> Array:
        """For each variant, whether cells of it touch, and would show faces between them that a baked level lacks."""
        assert self.cells
        entries = [self.kit.entries[index] for index in self.cells.ids.tolist()]
        is_chosen = np.array([self.kit.is_one_with_its_like(entry) for entry in entries], bool)
        if not self.is_baked:
            materials = map(self.kit.materials_of, entries)
            is_chosen &= np.array([any(each.alpha == "blend" for each in own) for own in materials], bool)
        if not is_chosen.any():
            return is_chosen
        ids = np.append(np.where(is_chosen, self.cells.ids, -1), -1).astype(np.int32)[self.cells.grid]
        pairs = ((each[1:], each[:-1]) for each in (np.moveaxis(ids, axis, 0) for axis in range(3)))
        touching = np.concatenate([one[(one == other) & (one >= 0)] for one, other in pairs])
        return np.isin(self.cells.ids, touching)

    @property
    def triangles(self) -> int:
        kit, placements = self.model
        return int(kit.triangle_counts[placements.ids].sum())
