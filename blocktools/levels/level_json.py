"""`<level>.level.json`, which docs/level-json.md describes."""

import json
from collections.abc import Collection

import numpy as np

from ..files.names import safe_name
from ..files.writing import Content
from ..formats import axes, table
from ..formats.numbers import Rows
from ..formats.output import FORMATS
from ..kit.arrays import Array
from ..kit.finished import Finished, Placements
from .collision import Collision
from .layout import TURNED, Layout
from .tracks import Frames

_POSE = '"position": [%f,%f,%f], "rotation": [%f,%f,%f,%f]'
_BOX = '"min": [%f,%f,%f], "max": [%f,%f,%f]'


def encode(
    layout: Layout, kit: Finished, placements: Placements, collision: Collision, formats: Collection[str], baked: bool
) -> Content:
    level, (_, lines, columns) = layout.level, layout.grid.shape
    header = table.header(kit.name, kit.unit) | {
        "level": safe_name(level.name),
        "table": table.file_name(kit.name),
        "formats": [name for name in FORMATS if name in formats],
        "baked": baked,
        "cells": {
            "columns": columns,
            "lines": lines,
            "size": layout.size[[0, 2, 1]].tolist(),
            "center": _vector(layout.start + layout.floor_center),
        },
        "layers": [
            {"name": layer.name, "offset": _vector(shift), "solid": layer.solid}
            for layer, shift in zip(level.layers, layout.shifts)
        ],
        "properties": level.properties,
    }
    return [
        json.dumps(header, ensure_ascii=False)[:-1].encode(),
        *(b',\n "placements": ', *_placements(layout, placements)),
        *(b',\n "boxes": ', *_boxes(collision, layout.frames)),
        b',\n "grids": ' + json.dumps(collision.by_grid.tolist()).encode(),
        *(b',\n "track": ', *(_track(layout.frames, layout.bent) if layout.frames else [b"null"])),
        b"}\n",
    ]


def _placements(layout: Layout, placements: Placements) -> Content:
    if layout.frames:
        rotations = axes.gltf_quaternions(placements.rotations)
    else:
        rotations = axes.gltf_quaternions(TURNED)[layout.turns[layout.variants]]
    return _objects(
        '"id": %d, "tag": "%s", "cell": [%d,%d,%d], ' + _POSE,
        *(placements.ids, layout.tags[layout.variants], *layout.cells[::-1]),
        *(*axes.to_gltf(placements.positions).T, *rotations.T),
    )


def _boxes(collision: Collision, frames: Frames | None) -> Content:
    columns = np.hstack(axes.bounds_to_gltf(collision.low, collision.high)).T
    if frames is None:
        return _objects(_BOX, *columns)
    positions, rotations = frames.line_spaces
    poses = np.hstack([axes.to_gltf(positions), axes.gltf_quaternions(rotations)])
    return _objects(f'{_BOX}, "line": %d, {_POSE}', *columns, collision.lines, *poses[collision.lines].T)


def _track(frames: Frames, bent: bool) -> Content:
    facts = {"step": frames.step, "length": frames.step * frames.lines, "closed": frames.closed, "bent": bent}
    rotations = axes.gltf_quaternions(frames.rotations)
    rotations[1:] *= np.cumprod(np.where((rotations[1:] * rotations[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    rows = _objects(_POSE, *axes.to_gltf(frames.positions).T, *rotations.T)
    return [json.dumps(facts)[:-1].encode(), b', "frames": ', *rows, b"}"]


def _objects(template: str, *columns: Array) -> Content:
    """A list with one object a line."""
    if not len(columns[0]):
        return [b"[]"]
    rows = Rows(",\n  {" + template + "}", np.array([0, len(columns[0])]), *columns)[0]
    return [b"[", memoryview(rows)[1:], b"\n ]"]


def _vector(vector: Array) -> list[float]:
    return [round(value, 6) + 0.0 for value in axes.to_gltf(vector).tolist()]
