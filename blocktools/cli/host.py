"""What the command needs from the program that it runs in."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.arrays import Array
from ..files.reading import read_image_file
from ..files.stray_images import StrayImages
from ..kit.material_set import MaterialSet
from ..kit.model import Kit
from ..kit.model_file import ModelFile

if TYPE_CHECKING:
    from ..levels.exporting import LevelJob
    from ..levels.text.level_reader import CurveReader


class NeedsBlender(Exception):
    def __init__(self, source: Path) -> None:
        self.source = source


class Host:
    """The host that is plain Python. blender/host.py has the one that is Blender."""

    has_viewer = True

    def __init__(self) -> None:
        self.followed: set[Path] = set()  # What the files that it has opened refer to, for a watch.

    def open_blend(self) -> Path | None:
        """Return the .blend that is open, which serves where no source is named."""
        return None

    def decode(self, path: Path) -> Array:
        return self.decode_bytes(read_image_file(path), path)

    def decode_bytes(self, data: bytes, place: object) -> Array:
        from ..standalone.images import decode_bytes

        return decode_bytes(data, place)

    def need_blender_for(self, paths: Sequence[Path]) -> None:
        """Hand over to Blender now if there are such files, before others are read only to be read again there."""
        if paths:
            raise NeedsBlender(paths[0])

    def run_in_blender(self, argv: Sequence[str], source: Path) -> int:
        from ..standalone.connection import Blender
        from ..standalone.launching import run_in_blender

        return run_in_blender(argv, source, Blender())

    def read_blend(self, path: Path | None, kit_name: str | None) -> list[Kit]:
        """Return the kits of a .blend or, with no path, of the open one."""
        assert path is not None
        raise NeedsBlender(path)

    def listed_levels(self, kit: Kit, every: bool) -> "list[LevelJob]":
        """Return the levels that the kit's .blend lists: with `every`, all of them, else those that are ticked."""
        return []

    def curve_reader(self) -> "CurveReader | None":
        """Return what reads the curves of the open .blend as tracks."""
        return None

    def read_model(self, path: Path, materials: MaterialSet, strays: StrayImages) -> ModelFile:
        raise NeedsBlender(path)
