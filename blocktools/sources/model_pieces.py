"""The pieces of one model file: all of it as one, or a piece for each object."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, moves, spread, starts_of
from ..kit import piece_keys
from ..kit.findings import Finding, listing
from ..kit.material_set import MaterialSet
from ..kit.model import Piece, Socket
from ..kit.model_file import ModelFile, ModelObject
from ..kit.piece_keys import PieceKey
from ..kit.piece_settings import GODOT_SUFFIX
from ..mesh import axes
from ..mesh.geometry import Geometry
from ..mesh.materials import COLLIDER
from .kit_file import ModelSettings, Rules


class _Roles(NamedTuple):
    """What each object of a file is for. Objects are given by their index."""

    shown: list[int]  # Meshes that are drawn.
    colliding: list[int]  # Meshes that only collide, as Godot's `-colonly` says.
    sockets: set[int]
    heads: list[int]  # Each gives a piece: every shown object if the file is split, else the first.
    main: int  # The head whose piece stands for the whole model.
    owners: list[int]  # For each object, the nearest head above it, or else the main one.

    @property
    def is_split(self) -> bool:
        return len(self.heads) > 1


class _Group(NamedTuple):
    """A piece, and the objects that its geometry comes from."""

    piece: Piece
    origin: Array  # In the file's world.
    objects: list[int]


def pieces_of(
    whole: Piece, file: ModelFile, settings: ModelSettings, rules: Rules, materials: MaterialSet
) -> tuple[list[Piece], Geometry, list[Finding]]:
    """Return the pieces of a file that shows something, with their geometry and findings. Colliders come last."""
    roles = _roles(file, whole.name, settings.split)
    if roles.is_split:
        by_head = {head: _split_off(head, whole, file, roles, settings, rules) for head in roles.heads}
    else:
        by_head = {roles.main: _all_as_one(whole, file, roles, settings)}
    _add_sockets(by_head, file, roles)

    groups = list(by_head.values())
    for head, group in by_head.items():
        if colliding := [index for index in roles.colliding if roles.owners[index] == head]:
            groups.append(_Group(_collider(group.piece.source, whole.place), group.origin, colliding))
    findings = list(_findings(by_head, whole, file, roles))
    return [group.piece for group in groups], _geometry(file, groups, materials), findings


def _roles(file: ModelFile, model_name: str, split: bool) -> _Roles:
    objects = file.objects
    meshes = np.flatnonzero(np.diff(file.geometry.triangle_starts)).tolist()
    shown = [index for index in meshes if not _only_collides(objects[index].name)] or meshes
    colliding = sorted(set(meshes) - set(shown))

    parents = {each.parent for each in objects}
    mesh_set = set(meshes)
    empties = {index for index, each in enumerate(objects) if each.is_empty} - mesh_set
    # An empty that has children, and no mesh above it, only groups them.
    sockets = {index for index in empties if index not in parents or _nearest_above(index, mesh_set, file) is not None}

    heads = shown if split else shown[:1]
    head_set = set(heads)
    above = [_nearest_above(index, head_set, file) for index in range(len(objects))]
    tops = [head for head in heads if above[head] is None]
    main = tops[0]
    if len(tops) > 1:
        main = max(tops, key=lambda top: (objects[top].name == model_name, _bulk(file, top)))
    return _Roles(shown, colliding, sockets, heads, main, [main if head is None else head for head in above])


def _only_collides(name: str) -> bool:
    found = GODOT_SUFFIX.search(name)
    return bool(found and found["only"])


def _all_as_one(whole: Piece, file: ModelFile, roles: _Roles, settings: ModelSettings) -> _Group:
    piece = whole
    if settings.split:  # It is known as a part, so that it stays the same piece when the file gains another object.
        part = _part(whole, file.objects[roles.main].name)
        piece = replace(whole, source=part.source, old_keys=(*whole.old_keys, *part.old_keys))
    members = [each for index, each in enumerate(file.objects) if index not in roles.sockets]
    return _Group(_with_settings(piece, settings, members), 0 - _offset(settings), roles.shown)


def _split_off(
    head: int, whole: Piece, file: ModelFile, roles: _Roles, of_model: ModelSettings, rules: Rules
) -> _Group:
    """Return one object as a piece. Only the main one inherits the model's tag, family and offset."""
    own = file.objects[head]
    piece = _part(whole, own.name)
    inherited = of_model if head == roles.main else replace(of_model, tag="", joins=None, offset=(0, 0, 0))
    settings = rules.settings(piece.name, piece.source, inherited, (whole.name, whole.source))
    return _Group(_with_settings(piece, settings, [own]), own.pose[:3, 3] - _offset(settings), [head])


def _offset(settings: ModelSettings) -> Array:
    return axes.from_gltf(np.array(settings.offset, float))


def _with_settings(piece: Piece, settings: ModelSettings, objects: list[ModelObject]) -> Piece:
    properties = {key: value for each in objects for key, value in each.properties.items()}
    properties |= settings.properties or {}
    return replace(piece, tag=settings.tag, settings=settings, properties=properties or None)


def _add_sockets(by_head: dict[int, _Group], file: ModelFile, roles: _Roles) -> None:
    """Give each piece a socket for each empty on it, and for each part that was split off it."""
    for index, each in enumerate(file.objects):
        owner = by_head[roles.owners[index]]
        if index in by_head and index != roles.main:
            part = by_head[index]
            owner.piece.sockets += (Socket(each.name, moves(part.origin - owner.origin), {}, part.piece.source),)
        elif index in roles.sockets:
            owner.piece.sockets += (Socket(each.name, moves(-owner.origin) @ each.pose, each.properties),)


def _findings(by_head: dict[int, _Group], whole: Piece, file: ModelFile, roles: _Roles) -> Iterator[Finding]:
    for index, each in enumerate(file.objects):
        piece = by_head.get(index, by_head[roles.owners[index]]).piece
        yield from (replace(finding, place=piece.place, piece=piece.source) for finding in each.findings)
    if len(roles.shown) > len(roles.heads):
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
    return geometry.transformed(moves(-np.array([group.origin for group in groups])))


def _part(whole: Piece, part: str) -> Piece:
    name = GODOT_SUFFIX.sub("", part if part.startswith(whole.name) else f"{whole.name}_{part}")
    old_keys = (*(f"{key}/{part}" for key in whole.old_keys), *(whole.old_keys if part == whole.name else ()))
    return Piece(str(PieceKey(whole.source, part)), name, "", f"{whole.place}: {part}", old_keys)


def _collider(source: str, place: str) -> Piece:
    key = PieceKey(source, piece_keys.COLLIDER)
    return Piece(str(key), "Collider", "", place, collider_of=source, made_for=key)


def _bulk(file: ModelFile, index: int) -> float:
    low, high = file.geometry.bounds
    return float(np.linalg.norm(high[index] - low[index]))


def _nearest_above(index: int, among: set[int], file: ModelFile) -> int | None:
    """Return the object's nearest ancestor that is among those."""
    parent = file.objects[index].parent
    while parent is not None and parent not in among:
        parent = file.objects[parent].parent
    return parent
