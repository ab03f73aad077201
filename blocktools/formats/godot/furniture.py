"""A level's props, markers and lights as nodes."""

from functools import cache, lru_cache

import numpy as np

from ...base.arrays import Array, moves
from ...mesh import axes
from ..common.scene import Light, Marker, PlacedProp, Scene
from .library import Shape, shapes_of
from .meshes import MeshWriter, concave_shapes
from .text import Code, Document, call, transform
from .tree import Tree, metadata

_UNMOVED = np.eye(4)


def add_furniture(scene: Scene, document: Document, tree: Tree) -> None:
    furniture = scene.furniture
    writer = _Writer(scene, document, tree)
    for marker in furniture.markers:
        writer.add_marker(marker)
    if furniture.pieces:
        writer.add_pieces()
    for light in furniture.lights:
        writer.add_light(light)


class _Writer:
    def __init__(self, scene: Scene, document: Document, tree: Tree) -> None:
        self.scene = scene
        self.document = document
        self.tree = tree
        self.owners: dict[str, tuple[str, Array]] = {}  # By name: the path of each that acts, and its node's pose.
        self.replaced: set[str] = set()  # The names of those that a scene stands for, with their parts.

    def add_marker(self, marker: Marker) -> None:
        values = {"transform": _transform(marker.pose), **metadata(marker.properties), "metadata/marker": marker.name}
        kind = self.document.external("PackedScene", marker.scene) if marker.scene else "Marker3D"
        self.tree.add(marker.node_name, kind, values, self.tree.group(marker.layer))

    def add_light(self, light: Light) -> None:
        parent, pose = self._within(light.owner, light.layer, "Lights", moves(light.position))
        values = {
            "transform": _transform(pose),
            "light_color": call("Color", (*light.srgb.tolist(), 1)),
            "light_energy": round(light.white_at, 6),
            "omni_range": float(light.range),
        }
        self.tree.add(light.name, "OmniLight3D", values, parent)

    def add_pieces(self) -> None:
        """Each is a body that is not scaled, since physics would not follow that. Its mesh and its shapes are."""
        kit = self.scene.pieces
        furniture = self.scene.furniture
        drawn, placements = self.scene.props()
        meshes = MeshWriter(self.document, drawn, "level", "godot", stem=self.scene.name)
        mesh_of = cache(lambda index: meshes.mesh(drawn.entries[index]))
        shapes = shapes_of(self.document, kit, {kit.ids[each.tag] for each in furniture.pieces if not each.scene})
        poses = np.array([each.pose for each in furniture.pieces])
        turns, scales = axes.without_scale(poses)
        rows = zip(furniture.pieces, moves(poses[:, :3, 3], turns), scales.round(6).tolist())
        for number, (prop, pose, scale) in enumerate(rows):
            if prop.owner in self.replaced or prop.scene:
                self._add_scene(prop)
                continue
            index = kit.ids[prop.tag]
            own_shapes = shapes.get(index, []) if prop.is_solid else []
            acts = number >= len(furniture.props)
            path = self._add_node(prop, "StaticBody3D" if own_shapes else "Node3D", pose, acts)
            mesh = mesh_of(placements.ids[number])
            self.tree.add("Mesh", "MeshInstance3D", {"transform": _scaled(tuple(scale)), "mesh": mesh}, path)
            if own_shapes and len(set(scale)) > 1:
                own_shapes, scale = self._stretched(index, scale), [1, 1, 1]
            for shape in own_shapes:
                values = {"transform": _scaled(tuple(scale), shape.middle), "shape": shape.resource}
                self.tree.add("Shape", "CollisionShape3D", values, path)

    def _add_scene(self, prop: PlacedProp) -> None:
        if prop.owner not in self.replaced:
            self._add_node(prop, self.document.external("PackedScene", prop.scene), prop.pose, acts=True)
        self.replaced.add(prop.name)

    def _add_node(self, prop: PlacedProp, kind: str, pose: Array, acts: bool) -> str:
        parent, own_pose = self._within(prop.owner, prop.layer, "" if acts else "Props", pose)
        kit = self.scene.pieces
        properties = prop.with_those_of(kit.entries[kit.ids[prop.tag]]) or None
        values = {"transform": _transform(own_pose), "metadata/tag": prop.tag, **metadata(properties)}
        path = self.tree.add(prop.name, kind, values, parent)
        if acts:
            self.owners[prop.name] = path, pose
        return path

    def _within(self, owner: str, layer: str, group: str, pose: Array) -> tuple[str, Array]:
        """Return the path of a node's parent, and its pose as seen from there."""
        if owner in self.owners:
            path, above = self.owners[owner]
            return path, np.linalg.inv(above) @ pose
        return self.tree.group(group, self.tree.group(layer)), pose

    def _stretched(self, index: int, scale: list[float]) -> list[Shape]:
        triangles = self.scene.pieces.solids.triangles(np.array([index])).transformed(np.diag([*scale, 1])[None])
        return [Shape(concave_shapes(self.document, triangles)[0], (0, 0, 0))]


def _transform(pose: Array) -> Code:
    return transform(axes.matrices_to_gltf(pose))


@lru_cache(maxsize=1024)
def _scaled(scale: tuple[float, ...], middle: tuple[float, ...] = (0, 0, 0)) -> Code | None:
    pose = np.diag([*scale, 1]) @ moves(middle)
    return None if (pose == _UNMOVED).all() else _transform(pose)
