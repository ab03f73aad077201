"""A wall as it looks from each place of a maze, on one sheet."""

from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...base.shown_paths import shown_path
from ...kit.findings import refusal, suggestion
from ...kit.origins import ORIGINS
from ...mesh.axes import to_gltf
from ...sheets.packing import on_shelves
from .. import poses
from ..models import read_kit
from ..places import EYE, FACINGS, Sight
from .scenery import Scenery
from .stage import FROM_THE_FRONT, Stage, open_stage

VERSION = 1
_NEAR = 0.25  # Cells from the eye.
_GAP = 1  # Clear pixels between sprites.


def render(
    path: Path, tag: str, sight: Sight, size: tuple[int, int], shaded: bool
) -> tuple[Array, dict[str, Any], list[dict[str, Any]]]:
    """Return the sheet, what its JSON says of the whole, and a row for each sprite."""
    model, table = read_kit(path)
    piece = _find(table, tag, path)
    unit = table["unit"]
    middle = _cell_middle(model.boxes[piece["id"]], unit)
    scenery = Scenery(model, mipmaps=False)
    images = []
    rows = []
    area = 0
    with open_stage(size, smooth=False) as stage:
        stage.shade(FROM_THE_FRONT if shaded else None)
        eye = poses.pose(np.multiply(EYE, unit), np.pi)
        stage.look(eye, 2 * float(sight.slope), unit * _NEAR, unit * (sight.depth + 16))
        for place in sight.places:
            position = np.array([place.right, 0, -place.ahead]) * unit - middle
            wall = scenery.piece(piece["id"], poses.pose(position))
            wall.reparent_to(stage.scene)
            low, high = _on_screen((model.boxes[piece["id"]] + position) / unit, sight, np.array(size))
            image, corner = _trimmed(_with_alpha(stage, low, high), low)
            wall.remove_node()
            images.append(image)
            offsets = {facing: place.offset(facing) for facing in FACINGS}
            rows.append({"ahead": place.ahead, "right": place.right, "rect": [], "screen": corner, "cell": offsets})
            area += image.size // 4
            _check_side(isqrt(area), path)
    if not area:
        raise refusal(
            "invisible", f"{shown_path(path)}: {tag}", "Nothing of this piece can be seen.", "Name the tag of a wall."
        )
    sheet, rectangles = _packed(images, path)
    about = {"version": VERSION, "kit": table["kit"], "tag": tag, "screen": size, "depth": sight.depth}
    about["width"] = sum(place.ahead == sight.depth for place in sight.places)
    about["lens"] = {"eye": EYE, "focal": round(float(size[0] / 2 / sight.slope), 6)}
    return sheet, about, [row | {"rect": rectangle} for row, rectangle in zip(rows, rectangles)]


def _find(table: dict[str, Any], tag: str, path: Path) -> dict[str, Any]:
    pieces: dict[str, dict[str, Any]] = {row["tag"]: row for row in table["pieces"]}
    if tag not in pieces:
        named = next((row["tag"] for row in pieces.values() if tag in (row["name"], row["mesh"])), None)
        remedy = f'The tag of that piece is "{named}".' if named else suggestion(tag, pieces)
        raise refusal("unknown-tag", path, f'No piece has the tag "{tag}".', remedy)
    return pieces[tag]


def _cell_middle(box: Array, unit: float) -> Array:
    """Return the middle of the floor of a piece's cell, by the origin that suits it best: bottom, center or corner."""
    middles = to_gltf(np.array([origin.to_floor_center for origin in ORIGINS.values()])) * unit
    cells = middles[:, None] + np.array([(-0.5, 0, -0.5), (0.5, 1, 0.5)]) * unit
    return np.asarray(middles[((box - cells) * [[-1], [1]]).clip(0).sum(axis=(1, 2)).argmin()])


def _on_screen(box: Array, sight: Sight, size: Array) -> tuple[Array, Array]:
    """Return the corners of a part of the screen that holds all of a box, which is given in cells."""
    seen = (poses.corners(box) - EYE) * (1, -1, -1)
    if seen[:, 2].min() < _NEAR:
        return 0 * size, size
    pixels = size / 2 + seen[:, :2] / seen[:, 2:] * size[0] / 2 / float(sight.slope)
    low = (np.floor(pixels.min(axis=0)).astype(int) - 2).clip(0, size - 1)
    return low, (np.ceil(pixels.max(axis=0)).astype(int) + 2).clip(low + 1, size)


def _with_alpha(stage: Stage, low: Array, high: Array) -> Array:
    """Draw on black and on white, and take alpha from the difference. A buffer's own alpha depends on the renderer."""
    on_black = stage.pixels_within(low, high, (0, 0, 0))
    alpha = 255 - (stage.pixels_within(low, high, (1, 1, 1))[..., 1] - on_black[..., 1])
    partly = (alpha > 0) & (alpha < 255)
    on_black[partly] = (on_black[partly] * (255 / alpha[partly, None])).round().clip(0, 255)
    on_black[..., 3] = alpha
    return on_black


def _trimmed(image: Array, corner: Array) -> tuple[Array, list[int]]:
    """Return the image without its clear border, and where its top left corner then is."""
    rows, columns = (np.flatnonzero(image[..., 3].any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return image[:0, :0].copy(), [0, 0]
    trimmed = image[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
    return trimmed, np.add(corner, (columns[0], rows[0])).tolist()


def _packed(images: list[Array], path: Path) -> tuple[Array, list[list[int]]]:
    cells = on_shelves(np.array([image.shape[1::-1] for image in images]) + _GAP) - (0, 0, _GAP, _GAP)
    width, height = (cells[:, :2] + cells[:, 2:]).max(axis=0).tolist()
    _check_side(max(width, height), path)
    sheet = np.zeros((height, width, 4), np.uint8)
    for image, (x, y, across, down) in zip(images, cells):
        sheet[y : y + down, x : x + across] = image
    return sheet, cells.tolist()


def _check_side(side: int, path: Path) -> None:
    if side > limits.IMAGE_SIDE:
        cause = f"The sheet would pass the limit of {limits.IMAGE_SIDE:,} pixels a side."
        raise refusal("too-large", path, cause, "Give a smaller --size, --depth or --width.")
