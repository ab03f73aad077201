"""An exported kit, read back to build levels with. Its tag table is its lock."""

from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..files.reading import read_json
from ..formats.gltf.document import opened
from ..formats.gltf.material_reader import MaterialReader
from ..formats.gltf.mesh_reader import MeshReader
from ..formats.registry import FORMATS
from ..formats.tables import tag_table
from ..kit.findings import stop_on_errors
from ..kit.material_set import MaterialSet
from ..kit.model import Kit, Piece, Socket
from ..kit.origins import ORIGINS
from ..kit.piece_settings import FAMILY_SETTINGS, PieceSettings
from ..mesh import axes
from ..mesh.geometry import concatenate
from ..output.table_check import check_table
from .selection import Reader


def is_exported(path: Path) -> bool:
    return path.suffix.lower() == ".glb" and path.with_suffix(tag_table.SUFFIX).is_file()


def read_exported(path: Path, reader: Reader) -> Kit:
    stop_on_errors(check_table(path)[1])
    tags = read_json(path.with_suffix(tag_table.SUFFIX))
    materials = MaterialSet()
    with opened(path) as document:
        rows = tags["pieces"]
        meshes = MeshReader(MaterialReader(document, materials, reader.decode_bytes))
        sources = {row["tag"]: row.get("auto", row["mesh"]) for row in rows}
        saved = {"output": path.parent, "lock": path.with_suffix(tag_table.SUFFIX), "locked": True}
        saved["format"] = tuple(name for name in tags.get("formats", ["glb"]) if name in FORMATS)
        saved["file_names"] = "full" if all(row.get("file") == row["mesh"] for row in rows) else "name"
        return Kit(
            name=tags["kit"],
            pieces=[_piece(row, sources) for row in rows],
            geometry=concatenate([meshes.mesh(row["id"]) for row in rows]),
            materials=materials.materials,
            folder=path.parent,
            unit=tags["unit"],
            origin=tags["origin"] if tags.get("origin") in ORIGINS else "bottom",
            auto_tags=True,
            is_exported=True,
            saved=saved,
            inputs=frozenset([path]),
        )


def _piece(row: dict[str, Any], sources: dict[str, str]) -> Piece:
    return Piece(
        source=sources[row["tag"]],
        name=row["name"],
        tag=row["tag"],
        auto="auto" in row,
        freeform=True,
        collider_of=sources.get(row.get("collider_of", ""), ""),
        grid=tuple(row.get("grid", ())),
        properties=row.get("properties"),
        settings=PieceSettings(
            collision=row.get("collision", "auto"),
            inner_faces=row.get("inner_faces", "auto"),
            **{name: row.get(name) for name in FAMILY_SETTINGS},
            light=row.get("light"),
            scene=row.get("scene", ""),
        ),
        boxes=_boxes(row.get("boxes", [])),
        sockets=tuple(_socket(each, sources) for each in row.get("sockets", ())),
    )


def _boxes(rows: list[dict[str, Any]]) -> Array | None:
    """Return None for a single box, which may be the piece's bounds."""
    if len(rows) < 2:
        return None
    return np.sort(axes.from_gltf(np.array([(row["min"], row["max"]) for row in rows], float)), axis=1)


def _socket(row: dict[str, Any], sources: dict[str, str]) -> Socket:
    pose = np.squeeze(axes.matrices_from_gltf(axes.placed(row["position"], row["rotation"])))
    return Socket(row["name"], pose, row["properties"], sources.get(row.get("piece", ""), ""))
