"""Builds the subway kit: `blender -b -P examples/subway/build.py [-- FILE.blend]`."""

import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
sys.path.insert(0, str(Path(__file__).resolve().parent))

import art
import station
import vehicles
from shape import Shape

from blocktools.blender.data import options, properties
from blocktools.blender.images.reading import NAMES, SIZE, TILES
from blocktools.blocks.block_set import Style
from blocktools.image.png import encode_png

PIXELS, PLACES = art.atlas()


def atlas_material() -> Any:
    image: Any = bpy.data.images.new("subway", 1, 1, alpha=True)
    png = encode_png(PIXELS)
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    # An image that lists its tiles is packed on export with their edges extruded, so that none bleeds into the next.
    image[TILES] = [number for place in PLACES.values() for number in place]
    image[NAMES] = "\n".join(PLACES)
    image[SIZE] = PIXELS.shape[1::-1]
    material: Any = bpy.data.materials.new("subway")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.use_backface_culling = True
    tree = material.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Roughness"].default_value = 0.8
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    texture.interpolation = "Closest"
    texture.location = (-300, 300)
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    tree.links.new(texture.outputs["Alpha"], shader.inputs["Alpha"])
    return material


def add(kit: Any, name: str, shape: Shape, material: Any) -> Any:
    points: list[list[float]] = []
    faces = []
    uvs = []
    for corners, tile in shape.faces:
        left, top, width, height = PLACES[tile]
        faces.append(range(len(points), len(points) + len(corners)))
        points += corners.round(6).tolist()
        right, bottom = left + width, top + height
        uvs += [(left, bottom), (right, bottom), (right, top), (left, top)][: len(corners)]
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    mesh.uv_layers.new().uv.foreach_set("vector", (np.divide(uvs, PIXELS.shape[1::-1]) * (1, -1) + (0, 1)).ravel())
    mesh.materials.append(material)
    obj = bpy.data.objects.new(name, mesh)
    kit.objects.link(obj)
    return obj


def give_grid(obj: Any, shape: Shape, floor: float) -> None:
    obj.blocktools_grid = bpy.data.texts.new(f"{obj.name}.grid")
    obj.blocktools_grid.from_string(shape.grid())
    obj["floor"] = floor


def build(path: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    properties.register_alone()
    kit = bpy.data.collections.new("subway")
    bpy.data.scenes[0].collection.children.link(kit)
    settings = properties.settings_of(kit)
    settings.is_kit = True
    options.save(settings, Style, {"unit": 4})
    material = atlas_material()

    cells = [(f"Station{tag}", shape, station.FLOOR) for tag, shape in station.stations().items()]
    cells += [(f"Rail{tag}", shape, 0.0) for tag, shape in station.rails().items()]
    cells.append(("TunnelSW", station.tunnel(), 0.0))
    for number, (name, shape, floor) in enumerate(cells):
        obj = add(kit, name, shape, material)
        obj.location = 6 * (number % 9), -7 * (number // 9), 0
        give_grid(obj, shape, floor)
    others = {
        "EscalatorES": station.escalator,
        "DroneDR": vehicles.drone,
        "ArrowAR": vehicles.arrow,
        "CameraCAM": vehicles.camera,
    }
    for number, (name, make) in enumerate(others.items()):
        add(kit, name, make(), material).location = 42 + 2.5 * number, -14, 0
    for number, shape in enumerate(vehicles.cars(), 1):
        car = add(kit, f"TrainTR{number}", shape, material)
        car.location = -6, 12 * number - 26, 0
        give_grid(car, shape, station.FLOOR)
        collider = add(kit, f"ColliderCL{number}", vehicles.car_collider(), material)
        collider.parent = car
        collider.display_type = "WIRE"
        collider.hide_render = True
    bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()))


if __name__ == "__main__":
    arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    build(Path(arguments[0]) if arguments else Path(__file__).with_name("subway.blend"))
