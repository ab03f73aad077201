"""What a kit gives its levels to place. It is plain data, so it can be kept from one event to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from bpy.types import Collection

from ...base.arrays import Array
from ...families.settling import settle_families
from ...ids.name_checks import check_names
from ...kit.findings import Finding, InputError, refusal, stop_on_errors
from ...kit.fixes import apply_fixes, to_be_fixed
from ...kit.model import Kit, Piece
from ...levels.editing.forms import Forms
from ...levels.text.palette import Palette
from ...mesh.geometry import Geometry
from ..data.changes import counts
from ..data.properties import Holder
from ..read.active import lock_of
from ..read.families import world_of
from ..read.kits import families_of, kit_name, read_kit


@dataclass(frozen=True, eq=False)
class Stock:
    kit: Kit  # Only its names, its shapes and its cells.
    palette: Palette
    # The pieces that are one plain mesh, which a prop's object can share. Each has its object's scale, if it has any.
    simple: Mapping[str, list[list[float]] | None]
    _forms: dict[tuple[bytes, str], Forms] = field(default_factory=dict)

    @cached_property
    def indices(self) -> dict[str, int]:
        """The place in the kit of each piece that a level can have, by its tag."""
        pieces = enumerate(self.kit.pieces)
        return {piece.tag: index for index, piece in pieces if piece.tag and not piece.collider_of}

    @cached_property
    def rules(self) -> object:
        """All that decides where a level's pieces stand. Most changes of a kit leave it equal."""
        palette = self.palette
        made = [(piece.tag, piece.source) for piece in self.kit.pieces if piece.made_for]
        parts = {tag: [(each.tag, each.pose.tolist()) for each in own] for tag, own in palette.parts.items()}
        acting = parts, set(palette.scenes), set(self.simple)
        families = palette.joins, palette.terrains, palette.corners, palette.covered
        return self.kit.unit, self.kit.origin, palette.names, families, palette.cubes, made, acting

    @cached_property
    def offered(self) -> dict[str, str]:
        """The name of each piece that the brush can hold, by its tag, in the order of the names."""
        has_faces = np.diff(self.kit.geometry.triangle_starts) > 0
        pieces = [self.kit.pieces[index] for index in self.indices.values() if has_faces[index]]
        own = (piece for piece in pieces if not piece.made_for)
        return {piece.tag: piece.name for piece in sorted(own, key=lambda piece: piece.name.lower())}

    def piece(self, tag: str) -> Piece | None:
        return self.kit.pieces[self.indices[tag]] if tag in self.indices else None

    def shape(self, tag: str) -> Geometry:
        return self.kit.geometry.take(np.array([self.indices[tag]]))

    def cube_like(self, tag: str) -> str:
        """Return the tag of a cube that shows the same part of an image as that piece, if there is one."""

        def shown(each: str) -> Array:
            uvs = self.shape(each).uvs
            return np.array([uvs.min(axis=0, initial=1), uvs.max(axis=0, initial=0)])

        own = shown(tag)
        cubes = (each for each in self.offered if each in self.palette.cubes and each not in self.palette.terrains)
        return next((each for each in cubes if own.any() and np.allclose(shown(each), own, atol=1e-4)), "")

    def forms(self, cell_size: Array, origin: str) -> Forms:
        key = cell_size.tobytes(), origin
        if key not in self._forms:
            self._forms[key] = Forms.of(self.kit, self.palette, cell_size, origin)
        return self._forms[key]


# By the kit's `session_uid`: what it was read at, and the outcome.
_kept: dict[int, tuple[object, Stock | list[Finding]]] = {}


def stock_of(holder: Holder) -> Stock:
    """Return the kit's stock. It is read again only after the kit has changed. It may raise InputError."""
    names = holder.all_objects.keys() if isinstance(holder, Collection) else ()  # A script's changes come unannounced.
    version = counts.of_pieces, names
    if holder.session_uid not in _kept or _kept[holder.session_uid][0] != version:
        try:
            outcome: Stock | list[Finding] = _read(holder)
        except InputError as error:
            outcome = error.findings
        _kept[holder.session_uid] = (counts.of_pieces, names), outcome
    kept = _kept[holder.session_uid][1]
    if isinstance(kept, list):
        raise InputError(kept)
    return kept


def _read(holder: Holder) -> Stock:
    lock = lock_of(holder)
    kit, findings = check_names(read_kit(holder, shapes_only=True), lock)
    if kit.saved.get("fix"):  # Fix on Export gives tags that the level may use.
        kit = apply_fixes(kit, to_be_fixed(findings))
    if not any(piece.tag for piece in kit.pieces):
        remedy = "Check it, and apply the fixes."
        raise refusal("empty-kit", kit_name(holder), "The kit has no pieces with tags.", remedy)
    kit, unsettled = settle_families(kit)
    stop_on_errors(unsettled)
    return Stock(_without_blender(kit), Palette.of(kit, lock), _simple_pieces(holder))


def _simple_pieces(holder: Holder) -> dict[str, list[list[float]] | None]:
    simple = {}
    for family in families_of(holder):
        head, *others = family.members
        is_plain = (
            head.type == "MESH" and not head.modifiers and all(slot.link == "DATA" for slot in head.material_slots)
        )
        shows_no_more = all(obj.type in ("EMPTY", "LIGHT") and obj.instance_type == "NONE" for obj in others)
        if family.name_and_tag[1] and not family.parent and is_plain and shows_no_more:
            frame = world_of(head).to_3x3().to_4x4()
            simple[family.name_and_tag[1]] = None if frame.is_identity else [list(row[:]) for row in frame.row]
    return simple


def _without_blender(kit: Kit) -> Kit:
    """Return only the kit's plain data.

    One that was just read can still reach into the file, for its blocks and tiles.
    """
    pieces = [
        Piece(piece.source, piece.name, piece.tag, collider_of=piece.collider_of, made_for=piece.made_for)
        for piece in kit.pieces
    ]
    return Kit(kit.name, pieces, kit.geometry, [], None, unit=kit.unit, origin=kit.origin)


forget = unregister = _kept.clear
