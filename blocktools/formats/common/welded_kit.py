"""What the writers take: welded meshes in id order."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...collision.solids import Solids
from ...ids.lock import Lock, Row
from ...kit import naming
from ...kit.block import Face
from ...kit.findings import Finding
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
        by_bounds, by_boxes = np.zeros((2, len(forms)), bool)
        mesh_of = {entry.tag: entry.mesh for entry in self.entries}
        for index, entry in enumerate(self.entries):
            if entry.facts:
                by_bounds[index] = entry.fact("collision") == "box"
                by_boxes[index] = entry.fact("collision") == "boxes"
                if entry.fact("collision") == "none" or entry.fact("collider_of"):
                    forms[index] = -1
                elif entry.fact("collider") and not by_bounds[index]:
                    forms[index] = mesh_of[entry.fact("collider")]
        pieces = {entry.mesh: entry.piece for entry in self.entries if entry.piece}
        known = {
            form: entry.piece.boxes
            for form, entry in zip(forms.tolist(), self.entries)
            if entry.piece and entry.piece.boxes is not None
        }

        def is_a_block(mesh: int) -> bool:
            return bool(pieces[mesh].block())

        return Solids(self.meshes, self.unit, forms, by_bounds, by_boxes, known, is_a_block)

    def rough_boxes(self) -> list[Finding]:
        cause = f"Over {limits.COLLISION_BOXES} collision boxes would follow its form, so it has rougher ones."
        remedy = 'Give it a collider, or set its collision to "box" or "none".'
        pieces = (self.entries[index].piece for index in self.solids.rough)
        return [piece.warning("rough-boxes", cause, remedy) for piece in pieces if piece]

    @property
    def placeable(self) -> dict[int, Entry]:
        """The entries that a level can place, by id: all but retired ids and colliders."""
        return {
            i: each for i, each in enumerate(self.entries) if each.mesh is not None and not each.fact("collider_of")
        }

    @cached_property
    def ids(self) -> dict[str, int]:
        """Those of the pieces that a level can place, by their tags."""
        return {entry.tag: index for index, entry in self.placeable.items()}

    @property
    def to_center(self) -> Array:
        """The way from a piece's origin to the middle of its cell."""
        return ORIGINS[self.origin].to_center * self.unit

    @property
    def triangle_counts(self) -> Array:
        """For each id."""
        sizes = np.append(np.diff(self.meshes.triangle_starts[self.meshes.primitive_starts]), 0)
        return np.asarray(sizes[[-1 if entry.mesh is None else entry.mesh for entry in self.entries]])

    def is_blocky(self, entry: Entry) -> bool:
        """Tell whether it is a block, or like one: with sharp pixels, and within its cell."""
        if entry.piece and entry.piece.block():
            return True
        is_sharp = all(each.color_map and each.color_map.nearest for each in self.materials_of(entry))
        low, high = (bound[entry.mesh] - self.to_center for bound in self.meshes.bounds)
        return is_sharp and bool(max(-low.min(), high.max()) < 0.501 * self.unit)

    def primitives_of(self, entry: Entry) -> range:
        assert entry.mesh is not None
        return range(*self.meshes.primitive_starts[entry.mesh : entry.mesh + 2].tolist())

    def materials_of(self, entry: Entry) -> list[Material]:
        return [self.materials[self.meshes.materials[primitive]] for primitive in self.primitives_of(entry)]

    def is_one_with_its_like(self, entry: Entry) -> bool:
        """Tell whether the faces between two of this see-through piece are dropped."""
        alphas = {material.alpha for material in self.materials_of(entry)}
        return alphas != {"opaque"} and drops_inner_faces(
            entry.fact("inner_faces") or "auto", entry.name, "blend" in alphas
        )


def weld_kit(kit: Kit, lock: Lock, settings: Mapping[str, Any]) -> WeldedKit:
    """Weld the kit, give it the lock's ids, and drop the materials that nothing uses."""
    meshes = weld(with_hands(kit.geometry, kit.materials))
    used, renumbered = np.unique(meshes.materials, return_inverse=True)
    materials = [kit.materials[index] for index in used]
    if settings["unlit"]:
        materials = [replace(material, unlit=True) for material in materials]
    return WeldedKit(
        name=kit.name,
        unit=kit.unit,
        entries=list(_entries(kit.pieces, lock, _animations(meshes, kit.materials), kit.lights())),
        meshes=replace(meshes, materials=renumbered.astype(np.int32)),
        materials=materials,
        origin=kit.origin,
        rows=lock.rows,
        tile_image=kit.tile_image,
        settings=settings,
    )


def _entries(
    pieces: Sequence[Piece], lock: Lock, animations: Mapping[int, list[dict[str, Any]]], lights: Mapping[str, Any]
) -> Iterator[Entry]:
    """Yield an entry for each id, with its facts in the order of the tag table."""
    mesh_of = {piece.tag: index for index, piece in enumerate(pieces)}
    tag_of = {piece.source: piece.tag for piece in pieces}
    colliders = {piece.collider_of: piece.tag for piece in pieces if piece.collider_of}
    for tag, name, auto, *_ in lock.rows:
        facts: dict[str, Any] = {"auto": auto} if auto else {}
        mesh = mesh_of.get(tag)
        if mesh is None:
            yield Entry(naming.join(name, tag), None, tag, name, facts or None)
            continue
        piece = pieces[mesh]
        if piece.source in colliders:
            facts["collider"] = colliders[piece.source]
        if piece.collider_of:
            facts["collider_of"] = tag_of[piece.collider_of]
        if piece.grid:
            facts["grid"] = list(piece.grid)
        if piece.settings:
            facts |= _settings(piece.settings)
        if tag in lights:
            facts["light"] = lights[tag]
        if mesh in animations:
            facts["animations"] = animations[mesh]
        if piece.sockets:
            facts["sockets"] = [_socket(socket, tag_of) for socket in piece.sockets]
        if piece.properties:
            facts["properties"] = piece.properties
        yield Entry(naming.join(name, tag), mesh, tag, name, facts or None, piece)


def _settings(settings: PieceSettings) -> dict[str, Any]:
    values = {"collision": settings.collides_by, "inner_faces": settings.inner_faces} | settings.family_settings
    changed = {key: value for key, value in values.items() if value not in ("shape", "auto", None)}
    return changed | {"scene": settings.scene} if settings.scene else changed


def _animations(meshes: Meshes, materials: Sequence[Material]) -> dict[int, list[dict[str, Any]]]:
    """Return, by mesh, the tag table's rows for its primitives that are animated."""
    found: dict[int, list[dict[str, Any]]] = {}
    for index, material in enumerate(materials):
        if not material.animation:
            continue
        for primitive in np.flatnonzero(meshes.materials == index).tolist():
            mesh = int(np.searchsorted(meshes.primitive_starts, primitive, "right")) - 1
            row = {"primitive": primitive - int(meshes.primitive_starts[mesh]), **material.animation.as_json()}
            found.setdefault(mesh, []).append(row)
    return found


def _socket(socket: Socket, tag_of: Mapping[str, str]) -> dict[str, Any]:
    part = {"piece": tag_of[socket.piece]} if socket.piece in tag_of else {}
    return {"name": socket.name, **axes.gltf_poses([socket.pose])[0], "properties": socket.properties, **part}
