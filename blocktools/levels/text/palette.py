"""What a kit lets a level place."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, owners, spread
from ...families.roles import Family
from ...ids.lock import Lock
from ...kit.model import Kit, Piece
from ...kit.piece_references import Names, placeable


class Part(NamedTuple):
    """A piece that another brings along, as a doorway does its door."""

    name: str
    tag: str
    pose: Array  # (4, 4), from the other's origin.


@dataclass(frozen=True)
class Palette(Names, Collection[str]):
    """The tags of a kit's pieces, with what else a level needs to know. Where less is known, any collection serves."""

    fates: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # As `Lock.fates` gives them.
    joins: Mapping[str, Family] = field(default_factory=dict)  # As the tag table gives them.
    terrains: Mapping[str, Family] = field(default_factory=dict)
    corners: Mapping[str, Family] = field(default_factory=dict)
    covered: Mapping[str, str | list[str]] = field(default_factory=dict)
    cubes: Collection[str] = ()  # The pieces that fill their cell and block the way.
    parts: Mapping[str, list[Part]] = field(default_factory=dict)
    lights: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    scenes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, kit: Kit, lock: Lock) -> "Palette":
        """Return the palette of a kit that has been reviewed."""
        low, high = kit.geometry.bounds
        fills = (np.abs(high - low - kit.unit) < 1e-3 * kit.unit).all(axis=1)
        fills &= np.diff(kit.geometry.triangle_starts) == 12
        if fills.any():  # A ramp may have as many triangles, but not all its points are corners.
            starts = kit.geometry.point_starts
            off_corner = np.minimum(
                kit.geometry.points - spread(low, starts), spread(high, starts) - kit.geometry.points
            )
            fills[owners(starts)[(off_corner > 1e-3 * kit.unit).any(axis=1)]] = False
        set_up = [(piece.tag, piece.settings) for piece in kit.pieces if piece.settings]
        open_ = {tag for tag, settings in set_up if settings.collides_by == "none"}
        lock = lock.updated([piece for piece in kit.pieces if piece.tag])
        return cls(
            names=placeable(kit.pieces),
            renamed={name: row.tag for row in lock.rows for name, _ in row.was},
            fates=lock.fates(),
            joins={tag: settings.joins for tag, settings in set_up if settings.joins},
            terrains={tag: settings.terrain for tag, settings in set_up if settings.terrain},
            corners={tag: settings.corners for tag, settings in set_up if settings.corners},
            covered={tag: settings.covered for tag, settings in set_up if settings.covered},
            cubes={piece.tag for piece, is_full in zip(kit.pieces, fills) if is_full} - open_,
            parts=_parts(kit.pieces),
            lights=kit.lights(),
            scenes={tag: settings.scene for tag, settings in set_up if settings.scene},
        )

    @cached_property
    def turn_themselves(self) -> set[str]:
        """The pieces that stand for their family, unless they are placed with a turn."""
        return {*self.joins, *self.terrains}

    def __contains__(self, tag: object) -> bool:
        return tag in self.names

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


def _parts(pieces: list[Piece]) -> dict[str, list[Part]]:
    tags = {piece.source: piece.tag for piece in pieces}
    parts: dict[str, list[Part]] = {}
    for piece in pieces:
        for socket in piece.sockets:
            if tags.get(socket.piece):
                name = socket.name.removeprefix(f"{piece.name}_")
                parts.setdefault(piece.tag, []).append(Part(name, tags[socket.piece], socket.pose))
    return parts


def fate_of(tag: str, known: Collection[str] | None) -> tuple[str, str] | None:
    """Return a cause and a remedy if the tag is retired."""
    return known.fates.get(tag) if isinstance(known, Palette) and tag not in known else None
