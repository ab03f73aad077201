"""Saves a project that uses everything 0.2.0 stores. Run it in an empty folder, in the oldest Blender, then the newest:

    blender -b --factory-startup -P save_0_2_0.py -- CHECKOUT_OF_0.2.0

A .blend records where it was saved, so use a folder whose path says nothing of you.
"""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

sys.path[:0] = [sys.argv[-1], f"{sys.argv[-1]}/tests", str(Path(__file__).parent)]

from stored import stored_values
from support import art, scenes

import blocktools
from blocktools.blender.host import run_command
from blocktools.blender.levels.canvas import canvas_of

ops = bpy.ops.blocktools
BLOCK_SET = """name = "farm"
atlas = "art/atlas.png"

[export]
output = "out/farm"
format = ["glb", "egg", "x", "godot", "luanti", "glb-each"]
table = ["cpp", "cs", "py", "lua", "ts", "gd", "csv"]

[blocks]
grass = { all = "0-0", top = { tile = "0-1", tint = "#7cbd6b" }, side = { tile = "2-2", under = "0-0" }, tag = "GR" }
water = { all = { frames = ["1-0", "1-1"], fps = 4 }, collision = "none", inner_faces = "drop", alpha = "blend", tag = "WA" }
lamp = { all = "2-0", glow = 1.5, collision = "box", properties = { light = 6 }, tag = "LA" }
fence = { all = "2-1", shape = "fence", tag = "FE" }
"""
KIT_FILE = """name = "keep"
models = "pack"
unit = 2
exclude = ["old*"]

[export]
output = "out/keep"
format = ["glb"]

[pieces]
"wall*" = { offset = [0, 0, -0.5], collision = "box" }
wall = { tag = "WA", joins = { straight = "wall_long>", with = ["gate_arch"] } }
gate = { split = true, properties = { locked = true } }
"""
FIELD = """# A pond with a fence.
cell_chars = [1, 1]
chunk = 2

[legend]
g = "grass"
w = "WA"
"," = { any = ["grass", "lamp"] }
f = "FE"
"=" = { piece = "lamp", rotate = [90, 0, 0] }
"@" = { marker = "spawn", properties = { team = 1 } }

[[layer]]
map = '''
gg,,
gwwg
'''

[[layer]]
map = '''
fff=
f@..
'''
"""


def run(*arguments):
    assert run_command(arguments) == 0


def start_afresh():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def save_block_set():
    """Its lock gets `was` from a renamed block, and `heirs` from one that has no tag and goes as another comes."""
    pixels = art.grid(3, 3)
    pixels[40:, 32:, 3] = 0
    art.save("art/atlas.png", pixels)
    for more in (
        'mud = "0-2"\nrock = { all = "1-2", tag = "ST" }\n',
        'clay = "0-2"\nstone = { all = "1-2", tag = "ST" }\n',
    ):
        Path("farm.toml").write_text(BLOCK_SET + more)
        run("export", "farm.toml")
    Path("field.toml").write_text(FIELD)
    run("level", "farm.toml", "field.toml", "--bake")


def save_kit_file():
    Path("pack").mkdir()
    models = {"wall": ["wall"], "wall_long": ["wall"], "gate": ["arch", "door"], "old_well": ["well"]}
    for name, objects in models.items():
        start_afresh()
        for number, each in enumerate(objects):
            scenes.cube(each, size=(0.5 + len(name) / 8) / (number + 1), location=(number / 2, 0, 0))
        bpy.ops.export_scene.gltf(filepath=f"pack/{name}.glb")
    Path("keep.toml").write_text(KIT_FILE)
    Path("yard.txt").write_text(":...:...:...\nWA..WA..WA..\n")
    run("level", "keep.toml", "yard.txt")


def stroke(tag, *cells, turn=0):
    canvas = canvas_of(bpy.context)
    canvas.drawing.put(np.array(cells), tag, turn)
    canvas.show()
    canvas.finish_stroke()


def add_blocks_and_their_levels():
    """A level in a file that is built, and the panel's level, which is drawn and was moved aside by its empty."""
    ops.generate(filepath="//farm.toml")
    farm = bpy.context.scene.blocktools_kit.blocktools
    farm.output = "//out/from blend"
    farm.format = {"glb"}
    farm.table = set()
    farm.level = "//field.toml"
    ops.build_level()
    farm.level = ""
    stroke("GR", *((x, -y, 0) for x in range(-1, 3) for y in range(3)))
    stroke("FE", (0, 0, 1), (1, 0, 1), (1, -1, 1))
    stroke("LA", (-1, -2, 1), turn=1)
    bpy.data.objects["level1: origin"].location.x = 10
    scenes.add("sun", bpy.data.lights.new("sun", "SUN"), collection=bpy.data.collections["level1 level"])
    ops.export_level()
    farm.export_on_save = True


def add_pieces_by_hand():
    """With every setting of a piece, and a baked level that was never built in the scene."""
    kit = scenes.collection("hand made", kit=True)
    post = scenes.cube("PostP1", 0.5, collection=kit)
    post.blocktools.joins = 'straight = "Rail>", cubes = true'
    post.blocktools.collision = "box"
    rail = scenes.cube("RailR1", 0.75, collection=kit, blocktools_freeform=True)
    rail.blocktools.inner_faces = "keep"
    rail.blocktools.properties = "health = 3"
    rail.blocktools_grid = bpy.data.texts.new("RailR1.grid")
    rail.blocktools_grid.from_string("#.\n.i\n")
    scenes.add("hook", parent=rail, collection=kit, location=(0, 0, 0.5))
    settings = kit.blocktools
    settings.name = "rails"
    settings.output = "//out/rails"
    settings.format = {"glb"}
    settings.bake = True
    settings.lock = f"//{Path(bpy.data.filepath).stem}.lock.json"  # Two files cannot share one.
    settings.level_source = "TEXT"
    settings.level_text = bpy.data.texts.new("line.txt")
    settings.level_text.from_string(":...:...:...\nP1..P1..P1..\n")
    ops.export_level(kit="rails")


def save_blend():
    start_afresh()
    name = "project-{}.{}".format(*bpy.app.version)
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(f"{name}.blend").resolve()))
    add_blocks_and_their_levels()
    add_pieces_by_hand()
    bpy.ops.wm.save_mainfile(compress=True)
    Path(f"{name}.blend1").unlink()
    Path(f"{name}.json").write_text(json.dumps(stored_values(), indent=1) + "\n")


blocktools.register()
if not Path("farm.toml").exists():
    save_block_set()
    save_kit_file()
save_blend()
