"""A plain look into a .glb that needs no library, so it also works inside Blender."""

import json
import struct
from io import BytesIO
from pathlib import Path

import numpy as np


class Glb:
    def __init__(self, path):
        data = Path(path).read_bytes()
        (size,) = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20 : 20 + size])
        self.buffer = data[28 + size :]
        self.names = [mesh["name"] for mesh in self.json["meshes"]]

    def primitives(self, name):
        return self.json["meshes"][self.names.index(name)]["primitives"]

    def accessor(self, index):
        accessor = self.json["accessors"][index]
        start = self.json["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}[accessor["type"]]
        kind = {5121: "u1", 5123: "u2", 5125: "u4", 5126: "f4"}[accessor["componentType"]]
        return np.frombuffer(self.buffer, kind, accessor["count"] * width, start).reshape(-1, width)

    def corners(self, name, attribute="POSITION"):
        """(triangles, 3, width)"""
        return np.concatenate(
            [
                self.accessor(p["attributes"][attribute])[self.accessor(p["indices"]).reshape(-1, 3)]
                for p in self.primitives(name)
            ]
        )

    def bounds(self, name):
        corners = self.corners(name).astype(float)
        return [*corners.min(axis=(0, 1)).round(4), *corners.max(axis=(0, 1)).round(4)]

    def volume(self, name):
        a, b, c = self.corners(name).astype(float).transpose(1, 0, 2)
        return round(float((np.cross(a, b) * c).sum() / 6), 4)

    def material(self, name, primitive=0):
        return self.json["materials"][self.primitives(name)[primitive]["material"]]

    def pixels(self, texture):
        from PIL import Image  # Blender has none.

        return np.asarray(Image.open(BytesIO(self.image(texture))).convert("RGBA"))

    def image(self, texture):
        image = self.json["images"][self.json["textures"][texture["index"]]["source"]]
        view = self.json["bufferViews"][image["bufferView"]]
        return self.buffer[view.get("byteOffset", 0) :][: view["byteLength"]]


def matrix(quaternion):
    x, y, z, w = np.divide(quaternion, np.linalg.norm(quaternion))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def table(kit="kit"):
    return json.loads(Path(f"build/{kit}/{kit}.tags.json").read_text(encoding="utf-8"))


def ids(kit="kit"):
    return {row["tag"]: row["id"] for row in table(kit)["pieces"]}


def exported(kit="kit"):
    return Glb(f"build/{kit}/{kit}.glb")


def files_in(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
