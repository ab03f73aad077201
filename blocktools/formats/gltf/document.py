"""Opening a .glb or .gltf: its JSON, and the arrays and images that this refers to."""

import base64
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...files.paths import path_in
from ...files.reading import decoded_text, parse_json, read_bytes
from ...kit.findings import refusal

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, struct.error)


@dataclass
class Document:
    path: Path
    file: bytes
    json: dict[str, Any]
    inputs: set[Path] = field(default_factory=set)  # The other files that it has read.
    _buffers: dict[int, memoryview] = field(default_factory=dict)

    @property
    def is_compressed(self) -> bool:
        return not _COMPRESSIONS.isdisjoint(self.all("extensionsRequired"))

    def all(self, kind: str) -> list[Any]:
        return list(self.json.get(kind, ()))

    def item(self, kind: str, index: Any) -> dict[str, Any]:
        if type(index) is not int or not 0 <= index < len(self.json.get(kind, ())):
            raise ValueError(f"it refers to number {index} of its {kind}, and has no such")
        item: dict[str, Any] = self.json[kind][index]
        return item

    def values(self, index: int) -> Array:
        """Return an accessor's values as (count, width). They may be a view of the file.

        Normalised whole numbers become floats.
        """
        accessor = self.item("accessors", index)
        shape = (accessor["count"], _WIDTHS[accessor["type"]])
        kind = accessor["componentType"]
        most = 3 * limits.MODEL_TRIANGLES if "bufferView" in accessor else limits.UNSTORED_ITEMS
        if not 0 < shape[0] <= most:
            raise ValueError(f"an accessor has {shape[0]:,} items")
        values = self._array(accessor, shape, kind) if "bufferView" in accessor else np.zeros(shape, _TYPES[kind])
        if sparse := accessor.get("sparse"):
            places = self._array(sparse["indices"], (sparse["count"], 1), sparse["indices"]["componentType"])
            values = values.copy()
            values[places[:, 0]] = self._array(sparse["values"], (sparse["count"], shape[1]), kind)
        if accessor.get("normalized"):
            return np.asarray(np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1))
        return values

    def _array(self, source: dict[str, Any], shape: tuple[int, int], component: int) -> Array:
        kind = np.dtype(_TYPES[component])
        count, width = shape
        row_size = kind.itemsize * width
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride") or row_size
        start = source.get("byteOffset", 0)
        data = self.view(source["bufferView"])
        if min(start, stride) < 0 or start + stride * (count - 1) + row_size > len(data):
            raise ValueError("an accessor reaches past its buffer view")
        return np.ndarray(shape, kind, data, start, (stride, kind.itemsize))

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        if (number := view["buffer"]) not in self._buffers:
            self._buffers[number] = memoryview(self.fetch(self.item("buffers", number)["uri"]))
        start = view.get("byteOffset", 0)
        if start < 0 or len(data := self._buffers[number][start : start + view["byteLength"]]) != view["byteLength"]:
            raise ValueError("a buffer view reaches past its end")
        return data

    def image(self, index: int) -> bytes:
        image = self.item("images", index)
        return bytes(self.view(image["bufferView"])) if "bufferView" in image else self.fetch(image["uri"])

    def fetch(self, uri: str) -> bytes:
        """Return the data of a URI, which must hold it or be a path from the file's folder.

        Nothing else is followed: on Windows, `//host/share` would be a request to that host.
        """
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        if re.match(r"[A-Za-z][\w+.-]*:|[/\\]", unquote(uri)):
            cause = f'It refers to "{uri[:100]}", which is no path from its own folder.'
            raise refusal("bad-glb", self.path, cause, "Put that file beside it, or export it again as a .glb.")
        paths = [path_in(self.path, unquote(uri)), path_in(self.path, uri)]  # Some exporters do not escape a "%".
        if (path := next(filter(os.path.isfile, paths), None)) is None:
            raise refusal("missing-file", self.path, f"It needs {paths[0]}, which is missing.", "Put that file back.")
        self.inputs.add(path)
        return read_bytes(path)


@contextmanager
def opened(path: Path) -> Iterator[Document]:
    """Open the file. Damage becomes a finding, also where it is the body that runs into it."""
    file = read_bytes(path)
    try:
        with np.errstate(all="ignore"):  # The checks name a piece with numbers that are not finite.
            is_binary = file.startswith(b"glTF") or path.suffix.lower() == ".glb"
            yield _from_glb(path, file) if is_binary else _from_text(path, file)
    except _DAMAGE as error:
        reason = error if type(error) is ValueError else f"its structure is broken ({type(error).__name__}: {error})"
        raise refusal("bad-glb", path, f"This is not a whole {path.suffix}: {reason}.", "Export it again.") from None


def _from_text(path: Path, file: bytes) -> Document:
    return _checked(Document(path, file, parse_json(decoded_text(file, path), path)))


def _from_glb(path: Path, file: bytes) -> Document:
    if file[:4] != b"glTF" or len(file) < 20:
        raise ValueError("it does not start like one")
    length, size = struct.unpack_from("<II", file, 8)
    if length != len(file):
        raise ValueError(f"it has {len(file):,} bytes, and its header says {length:,}")
    document = _checked(Document(path, file, parse_json(file[20 : 20 + size].decode().rstrip("\0"), path)))
    if "uri" not in next(iter(document.all("buffers")), {}):
        document._buffers[0] = memoryview(file)[28 + size :]
    return document


def _checked(document: Document) -> Document:
    if not (version := str(document.json["asset"]["version"])).startswith("2"):
        raise ValueError(f"it is glTF {version}, not 2.0")
    return document
