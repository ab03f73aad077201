"""The tag table of any .glb, from the file alone."""

import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from ...kit import naming
from ...kit.piece_settings import FAMILY_SETTINGS
from ..tables.tag_table import Table, header
from .document import Document, opened

FACTS = (
    "auto",
    "collider",
    "collider_of",
    "grid",
    "sockets",
    "collision",
    "inner_faces",
    *FAMILY_SETTINGS,
    "animations",
    "light",
    "scene",
)


def read_table(path: Path, with_checksums: bool = False) -> Table:
    """Return the file's tag table. A mesh with no tag in its name gets a proposed one, so this can serve as a lock."""
    with opened(path) as document:
        table = table_of(document)
        if with_checksums and not document.is_compressed:
            for row in table["pieces"]:
                row["shape_crc32"] = _shape_checksum(document, document.item("meshes", row["id"]))
        return table | {"glb_crc32": f"{zlib.crc32(document.file):08x}"}


def table_of(document: Document) -> Table:
    rows = _rows(document)
    _propose_missing_tags(rows)
    pieces = []
    retired = []
    for row in rows:
        if row.get("properties") == {"retired": True} and row["min"] == row["max"]:
            retired.append({key: row[key] for key in ("id", "tag", "name", "auto") if key in row})
        else:
            pieces.append(row)
    about = _extras_of_first(document.all("scenes"))
    head = header(about.get("kit", document.path.stem), about.get("unit", 1.0))
    return head | {"flat": _is_flat(document), "pieces": pieces, "retired": retired}


def _rows(document: Document) -> list[dict[str, Any]]:
    """Return a row for each mesh."""
    users = defaultdict(list)
    for node in document.all("nodes"):
        users[node.get("mesh")].append(node)
    rows = []
    first_primitive = 0
    for index, mesh in enumerate(document.all("meshes")):
        label = str(mesh.get("name") or f"mesh{index}")
        # Other exporters name a mesh after its data, and the node after the object.
        if len(users[index]) == 1 and users[index][0].get("name") and not naming.split(label)[1]:
            label = str(users[index][0]["name"])
        name, tag = naming.split(label)
        extras = _extras_of_first(users[index])
        row: dict[str, Any] = {"id": index, "tag": tag, "name": name, "mesh": label, "first_primitive": first_primitive}
        row |= _measure(document, mesh)
        row |= {key: extras[key] for key in FACTS if key in extras}
        if properties := {key: value for key, value in extras.items() if key not in FACTS}:
            row["properties"] = properties
        rows.append(row)
        first_primitive += len(mesh["primitives"])
    return rows


def _propose_missing_tags(rows: list[dict[str, Any]]) -> None:
    """Give a new tag to each row that has none, or has that of an earlier row."""
    proposer = naming.TagProposer(row["tag"] for row in rows)
    seen = set()
    for row in rows:
        if not row["tag"] or row["tag"] in seen:
            row |= {"tag": proposer.propose(row["name"]), "auto": row["mesh"]}
        seen.add(row["tag"])


def _is_flat(document: Document) -> bool:
    """Tell whether node i shows mesh i, unmoved, and there is no other node."""
    nodes = document.all("nodes")
    is_any_moved = any(node.keys() & {"matrix", "translation", "rotation", "scale"} for node in nodes)
    return not is_any_moved and [node.get("mesh") for node in nodes] == list(range(len(document.all("meshes"))))


def _shape_checksum(document: Document, mesh: dict[str, Any]) -> int:
    """Return a checksum of the mesh's points, whatever their order, and however often normals and UVs repeat them."""
    points = np.concatenate([document.values(each["attributes"]["POSITION"]) for each in mesh["primitives"]])
    return zlib.crc32(np.unique(points.astype(np.float64).round(5) + 0, axis=0).tobytes())


def _extras_of_first(items: list[Any]) -> dict[str, Any]:
    return dict(items[0]["extras"]) if items and isinstance(items[0].get("extras"), dict) else {}


def _measure(document: Document, mesh: dict[str, Any]) -> dict[str, Any]:
    triangles = 0
    lows = []
    highs = []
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
