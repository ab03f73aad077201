"""What the command needs from the program that it runs in."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..kit.arrays import Array
from ..kit.model import Kit
from ..sources.selection import Selection

if TYPE_CHECKING:
    from ..levels.level_reader import CurveReader


class NeedsBlender(Exception):
    def __init__(self, source: Path) -> None:
        self.source = source


class Host:
    """Plain Python. blender/host.py has the other."""

    has_viewer = True

    def has_scene(self) -> bool:
        """Whether a .blend is open, to serve where no source is named."""
        return False

    def decode(self, path: Path) -> Array:
        from ..standalone.images import decode_file

        return decode_file(path)

    def run_in_blender(self, argv: Sequence[str], source: Path) -> int:
        from ..standalone.launching import run_in_blender

        return run_in_blender(argv, source)

    def read_blend(self, path: Path | None, kit_name: str | None) -> list[Kit]:
        """The kits of a .blend, or of the open one."""
        assert path is not None
        raise NeedsBlender(path)

    def curve_reader(self) -> "CurveReader | None":
        """What reads the curves of the open .blend as tracks."""
        return None

    def read_models(self, paths: list[Path], selection: Selection) -> Kit:
        raise NeedsBlender(paths[0])
