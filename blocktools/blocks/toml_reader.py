"""Reading a block set from TOML, with a finding for everything that is wrong in it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..base import limits
from ..base.shown_paths import shown_path
from ..files.reading import read_text
from ..files.toml import Table, parse_toml
from ..kit.block import FACE_KEYS, Block, Face
from ..kit.findings import Finding, refusal
from ..kit.options import BOXES, COLOR, FILE, TEXT, Kind, OneOf, is_list, is_number, matching, of_type, options_of
from ..tiles.grid import Grid
from .block_set import BlockSet, Style

_KEYS = ("name", "atlas", *options_of(Grid), *options_of(Style), "export", "blocks")
_BLOCK_KEYS = (*FACE_KEYS, *options_of(Block), "boxes_px")
_BLOCKS = of_type(dict, "a table: a line [blocks], then a line for each block")
_EXPORT = of_type(dict, "a table: a line [export], then its settings")
_TILE = matching("(?s).+", 'a tile in quotes, such as "0-1" or "stone"')
_ROTATE = Kind("0, 90, 180 or 270", lambda value: is_number(value) and value % 90 == 0, lambda value: int(value) % 360)
_FPS = Kind("frames a second, from 0.01 to 1,000", lambda value: is_number(value, 0.01, 1000))
_FRAMES = Kind('a list of tiles, such as ["2-3", "2-4"]', lambda value: is_list(value, _TILE.accepts) and value, tuple)
_FLIP = OneOf(dict.fromkeys(("x", "y", "xy")))
_KEY_AT_LINE_START = re.compile(r"""\s*(?:\[?\s*blocks\s*\.\s*|\[)?\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))\s*[=.\]]""")


def read_block_set(path: Path) -> tuple[BlockSet, list[Finding]]:
    """Return the block set and its findings. A wrong value is left at its default, so that the rest is checked too."""
    text = read_text(path)
    if text.count("\n") > 20 * limits.BLOCKS:
        raise refusal("too-large", path, f"It is too long for the limit of {limits.BLOCKS:,} blocks.", "Split it.")
    document = parse_toml(text, path)
    key_lines, block_lines = _key_lines(text)
    table = Table(document, _KEYS, shown_path(path), [], key_lines)
    if "atlas" not in document:
        remedy = 'Add a line such as atlas = "terrain.png" above [blocks].'
        table.complain("missing-key", "atlas", "It names no atlas.", remedy)
    return _block_set(table, path.stem, block_lines), table.findings


def block_set_in(document: dict[str, Any]) -> BlockSet:
    """Return the block set that `document_of` has turned into this document."""
    return _block_set(Table(document, _KEYS, "", []), "", {})


def _block_set(table: Table, default_name: str, block_lines: Mapping[str, int]) -> BlockSet:
    listed = table.get("blocks", _BLOCKS, {})
    blocks = []
    grid = Grid(**table.options(Grid))
    if len(listed) > limits.BLOCKS:
        cause = f"It has {len(listed):,} blocks; the limit is {limits.BLOCKS:,}."
        raise refusal("too-large", table.place, cause, "Split it.")
    for name, value in listed.items():
        file = f"{table.place}:{block_lines[name]}" if name in block_lines else table.place
        values = value if isinstance(value, dict) else {"all": value}
        blocks.append(_block(name, Table(values, _BLOCK_KEYS, f'{file}: block "{name}"', table.findings), grid.tile[0]))
    return BlockSet(
        name=table.get("name", TEXT, "").strip() or default_name,
        blocks=blocks,
        atlas=table.get("atlas", FILE, ""),
        grid=grid,
        style=Style(**table.options(Style)),
        export={key.replace("-", "_"): value for key, value in table.get("export", _EXPORT, {}).items()},
    )


def _key_lines(text: str) -> tuple[dict[str, int], dict[str, int]]:
    """Return the line of each setting and of each block, which tomllib does not tell."""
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


def _block(name: str, table: Table, pixels: int) -> Block:
    if not name.strip():
        table.complain("bad-value", name, "The name is empty.", "Give the block a name.")
    faces = {key: _face(table, key) for key in table.values if key in FACE_KEYS}
    options = table.options(Block)
    if "boxes_px" in table.values:
        if "boxes" in options:
            table.complain("bad-value", "boxes", "It has both boxes and boxes_px.", "Remove one of them.")
        options["boxes"] = table.get("boxes_px", _boxes_in(pixels), options_of(Block)["boxes"].default)
    if "boxes" in options and options.setdefault("shape", "boxes") != "boxes":
        table.complain("bad-value", "shape", "It has both a shape and boxes.", "Remove one of them.")
    elif options.get("shape") == "boxes" and "boxes" not in options:
        table.complain("missing-key", "shape", "It has no boxes.", "Add some, such as boxes = [[0, 0, 0, 1, 1, 0.5]].")
    return Block(name, faces, place=table.place, **options)


def _boxes_in(pixels: int) -> Kind:
    def parts(value: Any) -> Any:
        is_boxes = is_list(value, lambda box: is_list(box, is_number))
        return [[number / pixels for number in box] for box in value] if is_boxes else None

    wanted = f"boxes such as [[2, 2, 0, 14, 14, 8]]: least x, y, z, then greatest, from 0 to the {pixels} of `tile`"
    return Kind(wanted, lambda value: BOXES.accepts(parts(value)), lambda value: BOXES.read(parts(value)))


def _face(block: Table, key: str) -> Face:
    """Read a face. One whose tile cannot be read gets the empty name."""
    if not isinstance(block.values[key], dict):
        return Face(block.get(key, _TILE, ""))
    face = Table(block.values[key], Face._fields, block.place, block.findings)
    if ("tile" in face.values) == ("frames" in face.values):
        face.complain("missing-key", key, f"{key} needs either a tile or frames.", 'Give one, such as tile = "0-1".')
    frames = face.get("frames", _FRAMES, ())
    return Face(
        tile=frames[0] if frames else face.get("tile", _TILE, ""),
        rotate=face.get("rotate", _ROTATE, 0),
        flip=face.get("flip", _FLIP, ""),
        tint=face.get("tint", COLOR, ""),
        under=face.get("under", _TILE, ""),
        fps=float(face.get("fps", _FPS, 0)) or 0,
        frames=frames,
    )
