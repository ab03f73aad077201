"""Panda3D's .egg, declared Z-up, so that it keeps Blender's axes."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, moves, ranks
from ...files.writing import Content
from ...mesh.materials import UNMOVED, Material
from ...mesh.quads import Polygons, triangles_and_quads
from ...mesh.tangents import tangents_of
from ...mesh.welding import Meshes, weld
from ..common.numbers import Rows, decimals
from ..common.scene import PlacedMeshes, PlacedProp, Placements, Scene
from ..common.side_textures import Textured, display_color, display_colors
from ..common.welded_kit import Entry, WeldedKit
from .model_files import SIGNATURE, TextFormat

_HEADER = SIGNATURE + b"\n<CoordinateSystem> { Z-up }\n"
# A prefix for each map's name, and how Panda3D applies it. Adding the glow works with and without a shader.
_STAGES = {"color_map": ("t", ""), "normal_map": ("n", "normal"), "emission_map": ("e", "add")}
# A quote cannot be written, and find() misses a name with the rest.
_UNSAFE = re.compile(r'["/;\[\]\x00-\x1f]|^[-+=@]')


class _Look(NamedTuple):
    """A material as the text of an egg."""

    definitions: bytes  # Of its materials and textures, for every frame.
    attributes: list[bytes]  # What a polygon says to use them, for each frame.
    fps: bytes
    has_vertex_colors: bool


class _PolygonRows:
    """A line of vertex numbers for each polygon of a primitive. Quads halve the polygons of joined faces."""

    def __init__(self, meshes: Meshes, with_quads: bool) -> None:
        kinds = triangles_and_quads(meshes) if with_quads else [Polygons(meshes.indices, meshes.triangle_starts)]
        self.rows = [Rows(" ".join(["%d"] * each.shape[1]) + "\n", starts, *each.T) for each, starts in kinds]

    def __getitem__(self, primitive: int) -> bytes:
        return b"".join(rows[primitive] for rows in self.rows)


class _Encoder:
    def __init__(self, textured: Textured) -> None:
        kit = textured.kit
        meshes = kit.meshes
        self.entries = kit.entries
        self.by_tag = {entry.tag: entry for entry in kit.entries}
        self.starts = meshes.primitive_starts.tolist()
        self.material_of = meshes.materials.tolist()
        self.looks = [_look(index, material, textured) for index, material in enumerate(kit.materials)]
        self.vertices, self.colored_vertices = _vertex_rows(kit)
        self.polygons = _PolygonRows(meshes, with_quads=textured.is_baked)

    def piece(self, entry: Entry) -> Content:
        return [_HEADER, *self._materials([entry]), *self._group(entry)]

    def level(self, scene: Scene) -> Content:
        """Return all placed pieces as one file."""
        placements = scene.model.placements
        ids = placements.ids.tolist()
        instances = _instances(placements)
        parts = [_HEADER, *self._materials([self.entries[i] for i in ids])]
        furniture = scene.furniture
        first_actor = len(ids) - len(furniture.actors)
        drawn = _Prototypes(lambda index: (self.entries[index].label, self._group(self.entries[index])))
        solids = _Prototypes(partial(_solid_group, scene.pieces))
        for number, index in enumerate(ids[:first_actor]):
            parts += [instances[number], *drawn.shown(index), b"}\n"]
        for number, actor in enumerate(furniture.actors, first_actor):
            entry = self.entries[ids[number]]
            facts = {"tag": actor.tag} | ({"scene": actor.scene} if actor.scene else {}) | actor.with_those_of(entry)
            parts += [*_node(actor.name, actor.pose, facts), b"<Instance> {\n", *drawn.shown(ids[number]), b"}\n"]
            if _collides(actor, scene.pieces) and not entry.fact("collider"):
                parts += [b"<Instance> {\n", *solids.shown(scene.pieces.ids[actor.tag]), b"}\n"]
            parts.append(b"}\n")
        for prop in furniture.props if scene.is_baked else ():
            if _collides(prop, scene.pieces):
                parts += [
                    b"<Instance> { %b\n" % _transform(prop.pose),
                    *solids.shown(scene.pieces.ids[prop.tag]),
                    b"}\n",
                ]
        for marker in furniture.markers:
            parts += [*_node(marker.node_name, marker.pose, marker.facts), b"}\n"]
        for light in furniture.lights:
            facts = {"light": "point", "color": light.color, "range": light.range}
            parts += [*_node(light.name, moves(light.position), facts), b"}\n"]
        if scene.is_baked and (solid := scene.solid()):
            parts += _collision(solid)
        return parts

    def _primitives(self, entry: Entry) -> range:
        assert entry.mesh is not None
        return range(self.starts[entry.mesh], self.starts[entry.mesh + 1])

    def _materials(self, entries: list[Entry]) -> list[bytes]:
        meshes = {entry.mesh: entry for entry in entries if not entry.fact("collider_of")}.values()
        used = {self.material_of[primitive] for entry in meshes for primitive in self._primitives(entry)}
        return [self.looks[material].definitions for material in sorted(used)]

    def _group(self, entry: Entry) -> list[bytes]:
        is_collider = bool(entry.fact("collider_of"))
        parts = [b"<Group> %b {\n" % _quoted(entry.label)]
        parts.append(b"<Collide> { Polyset descend }\n" if is_collider else b"<Model> { 1 }\n")
        parts += _tags(entry.fact("properties") or {})
        for primitive in self._primitives(entry):
            parts += self._primitive(primitive, is_collider)
        if collider := entry.fact("collider"):
            parts += self._group(self.by_tag[collider])
        return [*parts, b"}\n"]

    def _primitive(self, primitive: int, is_collider: bool) -> list[bytes]:
        """Return its vertices and polygons. Those of an animated tile are there once for each frame."""
        look = self.looks[self.material_of[primitive]]
        vertices = self.colored_vertices if look.has_vertex_colors else self.vertices
        parts = [b'<VertexPool> "%d" {\n' % primitive, vertices[primitive], b"}\n"]
        attributes = [b""] if is_collider else look.attributes
        frames = [_polygons(self.polygons[primitive], b"%d" % primitive, each) for each in attributes]
        if len(frames) == 1:
            return parts + frames[0]
        parts.append(b"<Group> playing { <Switch> { 1 } <Scalar> fps { %b }\n" % look.fps)
        parts += [b"<Group> {\n%b}\n" % b"".join(frame) for frame in frames]
        return [*parts, b"}\n"]


class _Prototypes:
    """Groups that several instances show. One shows where it is defined, so the first instance holds it."""

    def __init__(self, define: Callable[[int], tuple[str, list[bytes]]]) -> None:
        self.define = define
        self.references: dict[int, list[bytes]] = {}

    def shown(self, index: int) -> list[bytes]:
        if index in self.references:
            return self.references[index]
        name, group = self.define(index)
        self.references[index] = [b"<Ref> { %b } " % _quoted(name)]
        return group


def _node(name: str, pose: Array, tags: dict[str, Any]) -> list[bytes]:
    """Return the opening of a group that keeps its place when the model is loaded, for the game to find and move."""
    return [b"<Group> %b { <DCS> { 1 } %b\n" % (_quoted(name), _transform(pose)), *_tags(tags)]


def _transform(pose: Array) -> bytes:
    return b"<Transform> { <Matrix4> { %b } }" % decimals(pose.T.ravel()).encode()


def _collides(prop: PlacedProp, kit: WeldedKit) -> bool:
    return prop.is_solid and bool(kit.solids.forms[kit.ids[prop.tag]] >= 0)


def _solid_group(kit: WeldedKit, index: int) -> tuple[str, list[bytes]]:
    name = f"solid_{kit.entries[index].tag}"
    group = next(_collision_groups(weld(kit.solids.triangles(np.array([index]))), [f"{name}_polygons"]))
    # A reference to a group that itself collides would be empty.
    return name, [b"<Group> %b { <Model> { 1 }\n" % name.encode(), *group, b"} "]


def _look(number: int, material: Material, textured: Textured) -> _Look:
    frames = _frames(number, material)
    return _Look(
        definitions=b"".join(_definitions(name, offset, material, textured) for name, offset in frames),
        attributes=[_attributes(name, material) for name, _ in frames],
        fps=decimals((material.animation.fps if material.animation else 0,)).encode(),
        has_vertex_colors=material.vertex_colors,
    )


def _vertex_rows(kit: WeldedKit) -> tuple[Rows, Rows]:
    """Return each primitive's vertices without colours, and with them."""
    meshes = kit.meshes
    starts = meshes.vertex_starts
    template = "<Vertex> %d { %f %f %f <Normal> { %f %f %f } <UV> { %f %f"
    columns = [ranks(starts), *meshes.positions.T, *meshes.normals.T, *meshes.uvs.T]
    if any(material.normal_map for material in kit.materials):
        tangents = tangents_of(meshes, kit.materials)
        binormals = np.cross(meshes.normals, tangents[:, :3]) * tangents[:, 3:]
        template += " <Tangent> { %f %f %f } <Binormal> { %f %f %f }"
        columns += [*tangents[:, :3].T, *binormals.T]
    plain = Rows(template + " } }\n", starts, *columns)
    colors = display_colors(kit)
    if colors is None:
        return plain, plain
    return plain, Rows(template + " } <RGBA> { %f %f %f %f } }\n", starts, *columns, *colors.T)


def _instances(placements: Placements) -> Rows:
    template = "<Instance> { <Transform> { <Matrix4> { " + "%f " * 16 + "} }\n"
    return Rows(template, np.arange(len(placements.ids) + 1), *placements.matrices.transpose(2, 1, 0).reshape(16, -1))


def _polygons(lines: bytes, pool: bytes, attributes: bytes) -> list[bytes]:
    opening = b"<Polygon> { %b<VertexRef> { " % attributes
    closing = b' <Ref> { "%b" } } }\n' % pool
    return [opening, lines[:-1].replace(b"\n", closing + opening), closing]


def _collision(solid: PlacedMeshes) -> list[bytes]:
    """Return a collision group for each chunk, each of which is one primitive."""
    instances = _instances(solid.placements)
    groups = _collision_groups(solid.kit.meshes, [f"solid_{chunk.label}" for chunk in solid.kit.entries])
    return [part for index, group in enumerate(groups) for part in (instances[index], *group, b"}\n")]


def _collision_groups(meshes: Meshes, names: list[str]) -> Iterator[list[bytes]]:
    starts = meshes.vertex_starts
    vertices = Rows("<Vertex> %d { %f %f %f }\n", starts, ranks(starts), *meshes.positions.T)
    polygons = _PolygonRows(meshes, with_quads=True)
    for index, name in enumerate(each.encode() for each in names):
        opening = b'<Group> %b { <Collide> { Polyset descend }\n<VertexPool> "%b" {\n' % (name, name)
        yield [opening, vertices[index], b"}\n", *_polygons(polygons[index], name, b""), b"} "]


def _frames(number: int, material: Material) -> list[tuple[str, tuple[float, float]]]:
    """Return the name of the material in each frame, and what that frame adds to the UVs."""
    offsets = material.animation.offsets if material.animation else ((0.0, 0.0),)
    return [(f"{number}_{frame}" if frame else str(number), offset) for frame, offset in enumerate(offsets)]


def _tags(properties: dict[str, Any]) -> list[bytes]:
    return [b"<Tag> %b { %b }\n" % (_quoted(key), _tag_value(value)) for key, value in properties.items()]


def _quoted(name: str) -> bytes:
    return b'"%b"' % _UNSAFE.sub("_", name).encode()


def _tag_value(value: Any) -> bytes:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return b'"%b"' % text.replace('"', "'").replace("\0", "").encode()


def _definitions(number: str, offset: tuple[float, float], material: Material, textured: Textured) -> bytes:
    fields = "".join(f" <Scalar> {key} {{ {decimals((value,))} }}" for key, value in _lighting(material).items())
    text = f'<Material> "m{number}" {{{fields} }}\n'
    for slot, source in material.maps.items():
        (prefix, stage) = _STAGES[slot]
        (across, up) = source.wrap
        magnified = "nearest" if source.nearest else "linear"
        scalars = {"magfilter": magnified, "minfilter": f"{magnified}_mipmap_linear"}
        scalars |= {"wrap": across} if across == up else {"wrapu": across, "wrapv": up}
        scalars |= {"envtype": stage, "format": "rgb"} if stage else {"alpha": _alpha(material)}
        text += f'<Texture> "{prefix}{number}" {{\n  "{textured.file_names[source]}"\n'
        text += "".join(f"  <Scalar> {key} {{ {value} }}\n" for key, value in scalars.items())
        if source.transform != UNMOVED or any(offset):
            matrix = source.matrix + np.outer((*offset, 0), (0, 0, 1))
            text += f"  <Transform> {{ <Matrix3> {{ {decimals(matrix.T.ravel())} }} }}\n"
        text += "}\n"
    return text.encode()


def _lighting(material: Material) -> dict[str, float]:
    """Return a material's scalars. A lit one has no diffuse colour, so that it takes the polygon's or the vertices'."""
    scalars = {"shininess": 128 * (1 - material.roughness) ** 2}
    glow = material.emission
    # An egg cannot turn lights off, so an unlit material reflects nothing and glows. Vertex colours cannot glow.
    if material.unlit and not material.vertex_colors:
        scalars = dict.fromkeys(("diffr", "diffg", "diffb", "ambr", "ambg", "ambb"), 0.0) | {"diffa": material.color[3]}
        glow = material.color
    return scalars | dict(zip(("emitr", "emitg", "emitb"), display_color(glow) if any(glow) else ()))


def _alpha(material: Material) -> str:
    """Return the alpha mode. `dual` draws a texture's solid pixels without sorting, and blends only the rest."""
    blend = "dual" if material.color[3] == 1 and material.color_map and not material.vertex_colors else "blend"
    return {"opaque": "off", "mask": "binary"}.get(material.alpha, blend)


def _attributes(number: str, material: Material) -> bytes:
    text = f'<MRef> {{ "m{number}" }} '
    text += "".join(f'<TRef> {{ "{_STAGES[slot][0]}{number}" }} ' for slot in material.maps)
    if not material.color_map and (material.alpha != "opaque" or material.vertex_colors):
        text += f"<Scalar> alpha {{ {_alpha(material)} }} "
    if min(material.color) < 1 and not material.vertex_colors:
        text += f"<RGBA> {{ {decimals(display_color(material.color))} }} "
    if material.double_sided:
        text += "<BFace> { 1 } "
    return text.encode()


FORMAT = TextFormat(".egg", _Encoder, has_instances=True, ascii_images=False, slots=tuple(_STAGES))
kit_output = FORMAT.kit_output
level_output = FORMAT.level_output
