"""What the command needs from the program that it runs in."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..kit import images
from ..kit.arrays import Array
from ..kit.findings import refusal
from ..kit.model import Kit

if TYPE_CHECKING:
    from ..levels.level_reader import CurveReader


class NeedsBlender(Exception):
    def __init__(self, source: Path) -> None:
        self.source = source


class Host:
    """Plain Python. blender/host.py has the other."""

    def has_scene(self) -> bool:
        """Whether a .blend is open, to serve where no source is named."""
        return False

    def decode(self, path: Path) -> Array:
        from PIL import BmpImagePlugin, Image

        Image.MAX_IMAGE_PIXELS = None  # Our own limit applies.
        BmpImagePlugin.USE_RAW_ALPHA = True
        try:
            with Image.open(path, formats=("PNG", "JPEG", "TGA", "BMP", "WEBP")) as image:
                images.check_size(*image.size, path)
                if image.mode.startswith("I"):  # Pillow clips 16-bit grey instead of scaling it.
                    return np.asarray(Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA"))
                pixels = np.asarray(image.convert("RGBA"))
                return images.without_padding(pixels) if image.format == "BMP" else pixels
        except (OSError, ValueError, SyntaxError) as error:
            cause = f"It cannot be read as an image: {str(error).replace(repr(str(path)), '').strip()}."
            raise refusal("bad-image", path, cause, "Save it again as PNG, JPEG, TGA, BMP or WebP.") from None

    def read_blend(self, path: Path | None, kit_name: str | None) -> list[Kit]:
        """The kits of a .blend, or of the open one."""
        assert path is not None
        raise NeedsBlender(path)

    def curve_reader(self) -> "CurveReader | None":
        """What reads the curves of the open .blend as tracks."""
        return None

    def read_models(self, paths: list[Path], arguments: Namespace) -> Kit:
        raise NeedsBlender(paths[0])
