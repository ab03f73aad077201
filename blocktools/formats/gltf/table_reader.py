"""The tag table of any .glb, from the file alone."""

import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from ...kit import naming
from ..tables.tag_table import Table, header
from .document import Document, opened

FACTS = ("auto", "collider", "collider_of", "grid", "sockets", "collision", "inner_faces", "joins", "animations")


def read_table(path: Path, with_checksums: bool = False) -> Table:
    """Meshes whose names hold no tag get a proposed one, so that the table serves as a lock."""
    with opened(path) as document:
        table = table_of(document)
        for row in table["pieces"] if with_checksums and not document.is_compressed else ():
            positions = (each["attributes"]["POSITION"] for each in document.item("meshes", row["id"])["primitives"])
            row["shape_crc32"] = [zlib.crc32(document.values(index).tobytes()) for index in positions]
        return table | {"glb_crc32": f"{zlib.crc32(document.file):08x}"}


def table_of(document: Document) -> Table:
    users, nodes = defaultdict(list), document.all("nodes")
    for node in nodes:
        users[node.get("mesh")].append(node)
    rows: list[dict[str, Any]] = []
    first = 0
    for index, mesh in enumerate(document.all("meshes")):
        # Other exporters name a mesh after its data, and the node after the object.
        label = str(mesh.get("name") or f"mesh{index}")
        if len(users[index]) == 1 and users[index][0].get("name") and not naming.split(label)[1]:
            label = str(users[index][0]["name"])
        name, tag = naming.split(label)
        row: dict[str, Any] = {"id": index, "tag": tag, "name": name, "mesh": label, "first_primitive": first}
        extras = _extras_of_first(users[index])
        rows.append(row | _measure(document, mesh) | {key: extras[key] for key in FACTS if key in extras})
        if properties := {key: value for key, value in extras.items() if key not in FACTS}:
            rows[-1]["properties"] = properties
        first += len(mesh["primitives"])
    proposer, seen = naming.TagProposer(row["tag"] for row in rows), {""}
    for row in rows:
        if row["tag"] in seen:
            row |= {"tag": proposer.propose(row["name"]), "auto": row["mesh"]}
        seen.add(row["tag"])
    about, moves = _extras_of_first(document.all("scenes")), {"matrix", "translation", "rotation", "scale"}
    retired = {row["id"] for row in rows if row.get("properties") == {"retired": True} and row["min"] == row["max"]}
    return header(about.get("kit", document.path.stem), about.get("unit", 1.0)) | {
        "flat": [None if moves & node.keys() else node.get("mesh") for node in nodes] == list(range(len(rows))),
        "pieces": [row for row in rows if row["id"] not in retired],
        "retired": [
            {key: row[key] for key in ("id", "tag", "name", "auto") if key in row}
            for row in rows
            if row["id"] in retired
        ],
    }


def _extras_of_first(items: list[Any]) -> dict[str, Any]:
    return dict(items[0]["extras"]) if items and isinstance(items[0].get("extras"), dict) else {}


def _measure(document: Document, mesh: dict[str, Any]) -> dict[str, Any]:
    triangles, lows, highs = 0, [], []
    for primitive in mesh["primitives"]:
        index = primitive["attributes"]["POSITION"]
        count = document.item("accessors", primitive.get("indices", index))["count"]
        triangles += {4: count // 3, 5: count - 2, 6: count - 2}.get(primitive.get("mode", 4), 0)
        stated = document.item("accessors", index)
        values = np.array([stated["min"], stated["max"]]) if document.is_compressed else document.values(index)
        lows.append(values.min(axis=0).tolist())
        highs.append(values.max(axis=0).tolist())
    return {
        "primitives": len(mesh["primitives"]),
        "triangles": triangles,
        "min": [round(min(axis), 6) for axis in zip(*lows)],
        "max": [round(max(axis), 6) for axis in zip(*highs)],
    }
