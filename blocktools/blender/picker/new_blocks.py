"""Choosing which tiles of a source become blocks, and how a bare image is cut."""

from dataclasses import asdict

from bpy.types import Event, PropertyGroup, WindowManager

from ...blocks.block_set import Style
from ...image import images
from ...kit.block import Block
from ...kit.findings import InputError, counted
from ...sources.registry import kind_of
from ...tiles.atlas import Atlas
from ...tiles.grid import Grid
from ...tiles.made_tiles import with_made_tiles
from ...tiles.places import crop
from ..blocks.block_sources import Choice, offered_blocks
from ..data import fields, options
from ..data.paths import absolute
from ..data.stubs import Context, Result
from ..operators.base import ListingAction, needs_object_mode
from ..operators.generate import generate_and_show
from ..read.active import active_settings
from ..workspace.state import state_of
from .board import Board
from .picking import Picking
from .screen import shown
from .view import View

_BUTTONS = ("All", "None", "Cancel", "Generate")


class Cutting(options.Declared, PropertyGroup):
    """The settings of the kit to come. The active kit may be another, and keeps its own."""

    OPTIONS = (Grid, Style)


def cutting_of(context: Context) -> Cutting:
    cutting: Cutting = context.window_manager.blocktools_cutting
    return cutting


def is_choosing() -> bool:
    return bool(shown) and shown[0].view.buttons == _BUTTONS


def _asked(context: Context) -> Choice:
    cutting = cutting_of(context)
    return Choice(Grid(**options.load(cutting, Grid)), Style(**options.load(cutting, Style)))


def _board(atlas: Atlas, blocks: list[Block], color_key: str) -> Board:
    """Return the board.

    An image stays as it was drawn, and a tile stands for its simplest block. A folder shows fronts.
    """
    if atlas.image:
        by_size = sorted(blocks, key=lambda block: -len(block.faces))
        keys = {face.tile: block.name for block in by_size for face in block.faces.values()}
        return Board.as_drawn(atlas.tiles, images.keyed_out(atlas.pixels, color_key), keys)
    atlas = with_made_tiles(atlas, blocks, color_key)
    names = [block.name for block in blocks]
    pixels = images.keyed_out(atlas.pixels, color_key)
    fronts = filter(None, (each.face("front") for each in blocks))
    return Board.in_rows([crop(pixels, atlas.tiles.rects[atlas.tiles.shown_on(face)]) for face in fronts], names, names)


class ChooseTiles(Picking, ListingAction):
    """Choose which tiles of the source become blocks"""

    bl_idname = "blocktools.choose_tiles"
    bl_label = "Choose Tiles"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        source = active_settings(context).source
        is_atlas = source and kind_of(source) != "block set"
        return needs_object_mode(context) if is_atlas else "Choose an atlas as the source first"

    def invoke(self, context: Context, event: Event) -> Result:
        if is_choosing():  # Generate was pressed in the panel.
            self.view = shown[0].view
            self.is_by_hand = True
            return self.pressed(context, "Generate")
        settings = active_settings(context)
        options.save(cutting_of(context), Grid, asdict(settings.grid))
        options.save(cutting_of(context), Style, asdict(settings.style))
        return super().invoke(context, event)

    def board(self, context: Context) -> Board:
        self.asked = _asked(context), active_settings(context).source
        atlas, blocks = offered_blocks(context, absolute(self.asked[1]), self.asked[0])
        self.warning = next((f"{each.cause} {each.remedy}" for each in atlas.findings), "")
        return _board(atlas, blocks, self.asked[0].style.color_key)

    def opened(self, context: Context, view: View) -> None:
        view.buttons = _BUTTONS
        view.note = self._note()
        self.is_adding = True
        state_of(context).page = "BLOCKS"
        state_of(context).warning = self.warning

    def _note(self) -> str:
        total = counted(len(set(self.view.board.keys) - {""}), "block")
        return f"{len(self.view.chosen):,} of {total}" if self.view.chosen else f"All {total}, unless you click some"

    def modal(self, context: Context, event: Event) -> Result:
        if is_choosing() and self.asked != (_asked(context), active_settings(context).source):
            if self.obstacle(context):
                return self.close(context)
            try:
                self.view.board = self.board(context)
                self.view.hovered = None
                self.view.chosen &= set(self.view.board.keys)
            except InputError as error:
                self.warning = f"{error.first.cause} {error.first.remedy}"
            self.opened(context, self.view)
        return super().modal(context, event)

    def touched(self, context: Context, keys: list[str], is_first: bool) -> Result:
        if is_first:
            self.is_adding = keys[0] not in self.view.chosen
        return self._choose(self.view.chosen.union(keys) if self.is_adding else self.view.chosen.difference(keys))

    def entered(self, context: Context) -> Result:
        result = self.pressed(context, "All" if self.view.search else "Generate")
        self.view.search = ""
        return result

    def pressed(self, context: Context, button: str) -> Result:
        view = self.view
        found = {view.board.keys[cell] for cell in view.board.matching(view.search)}
        if button in ("All", "None"):
            return self._choose(view.chosen | found if button == "All" else view.chosen - found)
        return self.finish(context, sorted(view.chosen or found)) if button == "Generate" else self.close(context)

    def outside(self, context: Context, is_click: bool) -> Result:
        """Let the sidebar work on, so that the grid can be changed."""
        return {"PASS_THROUGH"}

    def _choose(self, keys: set[str]) -> Result:
        self.view.chosen = keys
        self.view.note = self._note()
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> str:
        choice = _asked(context)._replace(names=frozenset(self.choice.split("\n")))
        return generate_and_show(self, context, choice=choice)


ATTACHED = {(WindowManager, "blocktools_cutting"): fields.pointer(Cutting)}
