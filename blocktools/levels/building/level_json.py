"""`<level>.level.json`, which docs/level-json.md describes."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...base.arrays import Array, run_starts
from ...files.json_rows import BETWEEN_ROWS, Encoded, joined_rows, json_file, json_object, json_rows
from ...files.names import safe_name
from ...files.writing import Content
from ...formats.common.numbers import Rows
from ...formats.common.scene import Furniture
from ...formats.common.welded_kit import WeldedKit
from ...formats.tables import tag_table
from ...mesh import axes
from ...mesh.orientations import ORIENTATIONS
from ..text.tracks import Frames
from .collision import Collision
from .layout import Layout, layer_shifts

BAKED_VERSION = 2
_POSE = '"position": [%f,%f,%f], "rotation": [%f,%f,%f,%f]'
_BOX = '"min": [%f,%f,%f], "max": [%f,%f,%f]'


def encode(
    layout: Layout, kit: WeldedKit, collision: Collision, furniture: Furniture, facts: tag_table.Table
) -> Content:
    """Return the file.

    `facts` are its `formats`, `baked` and `files`. Only a baked level has changed since version 1.
    """
    ids = {entry.tag: index for index, entry in enumerate(kit.entries)}
    kinds = [(ids[tag], tag) for tag in layout.tags.astype(str).tolist()]
    level = layout.level
    (_, lines, columns) = layout.grid.shape
    header = tag_table.header(kit.name, kit.unit) | {
        "level": safe_name(level.name),
        "table": tag_table.file_name(kit.name),
        **facts,
        "version": BAKED_VERSION if facts["baked"] else 1,
        "pieces": {
            tag: index
            for index, tag in sorted([*kinds, *((ids[tag], tag) for tag in {each.tag for each in furniture.pieces})])
        },
        "cells": {
            "columns": columns,
            "lines": lines,
            "size": layout.size[[0, 2, 1]].tolist(),
            "center": _vector(layout.start + layout.floor_center),
        },
        "layers": [
            {"name": layer.name, "offset": _vector(shift), "solid": layer.solid}
            for layer, shift in zip(level.layers, layer_shifts(level, layout.size))
        ],
        "properties": level.properties,
    }
    boxes = _boxes(collision, layout.frames)
    track = _track(layout.frames, layout.bent) if layout.frames else None
    variant_ids = np.array([index for index, _ in kinds], int)
    furnishing = _furniture(furniture, ids, is_on_a_track=bool(track))
    if not facts["baked"]:
        listed = _placements(layout, variant_ids, slice(None))
        grids = collision.by_grid.tolist()
        return json_file(header, placements=listed, **furnishing, boxes=boxes, grids=grids, track=track)
    rotations = axes.gltf_quaternions(ORIENTATIONS)[layout.orientations].round(6).tolist()
    rows = json_rows([{"id": index, "tag": tag, "rotation": turn} for (index, tag), turn in zip(kinds, rotations)])
    listed = _placements(layout, variant_ids, collision.by_grid)
    return json_file(header, kinds=rows, runs=_runs(layout), **furnishing, boxes=boxes, grids=listed, track=track)


def _furniture(furniture: Furniture, ids: Mapping[str, int], is_on_a_track: bool) -> dict[str, Encoded]:
    markers = [
        {"name": each.name, "cell": each.cell, **pose, "properties": each.properties}
        | _given(node=each.node_name if each.node_name != each.name else "", scene=each.scene)
        for each, pose in zip(furniture.markers, axes.gltf_poses([each.pose for each in furniture.markers]))
    ]
    poses = np.reshape([each.pose for each in furniture.pieces], (-1, 4, 4))
    scales = axes.without_scale(poses)[1][:, [0, 2, 1]].round(6).tolist()
    props = []
    for number, (each, pose, scale) in enumerate(zip(furniture.pieces, axes.gltf_poses(list(poses)), scales)):
        row = {"id": ids[each.tag], "tag": each.tag, **pose, "scale": scale[0] if len(set(scale)) == 1 else scale}
        if number >= len(furniture.props):
            row |= _given(name=each.name, properties=each.properties, scene=each.scene, part_of=each.part_of)
        props.append(row | ({} if each.is_solid else {"solid": False}) | ({"line": each.line} if is_on_a_track else {}))
    lights = [
        {"position": _vector(each.position), "color": each.color, "range": each.range, "name": each.name}
        for each in furniture.lights
    ]
    return {key: json_rows(rows) for key, rows in ({"markers": markers} | _given(props=props, lights=lights)).items()}


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _runs(layout: Layout) -> Encoded:
    """Return each plane's cells in reading order, as runs: a count of cells and their kind, again and again."""
    rows = []
    for layer, kinds in zip(layout.layers.tolist(), layout.grid.reshape(len(layout.grid), -1)):
        starts = run_starts(kinds)
        cells = np.column_stack([np.diff(starts), kinds[starts[:-1]]]).ravel().tolist()
        rows.append(json.dumps({"layer": layer, "cells": cells}, separators=(",", ":")))
    return joined_rows(BETWEEN_ROWS.join(rows).encode())


def _placements(layout: Layout, ids: Array, chosen: Array | slice) -> Encoded:
    if not isinstance(chosen, slice) and not len(chosen):  # Then the cells of a large level need not be listed.
        return json_rows([])
    variants = layout.variants[chosen]
    (positions, rotations) = layout.poses(chosen)
    turns = (
        axes.gltf_quaternions(rotations)
        if layout.frames
        else axes.gltf_quaternions(ORIENTATIONS)[layout.orientations[variants]]
    )
    planes, lines, columns = (values[chosen] for values in layout.cells)
    values = [ids[variants], layout.tags[variants], columns, lines, layout.layers[planes], *axes.to_gltf(positions).T]
    return _objects('"id": %d, "tag": "%s", "cell": [%d,%d,%d], ' + _POSE, *values, *turns.T)


def _boxes(collision: Collision, frames: Frames | None) -> Encoded:
    columns = np.hstack(axes.bounds_to_gltf(collision.low, collision.high)).T
    if frames is None:
        return _objects(_BOX, *columns)
    positions, rotations = frames.line_spaces
    poses = np.hstack([axes.to_gltf(positions), axes.gltf_quaternions(rotations)])
    return _objects(f'{_BOX}, "line": %d, {_POSE}', *columns, collision.lines, *poses[collision.lines].T)


def _track(frames: Frames, bent: bool) -> Encoded:
    facts = {"step": frames.step, "length": frames.step * frames.lines, "closed": frames.closed, "bent": bent}
    rotations = axes.gltf_quaternions(frames.rotations)
    rotations[1:] *= np.cumprod(np.where((rotations[1:] * rotations[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    rows = _objects(_POSE, *axes.to_gltf(frames.positions).T, *rotations.T)
    return json_object(facts | {"frames": rows})


def _objects(template: str, *columns: Array) -> Encoded:
    rows = Rows(BETWEEN_ROWS + "{" + template + "}", np.array([0, len(columns[0])]), *columns)[0]
    return joined_rows(memoryview(rows)[len(BETWEEN_ROWS) :])


def _vector(vector: Array) -> list[float]:
    return [round(value, 6) + 0.0 for value in axes.to_gltf(vector).tolist()]
