"""What 0.1.0 has saved opens whole, and exports to the same pieces and ids."""

import shutil
from pathlib import Path

import bpy
import pytest
from released.comparing import BLENDS, assert_exported_as_saved, assert_holds, open_blend, read
from released.stored import stored_values
from support.programs import ROOT

from blocktools.blender.read.stamps import is_edited

SAVED = ROOT / "tests" / "released" / "0.1.0"


@pytest.fixture(autouse=True)
def project(empty_file, folder):
    """Without its output, which would stand in for a lock that was misread."""
    shutil.copytree(SAVED, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out"))


@pytest.mark.parametrize("blend", BLENDS)
def test_a_blend_has_every_value_that_it_was_saved_with(blend):
    open_blend(blend)
    assert_holds(stored_values(), read(f"{blend}.json"))


@pytest.mark.parametrize("blend", BLENDS)
def test_a_blend_exports_as_it_did(blend, run):
    open_blend(blend)
    run("export", "--locked")
    for stem in ("out/from blend/depot", "out/props/props", "out/tiles/tiles"):
        assert_exported_as_saved(SAVED, stem)
    bpy.ops.blocktools.export_level()
    assert bpy.data.collections["road level"].objects.keys() == ["road: pieces"]
    assert_holds(read("out/props/road.level.json"), read(SAVED / "out/props/road.level.json"))


@pytest.mark.parametrize("blend", BLENDS)
def test_generate_keeps_the_work_in_a_blend(blend, run):
    open_blend(blend)
    for name in ("depot", "tiles"):
        bpy.context.scene.blocktools_kit = bpy.data.collections[name]
        bpy.ops.blocktools.generate()
    depot, tiles = (bpy.data.collections[name].blocktools for name in ("depot", "tiles"))
    assert [item.name for item in depot.blocks if is_edited(item)] == ["slab"]
    assert tiles.blocks["stone"].shape == "stairs"
    run("export", "--locked")
    assert_exported_as_saved(SAVED, "out/from blend/depot")


@pytest.mark.parametrize("blend", BLENDS)
def test_generate_knows_which_side_has_changed_since_a_blend_was_saved(blend):
    Path("depot.toml").write_bytes(Path("depot.toml").read_bytes() + b'new = "0-0"\n')
    for shape, takes_the_file in (("cube", True), ("ramp", False)):
        open_blend(blend)
        bpy.context.scene.blocktools_kit = kit = bpy.data.collections["depot"]
        kit.blocktools.blocks["zinc"].shape = shape
        bpy.ops.blocktools.generate()
        assert ("new" in kit.blocktools.blocks, kit.blocktools.blocks["zinc"].shape) == (takes_the_file, shape)


def test_a_block_set_and_its_level_export_as_they_did(run):
    run("level", "depot.toml", "hall.toml", "--locked")
    assert_exported_as_saved(SAVED, "out/depot/depot")
    saved = read(SAVED / "out/depot/hall.level.json")
    del saved["boxes"]  # Those of 0.1.0 were the pieces' bounds.
    assert_holds(read("out/depot/hall.level.json"), saved)
    assert Path("out/depot/depot_tags.hpp").read_bytes() == (SAVED / "out/depot/depot_tags.hpp").read_bytes()


@pytest.mark.parametrize(("kit", "flags"), [("pack", ["--split"]), ("whole", ["--name", "whole"])])
def test_a_folder_of_models_keeps_its_ids(run, kit, flags):
    run("export", "pack", *flags, "--format", "glb", "-o", f"out/{kit}", "--locked")
    assert_exported_as_saved(SAVED, f"out/{kit}/{kit}")


@pytest.mark.parametrize(("kit", "flags"), [("pack", ["--split"]), ("whole", ["--name", "whole"])])
def test_a_lock_of_models_migrates_although_namesakes_have_come(run, kit, flags):
    before = {row["tag"]: row["id"] for row in read(f"{kit}.lock.json")["pieces"]}
    shutil.copy("pack/town/well.obj", "pack/town/chest.obj")
    for _ in range(2):
        run("export", "pack", *flags, "-o", "new")
        lock = read(f"{kit}.lock.json")
        assert lock["version"] == 2
        assert before.items() < {row["tag"]: row["id"] for row in lock["pieces"]}.items()
        assert lock["pieces"][-1]["auto"].startswith("town/chest")


def test_a_lock_that_fits_two_files_stops_until_it_says_which(run):
    shutil.copy("pack/town/well.obj", "pack/castle/well.obj")
    assert "castle/well, town/well" in run("export", "pack", "--name", "whole", status=1)
    lock = Path("whole.lock.json")
    lock.write_text(lock.read_text().replace('"auto": "well"', '"auto": "town/well"'))
    run("export", "pack", "--name", "whole")
    assert next(row["auto"] for row in read(lock)["pieces"] if row["tag"] == "WE") == "town/well"


def test_an_output_folder_of_the_release_is_ours(run):
    shutil.copytree(SAVED / "out", "out")
    Path("out/depot/mine.egg").write_text("mine")
    Path("depot.toml").write_bytes(Path("depot.toml").read_bytes().replace(b"zinc", b"tin") + b'new = "2-2"\n')
    text = run("level", "depot.toml", "hall.toml", "--bake")
    assert "removed zinc" in text
    assert Path("out/depot/mine.egg").read_text() == "mine"
    run("check", "out/depot/depot.glb")
