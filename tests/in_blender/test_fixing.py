import random
from math import pi

import bmesh
import bpy
import numpy as np
import pytest
from support.gltf import exported, files_in, ids, table
from support.scenes import add, collection, cube

from blocktools.blender.read.kits import NAME_LIMIT
from blocktools.blender.workspace import state

ops = bpy.ops.blocktools


def findings():
    ops.check()
    return [(finding.piece, finding.code) for finding in state.findings]


def shapes():
    glb = exported()
    return {name: (glb.bounds(name), glb.volume(name)) for name in glb.names}


def select(obj):
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)
    return obj


def test_a_copy_is_an_error_whose_fix_gives_a_new_tag(run):
    cube("StationA1")
    run("export")
    cube("StationA1")
    assert "[copy-name] StationA1.001" in run("export", status=1)
    ops.fix(piece="StationA1.001", code="copy-name")
    run("export")
    assert ids() == {"A1": 0, "SA1": 1}
    assert "Station_2SA1" in bpy.data.objects


def test_a_linked_copy_is_left_out_as_it_stands(run):
    wall = cube("WallA1")
    placed = add("WallA1", wall.data, rotation_euler=(0, 0, 1.5))
    run("export", "--fix")
    ops.fix_all()
    assert ids() == {"A1": 0}
    assert findings() == []
    assert placed.blocktools_skip
    assert placed.data == wall.data
    assert placed.rotation_euler.z == 1.5


def test_of_two_with_one_tag_the_piece_that_the_lock_knows_keeps_it(run):
    cube("WallA1")
    run("export")
    cube("ArchA1")
    assert findings() == [("ArchA1", "repeated-tag")]
    ops.fix_all()
    assert set(bpy.data.objects.keys()) == {"WallA1", "ArchAR"}


def test_a_name_cut_short():
    cut = cube("x" * 300 + "A1").name
    nearly = cube("y" * (NAME_LIMIT - 2) + "TR1").name
    assert findings() == [(cut, "name-cut"), (nearly, "name-cut")]
    ops.fix_all()
    assert findings() == [(nearly, "name-cut")]
    ops.fix_all(code="name-cut")
    assert findings() == []


@pytest.mark.parametrize(
    ("choice", "bounds"), [(0, [-0.5, -0.5, -1.5, 0.5, 0.5, 1.5]), (1, [-1.5, -0.5, -0.5, 1.5, 0.5, 0.5])]
)
def test_a_rotation_is_applied_or_cleared(run, choice, bounds):
    twin = add("twinT1", cube("beamB1", scale=(3, 1, 1), rotation_euler=(0, 0, pi / 2)).data)
    assert findings() == [("beamB1", "rotated")]
    ops.fix(piece="beamB1", code="rotated", choice=choice)
    run("export")
    assert exported().bounds("beamB1") == bounds
    assert exported().volume(twin.name) == 1


def test_half_a_turn_is_a_rotation():
    cube("boxA1", rotation_euler=(0, 0, pi))
    assert findings() == [("boxA1", "rotated")]


def test_free_form_ends_the_warnings():
    obj = cube("skyS1", size=1.01)
    obj.data.flip_normals()
    assert findings() == [("skyS1", "off-grid-size"), ("skyS1", "inward-faces")]
    obj.blocktools_freeform = True
    assert findings() == []


def test_a_warning_is_fixed_only_when_it_is_chosen(run):
    cube("barrel", size=1.018)
    cube("dome", size=0.7).data.flip_normals()
    assert "--fix mends 2" in run("check", status=1)
    run("export", "--fix")
    as_bought = shapes()
    assert as_bought["barrelBA"][0][3] == 0.509
    ops.fix_all()
    assert findings() == [("barrelBA", "off-grid-size"), ("domeDO", "inward-faces")]
    run("export")
    assert shapes() == as_bought
    assert "fixed [inward-faces]" in run("export", "--fix-warnings", "inward-faces")
    assert shapes()["barrelBA"] == as_bought["barrelBA"]
    ops.fix_all(code="off-grid-size")
    assert findings() == [("domeDO", "inward-faces")]


def turn_with(fix, obj):
    obj.modifiers.new("Mirror", "MIRROR")
    obj.rotation_euler.z = pi / 2
    select(obj)
    ops.fix_all() if fix == "fix_all" else ops.set_front(side="LEFT")


@pytest.mark.parametrize("fix", ["fix_all", "set_front"])
def test_a_mirrored_piece_keeps_its_settings_when_it_is_turned(run, fix):
    cube("railR1", size=0.5)
    post = cube("postP1", size=0.5)
    post.blocktools.collision = "none"
    post.blocktools.inner_faces = "keep"
    post.blocktools.joins = 'straight = "rail"'
    post["health"] = 3
    turn_with(fix, post)
    run("export")
    row = table()["pieces"][0]
    assert bpy.data.objects["postP1"].type == "EMPTY"
    assert bpy.data.objects["postP1"].blocktools.inner_faces == "keep"
    assert (row["boxes"], row["joins"], row["properties"]) == ([], {"straight": "R1"}, {"health": 3})


@pytest.mark.parametrize("fix", ["fix_all", "set_front"])
def test_a_mirrored_block_stays_a_block_when_it_is_turned(run, fix):
    ops.generate()
    blocks = bpy.data.collections["meadow"].blocktools.blocks
    blocks["oak_fence"].collision = "none"
    run("export")
    before = ids("meadow")
    turn_with(fix, blocks["oak_fence"].object)
    ops.generate(overwrite=True)
    blocks["oak_fence"].name = "rails"
    run("export")
    assert ids("meadow") == before
    assert next(row for row in table("meadow")["pieces"] if row["name"] == "rails")["boxes"] == []


def messy_file():
    chance = random.Random(4)
    scrap = collection("scrap")
    bpy.context.view_layer.layer_collection.children["scrap"].exclude = True
    for number in range(130):
        name = chance.choice(["Cube", "wall piece", "Door.L", "floor_B", "駅", "TNTA1", "lampL1", "crate 2"])
        obj = cube(name, size=chance.choice([1, 1, 0.4, 2.01]), collection=scrap if number % 13 == 0 else None)
        obj.location = [chance.uniform(-20, 20) for _ in range(3)]
        obj.scale = chance.choice([(1, 1, 1), (1, 1, 1), (2, 1, 3), (-1, 1, 1)])
        obj.rotation_euler = chance.choice([(0, 0, 0), (0, 0, pi / 2), (pi / 2, 0, 0), (0.3, 0.2, 0.1)])
        if kind := chance.choice(["", "", "ARRAY", "BEVEL"]):
            obj.modifiers.new(kind, kind)
        if number % 13 == 5:
            cube(chance.choice(["handle", "Collider", "lidL2"]), size=0.3, parent=obj, location=(0.25, 0, 0.7))
        if number % 31 == 7:
            obj.data.flip_normals()
    add("nothing", bpy.data.meshes.new("nothing"))


def test_a_messy_file_exports_with_fix_alone_and_fix_all_agrees(run):
    messy_file()
    assert "Nothing was written" in run("export", status=1)
    names = bpy.data.objects.keys()
    warnings = ["off-grid-size", "off-grid-origin", "inward-faces"]
    flags = "--fix", "--fix-warnings", ",".join(warnings)
    assert "fixed [no-tag]" in run("export", *flags)
    assert bpy.data.objects.keys() == names
    first = files_in("build")
    fixed_ids = ids()
    fixed_shapes = shapes()
    assert len(fixed_ids) > 120
    run("export", *flags, "--locked")
    assert files_in("build") == first
    for code in ["", *warnings]:
        ops.fix_all(code=code)
    assert [code for _, code in findings()] == ["skipped"]
    run("export", "--locked")
    assert ids() == fixed_ids
    for name, (bounds, volume) in shapes().items():
        assert np.allclose([*bounds, volume], [*fixed_shapes[name][0], fixed_shapes[name][1]], atol=2e-3), name


@pytest.mark.parametrize("modifier", ["", "ARRAY"])
def test_set_front_turns_the_selected_face_to_the_front(run, modifier):
    obj = select(cube("signS1", location=(5, 5, 0)))
    cube("nose", size=0.2, parent=obj, location=(0, 3, 0))
    cube("ColliderC1", size=0.2, parent=obj, location=(0, 3, 0))
    obj["kept"] = 1
    if modifier:
        obj.modifiers.new(modifier, modifier)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    next(face for face in bmesh.from_edit_mesh(obj.data).faces if face.normal.y > 0.9).select = True
    ops.set_front()
    assert bpy.context.mode == "EDIT_MESH"
    run("export")
    assert exported().bounds("signS1") == [-1.5 if modifier else -0.5, -0.5, -0.5, 0.5, 0.5, 3.1]
    assert exported().bounds("ColliderC1") == [-0.1, -0.1, 2.9, 0.1, 0.1, 3.1]
    assert table()["pieces"][1]["properties"] == {"kept": 1}


def test_colliders_fit_and_keep_their_id(run):
    bpy.ops.mesh.primitive_cone_add(vertices=4, location=(3, 4, 5))
    bpy.context.object.name = "roofR1"
    bpy.context.object.scale = (2, 1, 1)
    ops.add_collider(shape="BOX")
    run("export")
    assert exported().bounds("ColliderCO") == exported().bounds("roofR1")
    assert exported().volume("ColliderCO") == 16
    ops.add_collider(shape="HULL")
    run("export")
    assert exported().volume("ColliderCO") == exported().volume("roofR1")
    assert ids() == {"CO": 0, "R1": 1}


@pytest.mark.parametrize("shape", ["BOX", "HULL"])
def test_a_flat_piece_gets_a_solid_collider(run, shape):
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.name = "floorF1"
    ops.add_collider(shape=shape)
    assert "warning" not in run("export")
    assert exported().volume("ColliderCO") == pytest.approx(0.08)


def test_arranging_parts_the_pieces_and_changes_no_file(run):
    objects = [cube(f"boxA{number}", size=1 + number % 3) for number in range(9)]
    objects[0].parent = objects[8]
    run("export")
    before = files_in("build")
    ops.arrange()
    bpy.context.view_layer.update()
    for a in objects:
        for b in set(objects) - {a}:
            apart = np.abs(a.matrix_world.translation - b.matrix_world.translation).max()
            assert apart > (a.dimensions.x + b.dimensions.x) / 2
    run("export")
    assert files_in("build") == before


def test_a_piece_of_several_objects_is_one_asset(run):
    cube("handle", parent=cube("doorD1"), location=(0, 0, 1))
    cube("wallW1")
    for _ in range(2):
        ops.mark_assets()
    assert bpy.data.objects["wallW1"].asset_data
    assert bpy.data.collections.keys() == ["doorD1"]
    assert bpy.data.collections["doorD1"].asset_data
    assert len(bpy.data.collections["doorD1"].objects) == 2
