"""The tag table, `<kit>.tags.json`."""

import json
import zlib
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from ..files.names import safe_name
from ..files.writing import Content
from ..kit.finished import Finished
from . import axes

VERSION = 1
SUFFIX = ".tags.json"
Table: TypeAlias = dict[str, Any]

_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def build(kit: Finished, file_names: Mapping[int, str]) -> Table:
    meshes = kit.meshes
    lows, highs = (np.round(bound.astype(np.float64), 6).tolist() for bound in axes.bounds_to_gltf(*meshes.bounds))
    primitives = np.diff(meshes.primitive_starts).tolist()
    triangles = np.diff(meshes.triangle_starts[meshes.primitive_starts]).tolist()
    pieces, retired, first = [], [], 0
    for index, (label, mesh, tag, name, facts) in enumerate(kit.entries):
        if mesh is None:
            retired.append({"id": index, "tag": tag, "name": name, **(facts or {})})
            first += 1
            continue
        row = {
            "id": index,
            "tag": tag,
            "name": name,
            "mesh": label,
            "file": file_names[index],
            "first_primitive": first,
            "primitives": primitives[mesh],
            "triangles": triangles[mesh],
            "min": lows[mesh],
            "max": highs[mesh],
        }
        pieces.append(row | facts if facts else row)
        first += primitives[mesh]
    return header(kit.name, kit.unit) | {"pieces": pieces, "retired": retired}


def file_name(kit_name: str) -> str:
    return safe_name(kit_name) + SUFFIX


def header(name: str, unit: float) -> Table:
    return {"version": VERSION, "kit": name, "unit": unit, "forward": "+Z", "up": "+Y"}


def checksum(glb: Content) -> str:
    """What ties a table to the .glb that it was exported with."""
    value = 0
    for part in glb:
        value = zlib.crc32(part, value)
    return f"{value:08x}"


def encode(table: Table) -> bytes:
    """JSON with one row a line, so that a change to a piece is one line of a diff."""
    lists = ("pieces", "retired")
    text = _json({key: value for key, value in table.items() if key not in lists})[:-1]
    for key in lists:
        # A quote in a string is escaped, so this marker can only open an object. All rows open with their id.
        rows = _json(table[key]).replace(', {"id": ', ',\n  {"id": ')
        text += f',\n "{key}": ' + (f"[\n  {rows[1:-1]}\n ]" if table[key] else "[]")
    return (text + "}\n").encode()
