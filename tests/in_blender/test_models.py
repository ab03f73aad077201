"""Model files as a source."""

from pathlib import Path

import bpy
import pytest
from support import art, scenes
from support.gltf import exported, ids, table

WRITERS = {
    ".glb": lambda path: bpy.ops.export_scene.gltf(filepath=path),
    ".gltf": lambda path: bpy.ops.export_scene.gltf(filepath=path, export_format="GLTF_SEPARATE"),
    ".obj": lambda path: bpy.ops.wm.obj_export(filepath=path),
    ".fbx": lambda path: bpy.ops.export_scene.fbx(filepath=path),
    ".blend": lambda path: bpy.ops.wm.save_as_mainfile(filepath=path, copy=True),
}


def model(name, size=1.0, lid=False):
    """A textured cube that is turned and off the origin."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    material, _ = scenes.principled(Path(name).stem, image=art.save("pack/Textures/map.png", art.grid(2, 2)))
    body = scenes.cube("body", size, material, location=(0, -2, 0.5), scale=(3, 1, 1), rotation_euler=(0, 0, 1.5707964))
    if lid:
        scenes.cube("lid", 0.5, material, parent=body, location=(0, 0, 1))
    path = Path("pack", name).resolve()
    path.parent.mkdir(exist_ok=True)
    WRITERS[path.suffix](str(path))


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_is_one_piece_as_it_looks_when_opened(run, suffix):
    model(f"wall{suffix}")
    run("export", "pack")
    assert exported("pack").bounds("wallWA") == [-0.5, 0, 0.5, 0.5, 1, 3.5]
    assert len(exported("pack").json["images"]) == 1
    assert Path("build/pack/wall.egg").exists()
    assert Path("pack.lock.json").exists()


def test_a_folder_shares_materials_and_takes_one_format_of_each_model(run):
    model("GLB/wall.gltf.glb")
    model("OBJ/wall.obj", size=2)
    model("GLB/door.glb")
    model("old/junk.glb")
    run("export", "pack", "--exclude", "old", "--name", "town", "-o", "pack/out")
    run("export", "pack", "--exclude", "junk*", "--name", "town")
    glb = exported("town")
    assert glb.names == ["doorDO", "wallWA"]
    assert glb.volume("wallWA") == 3
    assert len(glb.json["materials"]) == len(glb.json["images"]) == 1


def test_objects_are_merged_or_split(run):
    model("chest.glb", lid=True)
    assert "merged into one piece: body, lid" in run("export", "pack")
    run("export", "pack", "--split")
    assert [row["name"] for row in table("pack")["pieces"]] == ["chest_body", "chest_lid"]
    assert exported("pack").bounds("chest_lidCL") == [-0.25, -0.25, -0.75, 0.25, 0.25, 0.75]


def test_tags_are_read_from_file_names_only_if_all_have_one(run):
    model("WallA1.glb")
    model("DoorD1.glb")
    run("export", "pack")
    assert ids("pack") == {"A1": 0, "D1": 1}
    model("roof.glb")
    run("export", "pack")
    assert ids("pack") == {"A1": 0, "D1": 1, "RO": 2}
    assert Path("build/pack/Wall.egg").exists()
    run("export", "pack", "--new-lock")
    assert {row["name"] for row in table("pack")["pieces"]} == {"WallA1", "DoorD1", "roof"}
    before = ids("pack")
    Path("pack/roof.glb").unlink()
    run("export", "pack")
    assert ids("pack").items() < before.items()


def test_every_file_that_cannot_be_opened_is_named(run):
    model("wall.glb")
    for name in ("a.glb", "b.blend", "c.fbx"):
        Path("pack", name).write_text("not a model")
    text = run("export", "pack", status=1)
    assert all(f"[{code}] pack" in text for code in ("bad-glb", "unreadable", "bad-fbx"))
    assert not Path("build").exists()


@pytest.mark.parametrize("suffix", [".obj", ".fbx", ".blend"])
def test_an_image_whose_path_is_gone_is_found_in_the_pack(run, suffix):
    model(f"Models/wall{suffix}")
    Path("pack/Textures").rename("pack/Art")
    Path("pack/Art/map.png").rename("pack/Art/MAP.png")
    art.save("pack/Far/Off/map.png", art.grid(3, 3))
    run("export", "pack")
    assert exported("pack").image({"index": 0}) == Path("pack/Art/MAP.png").read_bytes()
    art.save("pack/Other/map.png", art.grid(4, 4))
    assert "missing-image" in run("export", "pack", status=1)


def test_nothing_of_one_imported_file_reaches_the_next(run):
    for name in ("v.fbx", "w.obj", "x.blend", "y.obj", "z.fbx"):
        model(name, lid=True)
    run("export", "pack", "--split")
    rows = table("pack")["pieces"]
    assert sorted(row["name"] for row in rows) == [f"{name}_{part}" for name in "vwxyz" for part in ("body", "lid")]
    assert {row["triangles"] for row in rows} == {12}


def test_keyframes_and_hidden_objects_are_named(run):
    scenes.cube("fanFA").keyframe_insert("location")
    assert "[lost-animation]" in run("export")
    scenes.cube("spare").hide_viewport = True
    Path("pack").mkdir()
    WRITERS[".blend"](str(Path("pack/fan.blend").resolve()))
    text = run("export", "pack", "--new-lock")
    assert "[lost-animation]" in text
    assert "hidden objects are left out: spare" in text


def test_an_fbx_of_blender_s_has_its_skin_as_it_is_posed_and_its_glass(run):
    material, shader = scenes.principled("glass")
    shader.inputs["Alpha"].default_value = 0.25
    body = scenes.cube("body", 1, material)
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    body.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    body.modifiers.new("skin", "ARMATURE").object = body.parent = rig
    rig.pose.bones[0].scale = (2, 2, 2)
    Path("pack").mkdir()
    WRITERS[".fbx"](str(Path("pack/flag.fbx").resolve()))
    assert "[lost-armature]" in run("export", "pack")
    assert exported("pack").bounds("flagFL") == [-1, -1, -1, 1, 1, 1]
    assert exported("pack").material("flagFL")["pbrMetallicRoughness"]["baseColorFactor"][3] == 0.25
