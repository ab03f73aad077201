"""A .glb as it is put together."""

import json
import struct
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any
from urllib.parse import quote

import numpy as np

from ...base.arrays import Array, starts_of
from ...files.writing import Content
from ...image.textures import Texture
from ...kit.findings import refusal
from ...mesh import axes
from ...mesh.geometry import SECOND_UVS
from ...mesh.materials import Material
from ...mesh.tangents import tangents_of
from ...mesh.welding import Meshes

_FLOAT, UINT16, UINT32 = 5126, 5123, 5125
VERTICES, INDICES = 34962, 34963
INSTANCING = "EXT_mesh_gpu_instancing"
MOST_NARROW = 65_535  # The vertices that 16-bit indices reach.
compact_json = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode


_AT_ONCE = 2**17  # Vertices. Those of a larger array are converted as they are written, to save their copy.


@dataclass(frozen=True)
class _Buffer:
    """A file's parts. An array among them is converted from Blender's axes as it is written."""

    parts: Sequence[bytes | memoryview | Array]

    def __iter__(self) -> Iterator[bytes | memoryview]:
        for part in self.parts:
            if isinstance(part, np.ndarray):
                yield from (axes.to_gltf(each).data.cast("B") for each in np.array_split(part, len(part) >> 16))
            else:
                yield part


class File:
    """A .glb in the making: its buffer, and its lists.

    Their items are JSON text, which is several times faster than dicts.
    """

    def __init__(self, image_files: Mapping[Texture, str] | None = None, writes_offset_0: bool = False) -> None:
        self.image_files = image_files  # Without them, it holds its images.
        self.writes_offset_0 = writes_offset_0  # Readers need none. Adding or dropping it would change each checksum.
        self.lists: dict[str, list[str]] = {}
        self.parts: list[bytes | memoryview | Array] = []
        self.size = 0
        self.known: dict[tuple[str, Hashable], int] = {}
        self.extensions: set[str] = set()

    def append(self, kind: str, item: str) -> int:
        """Add an item that is JSON already to one of the lists, and return its index."""
        items = self.lists.setdefault(kind, [])
        items.append(item)
        return len(items) - 1

    def add(self, kind: str, item: dict[str, Any], key: Hashable) -> int:
        """Return the item's index, which it shares with those of an equal key."""
        if (kind, key) not in self.known:
            self.known[kind, key] = self.append(kind, compact_json(item))
        return self.known[kind, key]

    def view(self, data: Array | bytes, target: int = 0, stride: int = 0, has_axes: bool = False) -> int:
        """Add data to the buffer, and return the index of its view. With `has_axes`, it is in Blender's axes."""
        part: bytes | memoryview | Array = data
        if isinstance(data, bytes):
            length = len(data)
        else:
            length = data.nbytes
            if not (has_axes and len(data) > _AT_ONCE):
                part = np.ascontiguousarray(axes.to_gltf(data) if has_axes else data).data.cast("B")
        offset = f',"byteOffset":{self.size}' if self.size or self.writes_offset_0 else ""
        more = (f',"target":{target}' if target else "") + (f',"byteStride":{stride}' if stride else "")
        padding = -length % 4
        self.parts += (part, bytes(padding))
        self.size += length + padding
        return self.append("bufferViews", f'{{"buffer":0{offset},"byteLength":{length}{more}}}')

    def accessor(self, values: Array) -> int:
        return self.append("accessors", f'{{"bufferView":{self.view(values)},"count":{len(values)},{type_of(values)}}}')

    def image(self, texture: Texture) -> int:
        if ("images", texture) in self.known:
            return self.known["images", texture]
        if self.image_files:
            return self.add("images", {"name": texture.name, "uri": quote(self.image_files[texture])}, texture)
        kind = "image/jpeg" if texture.is_jpeg else "image/png"
        return self.add(
            "images", {"name": texture.name, "mimeType": kind, "bufferView": self.view(texture.encoded)}, texture
        )

    def primitives(self, meshes: Meshes, materials: list[Material], with_uvs: bool = False) -> list[str]:
        """Add the meshes' vertices and indices, and return the JSON of each primitive."""
        accessors = self.lists.setdefault("accessors", [])
        counts = np.diff(meshes.vertex_starts)

        def attribute(values: Array, wanted: Array, limits: Iterable[str] = repeat(""), has_axes: bool = False) -> int:
            """Add an accessor for each primitive that wants the values, and return the first."""
            sizes = counts[wanted]
            stride = values[0].nbytes
            values = values if wanted.all() else values[np.repeat(wanted, counts)]
            view = self.view(values, VERTICES, stride if len(sizes) > 1 else 0, has_axes)
            start = f'{{"bufferView":{view},"byteOffset":'
            kind = type_of(values)
            runs = zip((starts_of(sizes) * stride).tolist(), sizes.tolist(), limits)
            accessors.extend([f'{start}{offset},"count":{count},{kind}{limit}}}' for offset, count, limit in runs])
            return len(accessors) - len(sizes)

        everywhere = np.ones(len(counts), bool)
        position = attribute(meshes.positions, everywhere, position_limits(meshes), has_axes=True)
        normal = attribute(meshes.normals, everywhere, has_axes=True)
        others = [""] * len(counts)
        for name, values, wanted in optional_attributes(meshes, materials, with_uvs):
            for accessor, primitive in enumerate(np.flatnonzero(wanted).tolist(), attribute(values, wanted)):
                others[primitive] += f',"{name}":{accessor}'
        rows = zip(others, self.indices(meshes, counts.tolist()), meshes.materials.tolist())
        return [
            primitive_json(f'"POSITION":{position + i},"NORMAL":{normal + i}{other}', indices, material)
            for i, (other, indices, material) in enumerate(rows)
        ]

    def indices(self, meshes: Meshes, vertex_counts: list[int]) -> list[int]:
        """Return the accessor of each primitive's indices. Equal ones are shared."""
        accessors = self.lists["accessors"]
        starts = meshes.triangle_starts.tolist()
        narrow = meshes.indices.astype(np.uint16) if min(vertex_counts) <= MOST_NARROW else np.empty(0, np.uint16)
        shared: dict[bytes, int] = {}
        result: list[int] = []
        parts = []
        wide = []
        offset = 0
        view = len(self.lists["bufferViews"])
        for first, end, vertices in zip(starts, starts[1:], vertex_counts):
            if vertices > MOST_NARROW:
                wide.append((len(result), meshes.indices[first:end]))
                result.append(0)
                continue
            data = narrow[first:end].tobytes()
            if data not in shared:
                shared[data] = len(accessors)
                accessors.append(index_accessor(view, offset, len(data) // 2, UINT16))
                parts.append(data)
                offset += len(data)
            result.append(shared[data])
        if parts:
            self.view(narrow if offset == narrow.nbytes else b"".join(parts), target=INDICES)
        for primitive, values in wide:
            result[primitive] = len(accessors)
            accessors.append(index_accessor(self.view(values, target=INDICES), 0, values.size, UINT32))
        return result

    def lists_text(self) -> str:
        self.lists["extensionsUsed"] = [compact_json(extension) for extension in sorted(self.extensions)]
        return "".join(f',"{kind}":[{",".join(items)}]' for kind, items in self.lists.items() if items)

    def finish(self, name: str, more_lists: str = "") -> Content:
        """Return the file's bytes.

        `more_lists` are further members, such as the `lists_text` of another File that has only materials, so that
        those are encoded once for many files.
        """
        self.append("buffers", f'{{"byteLength":{self.size}}}')
        return _packed(name, self.lists_text() + more_lists, self.parts, self.size)


def primitive_json(attributes: str, indices: int, material: int) -> str:
    return f'{{"attributes":{{{attributes}}},"indices":{indices},"material":{material}}}'


def mesh_json(quoted_name: str, primitives: Iterable[str]) -> str:
    return f'{{"name":{quoted_name},"primitives":[{",".join(primitives)}]}}'


def _packed(name: str, lists: str, parts: Sequence[bytes | memoryview | Array], size: int) -> Content:
    text = f'{{"asset":{{"version":"2.0","generator":"blocktools"}},"scene":0{lists}}}'.encode()
    text += b" " * (-len(text) % 4)
    total = 28 + len(text) + size
    if total >= 2**32:
        raise refusal("too-large", name, "The .glb would pass the format's limit of 4 GB.", "Split the kit.")
    header = struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON")
    return _Buffer([header, text, struct.pack("<I4s", size, b"BIN\0"), *parts])


def type_of(values: Array) -> str:
    if values.dtype == np.uint16:
        return f'"componentType":{UINT16},"normalized":true,"type":"VEC4"'
    return f'"componentType":{_FLOAT},"type":"VEC{values.shape[1]}"'


def position_limits(meshes: Meshes) -> list[str]:
    """Return the JSON of each primitive's least and greatest position. Nine digits tell any two float32 apart."""
    bounds = np.hstack(axes.bounds_to_gltf(*meshes.primitive_bounds))
    return (',"min":[%.9g,%.9g,%.9g],"max":[%.9g,%.9g,%.9g]\n' * len(bounds) % tuple(bounds.ravel().tolist())).split()


def optional_attributes(
    meshes: Meshes, materials: list[Material], with_uvs: bool
) -> Iterator[tuple[str, Array, Array]]:
    """Yield each attribute but positions and normals: its name, its values, and which primitives have it."""

    def asked(needs: Callable[[Material], object]) -> Array:
        """Tell for each primitive whether its material needs the attribute."""
        return np.asarray(np.array([bool(needs(material)) for material in materials])[meshes.materials])

    def given(uvs: Array) -> Array:
        """Tell for each primitive whether any of its UVs is other than zero."""
        return np.asarray(np.bitwise_or.reduceat(uvs.view(np.uint64)[:, 0], meshes.vertex_starts[:-1]) > 0)

    has_second_uvs = asked(lambda material: any(each.uv_set for each in material.all_maps))
    if SECOND_UVS in meshes.layers:
        has_second_uvs |= given(meshes.layers[SECOND_UVS])
    has_uvs = given(meshes.uvs) | has_second_uvs | asked(lambda material: with_uvs or material.all_maps)
    has_colors = asked(lambda material: material.vertex_colors)
    has_tangents = asked(lambda material: material.needs_tangents)

    if has_uvs.any():
        yield "TEXCOORD_0", axes.v_downwards(meshes.uvs), has_uvs
    if has_second_uvs.any():
        yield "TEXCOORD_1", axes.v_downwards(meshes.layers.get(SECOND_UVS, meshes.uvs)), has_second_uvs
    if meshes.colors is not None and has_colors.any():
        yield "COLOR_0", np.rint(meshes.colors.clip(0, 1) * 65535).astype(np.uint16), has_colors
    if has_tangents.any():
        tangents = tangents_of(meshes, materials)
        yield "TANGENT", np.column_stack([axes.to_gltf(tangents[:, :3]), tangents[:, 3]]), has_tangents


def index_accessor(view: int, offset: int, count: int, kind: int) -> str:
    return f'{{"bufferView":{view},"byteOffset":{offset},"count":{count},"componentType":{kind},"type":"SCALAR"}}'
