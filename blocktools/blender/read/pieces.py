"""Objects as pieces, with what an export cannot carry of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...kit.arrays import owners
from ...kit.findings import Finding
from ...kit.geometry import Geometry
from ...kit.grids import parse_grid
from ...kit.model import Piece
from ..stubs import custom, marks
from .custom_properties import OwnProperties
from .families import Family
from .materials import Library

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
    if obj.is_property_set("blocktools_grid") and (text := marks(obj).blocktools_grid):  # Reading it would add it.
        piece.grid = parse_grid(text.as_string())
    return piece


def _is_rotated(obj: Object, frame: Matrix) -> bool:
    rows = [row[:] for row in frame.row]
    largest = [max(abs(row[column]) for row in rows) for column in range(3)]
    if any(abs(rows[i][j]) > 1e-5 * largest[j] for i in range(3) for j in range(3) if i != j):
        return True
    # Half a turn looks like two mirrored axes, so the scales have to say which it is.
    signs = [rows[i][i] for i in range(3)]
    each: Object | None = obj
    while each is not None:
        signs, each = [sign * a * b for sign, a, b in zip(signs, each.scale[:], each.delta_scale[:])], each.parent
    return sum(sign < 0 for sign in signs) == 2


def losses(family: Family, piece: Piece) -> Iterator[Finding]:
    for obj in family.members:
        if any(modifier.type == "ARMATURE" for modifier in obj.modifiers):
            cause = f'"{obj.name}" has an armature. It is exported as it is posed now, without bones or animation.'
            yield piece.warning("lost-armature", cause, "Use Blender's glTF exporter for animated models.")
        if getattr(obj.data, "shape_keys", None):
            cause = f'"{obj.name}" has shape keys. It is exported in the shape that it has now, without them.'
            yield piece.warning("lost-shape-keys", cause, "Make a piece of each shape that the game needs.")
        if obj.type in _UNREAD:
            cause = f'"{obj.name}" is {_UNREAD[obj.type]}, which has no faces to export. It is left out.'
            yield piece.warning("lost-object", cause, "Convert it to a mesh.")


def material_findings(pieces: Sequence[Piece], geometry: Geometry, library: Library) -> Iterator[Finding]:
    """What is wrong with a material, for each piece that shows it."""
    for index, problems in library.problems.items():
        for piece in np.unique(owners(geometry.triangle_starts)[geometry.materials == index]).tolist():
            place = pieces[piece].place or pieces[piece].source
            yield from (replace(each, place=f"{place}: {each.place}", piece=pieces[piece].source) for each in problems)
