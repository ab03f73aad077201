"""A pack that the panel opens is the kit that the command makes of it."""

import shutil
from pathlib import Path

import bpy
import pytest
from support import scenes
from support.blockbench import all_of, strip, texture, write_bbmodel, write_pack
from support.drawing import assert_shown_as_exported, settings, stroke, wait
from support.gltf import Glb, exported, ids, table
from support.gltf_files import Gltf
from support.levels import level_json
from support.models import write_boxes

from blocktools.blender.workspace import state

ops = bpy.ops.blocktools
CUBE = (-1, 0, -1), (1, 2, 1)
DOOR = (-0.5, 0, -0.125), (0.5, 1.5, 0.125)


@pytest.fixture(autouse=True)
def pack(empty_file):
    write_boxes("pack/castle/wall.obj", {"wall": CUBE, "UCX_wall": DOOR})
    write_boxes("pack/town/wall.obj", {"wall": CUBE})
    write_boxes("pack/gate.obj", {"gate": CUBE, "door": DOOR})
    write_boxes(f"pack/{'long' * 20}.obj", {"a": CUBE})


def generate(source="pack", **options):
    ops.generate(filepath=str(Path(source).resolve()), **options)


def models():
    return bpy.data.collections["pack"].blocktools.models


def assert_the_command_agrees(run, *source):
    ops.export()
    lock = Path("pack.lock.json").read_text()
    run("export", *source, "-o", "command", "--locked")
    assert Path("pack.lock.json").read_text() == lock
    theirs = Path("command/pack.tags.json").read_text().split('"pieces"')[1].split('"retired"')[0]
    assert theirs in Path("build/pack/pack.tags.json").read_text()


@pytest.mark.parametrize("is_exported", [False, True])
def test_a_folder_has_the_command_s_ids_whichever_comes_first(run, is_exported):
    if is_exported:
        run("export", "pack")
        write_boxes("pack/arch.obj", {"arch": CUBE})
    generate()
    assert bpy.data.collections["pack"].blocktools.unit == 2
    assert len(bpy.data.materials) == 2
    assert_the_command_agrees(run, "pack", "--unit", "2")


def test_the_artist_can_draw_at_once():
    generate()
    stroke(models()["gate"].tag, (0, 0, 0), (1, 0, 0))
    assert_shown_as_exported("pack")


def test_settings_are_followed_and_saved_for_the_command(run):
    Path("pack.toml").write_text('models = "pack"\nunit = 2\n[pieces]\ngate = { tag = "GT", properties = { a = 1 } }')
    generate("pack.toml")
    models()["gate"].split = True
    models()["gate:door"].collision = "none"
    models()["gate:door"].offset = (0.5, 0, 0)
    models()["gate:door"].scale = (2, 2, 2)
    models()["town/wall"].rotate = (90, 0, 0)
    models()["town/wall"].center = True
    models()["castle/wall"].tag = "cw"
    wait()
    assert models()["gate:gate"].object.dimensions[:] == (4, 4, 4)
    assert models()["castle/wall"].object.name == "wallCW"
    ops.save_kit_file(filepath=str(Path("pack.toml").resolve()))
    assert_the_command_agrees(run, "pack.toml")
    assert {"GT", "CW"} <= ids("pack").keys()


def test_a_saved_kit_file_has_what_was_done_in_the_scene_or_names_it(run):
    generate()
    tag = models()["gate"].tag
    models()["gate"].split = True
    assert models()["gate:gate"].tag == tag
    models()["gate:door"].collision = "none"
    models()["gate:door"].split = False
    models()["long" * 20].object.blocktools_skip = True
    models()["town/wall"].object.name = "wallXX"
    bpy.data.collections["pack"].blocktools.unlit = True
    ops.save_kit_file(filepath=str(Path("pack.toml").resolve()))
    assert "not build" not in state.state_of(bpy.context).status
    assert_the_command_agrees(run, "pack.toml")
    assert "unused-rule" not in run("check", "pack.toml")
    assert "KHR_materials_unlit" in Glb("command/pack.glb").json["extensionsUsed"]

    models()["gate"].object.data.vertices[0].co.x -= 1
    ops.save_kit_file(filepath=str(Path("pack.toml").resolve()))
    assert f"as the scene has them: gate{tag}" in state.state_of(bpy.context).status


def test_a_saved_kit_file_names_the_pieces_whose_material_was_edited():
    generate()
    wall = models()["town/wall"].object
    wall.active_material.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.123
    ops.save_kit_file(filepath=str(Path("pack.toml").resolve()))
    assert wall.name in state.state_of(bpy.context).status


@pytest.mark.parametrize(("name", "value"), [("split", True), ("scale", (2, 2, 2))])
def test_a_setting_that_would_lose_an_edit_is_taken_back(name, value):
    generate()
    models()["gate"].object.data.vertices[0].co.x -= 1
    setattr(models()["gate"], name, value)
    assert (models()["gate"].split, models()["gate"].scale[:]) == (False, (1, 1, 1))
    assert "edited by hand" in state.state_of(bpy.context).status


def test_a_scale_of_zero_is_taken_back():
    generate()
    models()["gate"].scale = (0, 1, 1)
    assert models()["gate"].scale[:] == (1, 1, 1)


def test_a_tag_that_is_taken_is_refused():
    generate()
    before = models()["gate"].tag
    models()["gate"].tag = models()["town/wall"].tag
    assert models()["gate"].tag == before
    assert "is that of" in state.state_of(bpy.context).status


def test_reading_again_follows_the_files_and_keeps_the_artist_s_work():
    generate()
    tags = {item.name: item.tag for item in models()}
    models()["gate"].scale = (3, 1, 1)
    models()["town/wall"].object.data.vertices[0].co.x -= 5
    write_boxes("pack/gate.obj", {"gate": DOOR})
    write_boxes("pack/town/wall.obj", {"wall": DOOR})
    write_boxes("pack/gap.obj", {"gap": CUBE})
    shutil.rmtree("pack/castle")
    generate()
    assert "kept as edited: wall" in state.state_of(bpy.context).status
    assert (models()["gate"].object.dimensions.x, models()["town/wall"].object.dimensions.x) == (3, 7)
    assert all(tags.get(item.name, item.tag) == item.tag for item in models())
    assert len(models()) == len(bpy.data.objects) == len(bpy.data.meshes) == 4
    generate(overwrite=True)
    assert models()["town/wall"].object.dimensions.x == 1


def test_undo_takes_back_a_setting_with_its_mesh():
    bpy.ops.ed.undo_push()
    generate()
    stroke(models()["gate"].tag, (0, 0, 0))
    bpy.ops.ed.undo_push()
    models()["gate"].split = True
    bpy.ops.ed.undo_push()
    for step, keys in ((bpy.ops.ed.undo, ["gate"]), (bpy.ops.ed.redo, ["gate:door", "gate:gate"])):
        step()
        wait()
        assert sorted(item.name for item in models() if item.name.startswith("gate") and item.object) == keys
    assert_shown_as_exported("pack")


def test_the_blend_exports_without_its_pack():
    generate()
    ops.export()
    before = table("pack")["pieces"]
    shutil.rmtree("pack")
    models()["gate"].scale = (2, 2, 2)
    assert "not where it was" in state.state_of(bpy.context).status
    ops.export()
    assert table("pack")["pieces"] == before


def test_a_blend_is_read_and_leaves_nothing_behind():
    scenes.cube("statue", 2).modifiers.new("Array", "ARRAY")
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("pack/statue.blend").resolve()), copy=True)
    bpy.data.batch_remove(bpy.data.objects[:])
    generate()
    assert models()["statue"].object.dimensions[:] == (4, 2, 2)
    assert (len(bpy.data.libraries), len(bpy.data.scenes)) == (0, 1)


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": True},
        {"alphaMode": "BLEND", "emissiveFactor": [1, 0.5, 0]},
        {"extensions": {"KHR_materials_unlit": {}}},
    ],
)
def test_a_material_comes_out_of_the_scene_as_it_went_in(run, more):
    file = Gltf()
    surface = {"baseColorFactor": [1, 0.5, 0.25, 0.5], "baseColorTexture": file.texture(0)}
    if "extensions" not in more:
        surface |= {"metallicFactor": 0.5, "metallicRoughnessTexture": file.texture(1)}
        more = more | {"normalTexture": file.texture(2) | {"scale": 2}, "occlusionTexture": file.texture(3)}
    file.json["materials"] = [{"name": "paint", "pbrMetallicRoughness": surface, **more}]
    file.json["meshes"][0]["primitives"][0]["material"] = 0
    file.save("pack/sign.glb")
    generate()
    ops.export()
    run("export", "pack", "-o", "command")
    ours, theirs = exported("pack"), Glb("command/pack.glb")

    def described(glb, value):
        if not isinstance(value, dict):
            return value
        if "index" in value:
            return glb.image(value), value.get("scale")
        is_unlit = "extensions" in more
        return {
            key: described(glb, item)
            for key, item in value.items()
            if not (is_unlit and key.startswith(("metal", "rough")))
        }

    assert described(ours, ours.material("signSI")) == described(theirs, theirs.material("signSI"))


def test_blockbench_models_and_a_resource_pack_keep_their_looks_and_follow_a_tint(run):
    shutil.rmtree("pack")
    write_pack(
        "pack", {"stone": all_of("stone"), "bush": {"parent": "block/leaves", "textures": {"all": "block/stone"}}}
    )
    write_bbmodel("pack/screen.bbmodel", textures=[texture(strip(0, 1))])
    run("init", "pack", "-o", "pack.toml")
    generate("pack.toml")
    assert_the_command_agrees(run, "pack.toml")
    ours, theirs = exported("pack"), Glb("command/pack.glb")
    assert ours.json["samplers"] == theirs.json["samplers"]
    assert sorted("extras" in each for each in ours.json["materials"]) == [False, True]

    tinted = ours.image({"index": 0})
    models()["minecraft/bush"].use_tint = False
    ops.save_kit_file(filepath=str(Path("pack.toml").resolve()))
    assert_the_command_agrees(run, "pack.toml")
    assert exported("pack").image({"index": 0}) != tinted
    assert Path("pack.toml").read_text().count("bush") == 1


def add_far_pack():
    """It has a namesake of the first pack's gate, and its models lie far from their origins."""
    for name in ("gate", "bench"):
        write_boxes(f"bought/farm/{name}.obj", {name: ((50, 0, 50), (51, 1, 51))})
    ops.add_pack(directory=str(Path("bought/farm").resolve()))


def test_a_second_pack_joins_the_kit_and_its_kit_file(run):
    generate()
    gate = models()["gate"].tag
    add_far_pack()
    assert models()["gate"].tag == gate
    assert models()["../bought/farm/gate"].center
    stroke(models()["../bought/farm/bench"].tag, (0, 0, 0))
    assert_shown_as_exported("pack")
    with pytest.raises(RuntimeError, match="all its models already"):
        add_far_pack()
    ops.save_kit_file(filepath="//pack.toml")
    assert_the_command_agrees(run, "pack.toml")


def test_a_level_keeps_its_piece_when_another_gets_the_same_name():
    generate()
    gate = models()["gate"].tag
    stroke(gate, (0, 0, 0))
    settings().text.from_string('props = [{ piece = "gate", at = [4, 0, 0] }]')
    wait()
    add_far_pack()
    models()["gate"].object.name = f"old_gate{gate}"
    wait()
    assert_shown_as_exported("pack")
    assert [prop["tag"] for prop in level_json("level1", "pack")["props"]] == [gate]
