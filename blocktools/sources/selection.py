"""What to take from a source, and what it is read with."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ..base.arrays import Array
from ..files.stray_images import StrayImages
from ..kit.material_set import MaterialSet
from ..kit.model import Kit
from ..kit.model_file import ModelFile


class Reader(Protocol):
    """What sources need of the program that they are read in."""

    def decode(self, path: Path) -> Array: ...

    def decode_bytes(self, data: bytes, place: object) -> Array: ...

    def need_blender_for(self, paths: Sequence[Path]) -> None: ...

    def read_blend(self, path: Path | None, kit_name: str | None) -> list[Kit]: ...

    def read_model(self, path: Path, materials: MaterialSet, strays: StrayImages) -> ModelFile: ...


@dataclass(frozen=True)
class Selection:
    kit: str | None = None
    name: str | None = None
    split: bool = False
    exclude: Sequence[str] = ()
    unit: float | None = None
    lock: Path | None = None  # If it is not in its usual place.
    only: Collection[str] = ()  # The keys of the models to read, if not all.
    beneath: Sequence[Path] = ()  # Resource packs that only give parents and images.
    is_for_levels: bool = False  # Then an exported .glb is a kit, and no model file.

    @property
    def is_for_models(self) -> bool:
        return bool(self.name or self.split or self.exclude or self.beneath)
