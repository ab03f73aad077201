"""An image of a material. It keeps its file's bytes, and is decoded only if its pixels are needed."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Array
from ..base.threads import CORES, in_background
from . import images, png
from .metadata import without_metadata

if TYPE_CHECKING:
    from concurrent.futures import Future

_WORTH_A_THREAD = 512  # Pixels a side.


@dataclass(eq=False)
class Texture:
    name: str
    decode: Callable[[], Array]
    original: bytes = b""  # The file that the pixels come from unchanged, if there is one.
    tiles: Array | None = None  # (n, 4) int: left, top, width and height in pixels.
    # By the tile of a first frame: the number of frames, which are the tiles from there on, and their rate.
    animations: Mapping[int, tuple[int, float]] = field(default_factory=dict)
    has_alpha: bool = True  # Without, its file is written with three channels.
    is_loose: bool = False  # It is one of a model's small images, which join the kit's sheet. Or it is that sheet.
    opacity: "Future[bool | None] | None" = None  # `png.is_opaque`, if that was begun ahead.

    @cached_property
    def pixels(self) -> Array:
        return self.decode()

    def changed(self, decode: Callable[[], Array], has_alpha: bool, size: tuple[int, int] | None = None) -> "Texture":
        """Return a texture with this one's name and tiles, and other pixels."""
        texture = Texture(self.name, decode, b"", self.tiles, self.animations, has_alpha, self.is_loose)
        texture.size = size or self.size
        return texture

    def loosen(self, steps: int, fps: float) -> None:
        """Make it a model's small image, in which that many frames lie side by side."""
        width, height = self.size[0] // steps, self.size[1]
        self.tiles = np.array([(number * width, 0, width, height) for number in range(steps)])
        self.animations = {0: (steps, fps)} if steps > 1 else {}
        self.is_loose = True

    def read(self) -> Array:
        """Return the pixels without keeping them. A PBR pack's would take gigabytes."""
        return self.pixels if "pixels" in vars(self) else self.decode()

    @cached_property
    def encoded(self) -> bytes:
        """The texture as a PNG or JPEG file."""
        return without_metadata(self.original) if self.passes_through else self.encoding()()

    def encoding(self) -> Callable[[], bytes]:
        """Decode the pixels now, and return the rest of the work of encoding, which any thread can do."""
        return partial(png.encode_png, self.read()[..., : 4 if self.has_alpha else 3])

    @property
    def passes_through(self) -> bool:
        """Whether the original file can be written as it is."""
        return self.original.startswith((images.PNG, images.JPEG))

    @property
    def is_jpeg(self) -> bool:
        return self.original.startswith(images.JPEG)

    @cached_property
    def is_opaque(self) -> bool:
        if not self.has_alpha or self.is_jpeg or (self.passes_through and png.has_no_alpha(self.original)):
            return True
        told = self._is_opaque_by_its_file()
        return bool(self.pixels[..., 3].min() == 255) if told is None else told

    def _is_opaque_by_its_file(self) -> bool | None:
        """Return None if the file does not tell, or if the pixels are decoded anyway."""
        if self.opacity:
            return self.opacity.result()
        will_be_decoded = self.tiles is not None or "pixels" in vars(self)
        return None if will_be_decoded else png.is_opaque(self.original)

    @cached_property
    def size(self) -> tuple[int, int]:
        width, height = images.stated_size(self.original)
        return (width, height) if width else (self.pixels.shape[1], self.pixels.shape[0])


def encode_together(textures: Iterable[Texture]) -> None:
    """Compress the large textures in other threads, while this one decodes the next. In Blender, no other can."""
    wanted = [each for each in dict.fromkeys(textures) if not (each.passes_through or "encoded" in vars(each))]
    wanted = [each for each in wanted if min(each.size) >= _WORTH_A_THREAD]
    if len(wanted) < 2:
        return
    pending: list[tuple[Texture, Future[bytes]]] = []

    def finish_until(left: int) -> None:
        while len(pending) > left:
            texture, future = pending.pop(0)
            texture.encoded = future.result()

    for texture in wanted:
        pending.append((texture, in_background(texture.encoding())))
        finish_until(CORES + 1)  # Each holds its pixels until it is done.
    finish_until(0)
