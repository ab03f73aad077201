"""The pieces of one model file: all of it as one, or a piece for each object."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.arrays import Array, moves, spread, starts_of
from ..kit import piece_keys
from ..kit.findings import Finding, listing
from ..kit.material_set import MaterialSet
from ..kit.model import Piece, Socket
from ..kit.model_file import ModelFile
from ..kit.piece_keys import PieceKey
from ..kit.piece_settings import GODOT_SUFFIX
from ..mesh import axes
from ..mesh.geometry import Geometry
from ..mesh.materials import COLLIDER
from .kit_file import ModelSettings, Rules


def pieces_of(
    whole: Piece, file: ModelFile, settings: ModelSettings, rules: Rules, materials: MaterialSet
) -> tuple[list[Piece], Geometry, list[Finding]]:
    objects, filled = file.objects, np.flatnonzero(np.diff(file.geometry.triangle_starts)).tolist()
    unseen = [index for index in filled if (found := GODOT_SUFFIX.search(objects[index].name)) and found["only"]]
    shown = [index for index in filled if index not in unseen] or filled
    parents = {each.parent for each in objects}
    empties = {index for index, each in enumerate(objects) if each.is_empty} - set(filled)
    # One that is above all meshes only groups them.
    sockets = {
        index for index in empties if index not in parents or not set(filled).isdisjoint(_ancestors(index, file))
    }
    is_split = settings.split and len(shown) > 1
    heads = shown if is_split else shown[:1]
    tops = [index for index in heads if set(heads).isdisjoint(_ancestors(index, file))]
    main = tops[0] if len(tops) == 1 else max(tops, key=lambda i: (objects[i].name == whole.name, _bulk(file, i)))
    owners = [
        next((above for above in _ancestors(index, file) if above in heads), main) for index in range(len(objects))
    ]

    pieces, origins = {}, {}
    notes: list[Finding] = []
    for index in heads:
        piece, own = _part(whole, objects[index].name), settings
        if is_split:  # The main part takes the model's tag, family and offset. The others hang on its sockets.
            inherited = settings if index == main else replace(settings, tag="", joins=None, offset=(0, 0, 0))
            own = rules.settings(piece.name, piece.source, inherited, (whole.name, whole.source))
        elif settings.split:  # So that it stays the same piece when the file gains another object.
            piece = replace(whole, source=piece.source, old_keys=(*whole.old_keys, *piece.old_keys))
        else:
            piece = whole
        members = [index] if is_split else [each for each in range(len(objects)) if each not in sockets]
        properties = {key: value for each in members for key, value in objects[each].properties.items()}
        properties |= own.properties or {}
        pieces[index] = replace(piece, tag=own.tag, settings=own, properties=properties or None)
        origins[index] = (objects[index].pose[:3, 3] if is_split else 0) - axes.from_gltf(np.array(own.offset, float))
    for index, (each, owner) in enumerate(zip(objects, owners)):
        concerned = pieces.get(index, pieces[owner])
        notes += (replace(lost, place=concerned.place, piece=concerned.source) for lost in each.findings)
        if index in pieces and owner != index:
            place = moves(origins[index] - origins[owner])
            pieces[owner].sockets += (Socket(each.name, place, {}, pieces[index].source),)
        elif index in sockets:
            pieces[owner].sockets += (Socket(each.name, moves(-origins[owner]) @ each.pose, each.properties),)
    if len(shown) > len(heads):
        cause = f"Its {len(shown)} objects are merged into one piece: {listing([objects[i].name for i in shown])}."
        notes.append(whole.finding("merged", cause, "--split makes a piece of each.", severity="note"))

    groups = [(pieces[index], index, [index] if is_split else shown) for index in heads]
    for index in heads:
        if colliding := [each for each in unseen if owners[each] == index and each not in shown]:
            groups.append((_collider(pieces[index].source, whole.place), index, colliding))
    return [piece for piece, _, _ in groups], _geometry(file, groups, origins, materials), notes


def _geometry(
    file: ModelFile, groups: list[tuple[Piece, int, list[int]]], origins: dict[int, Array], materials: MaterialSet
) -> Geometry:
    """A group is a piece, the object whose origin it has, and its objects."""
    members, geometry = [each for _, _, objects in groups for each in objects], file.geometry
    geometry = geometry if members == list(range(len(geometry))) else geometry.take(np.array(members))
    geometry = geometry.merged(starts_of([len(objects) for _, _, objects in groups]))
    if any(is_collider := [bool(piece.collider_of) for piece, _, _ in groups]):
        unseen = spread(np.array(is_collider), geometry.triangle_starts)
        geometry = replace(geometry, materials=np.where(unseen, np.int32(materials.add(COLLIDER)), geometry.materials))
    return geometry.transformed(moves(-np.array([origins[head] for _, head, _ in groups])))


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


def _ancestors(index: int, file: ModelFile) -> Iterator[int]:
    while (parent := file.objects[index].parent) is not None:
        yield (index := parent)
