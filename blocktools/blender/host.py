"""The command, inside Blender."""

import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import bpy

from .. import cli
from ..cli.host import Host
from ..kit.arrays import Array
from ..kit.model import Kit
from ..sources.selection import Selection
from . import properties
from .read.images import decode_file
from .read.kits import find_kits, read_kit
from .read.models import open_file, read_models

if TYPE_CHECKING:
    from ..levels.level_reader import CurveReader


class BlenderHost(Host):
    has_viewer = False

    def has_scene(self) -> bool:
        return bool(bpy.data.filepath)

    def decode(self, path: Path) -> Array:
        return decode_file(path)

    def read_blend(self, path: Path | None, kit_name: str | None) -> list[Kit]:
        if path is not None:
            open_file(path)
        return [read_kit(holder) for holder in find_kits(kit_name)]

    def curve_reader(self) -> "CurveReader":
        from .levels.curves import track_named

        return track_named

    def read_models(self, paths: list[Path], selection: Selection) -> Kit:
        return read_models(paths, selection)


def run_command(argv: Sequence[str]) -> int:
    """The exit status. Blender would exit with 0 after an exception."""
    try:
        properties.register_alone()
        return cli.main(argv, BlenderHost())
    except Exception:
        traceback.print_exc()
        return 1
