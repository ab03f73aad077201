"""The tag table, `<kit>.tags.json`."""

from typing import Any, TypeAlias

import numpy as np

from ..files.json_rows import json_file, json_lines, json_rows
from ..files.names import safe_name
from ..kit import axes
from ..kit.welded_kit import WeldedKit

VERSION = 1
SUFFIX = ".tags.json"
Table: TypeAlias = dict[str, Any]


def build(kit: WeldedKit) -> Table:
    meshes = kit.meshes
    lows, highs = (np.round(bound.astype(np.float64), 6).tolist() for bound in axes.bounds_to_gltf(*meshes.bounds))
    primitives = np.diff(meshes.primitive_starts).tolist()
    triangles = np.diff(meshes.triangle_starts[meshes.primitive_starts]).tolist()
    corners, starts = kit.solids.boxes
    least, greatest = (np.round(each, 6).tolist() for each in axes.bounds_to_gltf(corners[:, 0], corners[:, 1]))
    boxes, box_starts = [{"min": low, "max": high} for low, high in zip(least, greatest)], starts.tolist()
    pieces, retired, first = [], [], 0
    for index, (label, mesh, tag, name, facts, _) in enumerate(kit.entries):
        if mesh is None:
            retired.append({"id": index, "tag": tag, "name": name, **(facts or {})})
            first += 1
            continue
        row = {
            "id": index,
            "tag": tag,
            "name": name,
            "mesh": label,
            "file": kit.file_names[index],
            "first_primitive": first,
            "primitives": primitives[mesh],
            "triangles": triangles[mesh],
            "min": lows[mesh],
            "max": highs[mesh],
            "boxes": boxes[box_starts[index] : box_starts[index + 1]],
        }
        pieces.append(row | facts if facts else row)
        first += primitives[mesh]
    origin = {} if kit.origin == "bottom" else {"origin": kit.origin}
    return header(kit.name, kit.unit) | origin | {"pieces": pieces, "retired": retired}


def file_name(kit_name: str) -> str:
    return safe_name(kit_name) + SUFFIX


def header(name: str, unit: float) -> Table:
    return {"version": VERSION, "kit": name, "unit": unit, "forward": "+Z", "up": "+Y"}


def encode(table: Table) -> bytes:
    body = {key: json_rows(table[key]) for key in ("pieces", "retired")}
    if "files" in table:
        body["files"] = json_lines(table["files"])
    return b"".join(json_file({key: value for key, value in table.items() if key not in body}, **body))
