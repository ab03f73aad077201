"""What the command needs from the program that it runs in."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.arrays import Array
from ..files.reading import read_image_file
from ..kit.material_set import MaterialSet
from ..kit.model import Kit
from ..kit.model_file import ModelFile
from ..sources.stray_images import StrayImages

if TYPE_CHECKING:
    from ..levels.exporting import LevelJob
    from ..levels.text.level_reader import CurveReader


class NeedsBlender(Exception):
    def __init__(self, source: Path) -> None:
        self.source = source


class Host:
    """Plain Python. blender/host.py has the other."""

    has_viewer = True

    def __init__(self) -> None:
        self.followed: set[Path] = set()  # What the files that it has opened refer to, for a watch.

    def open_blend(self) -> Path | None:
        """It serves where no source is named."""
        return None

    def decode(self, path: Path) -> Array:
        return self.decode_bytes(read_image_file(path), path)

    def decode_bytes(self, data: bytes, place: object) -> Array:
        from ..standalone.images import decode_bytes

        return decode_bytes(data, place)

    def need_blender_for(self, paths: Sequence[Path]) -> None:
        """Before other files are read, only to be read again in Blender."""
        if paths:
            raise NeedsBlender(paths[0])

    def run_in_blender(self, argv: Sequence[str], source: Path) -> int:
        from ..standalone.connection import Blender
        from ..standalone.launching import run_in_blender

        return run_in_blender(argv, source, Blender())

    def read_blend(self, path: Path | None, kit_name: str | None) -> list[Kit]:
        """The kits of a .blend, or of the open one."""
        assert path is not None
        raise NeedsBlender(path)

    def listed_levels(self, kit: Kit, every: bool) -> "list[LevelJob]":
        """The levels that the kit's .blend lists. Without `every`, only those that are ticked."""
        return []

    def curve_reader(self) -> "CurveReader | None":
        """What reads the curves of the open .blend as tracks."""
        return None

    def read_model(self, path: Path, materials: MaterialSet, strays: StrayImages) -> ModelFile:
        raise NeedsBlender(path)
