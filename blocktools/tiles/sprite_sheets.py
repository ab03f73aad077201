"""The XML and JSON that describe a sprite sheet: Starling, Kenney, TexturePacker and Aseprite."""

import os
import unicodedata
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from ..base.arrays import Array
from ..base.shown_paths import shown_path
from ..files.reading import read_json, read_text
from ..image import images
from ..kit import image_checks
from ..kit.findings import refusal

SUFFIXES = (".xml", ".json")
WRONG_VALUE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


class Sprite(NamedTuple):
    image: Path
    rect: tuple[int, ...]  # In the sheet.
    rotated: bool  # It lies there turned clockwise.
    offset: tuple[int, ...]  # What trimming took from its left and top.
    size: tuple[int, int]  # Before trimming.

    @property
    def is_plain(self) -> bool:
        return not self.rotated and self.size == self.rect[2:]

    def restored(self, sheet: Array) -> Array:
        left, top, width, height = self.rect
        kept = np.rot90(sheet[top : top + height, left : left + width], int(self.rotated))
        whole = np.zeros((self.size[1], self.size[0], 4), np.uint8)
        target = whole[min(self.offset[1], self.size[1]) :, min(self.offset[0], self.size[0]) :][
            : kept.shape[0], : kept.shape[1]
        ]
        target[:] = kept[: target.shape[0], : target.shape[1]]
        return whole


def tile_name(file_name: str) -> str:
    """Return the name of a file's tile.

    Accents are joined to their letters, as people type them; macOS stores them apart.
    """
    return unicodedata.normalize("NFC", images.without_suffix(file_name.replace("\\", "/"), ".aseprite", ".ase"))


def read(path: Path) -> dict[str, Sprite]:
    """Return the sheet's sprites by name."""
    remedy = "Export it as Starling or generic XML, or as TexturePacker or Aseprite JSON."
    try:
        if path.suffix.lower() == ".xml":
            root = read_xml(path)
            found = list(_xml_sprites(root, image_of(path, root.get("imagePath", ""))))
        else:
            document = read_json(path, object_pairs_hook=partial(_without_repeats, path))
            found = [each for page in document.get("textures", [document]) for each in _json_sprites(page, path)]
    except WRONG_VALUE as error:
        raise refusal("bad-sheet", path, f"A sprite lacks a value, or has a wrong one: {error}.", remedy) from None
    sprites: dict[str, Sprite] = {}
    for name, sprite in found:
        if min(sprite.size) < 1 or min(sprite.offset) < 0:
            raise refusal("bad-sheet", path, f'The sprite "{name}" has no size, or a wrong offset.', remedy)
        width, height = (min(side, 10**9) for side in sprite.size)
        image_checks.check_size(width, height, f'{shown_path(path)}: "{name}"')
        if sprites.setdefault(tile_name(name), sprite) != sprite:
            raise refusal("repeated-tile", path, f'Two sprites are named "{name}".', "Rename one of them.")
    if not sprites:
        raise refusal("no-tiles", path, "It lists no sprites.", remedy)
    return sprites


def read_xml(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(read_text(path).lstrip())
    except ElementTree.ParseError as error:
        remedy = "Mend that line, or export the file again."
        raise refusal(
            "syntax", f"{shown_path(path)}:{error.position[0]}", f"This is not valid XML: {error}.", remedy
        ) from None


def _without_repeats(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse an object that has two values for one key, of which JSON would silently take the last."""
    members: dict[str, Any] = {}
    for key, value in pairs:
        if members.setdefault(key, value) != value:
            raise refusal("repeated-tile", path, f'Two sprites are named "{key}".', "Rename one of them.")
    return members


def image_of(sheet: Path, stated: str, by_its_own_name: bool = True) -> Path:
    """Find the sheet's image.

    Sheets are often renamed or moved with their image, which leaves the stated name wrong.
    """
    named = sheet.parent / stated.replace("\\", "/")
    namesakes = [sheet.with_suffix(suffix) for suffix in images.SUFFIXES if by_its_own_name]
    for image in (named, sheet.parent / named.name, *namesakes):
        if os.path.isfile(image):  # noqa: PTH113 (A Path raises for a name that is too long.)
            return image
    remedy = f"Put it beside the sheet as {sheet.stem}.png." if by_its_own_name else "Put it beside the sheet."
    raise refusal("missing-file", sheet, f'Its image "{stated[:100]}" is missing.', remedy)


def _xml_sprites(root: ElementTree.Element, image: Path) -> Iterator[tuple[str, Sprite]]:
    for element in root.iter():
        values = element.attrib
        if element.tag == "SubTexture":
            name = values["name"]
            rect = _numbers(values, "x", "y", "width", "height")
            rotated = values.get("rotated") == "true"
            left, top, width, height = _numbers(values, "frameX", "frameY", "frameWidth", "frameHeight", default=0)
            left, top = -left, -top
        elif element.tag == "sprite":
            name = values["n"]
            rect = _numbers(values, *"xywh")
            rotated = values.get("r") == "y"
            left, top, width, height = _numbers(values, "oX", "oY", "oW", "oH", default=0)
        else:
            continue
        _, _, across, down = rect
        if rotated:
            across, down = down, across
        yield name, Sprite(image, rect, rotated, (left, top), (width or across, height or down))


def named_frames(frames: Any) -> list[tuple[str, Any]]:
    """Return the name and the data of each frame, which a JSON sheet holds in an object or in a list."""
    return list(frames.items()) if isinstance(frames, dict) else [(frame["filename"], frame) for frame in frames]


def _json_sprites(page: Any, sheet: Path) -> Iterator[tuple[str, Sprite]]:
    frames = page["frames"]
    image = image_of(sheet, str(page.get("meta", page).get("image", "")))
    for name, frame in named_frames(frames):
        x, y, across, down = _numbers(frame["frame"], *"xywh")
        left, top, kept_across, kept_down = _numbers(frame.get("spriteSourceSize", {}), *"xywh", default=0)
        padding = (across - kept_across) // 2  # Aseprite counts its inner padding as part of the frame.
        if kept_across > 0 and padding > 0 and (across, down) == (kept_across + 2 * padding, kept_down + 2 * padding):
            x = x + padding
            y = y + padding
            across = kept_across
            down = kept_down
        width, height = _numbers(frame["sourceSize"], *"wh") if "sourceSize" in frame else (across, down)
        rotated = bool(frame.get("rotated"))
        rect = (x, y, down, across) if rotated else (x, y, across, down)
        yield str(name), Sprite(image, rect, rotated, (left, top), (width, height))


def _numbers(values: Any, *keys: str, default: int | None = None) -> tuple[int, ...]:
    found = [values[key] if default is None else values.get(key, default) for key in keys]
    if None in found:
        raise ValueError(values)
    return tuple(int(float(value)) for value in found)
