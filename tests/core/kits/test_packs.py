"""What a pack's names and a kit file's rules make of its models."""

import json
import shutil
import tomllib
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.gltf import exported, files_in, ids, table
from support.gltf_files import Gltf
from support.models import write_boxes
from support.programs import command

CUBE = (-0.5, 0, -0.5), (0.5, 1, 0.5)


@pytest.fixture(autouse=True)
def no_blender(folder, monkeypatch):
    monkeypatch.setenv("BLENDER", "none")


def rows():
    return {row["name"]: row for row in table("pack")["pieces"]}


def bounds(name):
    return [*rows()[name]["min"], *rows()[name]["max"]]


def export_with(run, rules, head="", *flags):
    Path("pack.toml").write_text(f'models = "pack"\n{head}\n[pieces]\n{rules}\n')
    return run("export", "pack.toml", *flags)


@pytest.mark.parametrize("hull", ["UCX_crate", "UBX_crate_01", "crate_colonly", "crate-ConvColOnly.001"])
def test_a_hull_collides_and_only_the_first_level_of_detail_is_drawn(run, hull):
    small = (0, 0, 0), (0.25, 0.25, 0.25)
    write_boxes("pack/crate.obj", {"crate_LOD1": CUBE, "crate_LOD0": small, hull: CUBE, "guide-NoImp": CUBE})
    text = run("export", "pack")
    assert (rows()["crate"]["triangles"], bounds("crate")) == (12, [0, 0, 0, 0.25, 0.25, 0.25])
    assert rows()["crate"]["boxes"] == [{"min": list(CUBE[0]), "max": list(CUBE[1])}]
    assert "left out: crate_LOD1" in text
    assert "left out: guide-NoImp" in text


def test_a_hull_of_a_split_model_goes_to_its_namesake(run):
    door = (0, 0, 0), (0.25, 0.5, 0.125)
    write_boxes("pack/gate.obj", {"gate": CUBE, "door_LOD0": door, "UCX_door_LOD0_00": door})
    run("export", "pack", "--split")
    assert rows()["Collider"]["collider_of"] == rows()["gate_door"]["tag"]


@pytest.mark.parametrize(
    ("rule", "head", "expected"),
    [
        ("scale = 2", "", [2, 0, 0, 6, 2, 1]),
        ("scale = [2, 1, 1], rotate = [0, 90, 0]", "", [0, 0, -6, 0.5, 1, -2]),
        ("rotate = [90, 90, 0], center = true, offset = [0, 1, 0]", "", [-0.5, 1, -1, 0.5, 1.5, 1]),
        ("center = true", 'origin = "corner"\nunit = 2', [0, 0, -1.25, 2, 1, -0.75]),
        ("scale = [-1, 1, 1]", "", [-3, 0, 0, -1, 1, 0.5]),
    ],
)
def test_scale_rotate_center_and_offset_apply_in_that_order(run, rule, head, expected):
    write_boxes("pack/beam.obj", {"beam": ((1, 0, 0), (3, 1, 0.5))})
    export_with(run, f"beam = {{ {rule} }}", head)
    assert bounds("beam") == expected
    assert exported("pack").volume("beamBE") > 0


@pytest.mark.parametrize("rule", ["gate", '"*"'])
def test_a_split_model_is_scaled_once_and_its_parts_stay_where_they_sat(run, rule):
    write_boxes("pack/gate.obj", {"gate": ((4, 0, 0), (6, 2, 1)), "door": ((4.5, 0, 0), (5.5, 1, 1))})
    export_with(run, f"{rule} = {{ split = true, scale = 2, center = true }}")
    assert bounds("gate") == [-2, 0, -1, 2, 4, 1]
    (socket,) = rows()["gate"]["sockets"]
    assert np.add(rows()["gate_door"]["min"], socket["position"]).tolist() == [-1, 0, -1]


def test_boxes_can_be_what_godot_collides_by(run):
    write_boxes("pack/seat.obj", {"a": ((0, 0, 0), (1, 0.5, 1)), "b": ((0, 0.5, 0), (1, 1, 0.25))})
    for collision, counts in (("shape", (0, 1)), ("boxes", (2, 0))):
        export_with(run, f'seat = {{ collision = "{collision}" }}', "", "--format", "godot")
        text = Path("build/pack/pack.tres").read_text()
        assert (text.count('BoxShape3D" id'), text.count('ConcavePolygonShape3D" id')) == counts


@pytest.mark.parametrize(
    ("shifts", "finding"),
    [
        ([(9, 0, 4), (-6, 0, 2), (3, 0, -8)], "far-origin"),
        ([(0, 0, 0), (0, 0, 0), (0, -1, 0)], "sunk"),
        ([(1, 0, -1)] * 3, ""),
    ],
    ids=["far", "sunk", "corners"],
)
def test_init_stands_models_in_their_cells_and_says_why(run, shifts, finding):
    for name, shift in zip("abc", shifts):
        write_boxes(f"pack/{name}.obj", {name: np.multiply(CUBE, 2) + shift})
    assert not finding or f"warning [{finding}]" in run("check", "pack", "--unit", "2")
    run("init", "pack", "-o", "pack.toml")
    assert "\n# " in Path("pack.toml").read_text()
    assert tomllib.loads(Path("pack.toml").read_text())["unit"] == 2
    assert "warning" not in run("export", "pack.toml")
    assert [bounds(name) for name in "abc"] == [[-1, 0, -1, 1, 2, 1]] * 3


def test_a_first_export_is_reported_in_a_few_lines(run):
    for first, second in product("abcdefgh", repeat=2):
        write_boxes(f"pack/{first}{second}.obj", {"body": CUBE})
    assert len(run("export", "pack")) < 300


def test_off_the_grid_names_the_axis_as_an_offset_does(run):
    write_boxes("pack/wall.obj", {"wall": ((-0.5, 0, -0.5), (0.5, 1.01, 0.5))})
    assert "measures 1.01 along y" in run("export", "pack")


def test_a_second_file_of_one_key_is_named_if_it_differs(run):
    for path in ("pack/door.obj", "pack/objs/door.obj"):
        write_boxes(path, {"door": CUBE})
    assert "skipped" not in run("export", "pack")
    write_boxes("pack/objs/door.obj", {"door": np.multiply(CUBE, 2)})
    assert "warning [skipped]" in run("export", "pack")


def test_no_private_path_is_exported(run):
    file = Gltf()
    art.save("SECRET/photo.png", art.tile(0, 0))
    file.node["extras"] = {"tool": {"file": "C:\\Users\\SECRET\\a.blend"}, "loot": ["/home/SECRET/a", "res://a.tscn"]}
    file.json["images"] = [{"uri": "../SECRET/photo.png"}]
    file.json["textures"] = [{"source": 0}]
    extras = {"_source": "SECRET", "made": "from d:/SECRET/wood.sbs", "sound": "wood"}
    file.json["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extras": extras}]
    file.json["meshes"][0]["primitives"][0]["material"] = 0
    file.save()
    assert "warning [outside-image]" in run("export", "pack", "--format", "glb,egg,godot")
    assert not [name for name, data in files_in("build").items() if b"SECRET" in data]
    assert rows()["wall"]["properties"] == {"loot": [None, "res://a.tscn"]}
    assert exported("pack").material("wallWA")["extras"] == {"sound": "wood"}


@pytest.mark.parametrize("is_one_checkout", [False, True])
def test_a_lock_elsewhere_names_only_the_project_s_folders(run, is_one_checkout):
    if is_one_checkout:
        Path(".git").mkdir()
    Path("game").mkdir()
    write_boxes("SECRET/pack/walls/wall.obj", {"wall": CUBE})
    command = "--lock", "game/pack.lock.json", "-o", "build/pack"
    run("export", "SECRET/pack", *command)
    source = json.loads(Path("game/pack.lock.json").read_text())["source"]
    assert source == ("../SECRET/pack" if is_one_checkout else "*/pack")
    before = ids("pack")
    run("export", "SECRET/pack/walls", "--name", "pack", "--locked", *command)
    assert ids("pack") == before


def skinned(joint_sets, bone):
    file = Gltf()
    attributes = file.json["meshes"][0]["primitives"][0]["attributes"]
    for number in range(joint_sets):
        attributes[f"JOINTS_{number}"] = file.accessor(np.zeros((4, 4), np.uint8))
        attributes[f"WEIGHTS_{number}"] = file.accessor(np.full((4, 4), 0.25 / joint_sets, np.float32))
    file.node["skin"] = file.add("skins", {"joints": [file.add("nodes", bone)]})
    file.save()


def test_a_skin_takes_all_its_joints_and_stays_right_side_out(run):
    skinned(2, {"scale": [-1, 1, 1]})
    run("export", "pack")
    assert bounds("wall") == [-1, 0, 0, 0, 1, 0]
    a, b, c = exported("pack").corners("wallWA")[0]
    assert np.cross(b - a, c - a)[2] > 0


def test_a_material_keeps_what_it_means(run):
    file = Gltf()
    texture = file.texture(0) | {"extensions": {"KHR_texture_transform": {"scale": [1 / 65535] * 2}}}
    surface = {"baseColorTexture": texture, "baseColorFactor": [1, 0, 0, 0]}
    file.json["materials"] = [{"pbrMetallicRoughness": surface, "extensions": {"MSFT_lod": {"ids": [3]}}}]
    file.json["meshes"][0]["primitives"][0]["material"] = 0
    file.save()
    assert "extensions are left out: MSFT_lod" in run("export", "pack")
    material = exported("pack").material("wallWA")
    assert "extensions" not in material
    assert material["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0, 0, 1]
    scale = material["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]["KHR_texture_transform"]["scale"]
    assert np.allclose(np.multiply(scale, 65535), 1, atol=1e-6)


def test_what_a_gltf_holds_beside_its_faces_is_named_once_for_the_pack(run):
    for name in ("a", "b"):
        file = Gltf()
        primitives = file.json["meshes"][0]["primitives"]
        primitives.append(primitives[0] | {"mode": 1})
        file.json["animations"] = [{"name": "spin", "channels": [], "samplers": []}]
        file.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "winter"}]}}
        file.json["extensionsUsed"] = ["OMI_physics_body"]
        file.save(f"pack/{name}.glb")
    text = run("export", "pack")
    assert [text.count(words) for words in ("spin", "lines and points", "winter", "OMI_physics_body")] == [1] * 4


def test_a_kit_file_with_a_model_named_map_is_no_level(run):
    Gltf().save("pack/map.glb")
    run("init", "pack", "-o", "things.toml")
    art.block_set('stone = "0-0"')
    assert "things: 1 piece" in run("check", "kit.toml", "things.toml")


def test_an_excluded_blend_needs_no_blender(monkeypatch):
    Gltf().save()
    Path("pack/src.blend").write_bytes(b"")
    monkeypatch.chdir("pack")
    before = "import os; os.environ['BLENDER'] = 'none'"
    assert "1 piece" in command("export", ".", "--exclude", "src.blend", before=before)


def write_pack(folder, *names):
    for name in names:
        write_boxes(f"{folder}/{name}.obj", {name: CUBE})


@pytest.mark.parametrize(
    "moves",
    [
        {"one": "vendor/one", "two": "vendor/two"},
        {"two": "art/bought/two"},
        {"one": "art/one"},
        {"one": "art/bought/one", "two": "two too/two"},
    ],
    ids=["both", "the second", "the first", "apart"],
)
def test_packs_keep_their_ids_wherever_they_move(run, moves):
    write_pack("one", "wall", "door", "chair")
    write_pack("two", "bed", "chair")
    Path("pack.toml").write_text('models = ["one", "two"]')
    run("export", "pack.toml")
    before = ids("pack")
    for old, new in moves.items():
        Path(new).parent.mkdir(parents=True, exist_ok=True)
        Path(old).rename(new)
    Path("pack.toml").write_text(f"models = {[moves.get(each, each) for each in ('one', 'two')]}")
    assert "warning" not in run("export", "pack.toml", "--locked")
    assert ids("pack") == before


def test_another_pack_in_place_of_the_second_takes_none_of_its_ids(run):
    write_pack("one", "wall")
    write_pack("two", "bed", "chair")
    write_pack("three", "bed", "chair")
    for second in ("two", "three"):
        Path("pack.toml").write_text(f'models = ["one", "{second}"]')
        run("export", "pack.toml")
    assert sorted(ids("pack").values()) == [2, 3, 4]


def test_no_fix_gives_a_shipped_tag_to_a_namesake(run):
    write_pack("pack/old", "chair", "bed")
    export_with(run, 'chair = { tag = "CA" }')
    write_pack("pack/new", "chair")
    assert '"old/chair" or "new/chair" = { tag = "CA" }' in run("export", "pack.toml", "--fix", status=1)
    export_with(run, '"old/chair" = { tag = "CA" }')
    assert [row.get("auto") for row in table("pack")["pieces"] if row["name"] == "chair"] == [None, "new/chair"]


def test_a_tag_goes_to_the_model_whose_path_its_rule_is(run):
    write_pack("pack", "chair", "bed")
    write_pack("pack/new", "chair")
    export_with(run, 'chair = { tag = "CA" }')
    assert [row.get("auto") for row in table("pack")["pieces"] if row["tag"] == "CA"] == [None]


def test_models_that_are_exported_past_their_kit_file_are_a_warning(run):
    write_pack("pack", "chair", "bed")
    export_with(run, "")
    assert "pack.toml: This kit file is not read" in run("export", "pack")


def test_a_zip_of_models_is_to_be_unpacked(run):
    write_pack("pack", "chair")
    shutil.make_archive("pack", "zip", "pack")
    assert "unpack it" in run("init", "pack.zip", status=1)


def test_a_level_is_told_what_a_piece_is_called_now(run):
    write_pack("pack", "pot", "bed")
    write_boxes("pack/chest.obj", {"base": CUBE, "lid": CUBE})
    export_with(run, 'pot = { tag = "PO" }')
    Path("pack/pot.obj").rename("pack/kettle.obj")
    export_with(run, 'kettle = { tag = "PO" }\nchest = { split = true }')
    Path("hall.toml").write_text('props = [{ piece = "pot", at = [0, 0, 0] }, { piece = "chest", at = [0, 0, 0] }]')
    text = run("level", "pack.toml", "hall.toml", status=1)
    assert '"pot" is named "kettle" now' in text
    assert "chest_base" in text


@pytest.mark.parametrize(
    ("name", "parts", "has_a_corner"),
    [
        ("hut", [((-2, 0, -2), (2, 4, 2))], False),
        ("wall_corner", [((-2, 0, -0.25), (0.25, 4, 2))], True),
        ("bend", [((-2, 0, -0.25), (0.25, 4, 0.25)), ((-0.25, 0, 0), (0.25, 4, 2))], True),
    ],
)
def test_init_takes_the_unit_from_the_walls_and_lets_them_meet(run, name, parts, has_a_corner):
    wall = (-2, 0, -0.25), (2, 4, 0.25)
    stones = {f"stone{n}": ((n * 0.3 - 2, n / 4, -0.3), (n * 0.3 - 1.8, n / 4 + 0.2, 0.3)) for n in range(12)}
    write_boxes("pack/wall_rough.obj", {"wall": wall, **stones})
    for each in ("wall", "wall_window"):
        write_boxes(f"pack/{each}.obj", {each: wall})
    for number in range(12):
        write_boxes(f"pack/counter{number}.obj", {"counter": ((-1, 0, -1), (1, 1, 1))})
    write_boxes(f"pack/{name}.obj", {f"part{number}": part for number, part in enumerate(parts)})
    run("init", "pack", "-o", "pack.toml")
    written = tomllib.loads(Path("pack.toml").read_text())
    assert written["unit"] == 4
    assert written["pieces"]["wall_rough"].get("offset") == (None if has_a_corner else [0, 0, -2])
    assert [name for name, rule in written["pieces"].items() if rule.get("collision") == "boxes"] == ["wall_rough"]
