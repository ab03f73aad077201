"""The pieces of one model file: all of it as one, or a piece for each object."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, moves, spread, starts_of
from ..kit import piece_keys
from ..kit.findings import Finding, listing
from ..kit.material_set import MaterialSet
from ..kit.model import Piece, Socket
from ..kit.model_file import ModelFile, ModelObject
from ..kit.piece_keys import PieceKey
from ..kit.piece_settings import NO_FAMILY
from ..kit.private_paths import fit_to_publish
from ..mesh import axes
from ..mesh.geometry import Geometry
from ..mesh.materials import COLLIDER
from .kit_file import ModelSettings, Rules
from .object_roles import Roles, drawn_name, roles_in


class _Group(NamedTuple):
    """A piece, and the objects that its geometry comes from."""

    piece: Piece
    placing: Array  # (4, 4): from the file's world to the piece's own.
    objects: list[int]


@dataclass(frozen=True)
class PieceMaker:
    rules: Rules
    materials: MaterialSet
    floor: Array  # The middle of a cell's floor, from the origin of the piece in it.
    unit: float

    def pieces_of(
        self, whole: Piece, file: ModelFile, settings: ModelSettings
    ) -> tuple[list[Piece], Geometry, list[Finding]]:
        """Return the pieces of a file that shows something, with their geometry and findings. Colliders come last."""
        if settings.is_turned_or_scaled:
            file = _transformed(file, settings.matrix)
        if file.is_in_cells:
            file = self._in_its_cell(file)
        roles = roles_in(file, whole.name, settings.split)
        if roles.is_split:
            by_head = {head: self._split_off(head, whole, file, roles, settings) for head in roles.heads}
        else:
            by_head = {roles.main: self._all_as_one(whole, file, roles, settings)}
        _add_sockets(by_head, file, roles)

        groups = list(by_head.values())
        for head, group in by_head.items():
            if colliding := [index for index in roles.colliding if roles.owners[index] == head]:
                groups.append(_Group(_collider(group.piece.source, whole.place), group.placing, colliding))
        findings = list(_findings(by_head, whole, file, roles))
        for group in groups:
            group.piece.freeform = file.is_in_cells
        return [group.piece for group in groups], _geometry(file, groups, self.materials), findings

    def _in_its_cell(self, file: ModelFile) -> ModelFile:
        """Give it the kit's unit and origin. Its first object stays at that origin, and no socket is scaled."""
        if self.unit == 1 and not self.floor.any():
            return file
        placed = _transformed(file, moves(self.floor, np.eye(3) * self.unit)).geometry
        first, *others = file.objects
        poses = (moves(self.floor + self.unit * each.pose[:3, 3], each.pose[:3, :3]) for each in others)
        return replace(
            file, objects=[first, *(each._replace(pose=pose) for each, pose in zip(others, poses))], geometry=placed
        )

    def _all_as_one(self, whole: Piece, file: ModelFile, roles: Roles, settings: ModelSettings) -> _Group:
        part = _part(whole, file.objects[roles.main].name)
        piece = replace(whole, other_key=part.source)
        if settings.split:  # It is known as a part, so that it stays the same piece when the file gains an object.
            old_keys = (*whole.old_keys, *part.old_keys)
            piece = replace(whole, source=part.source, old_keys=old_keys, other_key=whole.source)
        members = [each for index, each in enumerate(file.objects) if index not in roles.sockets]
        placing = self._placing(np.eye(4), file, roles.shown, settings)
        return _Group(_with_settings(piece, settings, members), placing, roles.shown)

    def _split_off(self, head: int, whole: Piece, file: ModelFile, roles: Roles, of_model: ModelSettings) -> _Group:
        """Return one object as a piece. Only the main one inherits the model's tag, family, light and place."""
        own = file.objects[head]
        piece = _part(whole, own.name)
        inherited = replace(of_model, scale=(1, 1, 1), rotate=(0, 0, 0))
        if head == roles.main:
            piece.other_key = whole.source
        else:
            inherited = replace(inherited, tag="", light=None, scene="", center=False, offset=(0, 0, 0), **NO_FAMILY)
        settings = self.rules.settings(piece.name, piece.source, inherited, (whole.name, whole.source))
        placing = self._placing(settings.matrix @ moves(-own.pose[:3, 3]), file, [head], settings)
        return _Group(_with_settings(piece, settings, [own]), placing, [head])

    def _placing(self, matrix: Array, file: ModelFile, objects: list[int], settings: ModelSettings) -> Array:
        """Return the matrix, followed by the centring and the offset of those objects."""
        shift = axes.from_gltf(np.array(settings.offset, float))
        if settings.center:
            points = file.geometry.take(np.array(objects)).points @ matrix[:3, :3].T + matrix[:3, 3]
            low, high = points.min(axis=0), points.max(axis=0)
            shift += self.floor - (*(low + high)[:2] / 2, low[2])
        return np.asarray(moves(shift) @ matrix)


def _transformed(file: ModelFile, matrix: Array) -> ModelFile:
    objects = [each._replace(pose=matrix @ each.pose) for each in file.objects]
    return replace(file, objects=objects, geometry=file.geometry.transformed(np.tile(matrix, (len(objects), 1, 1))))


def _with_settings(piece: Piece, settings: ModelSettings, objects: list[ModelObject]) -> Piece:
    properties = {key: value for each in objects for key, value in fit_to_publish(each.properties).items()}
    properties |= settings.properties or {}
    return replace(piece, tag=settings.tag, settings=settings, properties=properties or None)


def _add_sockets(by_head: dict[int, _Group], file: ModelFile, roles: Roles) -> None:
    """Give each piece a socket for each empty on it, and for each part that was split off it."""
    for index, each in enumerate(file.objects):
        owner = by_head[roles.owners[index]]
        if index in by_head and index != roles.main:
            part = by_head[index]
            pose = owner.placing @ np.linalg.inv(part.placing)
            owner.piece.sockets += (Socket(each.name, pose, {}, part.piece.source),)
        elif index in roles.sockets:
            owner.piece.sockets += (Socket(each.name, owner.placing @ each.pose, fit_to_publish(each.properties)),)


def _findings(by_head: dict[int, _Group], whole: Piece, file: ModelFile, roles: Roles) -> Iterator[Finding]:
    for index, each in enumerate(file.objects):
        piece = by_head.get(index, by_head[roles.owners[index]]).piece
        yield from (replace(finding, place=piece.place, piece=piece.source) for finding in each.findings)
    for kind, index in roles.left_out:
        file.passed_over.add(kind, file.objects[index].name)
    if len(roles.shown) > len(roles.heads) and not file.is_in_cells:
        names = [file.objects[index].name for index in roles.shown]
        cause = f"Its {len(names)} objects are merged into one piece: {listing(names)}."
        yield whole.finding("merged", cause, "--split makes a piece of each.", severity="note")


def _geometry(file: ModelFile, groups: list[_Group], materials: MaterialSet) -> Geometry:
    geometry = file.geometry
    members = [index for group in groups for index in group.objects]
    if members != list(range(len(geometry))):
        geometry = geometry.take(np.array(members))
    geometry = geometry.merged(starts_of([len(group.objects) for group in groups]))

    is_collider = np.array([bool(group.piece.collider_of) for group in groups])
    if is_collider.any():
        unseen = np.int32(materials.add(COLLIDER))
        assigned = np.where(spread(is_collider, geometry.triangle_starts), unseen, geometry.materials)
        geometry = replace(geometry, materials=assigned)
    return geometry.transformed(np.array([group.placing for group in groups]))


def _part(whole: Piece, part: str) -> Piece:
    name = drawn_name(part if part.startswith(whole.name) else f"{whole.name}_{part}")
    old_keys = (*(f"{key}/{part}" for key in whole.old_keys), *(whole.old_keys if part == whole.name else ()))
    return Piece(str(PieceKey(whole.source, part)), name, "", f"{whole.place}: {part}", old_keys)


def _collider(source: str, place: str) -> Piece:
    key = PieceKey(source, piece_keys.COLLIDER)
    return Piece(str(key), "Collider", "", place, collider_of=source, made_for=key)
