"""A tileset of Tiled (.tsx). A tile is `row-column` or its image's name, and also any name that it is given there."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..files.reading import read_image_file
from ..image import images
from ..kit.findings import refusal
from .grid import Grid
from .sprite_sheets import WRONG_VALUE, Sprite, image_of, read_xml, tile_name
from .strips import Strip

SUFFIX = ".tsx"
_LONGEST = 2**31 - 1


class Tileset(NamedTuple):
    image: Path | None  # None for a collection of images.
    grid: Grid
    color_key: str
    sprites: dict[int, Sprite]  # Of a collection, by id.
    names: dict[int, str]  # By id.
    animations: dict[int, list[tuple[int, int]]]  # By id: each frame's id and milliseconds.

    @property
    def images(self) -> list[Path]:
        return [self.image] if self.image else sorted({sprite.image for sprite in self.sprites.values()})

    @property
    def sprites_by_name(self) -> dict[str, Sprite]:
        names = {index: tile_name(sprite.image.name) for index, sprite in self.sprites.items()}
        counts = Counter(names.values())
        return {name if counts[name] == 1 else f"{name}_{index}": self.sprites[index] for index, name in names.items()}

    def strips(self, tiles: list[str]) -> dict[str, Strip]:
        """Return a strip for each animation, and one of a single frame for each further name. `tiles` are in order."""
        tile_of = dict(zip(self.sprites or range(len(tiles)), tiles))
        strips = {}
        for index, frames in self.animations.items():
            known = [(tile_of[each], time) for each, time in frames if each in tile_of]
            if index in tile_of and known:
                strips[tile_of[index]] = Strip(tuple(tile for tile, _ in known), tuple(time for _, time in known), 1000)
        taken = set(tiles)
        for index, name in self.names.items():
            if index in tile_of and name not in taken:
                strips[name] = strips.get(tile_of[index], Strip((tile_of[index],)))
        return strips


def read_tileset(path: Path) -> Tileset:
    root = read_xml(path)
    try:
        if root.tag != "tileset":
            raise ValueError(f"<{root.tag}> is no <tileset>")
        return _tileset(root, path)
    except WRONG_VALUE as error:
        cause = f"It lacks a value, or has a wrong one: {error}."
        raise refusal("bad-sheet", path, cause, "Save it again in Tiled.") from None


def _tileset(root: Element, path: Path) -> Tileset:
    tile = int(root.attrib["tilewidth"]), int(root.attrib["tileheight"])
    grid = Grid(tile, int(root.get("margin", 0)), int(root.get("spacing", 0)))
    image = root.find("image")
    if image is not None and (min(tile) < 1 or min(grid.margin, grid.spacing) < 0):
        raise ValueError(grid)
    tiles = {int(each.attrib["id"]): each for each in root.findall("tile")}
    names = {index: name for index, each in tiles.items() if (name := _name_of(each))}
    counts = Counter(names.values())
    color_key = "" if image is None else bytes.fromhex(image.get("trans", "").lstrip("#")[-6:]).hex()
    return Tileset(
        image=None if image is None else image_of(path, image.attrib["source"]),
        grid=grid,
        color_key=f"#{color_key}" if len(color_key) == 6 else "",
        sprites={index: _sprite(each, path) for index, each in tiles.items() if each.find("image") is not None},
        names={index: name for index, name in names.items() if counts[name] == 1},  # A shared class is a kind of tile.
        animations={index: list(map(_frame, each.findall("animation/frame"))) for index, each in tiles.items()},
    )


def _name_of(tile: Element) -> str:
    named = (each.get("value", "") for each in tile.iter("property") if each.get("name", "").lower() == "name")
    return (next(named, "") or tile.get("class") or tile.get("type") or "").strip()


def _frame(frame: Element) -> tuple[int, int]:
    return int(frame.attrib["tileid"]), min(max(int(frame.attrib["duration"]), 1), _LONGEST)


def _sprite(tile: Element, path: Path) -> Sprite:
    image = image_of(path, next(tile.iter("image")).attrib["source"], by_its_own_name=False)
    width, height = images.stated_size(read_image_file(image))
    size = int(tile.get("width", width)), int(tile.get("height", height))
    return Sprite(image, (int(tile.get("x", 0)), int(tile.get("y", 0)), *size), False, (0, 0), size)
