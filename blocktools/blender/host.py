"""The command, inside Blender."""

import re
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import bpy

from ..base.arrays import Array
from ..cli.command import main
from ..cli.host import Host
from ..files.stray_images import StrayImages
from ..kit.material_set import MaterialSet
from ..kit.model import Kit
from ..kit.model_file import ModelFile
from .data import properties
from .data.properties import Holder
from .images.reading import decode_bytes
from .levels.listed import all_levels
from .read.kits import find_kits, read_kit
from .read.models import open_file, read_model

if TYPE_CHECKING:
    from ..levels.exporting import LevelJob
    from ..levels.text.level_reader import CurveReader


class BlenderHost(Host):
    has_viewer = False

    def __init__(self, opened: Path | None = None) -> None:
        super().__init__()
        self._opened = opened  # A .blend that was opened ahead for the first read.
        self._kits: dict[str, Holder] = {}  # Those that were read from the open .blend, by name.

    def open_blend(self) -> Path | None:
        return Path(bpy.data.filepath) if bpy.data.filepath else None

    def decode_bytes(self, data: bytes, place: object) -> Array:
        return decode_bytes(data, place)

    def need_blender_for(self, paths: Sequence[Path]) -> None:
        pass

    def read_blend(self, path: Path | None, kit_name: str | None) -> list[Kit]:
        if path is not None and path.absolute() != self._opened:
            open_file(path)
        self._opened = None
        self.followed |= _external_files()
        holders = find_kits(kit_name)
        kits = [read_kit(holder) for holder in holders]
        self._kits = {kit.name: holder for kit, holder in zip(kits, holders)}
        return kits

    def listed_levels(self, kit: Kit, every: bool) -> "list[LevelJob]":
        if kit.name not in self._kits or not (every or all_levels()):
            return []
        from .levels.exporting import jobs_for_a_build

        return jobs_for_a_build(self._kits[kit.name], every)

    def curve_reader(self) -> "CurveReader":
        from .levels.curves import track_named

        return track_named

    def read_model(self, path: Path, materials: MaterialSet, strays: StrayImages) -> ModelFile:
        self._opened = None
        model = read_model(path, materials, strays)
        self.followed |= _external_files()
        return model


def _external_files() -> set[Path]:
    """Return the linked files, and the images whether they are there or not. UDIM tiles are given as a pattern."""
    return {Path(re.sub("<UDIM>|<UVTILE>", "*", path)) for path in bpy.utils.blend_paths(absolute=True)}


def run_command(argv: Sequence[str], opened: Path | None = None) -> int:
    """Run the command, and return its exit status. Blender itself would exit with 0 after an exception."""
    try:
        properties.register_alone()
        return main(argv, BlenderHost(opened))
    except Exception:
        traceback.print_exc()
        return 1
