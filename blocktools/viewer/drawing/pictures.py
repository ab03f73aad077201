"""Pictures that need no screen: a kit's contact sheet, and a level from above."""

from collections.abc import Iterator
from math import inf, radians
from pathlib import Path
from typing import Any

import numpy as np

from ...base.arrays import Array
from .. import poses
from ..models import read_kit, read_model
from . import marks
from .kit_view import ROW, rows_by_id
from .orbit import Orbit
from .scenery import Scenery
from .stage import FROM_ABOVE, Stage, open_stage

_WIDTH, _HEIGHT = 160, 176  # Of a cell, in pixels.
_PIECE, _MARGIN = 120, 10  # The square for the piece, and the room above it.
_ROWS_AT_ONCE, _ROWS_A_PAGE = 5, 50
_VIEW = poses.pose((0, 0, 0), radians(212), radians(-26))  # At the front, the right side and the top.


def contact_sheet(path: Path, shaded: bool) -> Iterator[Array]:
    """Yield the pixels of the contact sheet, a page at a time."""
    model, table = read_kit(path)
    scenery = Scenery(model)
    rows = rows_by_id(table)
    with open_stage((ROW * _WIDTH, _ROWS_AT_ONCE * _HEIGHT)) as stage:
        stage.shade(FROM_ABOVE if shaded else None)
        stage.look(_VIEW, stage.size[0], -4 * _PIECE, 4 * _PIECE, parallel=True)
        for page in _batches(rows, ROW * _ROWS_A_PAGE):
            strips = [_strip(stage, scenery, some, table["unit"]) for some in _batches(page, ROW * _ROWS_AT_ONCE)]
            yield np.vstack(strips)[:, : min(len(rows), ROW) * _WIDTH]


def _batches(rows: list[dict[str, Any]], size: int) -> list[list[dict[str, Any]]]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]


def _strip(stage: Stage, scenery: Scenery, rows: list[dict[str, Any]], unit: float) -> Array:
    pieces = stage.scene.attach_new_node("pieces")
    labels = stage.overlay.attach_new_node("labels")
    cube = _extent(np.array([(0, 0, 0), (unit, unit, unit)]))
    for slot, row in enumerate(rows):
        x = (slot % ROW + 0.5) * _WIDTH
        top = slot // ROW * _HEIGHT + _MARGIN
        label = marks.label(row)
        label.reparent_to(labels)
        label.set_pos(x, 0, -(top + _PIECE + 20))
        box = scenery.model.boxes[row["id"]]
        if extent := _extent(box):
            # All share the scale of a unit cube, but for those that would not fit or could hardly be seen.
            scale = _PIECE / max(extent, min(cube, 2 * extent))
            middle = _VIEW[:3, :2] @ (np.divide(stage.size, 2) - (x, top + _PIECE / 2))
            pose = poses.pose(middle - box.mean(axis=0) * scale) * (scale, scale, scale, 1)
            draw = marks.wireframe if "collider_of" in row else Scenery.piece
            draw(scenery, row["id"], pose).reparent_to(pieces)
    pixels = stage.pixels()
    pieces.remove_node()
    labels.remove_node()
    return pixels[: -(-len(rows) // ROW) * _HEIGHT]


def _extent(box: Array) -> float:
    return float(np.ptp(poses.corners(box) @ _VIEW[:3, :2], axis=0).max())


def overview(path: Path, size: tuple[int, int], shaded: bool) -> Array:
    model = read_model(path)
    orbit = Orbit()
    with open_stage(size) as stage:
        stage.shade(FROM_ABOVE if shaded else None)
        orbit.frame(model.extent, size)
        orbit.look(stage)
        scenery = Scenery(model)
        *earlier, last = scenery.mergeable(model.ids, np.argsort(model.placed[:, 1, 3], kind="stable"))
        for part in earlier:  # From the lowest up, each over the picture so far.
            pieces = scenery.pieces(model.ids[part], model.placed[part], inf)
            pieces.reparent_to(stage.scene)
            stage.draw()
            stage.output.disable_clears()
            pieces.remove_node()
        scenery.pieces(model.ids[last], model.placed[last], inf).reparent_to(stage.scene)
        return stage.pixels()
