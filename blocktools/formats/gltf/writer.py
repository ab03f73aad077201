"""Writing a kit or a level as a .glb."""

from collections.abc import Sequence
from functools import cache
from json.encoder import encode_basestring

import numpy as np

from ...files.names import safe_name
from ...files.writing import Content
from ...image.images import to_linear
from ...image.textures import encode_together
from ...kit.findings import Finding
from ...mesh import axes
from ...mesh.materials import Material
from ...mesh.welding import Meshes
from ..common.output import Output
from ..common.scene import Light, Marker, PlacedProp, Placements, Scene
from ..common.welded_kit import Entry, WeldedKit
from .file import INSTANCING, MOST_NARROW, File, compact_json, mesh_json
from .material_writer import material_json

_LIGHTS = "KHR_lights_punctual"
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
    content = _encode(scene.model.kit, scene)
    return Output({f"{scene.stem}.glb": lambda: content})


def _encode(kit: WeldedKit, level: Scene | None = None) -> Content:
    """Return a .glb in which mesh i is id i. Without a level, node i shows mesh i at the origin."""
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
    more = ""
    if level:
        placements, furniture = level.model.placements, level.furniture
        instanced = []
        if level.has_gpu_instances and (count := len(placements.ids) - len(furniture.actors)):
            instanced = _instanced(nodes, placements.take(slice(count)), file)
            placements = placements.take(slice(count, None))
            more = f',"extensionsRequired":["{INSTANCING}"]'
        nodes = instanced + _placed(_openings(nodes, placements.ids.tolist(), furniture.actors, kit), placements)
        nodes += _marker_nodes(furniture.markers)
        more += _add_lights(furniture.lights, nodes, file)
    else:
        nodes = [node + "}" for node in nodes]
    scene = {"nodes": list(range(len(nodes))), "extras": {"kit": kit.name, "unit": kit.unit}}
    file.lists.update(scenes=[compact_json(scene)], nodes=nodes, meshes=meshes, materials=materials)
    return file.finish(kit.name, more)


def _marker_nodes(markers: Sequence[Marker]) -> list[str]:
    nodes = []
    for marker, pose in zip(markers, axes.gltf_poses([marker.pose for marker in markers])):
        node = {"name": marker.node_name, "translation": pose["position"], "rotation": pose["rotation"]}
        nodes.append(compact_json(node | {"extras": marker.facts}))
    return nodes


def _add_lights(lights: Sequence[Light], nodes: list[str], file: File) -> str:
    """Add a node for each, and return the member of the file that describes them."""
    kinds: dict[tuple[str, float], int] = {}
    described = []
    for light in lights:
        if (light.color, light.range) not in kinds:
            kinds[light.color, light.range] = len(kinds)
            look = {"color": to_linear(light.srgb).round(6).tolist(), "intensity": round(np.pi * light.white_at**2, 6)}
            described.append({"type": "point", **look, "range": light.range})
        node = {"name": light.name, "translation": axes.to_gltf(light.position).round(6).tolist()}
        nodes.append(compact_json(node | {"extensions": {_LIGHTS: {"light": kinds[light.color, light.range]}}}))
    if not lights:
        return ""
    file.extensions.add(_LIGHTS)
    return f',"extensions":{compact_json({_LIGHTS: {"lights": described}})}'


def _openings(nodes: list[str], ids: list[int], actors: Sequence[PlacedProp], kit: WeldedKit) -> list[str]:
    """Return the open node of each placement. The last ones act, and have names and properties of their own."""
    openings = [nodes[index] for index in ids]
    for number, actor in enumerate(actors, len(ids) - len(actors)):
        entry = kit.entries[ids[number]]
        facts = {key: each for key, each in (entry.facts or {}).items() if key != "properties"} | {"tag": actor.tag}
        facts |= ({"scene": actor.scene} if actor.scene else {}) | actor.with_those_of(entry)
        openings[number] = (
            f'{{"name":{encode_basestring(actor.name)},"mesh":{ids[number]},"extras":{compact_json(facts)}'
        )
    return openings


def open_node(quoted_name: str, mesh: int, entry: Entry) -> str:
    """Return a node's JSON without its last brace. Its extras are on it, where Panda3D, three.js and Godot look."""
    node = f'{{"name":{quoted_name},"mesh":{mesh}'
    if entry.mesh is not None and not entry.facts:
        return node
    facts = dict(entry.facts or {})
    extras = facts.pop("properties", {}) | facts | ({"retired": True} if entry.mesh is None else {})
    return f'{node},"extras":{compact_json(extras)}'


def _instanced(nodes: list[str], placements: Placements, file: File) -> list[str]:
    """Return one node for each id that is placed, with all its places."""
    file.extensions.add(INSTANCING)
    result = []
    by_id = np.argsort(placements.ids, kind="stable")
    for chosen in np.split(by_id, np.flatnonzero(np.diff(placements.ids[by_id])) + 1):
        own = placements.take(chosen)
        values = {"TRANSLATION": axes.to_gltf(own.positions), "ROTATION": axes.gltf_quaternions(own.rotations)}
        if own.scales is not None:
            values["SCALE"] = own.scales[:, [0, 2, 1]]
        attributes = {name: file.accessor(each.astype(np.float32)) for name, each in values.items()}
        result.append(f'{nodes[own.ids[0]]},"extensions":{compact_json({INSTANCING: {"attributes": attributes}})}}}')
    return result


def _placed(nodes: list[str], placements: Placements) -> list[str]:
    ending_of = cache(_rotation_ending)  # Most levels have few different turns.
    turned = (placements.rotations != np.eye(3)).any(axis=(1, 2))
    rotations = iter(axes.gltf_quaternions(placements.rotations[turned]).tolist())
    endings = [ending_of(*next(rotations)) if each else "}" for each in turned.tolist()]
    if placements.scales is not None:
        scales = placements.scales[:, [0, 2, 1]].round(6)
        for number in np.flatnonzero((scales != 1).any(axis=1)).tolist():
            endings[number] = f',"scale":{compact_json(scales[number].tolist())}{endings[number]}'
    rows = zip(nodes, axes.to_gltf(placements.positions).tolist(), endings)
    return [f'{node},"translation":[{x},{y},{z}]{ending}' for node, (x, y, z), ending in rows]


def _rotation_ending(*quaternion: float) -> str:
    return f',"rotation":{compact_json([part + 0 for part in quaternion])}}}'
