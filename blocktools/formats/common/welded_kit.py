"""What the writers take: welded meshes in id order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array
from ...collision.solids import Solids
from ...ids.lock import Lock, Row
from ...kit import naming
from ...kit.block import Face
from ...kit.model import Kit, Piece, Socket
from ...kit.origins import ORIGINS
from ...kit.piece_settings import PieceSettings, drops_inner_faces
from ...mesh import axes
from ...mesh.materials import Material, TileImage
from ...mesh.tangents import with_hands
from ...mesh.welding import Meshes, weld


class Entry(NamedTuple):
    """One id. A retired one has no mesh."""

    label: str
    mesh: int | None  # Its index in Meshes.
    tag: str = ""
    name: str = ""
    facts: dict[str, Any] | None = None  # The keys that only some rows of the tag table have.
    piece: Piece | None = None  # As its source gave it, with its block.

    def fact(self, key: str) -> Any:
        return self.facts.get(key) if self.facts else None


@dataclass(frozen=True)
class WeldedKit:
    name: str
    unit: float
    entries: list[Entry]  # An entry's id is its index.
    meshes: Meshes
    materials: list[Material]  # None has an alpha of "auto".
    origin: str = "bottom"
    rows: Sequence[Row] = ()  # The lock's.
    tile_image: Callable[[Face], TileImage] | None = None
    file_names: dict[int, str] = field(default_factory=dict)  # By id, without an extension.
    settings: Mapping[str, Any] = field(default_factory=dict)  # The export's, by the names of their fields.

    @cached_property
    def solids(self) -> Solids:
        forms = np.array([-1 if entry.mesh is None else entry.mesh for entry in self.entries])
        by_bounds, mesh_of = np.zeros(len(forms), bool), {entry.tag: entry.mesh for entry in self.entries}
        for index, entry in enumerate(self.entries):
            if entry.facts:
                by_bounds[index] = entry.fact("collision") == "box"
                if entry.fact("collision") == "none" or entry.fact("collider_of"):
                    forms[index] = -1
                elif entry.fact("collider") and not by_bounds[index]:
                    forms[index] = mesh_of[entry.fact("collider")]
        return Solids(self.meshes, forms, by_bounds)

    @property
    def placeable(self) -> dict[int, Entry]:
        """By id: without retired ids and colliders."""
        return {
            i: each for i, each in enumerate(self.entries) if each.mesh is not None and not each.fact("collider_of")
        }

    @property
    def to_center(self) -> Array:
        """From a piece's origin to the middle of its cell."""
        return ORIGINS[self.origin].to_center * self.unit

    def primitives_of(self, entry: Entry) -> range:
        assert entry.mesh is not None
        return range(*self.meshes.primitive_starts[entry.mesh : entry.mesh + 2].tolist())

    def materials_of(self, entry: Entry) -> list[Material]:
        return [self.materials[self.meshes.materials[primitive]] for primitive in self.primitives_of(entry)]

    def is_one_with_its_like(self, entry: Entry) -> bool:
        """Whether the faces between two of this see-through piece are dropped."""
        alphas = {material.alpha for material in self.materials_of(entry)}
        return alphas != {"opaque"} and drops_inner_faces(
            entry.fact("inner_faces") or "auto", entry.name, "blend" in alphas
        )


def weld_kit(kit: Kit, lock: Lock, settings: Mapping[str, Any]) -> WeldedKit:
    """The kit welded, with the lock's ids and without the materials that nothing uses."""
    meshes = weld(with_hands(kit.geometry, kit.materials))
    used, renumbered = np.unique(meshes.materials, return_inverse=True)
    materials = [replace(kit.materials[i], unlit=True) if settings["unlit"] else kit.materials[i] for i in used]
    mesh_of = {piece.tag: index for index, piece in enumerate(kit.pieces)}
    tag_of = {piece.source: piece.tag for piece in kit.pieces}
    colliders = {piece.collider_of: piece.tag for piece in kit.pieces if piece.collider_of}
    entries, playing = [], _animations(meshes, kit.materials)
    for tag, name, auto, *_ in lock.rows:
        mesh = mesh_of.get(tag)
        facts: dict[str, Any] = {"auto": auto} if auto else {}
        if piece := None if mesh is None else kit.pieces[mesh]:
            if piece.source in colliders:
                facts["collider"] = colliders[piece.source]
            if piece.collider_of:
                facts["collider_of"] = tag_of[piece.collider_of]
            if piece.grid:
                facts["grid"] = list(piece.grid)
            if piece.settings:
                facts |= _settings(piece.settings)
            if mesh in playing:
                facts["animations"] = playing[mesh]
            if piece.sockets:
                facts["sockets"] = [_socket(socket, tag_of) for socket in piece.sockets]
            if piece.properties:
                facts["properties"] = piece.properties
        entries.append(Entry(naming.join(name, tag), mesh, tag, name, facts or None, piece))
    meshes = replace(meshes, materials=renumbered.astype(np.int32))
    return WeldedKit(
        kit.name, kit.unit, entries, meshes, materials, kit.origin, lock.rows, kit.tile_image, settings=settings
    )


def _settings(settings: PieceSettings) -> dict[str, Any]:
    values = {"collision": settings.collides_by, "inner_faces": settings.inner_faces, "joins": settings.joins}
    return {key: value for key, value in values.items() if value not in ("shape", "auto", None)}


def _animations(meshes: Meshes, materials: Sequence[Material]) -> dict[int | None, list[dict[str, Any]]]:
    found: dict[int | None, list[dict[str, Any]]] = {}
    for index, material in enumerate(materials):
        for primitive in np.flatnonzero(meshes.materials == index).tolist() if material.animation else ():
            assert material.animation
            mesh = int(np.searchsorted(meshes.primitive_starts, primitive, "right")) - 1
            own = {"primitive": primitive - int(meshes.primitive_starts[mesh])}
            found.setdefault(mesh, []).append(own | material.animation.as_json())
    return found


def _socket(socket: Socket, tag_of: Mapping[str, str]) -> dict[str, Any]:
    part = {"piece": tag_of[socket.piece]} if socket.piece in tag_of else {}
    return {"name": socket.name, **axes.gltf_poses([socket.pose])[0], "properties": socket.properties, **part}
