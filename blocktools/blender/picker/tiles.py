"""Picking one tile of the kit's atlas."""

from ...kit.block import Face
from ...kit.findings import refusal
from ...sources.registry import kind_of
from ...tiles.places import crop
from ..blocks import block_list
from ..data import fields
from ..data.stubs import Context
from ..read.active import active_block, active_settings
from ..widgets.pictures import Pictures, pictures_of
from ..workspace import on_change
from ..workspace.state import state_of
from .board import Board
from .picking import Picking
from .view import View


def _pictures(context: Context) -> Pictures:
    pictures = pictures_of(active_settings(context).image)
    assert pictures
    return pictures


class PickTile(Picking):
    """Choose a tile from the atlas"""

    bl_idname = "blocktools.pick_tile"
    bl_label = "Choose Tile"

    face = fields.text("Face", "Of the active block. Without one, the tile is for painting", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if pictures_of(active_settings(context).image) else "The kit has no atlas"

    def board(self, context: Context) -> Board:
        pictures = _pictures(context)
        atlas = active_settings(context).atlas
        tiles = pictures.tiles
        names = pictures.visible
        if tiles.is_grid or kind_of(atlas) == "sprite sheet":
            return Board.as_drawn(tiles, pictures.pixels, dict(zip(names, names)))
        return Board.in_rows([crop(pictures.pixels, tiles.rects[tiles.find(name)]) for name in names], names, names)

    def opened(self, context: Context, view: View) -> None:
        face = block_list.shown_face(item, self.face) if self.face and (item := active_block(context)) else None
        view.chosen = {face.tile if face else state_of(context).paint_tile} - {""}

    def run(self, context: Context) -> None:
        try:
            _pictures(context).tiles.find(tile := self.choice)
        except LookupError as error:
            raise refusal("unknown-tile", self.bl_label, *error.args) from None
        if not self.face:
            state_of(context).paint_tile = tile
        elif item := active_block(context):
            face = block_list.shown_face(item, self.face) or Face(tile)
            on_change.set_face(item, self.face, face._replace(tile=tile, frames=()))
