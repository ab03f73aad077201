"""The picture buttons: enums that store nothing, and offer one page of tiles at a time."""

from functools import lru_cache
from math import ceil

from bpy.types import PropertyGroup, Scene, UILayout

from ...kit.block import FACE_KEYS, Face
from .. import fields
from ..active import active_block, active_settings
from ..edit import block_list, following
from ..state import state_of
from ..stubs import Context, current
from .pictures import Pictures, pictures_of

PAGE = 63  # With the present tile, Blender's popup has eight rows of eight.
PAINT = "paint"

Item = tuple[str, str, str, int, int]
_offered: dict[str, list[Item]] = {}  # Blender does not keep an enum's strings alive.


def draw_search(layout: UILayout, context: Context) -> None:
    """Only for an atlas whose tiles do not fit one page."""
    pictures, state = pictures_of(active_settings(context).image), state_of(context)
    if pictures and (len(pictures.visible) > PAGE or state.tile_search):
        row = layout.row(align=True)
        row.prop(state, "tile_search", text="", icon="VIEWZOOM", placeholder="Find tiles")
        row.prop(state, "page", text=f"Page (of {_pages(_matching(pictures, state.tile_search))})")


def draw_button(layout: UILayout, context: Context, key: str, scale: float) -> None:
    picker = getattr(context.scene, "blocktools_picker")  # noqa: B009
    layout.template_icon_view(picker, key, show_labels=True, scale=scale, scale_popup=3.2)


def _pages(names: list[str]) -> int:
    return max(1, ceil(len(names) / PAGE))


@lru_cache(maxsize=1)
def _matching(pictures: Pictures, search: str) -> list[str]:
    search = search.strip().casefold()
    if pictures.tiles.is_grid:
        return [name for name in pictures.visible if name.startswith(search)]
    return [name for name in pictures.visible if search in name.casefold()]


@lru_cache(maxsize=1)
def _page(pictures: Pictures, search: str, page: int) -> list[Item]:
    names = _matching(pictures, search)
    first = (min(page, _pages(names)) - 1) * PAGE
    return [(name, name, "", pictures.icon(Face(name)), n) for n, name in enumerate(names[first : first + PAGE], 1)]


def _items(key: str) -> list[Item]:
    """Number 0 is what the button shows now, turned as it is on the block."""
    context = current()
    pictures, state, item = pictures_of(active_settings(context).image), state_of(context), active_block(context)
    if pictures is None:
        return []
    face = block_list.shown_face(item, key) if item else None
    if key == PAINT:
        face = Face(state.paint_tile or pictures.tiles.names[0])
    present = (" ", "(as it is)", face.tile if face else "No tile", pictures.icon(face), 0)
    _offered[key] = [present, *_page(pictures, state.tile_search, state.page)]
    return _offered[key]


def _choose(key: str, number: int) -> None:
    context = current()
    if not number:
        return
    tile = _items(key)[number][0]
    if key == PAINT:
        state_of(context).paint_tile = tile
    elif item := active_block(context):
        following.set_face(item, key, (block_list.shown_face(item, key) or Face(tile))._replace(tile=tile, frames=()))


def _button(key: str) -> object:
    behaviour = {"items": lambda _, __: _items(key), "get": lambda _: 0, "set": lambda _, number: _choose(key, number)}
    return fields.choice("Tile", "Click to choose a tile", **behaviour)


class Picker(PropertyGroup):
    """On the scene, since Blender offers undo only for a change to the file's own data."""

    __annotations__ = {key: _button(key) for key in (*FACE_KEYS, PAINT)}


ATTACHED = {(Scene, "blocktools_picker"): fields.pointer(Picker)}
