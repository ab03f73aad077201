"""What the writers take: welded meshes in id order."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from . import axes, naming
from .ids import Lock
from .materials import Material
from .model import Kit, Piece, Socket
from .tangents import with_hands
from .welding import Meshes, weld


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
    file_names: dict[int, str] = field(default_factory=dict)  # By id, without an extension.
    settings: Mapping[str, Any] = field(default_factory=dict)  # The export's, by the names of their fields.


def weld_kit(kit: Kit, lock: Lock, settings: Mapping[str, Any]) -> WeldedKit:
    """The kit welded, with the lock's ids and without the materials that nothing uses."""
    meshes = weld(with_hands(kit.geometry, kit.materials))
    used, renumbered = np.unique(meshes.materials, return_inverse=True)
    materials = [replace(kit.materials[i], unlit=True) if settings["unlit"] else kit.materials[i] for i in used]
    mesh_of = {piece.tag: index for index, piece in enumerate(kit.pieces)}
    tag_of = {piece.source: piece.tag for piece in kit.pieces}
    colliders = {piece.collider_of: piece.tag for piece in kit.pieces if piece.collider_of}
    entries = []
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
            if piece.sockets:
                facts["sockets"] = [_socket(socket, tag_of) for socket in piece.sockets]
            if piece.properties:
                facts["properties"] = piece.properties
        entries.append(Entry(naming.join(name, tag), mesh, tag, name, facts or None, piece))
    meshes = replace(meshes, materials=renumbered.astype(np.int32))
    return WeldedKit(kit.name, kit.unit, entries, meshes, materials, kit.origin, settings=settings)


def _socket(socket: Socket, tag_of: Mapping[str, str]) -> dict[str, Any]:
    part = {"piece": tag_of[socket.piece]} if socket.piece in tag_of else {}
    return {"name": socket.name, **axes.gltf_pose(socket.pose), "properties": socket.properties, **part}
