"""Small glTF files, as other tools write them."""

import base64
import json
import struct
from pathlib import Path

import numpy as np

from blocktools.image.png import encode_png

from . import art

_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
CORNERS = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], np.float32)


class Gltf:
    """It starts as one square that faces the front."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}]}
        self.buffer = b""
        attributes = {"POSITION": self.accessor(CORNERS), "TEXCOORD_0": self.accessor(CORNERS[:, :2])}
        attributes["NORMAL"] = self.accessor(np.float32([(0, 0, 1)] * 4))
        self.primitive = {"attributes": attributes, "indices": self.accessor(np.uint8([[0], [1], [2], [0], [2], [3]]))}
        self.node = {"mesh": self.add("meshes", {"primitives": [self.primitive]})}
        self.add("nodes", self.node)

    def add(self, kind, item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **fields):
        start = len(self.buffer)
        self.buffer = self.buffer + data + bytes(-len(data) % 4)
        return self.add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": len(data), **fields})

    def accessor(self, values, **fields):
        kind = {
            "componentType": _COMPONENTS[values.dtype.name],
            "type": ("SCALAR", "VEC2", "VEC3", "VEC4")[values.shape[1] - 1],
        }
        return self.add(
            "accessors", {"bufferView": self.view(values.tobytes()), "count": len(values), **kind, **fields}
        )

    def texture(self, number, **sampler):
        image = self.add("images", {"bufferView": self.view(encode_png(art.tile(number, 0))), "mimeType": "image/png"})
        return {"index": self.add("textures", {"source": image, "sampler": self.add("samplers", sampler)})}

    def save(self, path="pack/wall.glb", uri=None):
        """A .gltf has its buffer at the `uri`, or else in its text."""
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        buffers = self.json["buffers"] = [{"byteLength": len(self.buffer)}]
        if path.suffix == ".gltf":
            buffers[0]["uri"] = uri or "data:application/octet-stream;base64," + base64.b64encode(self.buffer).decode()
            path.write_text(json.dumps(self.json))
            return path
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.buffer), len(text), b"JSON")
        path.write_bytes(head + text + struct.pack("<I4s", len(self.buffer), b"BIN\0") + self.buffer)
        return path
