"""A kit as its source gives it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..mesh.axes import to_gltf
from ..mesh.geometry import Geometry
from ..mesh.materials import Material, TileImage
from . import naming
from .block import Block, Face
from .findings import Finding, Fix, Severity
from .piece_keys import PieceKey
from .piece_settings import PieceSettings


class Socket(NamedTuple):
    """A place on a piece, for a game to put something. In Blender's axes."""

    name: str
    pose: Array  # (4, 4), from the piece's origin.
    properties: dict[str, Any]
    piece: str = ""  # The `source` of the part that sat there, if the piece was split.


@dataclass(slots=True)
class Piece:
    source: str  # Its PieceKey as text: what the source calls its object, block or file. Unique in the kit.
    name: str
    tag: str  # Empty where the source gives none.
    place: str = ""  # Where to find it, if `source` does not say.
    old_keys: tuple[str, ...] = ()  # What a lock of version 1 may call a model file, the likeliest first.
    other_key: str = ""  # Of a model file or its main part: its key with `split` switched the other way.
    auto: bool = False  # The tag was proposed, not written.
    key: str = ""  # Of an object that stands for a model file: the key by which a lock knows that file.
    rotated: bool = False  # Its object is rotated. The geometry has that rotation applied.
    freeform: bool = False  # The artist has said that its size and facing are as meant.
    collider_of: str = ""  # The `source` of the piece that it is the collider of.
    twin_of: str = ""  # The `source` of the piece that it is a linked copy of.
    grid: tuple[str, ...] = ()
    properties: dict[str, Any] | None = None
    settings: PieceSettings | None = field(default=None, compare=False)
    # Of a piece that is made for another, as a fence's corner is: that one's `source`, and what this is to it.
    made_for: PieceKey | None = None
    sockets: tuple[Socket, ...] = field(default=(), compare=False)
    boxes: Array | None = field(default=None, compare=False)  # (n, 2, 3), if an export has fitted them already.
    # The block that it was made from, if any. It is read on demand, since Blender's list is slow to read.
    block: Callable[[], Block | None] = field(default=lambda: None, compare=False)

    @property
    def label(self) -> str:
        return naming.join(self.name, self.tag)

    def finding(self, code: str, cause: str, remedy: str, *fixes: Fix, severity: Severity = "error") -> Finding:
        return Finding(code, self.place or self.source, cause, remedy, severity, self.source, fixes)

    def warning(self, code: str, cause: str, remedy: str, *fixes: Fix) -> Finding:
        return self.finding(code, cause, remedy, *fixes, severity="warning")


@dataclass(frozen=True)
class Kit:
    name: str
    pieces: list[Piece]  # In the order of `geometry`, which does not depend on the order they were made in.
    geometry: Geometry
    materials: list[Material]
    folder: Path | None  # Where the source lies. None for a .blend that is not saved.
    # The paths that count as this source, for its lock. A new lock names the first.
    identities: tuple[Path, ...] = ()
    remembered_lock: str = ""  # The lock's text, as a .blend last saw it.
    unit: float = 1.0
    origin: str = "bottom"  # A key of ORIGINS.
    auto_tags: bool = False  # A piece without a tag is no error.
    of_model_files: bool = False  # A piece's `source` is its file's path, and its name may end in a tag.
    # What a face of one of its blocks shows, before it is turned.
    tile_image: Callable[[Face], TileImage] | None = None
    is_exported: bool = False  # It was read back from an export, to build levels with.
    name_limit: int = 255  # The bytes at which the source cuts a name.
    saved: dict[str, Any] = field(default_factory=dict)  # Fields of Settings that the source holds.
    # Every file, folder or pattern that was read. An export never writes over one.
    inputs: frozenset[Path] = frozenset()
    untinted: frozenset[str] = frozenset()  # The keys of the models that ask for a tint, and have none.
    findings: tuple[Finding, ...] = ()  # What the reader noticed.

    def lights(self) -> dict[str, dict[str, Any]]:
        """Return the light of each piece that gives one, by its tag. Without an `at`, it is in the piece's middle."""
        lights = {}
        for index, piece in enumerate(self.pieces):
            if piece.settings and (light := piece.settings.light):
                middle = to_gltf(np.add(*self.geometry.bounds)[index].astype(float) / 2).round(4).tolist()
                lights[piece.tag] = {"color": light["color"], "range": light["range"], "at": light.get("at", middle)}
        return lights

    def without(self, sources: set[str]) -> "Kit":
        """Return the kit without the given pieces and their colliders."""
        kept = [i for i, piece in enumerate(self.pieces) if sources.isdisjoint((piece.source, piece.collider_of))]
        return replace(self, pieces=[self.pieces[i] for i in kept], geometry=self.geometry.take(np.array(kept, int)))
