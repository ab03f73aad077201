"""Writing a kit or a level as a .glb."""

import json
import struct
from collections.abc import Callable, Hashable, Iterator, Sequence
from json.encoder import encode_basestring
from typing import Any

import numpy as np

from ...files.names import safe_name
from ...files.writing import Content
from ...kit import axes
from ...kit.arrays import Array
from ...kit.findings import Finding, refusal
from ...kit.geometry import SECOND_UVS
from ...kit.materials import Material
from ...kit.scene import Marker, Placements, Scene
from ...kit.tangents import tangents_of
from ...kit.welded_kit import Entry, WeldedKit
from ...kit.welding import Meshes
from ..output import Output
from .material_writer import material_json

_FLOAT, _UINT16, _UINT32 = 5126, 5123, 5125
_VERTICES, _INDICES = 34962, 34963
# What keeps a retired id's place: a triangle with no area.
_STAND_IN = Meshes(
    positions=np.zeros((3, 3), np.float32),
    normals=np.array([[0, 0, 1]] * 3, np.float32),
    uvs=np.zeros((3, 2), np.float32),
    colors=None,
    indices=np.array([[0, 1, 2]], np.int32),
    materials=np.zeros(1, np.int32),
    vertex_starts=np.array([0, 3]),
    triangle_starts=np.array([0, 1]),
    primitive_starts=np.array([0, 1]),
)


def kit_output(kit: WeldedKit) -> Output:
    name, content = f"{safe_name(kit.name)}.glb", _encode(kit)
    wide = np.flatnonzero(np.diff(kit.meshes.vertex_starts) > 65_535)
    meshes = set((np.searchsorted(kit.meshes.primitive_starts, wide, "right") - 1).tolist())
    cause = "It needs 32-bit indices, which raylib and Luanti do not read."
    remedy = "For those, split it into parts of up to 65,535 vertices."
    findings = [
        Finding("wide-indices", each.label, cause, remedy, "note") for each in kit.entries if each.mesh in meshes
    ]
    output = Output({name: lambda: content}, findings)
    output.facts["glb_crc32"] = output.checksum(name)
    return output


def level_output(scene: Scene) -> Output:
    content = _encode(*scene.model, scene.markers)
    return Output({f"{scene.stem}.glb": lambda: content})


def _encode(kit: WeldedKit, placements: Placements | None = None, markers: Sequence[Marker] = ()) -> Content:
    """Mesh i is id i. Without placements, node i shows it at the origin."""
    file = _File()
    materials = [_json(material_json(material, file)) for material in kit.materials]
    primitives = file.primitives(kit.meshes, kit.materials)
    starts = kit.meshes.primitive_starts.tolist()
    stand_in = ""
    if any(entry.mesh is None for entry in kit.entries):
        (stand_in,) = file.primitives(_STAND_IN, [Material("")], with_uvs=True)
    names = [encode_basestring(entry.label) for entry in kit.entries]
    meshes = [
        f'{{"name":{name},"primitives":'
        f"[{stand_in if entry.mesh is None else ','.join(primitives[starts[entry.mesh] : starts[entry.mesh + 1]])}]}}"
        for name, entry in zip(names, kit.entries)
    ]
    nodes = [f'{{"name":{name},"mesh":{i}{_extras(entry)}' for i, (name, entry) in enumerate(zip(names, kit.entries))]
    nodes = [node + "}" for node in nodes] if placements is None else _placed(nodes, placements)
    for marker in markers:
        pose, extras = axes.gltf_pose(marker.pose), {"marker": marker.name} | marker.properties
        nodes.append(
            _json(
                {"name": marker.name, "translation": pose["position"], "rotation": pose["rotation"], "extras": extras}
            )
        )
    scene = {"nodes": list(range(len(nodes))), "extras": {"kit": kit.name, "unit": kit.unit}}
    file.lists.update(scenes=[_json(scene)], nodes=nodes, meshes=meshes, materials=materials)
    return file.finish(kit.name)


_json = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode


def _extras(entry: Entry) -> str:
    """On the node, which is where Panda3D, three.js and Godot look."""
    if entry.mesh is not None and not entry.facts:
        return ""
    facts = dict(entry.facts or {})
    extras = facts.pop("properties", {}) | facts | ({"retired": True} if entry.mesh is None else {})
    return f',"extras":{_json(extras)}'


def _placed(nodes: list[str], placements: Placements) -> list[str]:
    turned = (placements.rotations != np.eye(3)).any(axis=(1, 2))
    rotations = iter(axes.gltf_quaternions(placements.rotations[turned]).tolist())
    return [
        f'{nodes[i]},"translation":[{x},{y},{z}]' + (f',"rotation":{_json(next(rotations))}}}' if is_turned else "}")
        for i, (x, y, z), is_turned in zip(
            placements.ids.tolist(), axes.to_gltf(placements.positions).tolist(), turned.tolist()
        )
    ]


class _File:
    """The document's lists as JSON text, item by item, which is several times faster than dicts, and its buffer."""

    def __init__(self) -> None:
        self.lists: dict[str, list[str]] = {}
        self.parts: list[bytes | memoryview] = []
        self.size = 0
        self.known: dict[tuple[str, Hashable], int] = {}
        self.extensions: set[str] = set()

    def add(self, kind: str, item: dict[str, Any], key: Hashable) -> int:
        """The item's index, which it shares with those of an equal key."""
        if (kind, key) not in self.known:
            items = self.lists.setdefault(kind, [])
            self.known[kind, key] = len(items)
            items.append(_json(item))
        return self.known[kind, key]

    def view(self, data: Array | bytes, **fields: int) -> int:
        part = data if isinstance(data, bytes) else data.data.cast("B")
        offset = {"byteOffset": self.size} if self.size else {}
        index = self.add("bufferViews", {"buffer": 0, **offset, "byteLength": len(part), **fields}, self.size)
        self.parts += [part, bytes(-len(part) % 4)]
        self.size += len(part) + -len(part) % 4
        return index

    def primitives(self, meshes: Meshes, materials: list[Material], with_uvs: bool = False) -> list[str]:
        accessors = self.lists.setdefault("accessors", [])
        firsts, counts = meshes.vertex_starts[:-1].tolist(), np.diff(meshes.vertex_starts).tolist()
        total = len(counts)

        def attribute(values: Array, endings: list[str], runs: list[tuple[int, int]]) -> int:
            stride = values.strides[0]
            view = self.view(values, target=_VERTICES, **({"byteStride": stride} if len(runs) > 1 else {}))
            kind = f'"componentType":{_FLOAT},"type":"VEC{values.shape[1]}"'
            if values.dtype == np.uint16:
                kind = f'"componentType":{_UINT16},"normalized":true,"type":"VEC4"'
            accessors.extend(
                f'{{"bufferView":{view}{_offset(first * stride)},"count":{count},{kind}{ending}}}'
                for (first, count), ending in zip(runs, endings)
            )
            return len(accessors) - len(runs)

        runs, plain = list(zip(firsts, counts)), [""] * total
        bounds = np.hstack(axes.bounds_to_gltf(*meshes.primitive_bounds)).tolist()
        limits = [f',"min":[{a!r},{b!r},{c!r}],"max":[{x!r},{y!r},{z!r}]' for a, b, c, x, y, z in bounds]
        position = attribute(axes.to_gltf(meshes.positions), limits, runs)
        normal = attribute(axes.to_gltf(meshes.normals), plain, runs)

        def optional(name: str, values: Array, wanted: Array) -> list[str]:
            """The JSON that gives the attribute to each primitive that wants it."""
            sizes, texts = np.array(counts)[wanted], list(plain)
            own_runs = list(zip((np.cumsum(sizes) - sizes).tolist(), sizes.tolist()))
            first = attribute(values if wanted.all() else values[np.repeat(wanted, counts)], plain, own_runs)
            for accessor, primitive in enumerate(np.flatnonzero(wanted).tolist(), first):
                texts[primitive] = f',"{name}":{accessor}'
            return texts

        more = [optional(*each) for each in _optional_attributes(meshes, materials, with_uvs)]
        return [
            f'{{"attributes":{{"POSITION":{position + i},"NORMAL":{normal + i}{rest}}},'
            f'"indices":{indices},"material":{material}}}'
            for i, rest, indices, material in zip(
                range(total), map("".join, zip(plain, *more)), self.indices(meshes, counts), meshes.materials.tolist()
            )
        ]

    def indices(self, meshes: Meshes, vertex_counts: list[int]) -> list[int]:
        """An accessor for each primitive. Equal ones are shared."""
        accessors, starts = self.lists["accessors"], meshes.triangle_starts.tolist()
        narrow = meshes.indices.astype(np.uint16).tobytes() if min(vertex_counts) <= 65535 else b""
        shared: dict[bytes | memoryview, int] = {}
        result: list[int] = []
        parts, wide, offset, view = [], [], 0, len(self.lists["bufferViews"])
        for first, end, vertices in zip(starts, starts[1:], vertex_counts):
            if vertices > 65535:
                wide.append((len(result), meshes.indices[first:end]))
                result.append(0)
                continue
            data = narrow[first * 6 : end * 6] if end - first < 100 else memoryview(narrow)[first * 6 : end * 6]
            if data not in shared:
                shared[data] = len(accessors)
                accessors.append(_index_accessor(view, offset, len(data) // 2, _UINT16))
                parts.append(data)
                offset += len(data)
            result.append(shared[data])
        if parts:
            self.view(narrow if offset == len(narrow) else b"".join(parts), target=_INDICES)
        for primitive, values in wide:
            result[primitive] = len(accessors)
            accessors.append(_index_accessor(self.view(values, target=_INDICES), 0, values.size, _UINT32))
        return result

    def finish(self, name: str) -> Content:
        self.lists["buffers"] = [_json({"byteLength": self.size})]
        self.lists["extensionsUsed"] = [_json(extension) for extension in sorted(self.extensions)]
        lists = "".join(f',"{kind}":[{",".join(items)}]' for kind, items in self.lists.items() if items)
        text = f'{{"asset":{{"version":"2.0","generator":"blocktools"}},"scene":0{lists}}}'.encode()
        text += b" " * (-len(text) % 4)
        total = 28 + len(text) + self.size
        if total >= 2**32:
            raise refusal("too-large", name, "The .glb would pass the format's limit of 4 GB.", "Split the kit.")
        header = struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON")
        return [header, text, struct.pack("<I4s", self.size, b"BIN\0"), *self.parts]


def _optional_attributes(
    meshes: Meshes, materials: list[Material], with_uvs: bool
) -> Iterator[tuple[str, Array, Array]]:
    """The name and values of each, and which primitives have it."""

    def asked(needs: Callable[[Material], object]) -> Array:
        return np.asarray(np.array([bool(needs(material)) for material in materials])[meshes.materials])

    def given(uvs: Array) -> Array:
        return np.asarray(np.bitwise_or.reduceat(uvs.view(np.uint64)[:, 0], meshes.vertex_starts[:-1]) > 0)

    second = asked(lambda material: any(each.uv_set for each in material.all_maps))
    second |= given(meshes.layers[SECOND_UVS]) if SECOND_UVS in meshes.layers else False
    if (first := given(meshes.uvs) | second | asked(lambda material: with_uvs or material.all_maps)).any():
        yield "TEXCOORD_0", axes.v_downwards(meshes.uvs), first
    if second.any():
        yield "TEXCOORD_1", axes.v_downwards(meshes.layers.get(SECOND_UVS, meshes.uvs)), second
    if meshes.colors is not None and (colored := asked(lambda material: material.vertex_colors)).any():
        yield "COLOR_0", np.rint(meshes.colors.clip(0, 1) * 65535).astype(np.uint16), colored
    if (bumpy := asked(lambda material: material.normal_map)).any():
        tangents = tangents_of(meshes, materials)
        yield "TANGENT", np.column_stack([axes.to_gltf(tangents[:, :3]), tangents[:, 3]]), bumpy


def _offset(size: int) -> str:
    return f',"byteOffset":{size}' if size else ""


def _index_accessor(view: int, offset: int, count: int, kind: int) -> str:
    return f'{{"bufferView":{view}{_offset(offset)},"count":{count},"componentType":{kind},"type":"SCALAR"}}'
