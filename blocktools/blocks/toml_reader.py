"""Reading a block set from TOML, with a finding for everything that is wrong in it."""

import re
from pathlib import Path
from typing import Any

from ..files.reading import parse_toml, read_text, unknown_keys
from ..files.toml_values import Value
from ..kit import limits, naming
from ..kit.alpha import MODES
from ..kit.findings import Finding, refusal
from .atlas import Grid
from .blockset import FACE_KEYS, ORIGINS, Block, BlockSet, Box, Face
from .shapes import SHAPES

_KEYS = ("name", "atlas", "tile", "margin", "spacing", "unit", "origin", "filter", "color_key", "export", "blocks")
BOXES_WANTED = f"1 to {limits.BOXES} boxes such as [[0, 0, 0, 1, 1, 0.5]]: least x, y, z, then greatest, from 0 to 1"
_BLOCK_KEYS = (*FACE_KEYS, "tag", "shape", "boxes", "alpha")
_KEY_AT_LINE_START = re.compile(r"""\s*(?:\[?\s*blocks\s*\.\s*|\[)?\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))\s*[=.\]]""")


def read_block_set(path: Path) -> tuple[BlockSet, list[Finding]]:
    """Wrong values are left at their defaults, so that the tiles can be checked in the same run."""
    text = read_text(path)
    if text.count("\n") > 20 * limits.BLOCKS:
        raise refusal("too-large", path, f"It is too long for the limit of {limits.BLOCKS:,} blocks.", "Split it.")
    document = parse_toml(text, path)
    settings_lines, block_lines = _key_lines(text)
    findings: list[Finding] = []

    def setting(key: str) -> _Value:
        return _Value(document, key, f"{path}:{settings_lines[key]}" if key in settings_lines else str(path), findings)

    for key in document.keys() - _KEYS:
        findings += unknown_keys({key: None}, _KEYS, setting(key).place)
    table = setting("blocks").of_type(dict, {}, "a table: a line [blocks], then a line for each block")
    if len(table) > limits.BLOCKS:
        raise refusal("too-large", path, f"It has {len(table):,} blocks; the limit is {limits.BLOCKS:,}.", "Split it.")
    blocks = [
        _block(name, value, f'{path}{f":{block_lines[name]}" if name in block_lines else ""}: block "{name}"', findings)
        for name, value in table.items()
    ]
    if "atlas" not in document:
        remedy = 'Add a line such as atlas = "terrain.png" above [blocks].'
        findings.append(Finding("missing-key", str(path), "It names no atlas.", remedy))
    block_set = BlockSet(
        setting("name").of_type(str, "", "text in quotes").strip() or path.stem,
        setting("atlas").of_type(str, "", "a path in quotes"),
        blocks,
        Grid(setting("tile").size(), setting("margin").whole(), setting("spacing").whole()),
        setting("unit").length(),
        setting("origin").choice(ORIGINS, "bottom"),
        setting("filter").choice(("nearest", "linear"), "nearest"),
        setting("color_key").matching("#[0-9a-fA-F]{6}", 'a colour such as "#ff00ff"').lower(),
        setting("export").of_type(dict, {}, "a table: a line [export], then its settings"),
    )
    return block_set, findings


def _key_lines(text: str) -> tuple[dict[str, int], dict[str, int]]:
    """The lines of settings and of blocks, which tomllib does not tell."""
    settings: dict[str, int] = {}
    blocks: dict[str, int] = {}
    section = settings
    for number, line in enumerate(text.split("\n"), 1):
        if found := _KEY_AT_LINE_START.match(line):
            key = found[found.lastindex or 0]
            if re.match(r"\s*\[\s*blocks\s*\.", line):
                blocks.setdefault(key, number)
                section = {}
            elif line.lstrip().startswith("["):
                settings.setdefault(key, number)
                section = blocks if key == "blocks" else {}
            else:
                section.setdefault(key, number)
    return settings, blocks


def _block(name: str, value: Any, place: str, findings: list[Finding]) -> Block:
    table = value if isinstance(value, dict) else {"all": value}
    if not name.strip():
        findings.append(Finding("bad-value", place, "The name is empty.", "Give the block a name."))
    findings += unknown_keys(table, _BLOCK_KEYS, place)
    faces = {key: _face(table, key, place, findings) for key in table if key in FACE_KEYS}
    block = Block(name, faces, place=place)
    if len(table) > len(faces):
        block.tag = _Value(table, "tag", place, findings).matching(naming.TAG.pattern, f"a tag. {naming.TAG_RULE[:-1]}")
        block.shape = _Value(table, "shape", place, findings).choice(SHAPES, "cube")
        block.alpha = _Value(table, "alpha", place, findings).choice(("auto", *MODES), "auto")
        block.boxes = _Value(table, "boxes", place, findings).boxes()
        if "boxes" in table and "shape" in table:
            findings.append(Finding("bad-value", place, "It has both a shape and boxes.", "Remove one of them."))
    return block


def _face(block: dict[str, Any], key: str, place: str, findings: list[Finding]) -> Face:
    """A face whose tile cannot be read gets the empty name."""
    table = block[key]
    what = 'a tile in quotes, such as "0-1" or "stone"'
    if not isinstance(table, dict):
        return Face(_Value(block, key, place, findings).matching("(?s).+", what))
    findings += unknown_keys(table, Face._fields, place)
    if "tile" not in table:
        findings.append(Finding("missing-key", place, f"{key} names no tile.", 'Add one, such as tile = "0-1".'))
    return Face(
        _Value(table, "tile", place, findings).matching("(?s).+", what),
        _Value(table, "rotate", place, findings).quarter_turns(),
        _Value(table, "flip", place, findings).choice(("x", "y", "xy"), ""),
    )


def parse_boxes(value: Any) -> tuple[Box, ...]:
    """Raises ValueError."""
    if not isinstance(value, list) or not 0 < len(value) <= limits.BOXES:
        raise ValueError(BOXES_WANTED)
    for box in value:
        if not (isinstance(box, list) and len(box) == 6 and all(type(number) in (int, float) for number in box)):
            raise ValueError(BOXES_WANTED)
        if not all(low >= 0 and low + 1e-5 < high <= 1 for low, high in zip(box[:3], box[3:])):
            raise ValueError(BOXES_WANTED)
    return tuple(tuple(box) for box in value)


class _Value(Value):
    def whole(self) -> int:
        return int(self.checked(_is_pixels(self.value, 0), 0, "Make it a number of pixels, such as 1."))

    def size(self) -> tuple[int, int]:
        pair = self.value if isinstance(self.value, list) else [self.value] * 2
        is_right = len(pair) == 2 and all(_is_pixels(side, 1) for side in pair)
        self.checked(is_right, None, "Make it a number of pixels, such as 16, or [width, height].")
        return (int(pair[0] or 0), int(pair[1] or 0)) if is_right else (16, 16)

    def length(self) -> float:
        value: Any = self.value
        is_right = type(value) in (int, float) and 1e-4 <= value <= 1e6
        return float(self.checked(is_right, 1.0, "Make it a number from 0.0001 to 1,000,000, such as 1.0."))

    def quarter_turns(self) -> int:
        is_right = isinstance(self.value, int | float) and self.value % 90 == 0
        return int(self.checked(is_right, 0, "Make it 0, 90, 180 or 270.")) % 360

    def boxes(self) -> tuple[Box, ...]:
        try:
            return () if self.value is None else parse_boxes(self.value)
        except ValueError:
            self.checked(False, None, f"Make it {BOXES_WANTED}.")
            return ()


def _is_pixels(value: Any, least: int) -> bool:
    return type(value) in (int, float) and least <= value <= limits.IMAGE_SIDE and value % 1 == 0
