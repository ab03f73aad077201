"""What 0.2.0 has saved opens whole, and exports to the same pieces, ids and levels."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from released.comparing import BLENDS, assert_exported_as_saved, assert_holds, open_blend, read
from released.stored import stored_values
from support import viewport
from support.drawing import codes, stroke, wait
from support.gltf import files_in
from support.programs import ROOT

SAVED = ROOT / "tests" / "released" / "0.2.0"


@pytest.fixture(autouse=True)
def project(empty_file, folder):
    """Without its output, which would stand in for a lock that was misread."""
    shutil.copytree(SAVED, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out"))


def assert_level_as_saved(stem):
    saved = read(SAVED / f"{stem}.level.json")
    del saved["files"]  # Another zlib gives other checksums.
    assert_holds(read(f"{stem}.level.json"), saved)


def listed():
    levels = (each for each in bpy.data.collections if each.blocktools_level_settings.is_level)
    return {level.blocktools_level_name: level for level in levels}


@pytest.mark.parametrize("blend", BLENDS)
def test_a_blend_has_every_value_that_it_was_saved_with(blend):
    open_blend(blend)
    assert_holds(stored_values(), read(f"{blend}.json"))


@pytest.mark.parametrize("blend", BLENDS)
def test_a_build_writes_what_it_did_and_the_levels_when_asked(blend, run):
    open_blend(blend)
    run("export", "--locked")
    assert_exported_as_saved(SAVED, "out/from blend/farm")
    assert_exported_as_saved(SAVED, "out/rails/rails")
    assert list(Path("out").rglob("*.level.*")) == []
    run("export", "--locked", "--levels")
    assert_level_as_saved("out/from blend/level1")
    assert_level_as_saved("out/rails/line")
    assert len(read("out/from blend/field.level.json")["placements"]) == 13


@pytest.mark.parametrize("blend", BLENDS)
def test_every_level_comes_into_the_list_and_stays_where_it_stood(blend):
    open_blend(blend)
    before = viewport.shown(bpy.data.collections["level1 level"])
    texts = {text.name: text.as_string() for text in bpy.data.texts}
    wait()
    levels = listed()
    settings = {name: level.blocktools_level_settings for name, level in levels.items()}
    assert {name: (each.kit.name, each.is_ticked, each.bake) for name, each in settings.items()} == {
        "field": ("farm", False, False),
        "level1": ("farm", True, False),
        "line": ("hand made", False, True),
    }
    assert {text.name: text.as_string() for text in bpy.data.texts} == texts
    assert sorted(levels["level1"].objects.keys()) == ["level1: pieces", "sun"]
    assert [obj.name for obj in bpy.data.objects if obj.name.startswith(".farm")] == []

    bpy.context.scene.blocktools_kit = bpy.data.collections["farm"]
    bpy.context.scene.blocktools_level_index = bpy.data.collections.find("level1 level")
    x, y, z = levels["level1"].instance_offset
    after = {tag: points + np.array([x, z, -y]) for tag, points in viewport.shown(levels["level1"]).items()}
    assert viewport.differences(after, before) == []
    bpy.ops.wm.save_mainfile()
    assert_level_as_saved("out/from blend/level1")
    assert codes() == ["not-exported"]
    stroke("ST", (5, 0, 0))
    bpy.ops.blocktools.export_level()
    exported = viewport.exported("out/from blend/level1.level.glb")
    assert viewport.differences(viewport.shown(levels["level1"]), exported) == []


@pytest.mark.parametrize("blend", BLENDS)
def test_generate_changes_nothing_in_a_blend(blend, run):
    open_blend(blend)
    bpy.ops.blocktools.generate()
    run("export", "--locked")
    assert_exported_as_saved(SAVED, "out/from blend/farm")


def test_a_block_set_and_its_baked_level_export_as_they_did(run):
    lock = Path("farm.lock.json").read_bytes()
    assert b'"heirs"' in lock
    assert b'"was"' in lock
    run("level", "farm.toml", "field.toml", "--bake")
    assert Path("farm.lock.json").read_bytes() == lock
    assert_exported_as_saved(SAVED, "out/farm/farm")
    assert_level_as_saved("out/farm/field")
    # An .egg needs no image of its own for a block's glow.
    saved = {path.relative_to(SAVED) for path in files_in(SAVED / "out/farm") if not path.stem.endswith("_glow")}
    assert saved <= files_in("out").keys()


def test_a_kit_file_that_splits_a_model_exports_as_it_did(run):
    run("level", "keep.toml", "yard.txt", "--locked")
    assert_exported_as_saved(SAVED, "out/keep/keep")
    assert_level_as_saved("out/keep/yard")


def test_an_output_folder_in_every_format_is_ours(run):
    shutil.copytree(SAVED / "out", "out")
    run("check", "out/farm/farm.glb")
    Path("farm.toml").write_bytes(Path("farm.toml").read_bytes().replace(b"stone", b"flint") + b'new = "2-2"\n')
    assert "removed" in run("level", "farm.toml", "field.toml")
    assert list(Path("out/farm").glob("stone.*")) == []
    run("check", "out/farm/farm.glb")
