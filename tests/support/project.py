"""An artist's day from factory settings, in the current folder. This runs inside Blender."""

from pathlib import Path

import bpy

import blocktools
from blocktools.blender.host import run_command

from . import art, scenes, showcase
from .levels import level_file, track

ops = bpy.ops.blocktools


def save_as(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).resolve()))


def generate_and_export():
    ops.generate()
    save_as("草原 1.blend")
    settings = bpy.context.scene.blocktools_kit.blocktools
    settings.format = {"glb", "egg", "x"}
    ops.export()
    for bake, tail in ((False, ""), (True, ""), (True, track([[0, 0, 0], [4, 1, 6], [12, 0, 7]]))):
        name = f"広間 {bake} {len(tail)}.toml"
        settings.level = f"//{level_file('GB..ST..FU>./GL..OS^.ST', 'ST', tail=tail, path=name)}"
        settings.bake = bake
        ops.export_level()


def model_by_hand():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    showcase.build()
    scenes.cube("RowRW").modifiers.new("Array", "ARRAY")
    save_as("手作り.blend")
    bpy.context.scene.blocktools.format = {"glb"}
    ops.export()


def export_models():
    Path("模型 pack/町").mkdir(parents=True)
    writers = {
        "壁.obj": bpy.ops.wm.obj_export,
        "町/門.glb": bpy.ops.export_scene.gltf,
        "箱 1.fbx": bpy.ops.export_scene.fbx,
    }
    for number, (name, write) in enumerate(writers.items()):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        image = art.save(f"模型 pack/石 {number}.png", art.tile(number, 0))
        scenes.cube("body", 0.3 + number, scenes.principled(image=image)[0])
        write(filepath=str(Path("模型 pack", name).resolve()))
    assert run_command(["export", "模型 pack", "--format", "glb,egg,x"]) == 0


def build():
    bpy.ops.wm.read_factory_settings()
    blocktools.register()
    generate_and_export()
    model_by_hand()
    export_models()
    print("The project is built", flush=True)
