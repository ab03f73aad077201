"""Writing a kit or a level as a .glb."""

from collections.abc import Sequence
from json.encoder import encode_basestring

import numpy as np

from ...files.names import safe_name
from ...files.writing import Content
from ...image.textures import encode_together
from ...kit.findings import Finding
from ...mesh import axes
from ...mesh.materials import Material
from ...mesh.welding import Meshes
from ..common.output import Output
from ..common.scene import Marker, Placements, Scene
from ..common.welded_kit import Entry, WeldedKit
from .file import MOST_NARROW, File, compact_json, mesh_json
from .material_writer import material_json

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
    name = f"{safe_name(kit.name)}.glb"
    content = _encode(kit)
    wide = np.flatnonzero(np.diff(kit.meshes.vertex_starts) > MOST_NARROW)
    meshes = set((np.searchsorted(kit.meshes.primitive_starts, wide, "right") - 1).tolist())
    cause = "It needs 32-bit indices, which raylib and Luanti do not read."
    remedy = "For those, split it into parts of up to 65,535 vertices."
    findings = [
        Finding("wide-indices", each.label, cause, remedy, "note") for each in kit.entries if each.mesh in meshes
    ]
    output = Output({name: lambda: content}, findings=findings)
    output.facts["glb_crc32"] = output.checksum(name)
    return output


def level_output(scene: Scene) -> Output:
    content = _encode(*scene.model, scene.markers)
    return Output({f"{scene.stem}.glb": lambda: content})


def _encode(kit: WeldedKit, placements: Placements | None = None, markers: Sequence[Marker] = ()) -> Content:
    """Return a .glb in which mesh i is id i. Without placements, node i shows mesh i at the origin."""
    file = File()
    encode_together(each.texture for material in kit.materials for each in material.all_maps)
    materials = [compact_json(material_json(material, file)) for material in kit.materials]
    primitives = file.primitives(kit.meshes, kit.materials)
    starts = kit.meshes.primitive_starts.tolist()
    stand_in = ""
    if any(entry.mesh is None for entry in kit.entries):
        (stand_in,) = file.primitives(_STAND_IN, [Material("")], with_uvs=True)
    names = [encode_basestring(entry.label) for entry in kit.entries]
    meshes = [
        mesh_json(name, [stand_in] if entry.mesh is None else primitives[starts[entry.mesh] : starts[entry.mesh + 1]])
        for name, entry in zip(names, kit.entries)
    ]
    nodes = [open_node(name, index, entry) for index, (name, entry) in enumerate(zip(names, kit.entries))]
    nodes = [node + "}" for node in nodes] if placements is None else _placed(nodes, placements)
    nodes += _marker_nodes(markers)
    scene = {"nodes": list(range(len(nodes))), "extras": {"kit": kit.name, "unit": kit.unit}}
    file.lists.update(scenes=[compact_json(scene)], nodes=nodes, meshes=meshes, materials=materials)
    return file.finish(kit.name)


def _marker_nodes(markers: Sequence[Marker]) -> list[str]:
    nodes = []
    for marker, pose in zip(markers, axes.gltf_poses([marker.pose for marker in markers])):
        extras = {"marker": marker.name} | marker.properties
        node = {"name": marker.name, "translation": pose["position"], "rotation": pose["rotation"], "extras": extras}
        nodes.append(compact_json(node))
    return nodes


def open_node(quoted_name: str, mesh: int, entry: Entry) -> str:
    """Return a node's JSON without its last brace. Its extras are on it, where Panda3D, three.js and Godot look."""
    node = f'{{"name":{quoted_name},"mesh":{mesh}'
    if entry.mesh is not None and not entry.facts:
        return node
    facts = dict(entry.facts or {})
    extras = facts.pop("properties", {}) | facts | ({"retired": True} if entry.mesh is None else {})
    return f'{node},"extras":{compact_json(extras)}'


def _placed(nodes: list[str], placements: Placements) -> list[str]:
    turned = (placements.rotations != np.eye(3)).any(axis=(1, 2))
    rotations = iter(axes.gltf_quaternions(placements.rotations[turned]).tolist())
    endings = (f',"rotation":{compact_json(next(rotations))}}}' if each else "}" for each in turned.tolist())
    rows = zip(placements.ids.tolist(), axes.to_gltf(placements.positions).tolist(), endings)
    return [f'{nodes[i]},"translation":[{x},{y},{z}]{ending}' for i, (x, y, z), ending in rows]
