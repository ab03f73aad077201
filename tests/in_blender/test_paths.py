"""Paths in a .blend stay whole."""

from pathlib import Path

import bpy
import pytest
from support import art, scenes
from support.gltf import exported, ids
from support.paths import as_share, on_windows
from support.programs import IS_WINDOWS


@on_windows
@pytest.mark.parametrize(("blend", "source"), [(as_share, as_share), (as_share, Path), (Path, as_share)])
def test_a_blend_or_its_source_on_a_share(run, folder, blend, source):
    art.block_set('stone = "0-0"', path="art/kit.toml")
    bpy.ops.wm.save_as_mainfile(filepath=str(blend(folder / "kit.blend")))
    bpy.ops.blocktools.generate(filepath=str(source(folder / "art/kit.toml")))
    material = scenes.principled(image=source(art.save("art/wood.png", art.tile(1, 1))))[0]
    scenes.cube("boxBX", material=material, collection=bpy.data.collections["kit"])
    for _ in range(3):
        scenes.reopen()
    saved = bpy.data.collections["kit"].blocktools.source
    assert saved == ("//art/kit.toml" if blend is source else str(source(folder / "art/kit.toml")))
    bpy.ops.blocktools.generate()
    run("export")
    assert ids() == {"BX": 0, "ST": 1}
    assert len(exported().json["images"]) == 2
    bpy.ops.blocktools.save_block_set(filepath=str(blend(folder / "copy.toml")))
    run("export", "copy.toml", "-o", "copy")


@pytest.mark.parametrize("path", ["/srv/game/models"] if IS_WINDOWS else [r"\\nas\art\models", r"C:\game\models"])
def test_a_path_of_another_system_outlives_saving(folder, path):
    bpy.context.scene.blocktools.output = path
    (folder / "deeper").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "deeper" / "kit.blend"))
    scenes.reopen()
    assert bpy.context.scene.blocktools.output == path


def test_relative_paths_that_windows_saved(run):
    material = scenes.principled(image=art.save("art/wood.png", art.tile(1, 1)))[0]
    scenes.cube("boxBX", material=material)
    bpy.data.images[0].filepath_raw = r"//art\wood.png"
    bpy.context.scene.blocktools.output = "//game\\models\\"
    run("export")
    assert Path("game/models/kit_wood.png").read_bytes() == Path("art/wood.png").read_bytes()
