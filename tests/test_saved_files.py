"""Files as people save them, in every Blender and outside it."""

import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import art, programs
from support.gltf import Glb, exported, files_in

from blocktools.cli.host import Host

pytestmark = pytest.mark.usefixtures("folder")


def deep_png(path, values):
    """Pillow writes no 16-bit colour."""
    header = struct.pack(">IIBBBBB", values.shape[1], values.shape[0], 16, 6, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in values))
    chunks = (b"IHDR" + header, b"IDAT" + rows, b"IEND")
    body = b"".join(struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + body)


def test_atlases_have_the_same_pixels_inside_and_outside_blender(blender):
    pixels = art.grid(2, 3)
    pixels[:8, :8, 3] = 0
    pixels[8:16, :8, 3] = 100
    image = Image.fromarray(pixels)
    Path("in").mkdir()
    modes = {
        "png": "RGBA RGB LA L P 1",
        "tga": "RGBA RGB L P",
        "bmp": "RGBA RGB L P",
        "webp": "RGBA RGB",
        "jpg": "RGB L",
    }
    for suffix, names in modes.items():
        for mode in names.split():
            source = image if suffix == "png" or mode == "RGBA" else image.convert("RGB")
            source.convert(mode).save(f"in/{mode}.{suffix}", lossless=True, exact=True)
    Image.fromarray(pixels & np.uint8([255, 255, 255, 0])).save("in/padded.bmp")
    image.save("in/runs.tga", compression="tga_rle")
    image.convert("RGB").save("in/keyed.png", transparency=(255, 255, 255))
    image.convert("RGB").save("in/progressive.jpg", progressive=True)
    Image.fromarray(pixels[..., 0].astype(np.uint16) * 250).save("in/deep grey.png")
    deep_png("in/deep.png", pixels.astype(np.uint16) * 257)
    blender.python("""
import numpy, pathlib
from blocktools.blender.images.reading import decode_file
numpy.savez("seen.npz", **{path.name: decode_file(path) for path in pathlib.Path("in").iterdir()})
""")
    differences = {
        name: np.abs(inside - Host().decode(Path("in", name)).astype(int)).max()
        for name, inside in np.load("seen.npz").items()
    }
    tolerances = {name: 3 if name.endswith("jpg") else int(name.startswith("deep")) for name in differences}
    assert {name: value for name, value in differences.items() if value > tolerances[name]} == {}
    assert Host().decode(Path("in/padded.bmp"))[..., 3].min() == 255
    assert len(differences) == 24
    assert (Host().decode(Path("in/deep.png")) == pixels).all()


def test_a_moved_file_renders_without_the_add_on_and_still_exports(blender, folder):
    art.block_set('stone = "0-0"', pixels=np.full((16, 16, 4), (0, 255, 0, 255), np.uint8), path="my game/art/kit.toml")
    blender.python(f"""
import blocktools
blocktools.register()
bpy.ops.blocktools.generate()
bpy.ops.blocktools.generate(filepath="{folder.as_posix()}/my game/art/kit.toml")
bpy.ops.wm.save_as_mainfile(filepath="{folder.as_posix()}/my game/art/first.blend")
bpy.ops.wm.save_as_mainfile(filepath="{folder.as_posix()}/copy.blend", copy=True)
bpy.ops.wm.save_as_mainfile(filepath="{folder.as_posix()}/my game/kit.blend")
bpy.ops.blocktools.export()
""")
    before = list(files_in("my game/build").values())
    Path("far/away").mkdir(parents=True)
    shutil.move("my game", "far/away/駅")
    shutil.rmtree("far/away/駅/build")
    render = """
scene = bpy.context.scene
assert not hasattr(scene, "blocktools")
scene.render.engine, scene.display.shading.color_type, scene.display.shading.light = "BLENDER_WORKBENCH", "TEXTURE", "FLAT"
scene.render.resolution_x = scene.render.resolution_y = 32
scene.view_settings.view_transform = "Standard"
scene.camera.rotation_euler = (0, 0, 0)
for name, obj in (("own", bpy.data.collections["kit"].objects[0]), ("sample", bpy.data.objects["lavaLA"])):
    scene.camera.location = (*obj.location.xy, 2)
    scene.render.filepath = f"//{name}.png"
    bpy.ops.render.render(write_still=True)
"""
    blender.python(render, "far/away/駅/kit.blend")
    own, sample = (np.asarray(Image.open(f"far/away/駅/{name}.png")).mean(axis=(0, 1)) for name in ("own", "sample"))
    assert own[1] > 250
    assert own[0] < 5
    assert sample[0] > 200
    assert sample[2] < 80
    blender.export("--kit", "kit", "--locked", blend="far/away/駅/kit.blend")
    assert list(files_in("far/away/駅/build").values()) == before


def test_the_ids_of_another_exporters_glb_carry_over(blender, folder, run):
    blender.python(f"""
from support import scenes
for name in ("zebra", "WallA1", "apple tree"):
    scenes.cube(name)
bpy.ops.export_scene.gltf(filepath="old.glb")
scenes.cube("AddedA0")
bpy.ops.wm.save_as_mainfile(filepath="{folder.as_posix()}/kit.blend")
""")
    Path("kit.lock.json").write_text(run("tags", "old.glb", "--json"))
    blender.command("export", "kit.blend", "--fix")
    old = {node["mesh"]: node["name"] for node in Glb("old.glb").json["nodes"] if "mesh" in node}
    assert all(exported().names[index].startswith(name) for index, name in old.items())
    assert len(old) == 4


def test_a_file_from_the_oldest_blender_exports_alike(blender, folder):
    """Blender 5 turns a material without nodes into nodes, and stores an add-on's properties in a new way."""
    oldest = programs.Blender(min(programs.blenders().items())[1], blender.preferences)
    oldest.python(f"""
import blocktools
from support import scenes
blocktools.register()
bpy.ops.blocktools.generate()
kit = bpy.data.collections["meadow"]
kit.blocktools.format, kit.blocktools.table = {{"glb"}}, {{"lua"}}
old = bpy.data.materials.new("old")
old.diffuse_color, old.metallic, old.roughness = (0.5, 0.25, 0.125, 1), 0.5, 0.75
scenes.cube("oldO1", material=old, collection=kit, blocktools_freeform=True)["weight"] = 3
scenes.cube("guide", collection=kit, blocktools_skip=True)
bpy.ops.wm.save_as_mainfile(filepath="{folder.as_posix()}/kit.blend")
bpy.ops.blocktools.export()
""")
    before = exported("meadow").json
    lua = Path("build/meadow/meadow_tags.lua").read_text()
    shutil.rmtree("build")
    check = "import blocktools; blocktools.register(); bpy.ops.blocktools.generate(); bpy.ops.blocktools.export()"
    assert "edited" not in blender.python(check, "kit.blend")
    after = exported("meadow").json
    assert [after[key] for key in ("materials", "nodes", "accessors")] == [
        before[key] for key in ("materials", "nodes", "accessors")
    ]
    assert Path("build/meadow/meadow_tags.lua").read_text() == lua
