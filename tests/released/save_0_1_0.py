"""Saves a project that uses everything 0.1.0 stores. Run it in an empty folder, in the oldest Blender, then the newest:

    blender -b --factory-startup -P save_0_1_0.py -- CHECKOUT_OF_0.1.0

A .blend records where it was saved, so use a folder whose path says nothing of you.
"""

import json
import sys
from pathlib import Path

import bpy

sys.path[:0] = [sys.argv[-1], f"{sys.argv[-1]}/tests", str(Path(__file__).parent)]

from blocktools.blocks.shapes import SHAPES
from stored import stored_values
from support import art, scenes

import blocktools
from blocktools.blender.host import run_command

ops = bpy.ops.blocktools
SETTINGS = """name = "depot"
atlas = "art/atlas.png"
tile = [8, 12]
margin = 1
spacing = 2
unit = 2.0
origin = "corner"
filter = "linear"
color_key = "#ffffff"

[export]
output = "out/depot"
format = ["glb", "x"]
table = ["cpp", "cs", "py", "lua", "ts", "gd", "csv"]
file_names = "full"
unlit = true
fix = true

[blocks]
zinc = { all = "0-0", tag = "ZZ" }
table = { all = "1-1", boxes = [[0, 0, 0.75, 1, 1, 1], [0.375, 0.375, 0, 0.625, 0.625, 0.75]], alpha = "opaque" }
"駅 sign" = { side = "0-1", ends = "0-2", front = { tile = "1-2", rotate = 90, flip = "x" }, alpha = "mask" }
ice = { all = { tile = "2-2", flip = "xy" }, alpha = "blend", tag = "ICE" }
"""
LEVEL = """name = "hall"
cell_chars = [1, 1]
cell_size = [2, 3, 2]
chunk = 2

[legend]
"#" = "ZZ"
s = "ST>"

[properties]
start = [1, 1]

[[layer]]
map = "hall.txt"

[[layer]]
name = "ice"
height = 0.5
offset = [0.25, 0, 0]
solid = false
legend = { i = "ICE" }
map = '''
...
.i.
'''
"""


def run(*arguments):
    assert run_command(arguments) == 0


def save_block_set():
    """With a retired id, and ids that are not in the order of their tags."""
    art.save("art/atlas.png", art.grid(3, 2)[:42, :30])
    shapes = "".join(f'{shape} = {{ all = "{n % 3}-{n // 4}", shape = "{shape}" }}\n' for n, shape in enumerate(SHAPES))
    for more in ('mud = "2-0"\n', shapes):
        Path("depot.toml").write_text(SETTINGS + more, encoding="utf-8")
        run("export", "depot.toml")
    Path("hall.txt").write_text("###\n#.s\n")
    Path("hall.toml").write_text(LEVEL)
    run("level", "depot.toml", "hall.toml")
    for name, color in (("oak_top", 9), ("oak_side", 99), ("stone", 199)):
        art.save(f"art/tiles/{name}.png", art.lettered((color, 0, 0)))


def save_models():
    def model(name, *objects):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        for number, each in enumerate(objects):
            scenes.cube(each, size=0.3 + len(name) / 100, location=(0, 0, number))
        path = Path("pack", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".obj":
            bpy.ops.wm.obj_export(filepath=str(path), export_materials=False)
        else:
            bpy.ops.export_scene.gltf(filepath=str(path))

    def export():
        run("export", "pack", "--split", "--format", "glb", "-o", "out/pack")
        run("export", "pack", "--name", "whole", "--lock", "whole.lock.json", "--format", "glb", "-o", "out/whole")

    Path("whole.lock.json").write_text('{"pieces": []}')
    model("town/well.obj", "well")
    model("town/cart.obj", "cart")
    model("GLB format/door.glb", "door")
    model("OBJ format/door.obj", "door")
    model("castle/wall.obj", "wall")
    model("town/wall.obj", "wall")
    export()
    Path("pack/town/cart.obj").unlink()
    model("castle/chest.glb", "body", "lid")
    export()


def save_blend():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    name = "project-{}.{}".format(*bpy.app.version)
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(f"{name}.blend").resolve()))
    ops.generate(filepath="//depot.toml")
    depot = bpy.context.scene.blocktools_kit.blocktools
    depot.blocks["slab"].object.data.vertices[0].co.z = -0.5
    depot.level = "//hall.toml"
    depot.bake = True
    depot.locked = True
    depot.active_block = 3
    depot.output = "//out/from blend"

    ops.generate(filepath="//art/tiles")
    tiles = bpy.context.scene.blocktools_kit.blocktools
    tiles.origin = "center"
    tiles.blocks["stone"].shape = "stairs"
    tiles.format = {"glb"}
    tiles.output = "//out/tiles"
    tiles.unit = 1
    tiles.filter = "nearest"
    tiles.use_color_key = False

    props = scenes.collection("hand made", kit=True)
    gate = scenes.cube("GateB1", collection=props, material=scenes.principled(Base_Color=(1, 0.5, 0, 1))[0])
    gate["mass"] = 2.5
    gate["drops"] = ["key"]
    scenes.cube("ColliderCB", 0.5, collection=props, parent=gate)
    scenes.cube("knob", 0.25, collection=props, parent=gate, location=(0, -0.25, 0))
    scenes.cube("guide", collection=props, blocktools_skip=True)
    floor = scenes.cube("FloorA1", 1.01, collection=props, blocktools_freeform=True)
    floor.blocktools_grid = bpy.data.texts.new("FloorA1.grid")
    floor.blocktools_grid.from_string("#.\n.i\n")
    curve = scenes.add("Path", bpy.data.curves.new("Path", "CURVE"))
    curve.data.splines.new("POLY").points.add(1)
    curve.data.splines[0].points[1].co = (4, 0, 0, 1)
    settings = props.blocktools
    settings.name = "props"
    settings.output = "//out/props"
    settings.lock = "//art/ids.json"
    settings.level_source = "TEXT"
    settings.level_text = bpy.data.texts.new("road.txt")
    settings.level_text.from_string(":...:...\nA1..B1>.\n")
    settings.level_curve = curve
    settings.level_repeat = False
    settings.level_bend = False
    settings.grid_height = 0.25
    settings.grid_cell = 0.5
    bpy.context.scene.blocktools.unit = 4
    bpy.context.scene.blocktools.table = {"lua"}
    bpy.context.scene.blocktools_kit = props
    ops.build_level()
    ops.export_level()
    run("export")
    bpy.ops.wm.save_mainfile(compress=True)
    Path(f"{name}.blend1").unlink()
    Path(f"{name}.json").write_text(json.dumps(stored_values(), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    for path in Path("out/from blend").iterdir():  # The block set's output stands for these.
        if path.suffix not in (".glb", ".json"):
            path.unlink()


blocktools.register()
if not Path("depot.toml").exists():
    save_block_set()
    save_models()
save_blend()
