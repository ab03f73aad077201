"""The tag table, `<kit>.tags.json`."""

from typing import Any, TypeAlias

import numpy as np

from ..files.json_rows import BETWEEN_ROWS, joined_rows, json_file, json_lines, json_rows
from ..files.names import safe_name
from ..kit import axes
from ..kit.welded_kit import WeldedKit
from .numbers import Rows

VERSION = 1
SUFFIX = ".tags.json"
Table: TypeAlias = dict[str, Any]


def build(kit: WeldedKit) -> Table:
    """Each row's `min`, `max` and `boxes` are text under `shapes`, which `encode` puts into the row."""
    meshes = kit.meshes
    primitives = np.diff(meshes.primitive_starts).tolist()
    triangles = np.diff(meshes.triangle_starts[meshes.primitive_starts]).tolist()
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
        }
        pieces.append(row | facts if facts else row)
        first += primitives[mesh]
    origin = {} if kit.origin == "bottom" else {"origin": kit.origin}
    return header(kit.name, kit.unit) | origin | {"pieces": pieces, "retired": retired, "shapes": _shapes(kit)}


def _shapes(kit: WeldedKit) -> list[bytes]:
    """As dicts, these numbers would take longer than all else in the table."""
    (corners, starts), count = kit.solids.boxes, len(kit.meshes.primitive_starts) - 1
    boxes = np.concatenate([np.stack(kit.meshes.bounds, axis=1), corners])
    columns = np.hstack(axes.bounds_to_gltf(boxes[:, 0], boxes[:, 1])).T
    runs = np.concatenate([np.arange(count), count + starts])
    text = Rows('{"min": [%f, %f, %f], "max": [%f, %f, %f]}, ', runs, *columns)
    live = ((index, entry.mesh) for index, entry in enumerate(kit.entries) if entry.mesh is not None)
    return [b', %s, "boxes": [%s]}' % (text[mesh][1:-3], text[count + index][:-2]) for index, mesh in live]


def file_name(kit_name: str) -> str:
    return safe_name(kit_name) + SUFFIX


def header(name: str, unit: float) -> Table:
    return {"version": VERSION, "kit": name, "unit": unit, "forward": "+Z", "up": "+Y"}


def encode(table: Table) -> bytes:
    body = {key: json_rows(table[key]) for key in ("pieces", "retired")}
    if table.get("shapes"):
        rows = bytes(body["pieces"][1]).split(BETWEEN_ROWS.encode())
        body["pieces"] = joined_rows(
            BETWEEN_ROWS.encode().join(row[:-1] + shape for row, shape in zip(rows, table["shapes"], strict=True))
        )
    if "files" in table:
        body["files"] = json_lines(table["files"])
    return b"".join(json_file({key: value for key, value in table.items() if key not in (*body, "shapes")}, **body))
