"""Models the dungeon's pieces, and saves each as a .glb, the way that a bought pack comes.

blender -b --factory-startup -P examples/dungeon/model.py
"""

from collections.abc import Iterator
from math import pi
from pathlib import Path
from typing import Any

import bmesh
import bpy
from mathutils import Matrix, Vector

COLORS = {
    "stone": (0.32, 0.3, 0.3),
    "dark": (0.12, 0.11, 0.13),
    "flag": (0.22, 0.2, 0.17),
    "wood": (0.25, 0.1, 0.03),
    "flame": (1.0, 0.45, 0.05),
}
# A part is a material and a box's two corners. A cell is 4 wide, and the front is at -Y.
PILLAR = [("stone", (-0.6, -0.6, 0), (0.6, 0.6, 3.7)), ("dark", (-0.7, -0.7, 3.7), (0.7, 0.7, 4))]
ARM = [("stone", (-0.4, -2, 0), (0.4, -0.6, 3.4)), ("dark", (-0.5, -2, 3.4), (0.5, -0.6, 3.6))]
FLAGSTONE = [("flag", (0.05, 0.05, -0.05), (1.95, 1.95, 0))]
WALL = [("stone", (-0.4, -2, 0), (0.4, 2, 3.4)), ("dark", (-0.5, -2, 3.4), (0.5, 2, 3.6))]


def turned(parts: list[Any], *quarters: int) -> Iterator[Any]:
    for quarter in quarters:
        turn = Matrix.Rotation(quarter * pi / 2, 3, "Z")
        for material, *corners in parts:
            pairs = list(zip(*(turn @ Vector(corner) for corner in corners)))
            yield material, [round(min(pair), 4) for pair in pairs], [round(max(pair), 4) for pair in pairs]


PIECES = {
    "floor": [("dark", (-2, -2, -0.3), (2, 2, -0.05)), *turned(FLAGSTONE, 0, 1, 2, 3)],
    "wall": PILLAR,
    "wall_end": [*PILLAR, *ARM],
    "wall_straight": WALL,
    "wall_corner": [*PILLAR, *turned(ARM, 0, 1)],
    "wall_tee": [*PILLAR, *turned(ARM, 0, 1, 3)],
    "wall_cross": [*PILLAR, *turned(ARM, 0, 1, 2, 3)],
    "doorway": [
        *turned([("stone", (-2, -0.4, 0), (-0.9, 0.4, 2.6))], 0, 2),
        ("stone", (-2, -0.4, 2.6), (2, 0.4, 3.4)),
        ("dark", (-2, -0.5, 3.4), (2, 0.5, 3.6)),
    ],
    "stairs": [("stone", (-2, step / 2 - 2, 0), (2, step / 2 - 1.5, (step + 1) / 4)) for step in range(8)],
    "dais": [("stone", (-2, -2, 0), (2, 2, 2))],
    "torch": [("wood", (-0.07, -0.6, 1.7), (0.07, -0.4, 2.4)), ("flame", (-0.14, -0.68, 2.4), (0.14, -0.41, 2.8))],
    "chest": [
        ("wood", (-0.8, -0.5, 0), (0.8, 0.5, 0.7)),
        ("wood", (-0.8, -0.5, 0.78), (0.8, 0.5, 1)),
        ("dark", (-0.84, -0.54, 0.7), (0.84, 0.54, 0.78)),
        ("flame", (-0.1, -0.58, 0.55), (0.1, -0.54, 0.8)),
    ],
}  # fmt: skip
# It is an object of its own in the doorway's file, with its origin at its hinge.
DOOR = [("wood", (0, -0.08, 0), (1.8, 0.08, 2.6)), ("dark", (1.45, -0.16, 1.2), (1.6, 0.16, 1.35))]
HINGE = (-0.9, 0, 0)


def material(name: str) -> Any:
    made: Any = bpy.data.materials.new(name)
    made.use_nodes = True
    made.use_backface_culling = True
    inputs = made.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = (*COLORS[name], 1)
    inputs["Roughness"].default_value = 0.9
    inputs["Emission Strength"].default_value = float(name == "flame")
    return made


def add_object(name: str, parts: list[Any]) -> Any:
    mesh = bpy.data.meshes.new(name)
    shape = bmesh.new()
    used = list(dict.fromkeys(part[0] for part in parts))
    for kind, low, high in parts:
        place = Matrix.LocRotScale((Vector(low) + Vector(high)) / 2, None, Vector(high) - Vector(low))
        for point in bmesh.ops.create_cube(shape, size=1, matrix=place)["verts"]:
            for face in point.link_faces:
                face.material_index = used.index(kind)
    for kind in used:
        mesh.materials.append(materials[kind])
    shape.to_mesh(mesh)
    obj = bpy.data.objects.new(name, mesh)
    bpy.data.scenes[0].collection.objects.link(obj)
    return obj


bpy.ops.wm.read_factory_settings(use_empty=True)
materials = {name: material(name) for name in COLORS}
for name, parts in PIECES.items():
    add_object(name, parts)
    if name == "doorway":
        add_object("door", DOOR).location = HINGE
    bpy.ops.export_scene.gltf(filepath=str(Path(__file__).resolve().with_name("models") / f"{name}.glb"))
    bpy.data.batch_remove(bpy.data.objects[:])
