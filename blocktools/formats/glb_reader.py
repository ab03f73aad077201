"""The tag table of any .glb, from the file alone. This shares no code with the writer, which it checks."""

import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..files.reading import parse_json, read_bytes
from ..kit import naming
from ..kit.arrays import Array
from ..kit.findings import refusal
from .table import Table, header

FACTS = ("auto", "collider", "collider_of", "grid")
_DEFAULTS = {"mode": 4, "wrapS": 10497, "alphaMode": "OPAQUE", "emissiveFactor": (0, 0, 0), "extensions": ()}
_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}


def read_table(path: Path, with_checksums: bool = False) -> Table:
    """Meshes whose names hold no tag get a proposed one, so that the table serves as a lock."""
    data = read_bytes(path)
    with opened(data, path) as (document, buffer):
        table = table_of(document, buffer, path)
        for row in table["pieces"] if with_checksums else ():
            accessors = (
                document.accessors[each.attributes["POSITION"]] for each in document.meshes[row["id"]].primitives
            )
            positions = (values_of(document, buffer, accessor) for accessor in accessors)
            row["shape_crc32"] = [zlib.crc32(each.tobytes()) for each in positions if each is not None]
        return table | {"glb_crc32": f"{zlib.crc32(data):08x}"}


@contextmanager
def opened(data: bytes, path: Path) -> Iterator[tuple[Any, memoryview]]:
    """The document, and the buffer. Damage that the body runs into becomes a finding too."""
    try:
        yield _load(data, path)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, struct.error) as error:
        reason = error if type(error) is ValueError else f"its structure is broken ({error})"
        raise refusal("bad-glb", path, f"This is not a whole .glb: {reason}.", "Export it again.") from None


class _Item(SimpleNamespace):
    """An object of the document. A key that it lacks has glTF's default, or is None."""

    def __getattr__(self, key: str) -> Any:
        return _DEFAULTS.get(key)


def _load(data: bytes, path: Path) -> tuple[Any, memoryview]:
    if data[:4] != b"glTF" or len(data) < 20:
        raise ValueError("it does not start like one")
    length, size = struct.unpack_from("<II", data, 8)
    if length != len(data):
        raise ValueError(f"it has {len(data):,} bytes, and its header says {length:,}")
    source = parse_json(data[20 : 20 + size].decode(), path)
    lists = ("scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers", "materials", "textures", "samplers")
    document = _Item(**{key: [_Item(**item) for item in source.get(key, [])] for key in (*lists, "images")})
    for mesh in document.meshes:
        mesh.primitives = [_Item(**item) for item in mesh.primitives]
    buffer = memoryview(data)[28 + size :]
    for view in document.bufferViews:
        if _is_embedded(document, view) and (view.byteOffset or 0) + view.byteLength > len(buffer):
            raise ValueError("a buffer view reaches past its end")
    return document, buffer


def _is_embedded(document: Any, view: Any) -> bool:
    return view.buffer == 0 and document.buffers[0].uri is None


def table_of(document: Any, buffer: memoryview, path: Path) -> Table:
    users = defaultdict(list)
    for node in document.nodes:
        users[node.mesh].append(node)
    rows: list[dict[str, Any]] = []
    first = 0
    for index, mesh in enumerate(document.meshes):
        # Other exporters name a mesh after its data, and the node after the object.
        label = str(mesh.name or f"mesh{index}")
        if len(users[index]) == 1 and users[index][0].name and not naming.split(label)[1]:
            label = str(users[index][0].name)
        name, tag = naming.split(label)
        row: dict[str, Any] = {"id": index, "tag": tag, "name": name, "mesh": label, "first_primitive": first}
        extras = users[index][0].extras if users[index] and isinstance(users[index][0].extras, dict) else {}
        rows.append(row | _measure(document, buffer, mesh) | {key: extras[key] for key in FACTS if key in extras})
        if properties := {key: value for key, value in extras.items() if key not in FACTS}:
            rows[-1]["properties"] = properties
        first += len(mesh.primitives)

    proposer, seen = naming.TagProposer(row["tag"] for row in rows), {""}
    for row in rows:
        if row["tag"] in seen:
            row |= {"tag": proposer.propose(row["name"]), "auto": row["mesh"]}
        seen.add(row["tag"])
    about = document.scenes[0].extras if document.scenes and isinstance(document.scenes[0].extras, dict) else {}
    retired = {row["id"] for row in rows if row.get("properties") == {"retired": True} and row["min"] == row["max"]}
    return header(about.get("kit", path.stem), about.get("unit", 1.0)) | {
        "flat": [(node.mesh, node.matrix, node.translation, node.rotation, node.scale) for node in document.nodes]
        == [(index, None, None, None, None) for index in range(len(rows))],
        "pieces": [row for row in rows if row["id"] not in retired],
        "retired": [
            {key: row[key] for key in ("id", "tag", "name", "auto") if key in row}
            for row in rows
            if row["id"] in retired
        ],
    }


def _measure(document: Any, buffer: memoryview, mesh: Any) -> dict[str, Any]:
    triangles, lows, highs = 0, [], []
    for primitive in mesh.primitives:
        positions = document.accessors[primitive.attributes["POSITION"]]
        count = (positions if primitive.indices is None else document.accessors[primitive.indices]).count
        triangles += {4: count // 3, 5: count - 2, 6: count - 2}.get(primitive.mode, 0)
        values = values_of(document, buffer, positions)
        lows.append(positions.min if values is None else values.min(axis=0).tolist())
        highs.append(positions.max if values is None else values.max(axis=0).tolist())
    return {
        "primitives": len(mesh.primitives),
        "triangles": triangles,
        "min": [round(min(axis), 6) for axis in zip(*lows)],
        "max": [round(max(axis), 6) for axis in zip(*highs)],
    }


def values_of(document: Any, buffer: memoryview, accessor: Any) -> Array | None:
    """None where the values are compressed, sparse or in another file."""
    if accessor.bufferView is None or accessor.sparse:
        return None
    view = document.bufferViews[accessor.bufferView]
    if not _is_embedded(document, view):
        return None
    kind, width = np.dtype(_TYPES[accessor.componentType]), _WIDTHS[accessor.type]
    start = view.byteOffset or 0
    strides = (view.byteStride or kind.itemsize * width, kind.itemsize)
    return np.ndarray(
        (accessor.count, width), kind, buffer[start : start + view.byteLength], accessor.byteOffset or 0, strides
    )
