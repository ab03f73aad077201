"""Objects as pieces, with what an export cannot carry of them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...base.arrays import Array, moves
from ...kit import naming, piece_keys
from ...kit.collision_grids import parse_grid
from ...kit.findings import Finding
from ...kit.model import Piece, Socket
from ...kit.model_file import lost
from ...kit.piece_settings import PieceSettings
from ...mesh.axes import to_gltf
from ..data import options
from ..data.stubs import custom, marks
from .custom_properties import OwnProperties
from .families import COLLIDER, Family, world_of
from .lights import light_of
from .packs import SOCKET

_UNREAD = {
    "GPENCIL": "Grease Pencil",
    "GREASEPENCIL": "Grease Pencil",
    "VOLUME": "a volume",
    "POINTCLOUD": "a point cloud",
    "CURVES": "hair",
}


def piece_of(family: Family, frame: Matrix | None, own: OwnProperties) -> Piece:
    obj = family.head
    piece = Piece(family.source, *family.name_and_tag, freeform=marks(obj).blocktools_freeform)
    if family.parent:
        piece.collider_of = family.parent.source
    elif frame is not None:
        piece.rotated = _is_rotated(obj, frame)
    if custom(obj).items():
        piece.properties = own.of(obj) or None
    if obj.is_property_set("blocktools"):
        piece.settings = PieceSettings(**options.load(marks(obj).blocktools, PieceSettings, family.source))
    if family.is_unseen and family.parent and not piece.tag:
        piece.name = COLLIDER
        piece.made_for = piece_keys.PieceKey(family.parent.source, piece_keys.COLLIDER)
    if obj.is_property_set("blocktools_grid") and (text := marks(obj).blocktools_grid):  # Reading it would add it.
        piece.grid = parse_grid(text.as_string())
    return piece


def mark_twins(families: Sequence[Family], pieces: Sequence[Piece]) -> None:
    """Mark the pieces that Alt+D has made: each shares its original's mesh, under a name such as `WallA1.001`."""
    copies = [
        (family, piece)
        for family, piece in zip(families, pieces)
        if not piece.tag and naming.COPY_SUFFIX.search(piece.source)
    ]
    if not copies:
        return
    tagged_first = sorted(families, key=lambda family: not family.name_and_tag[1])
    originals = {family.head.data: family.source for family in reversed(tagged_first)}
    for family, piece in copies:
        if family.head.data and not family.parent and originals[family.head.data] != piece.source:
            piece.twin_of = originals[family.head.data]


def _is_rotated(obj: Object, frame: Matrix) -> bool:
    rows = [row[:] for row in frame.row]
    largest = [max(abs(row[column]) for row in rows) for column in range(3)]
    if any(abs(rows[i][j]) > 1e-5 * largest[j] for i in range(3) for j in range(3) if i != j):
        return True
    # Half a turn looks like two mirrored axes, so the scales have to say which it is.
    signs = [rows[i][i] for i in range(3)]
    each: Object | None = obj
    while each is not None:
        signs = [sign * a * b for sign, a, b in zip(signs, each.scale[:], each.delta_scale[:])]
        each = each.parent
    return sum(sign < 0 for sign in signs) == 2


def sockets_of(family: Family, poses: Mapping[Object, Matrix], own: OwnProperties) -> tuple[Socket, ...]:
    empties = (obj for obj in family.members if obj in poses and obj.instance_type == "NONE" and obj.data is None)
    return tuple(_socket(obj, np.array(poses[obj]), own) for obj in empties)


def _socket(obj: Object, pose: Array, own: OwnProperties) -> Socket:
    # Names are unique in a file, so the same socket of a second piece has a copy's suffix.
    name, found, part = (
        json.loads(obj[SOCKET]) if SOCKET in custom(obj) else (naming.COPY_SUFFIX.sub("", obj.name), {}, "")
    )
    return Socket(name, pose, found | own.of(obj), part)


def add_children(families: Sequence[Family], pieces: Sequence[Piece]) -> None:
    """Give each piece the light of its child point light, and a socket for each child that is marked as its part."""
    owners: dict[Object, tuple[Family, Piece]] = {}
    for family, piece in zip(families, pieces):
        if len(family.members) > 1 and not (piece.settings and piece.settings.light):
            _add_light(family, piece)
        head = family.head
        if piece.settings and head.parent and not family.parent and getattr(marks(head).blocktools, "part"):  # noqa: B009
            owners = owners or {obj: pair for pair in zip(families, pieces) for obj in pair[0].members}
            if head.parent in owners:
                above, whole = owners[head.parent]
                whole.sockets += (Socket(piece.name, moves(_place_in(above, head)), {}, piece.source),)


def _add_light(family: Family, piece: Piece) -> None:
    for obj in family.members[1:]:
        if light := light_of(obj):
            light["at"] = to_gltf(_place_in(family, obj)).round(4).tolist()
            piece.settings = replace(piece.settings or PieceSettings(), light=light)
            return


def _place_in(family: Family, obj: Object) -> Array:
    return np.array(world_of(obj).translation - world_of(family.anchor).translation)


def losses(obj: Object) -> Iterator[Finding]:
    if any(modifier.type == "ARMATURE" for modifier in obj.modifiers):
        yield lost("armature", obj.name)
    if getattr(obj.data, "shape_keys", None):
        yield lost("shape keys", obj.name)
    if obj.animation_data and obj.animation_data.action:
        cause = f'"{obj.name}" has keyframes. It is exported as it is in this frame, without them.'
        yield Finding("lost-animation", obj.name, cause, "Move it in the game, as a piece of its own.", "warning")
    if obj.type in _UNREAD:
        cause = f'"{obj.name}" is {_UNREAD[obj.type]}, which has no faces to export. It is left out.'
        yield Finding("lost-object", obj.name, cause, "Convert it to a mesh.", "warning")
