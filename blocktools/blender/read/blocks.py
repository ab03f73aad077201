"""What the list of blocks adds to the objects of a kit."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property

from bpy.types import Image

from ...blocks.source import joining_pieces
from ...kit.block import Block, Face
from ...kit.model import Piece
from ...kit.piece_settings import PieceSettings
from ...kit.shapes import SHAPES
from ...mesh.geometry import Geometry, concatenate
from ...mesh.materials import TileImage
from ..data.properties import BlockItem, KitSettings
from ..data.stubs import custom
from ..images.atlases import tiles_on_disk
from ..images.reading import texture_of, tiles_of
from ..materials.recipes import ALPHA
from .families import Family
from .stamps import is_edited

_WALKED_THROUGH = {name for name, shape in SHAPES.items() if shape.collision == "none"}


def with_blocks(
    settings: KitSettings, families: list[Family], pieces: list[Piece], geometry: Geometry
) -> tuple[list[Piece], Geometry]:
    """Give the pieces their blocks' settings. A fence or a wall is one object; the rest of its family is made here."""
    items = {item.object: item for item in settings.blocks}
    posts = []
    for index, (piece, family) in enumerate(zip(pieces, families)):
        item = items.get(family.head)
        if item is None:
            continue
        piece.block = _Once(item, family)
        if item.is_plain:
            if item.shape in _WALKED_THROUGH:
                piece.settings = PieceSettings(collision="none")
            continue
        block = item.read()
        piece.settings = block
        piece.properties = {**(piece.properties or {}), **(block.properties or {})} or None
        first_triangle, end = geometry.triangle_starts[index : index + 2]
        if block.family and first_triangle < end:
            posts.append((piece.source, replace(block, name=piece.name), geometry.materials[first_triangle]))

    if not (posts and settings.image):
        return pieces, geometry
    more, their_geometry = joining_pieces(posts, tiles_of(settings.image), settings.style)
    return pieces + more, concatenate([geometry, their_geometry])


class _Once:
    """Reads a block when it is first asked for. A `functools.cache` for each block would slow every export."""

    def __init__(self, item: BlockItem, family: Family) -> None:
        self._arguments = item, family

    @cached_property
    def _block(self) -> Block | None:
        return _as_generated(*self._arguments)

    def __call__(self) -> Block | None:
        return self._block


def _as_generated(item: BlockItem, family: Family) -> Block | None:
    """Return the block, unless its object has been changed by hand."""
    obj = family.head
    is_dressed = all(slot.material and ALPHA in custom(slot.material) for slot in obj.material_slots)
    is_as_made = is_dressed and len(family.members) == 1 and not obj.modifiers and obj.scale[:] == (1, 1, 1)
    return item.read() if is_as_made and not is_edited(item) else None


def tile_images(image: Image) -> Callable[[Face], TileImage]:
    atlas = cache(lambda: (tiles_of(image), texture_of(image, True, tiles_on_disk(image)[0]).pixels))
    return lambda face: atlas()[0].image_of(face, atlas()[1])
