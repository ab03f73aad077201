"""An export holds what the viewport shows."""

import json
from math import pi
from pathlib import Path

import bmesh
import bpy
import numpy as np
import pytest
from support import scenes
from support.gltf import Glb, exported, files_in, ids, table
from support.scenes import add, collection, cube

from blocktools.blender.read.kits import read_kit
from blocktools.blender.read.meshes import values_of

UNIT_CUBE = [-0.5] * 3 + [0.5] * 3


def triangles():
    return {row["mesh"]: row["triangles"] for row in table()["pieces"]}


def arrayed(name, **fields):
    obj = cube(name, **fields)
    obj.modifiers.new("Array", "ARRAY").count = 3
    return obj


def scattering(name, **fields):
    """A cube with a small cube on each of its corners, as geometry-node instances."""
    obj = cube(name, **fields)
    tree = bpy.data.node_groups.new("scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    start, small, scatter, end = map(tree.nodes.new, kinds)
    small.inputs["Size"].default_value = (0.5, 0.5, 0.5)
    tree.links.new(start.outputs[0], scatter.inputs["Points"])
    tree.links.new(small.outputs["Mesh"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], end.inputs[0])
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    return obj


def test_the_object_names_the_piece_and_its_location_is_ignored(run):
    cube("grassGR", location=(7, 8, 9)).data.name = "Cube.001"
    add("Light", bpy.data.lights.new("Light", "POINT"))
    run("export")
    assert exported().names == ["grassGR"]
    assert exported().bounds("grassGR") == UNIT_CUBE
    assert Path("build/kit/grassGR.egg").exists()


@pytest.mark.parametrize("scale", [(-1, 1, 1), (-1, -1, 1), (-2, -3, -4)])
def test_a_mirrored_piece_is_not_inside_out(run, scale):
    cube("boxA1", scale=scale)
    assert "warning" not in run("export")
    glb = exported()
    assert glb.volume("boxA1") == abs(np.prod(scale))
    assert ((glb.corners("boxA1") * glb.corners("boxA1", "NORMAL")).sum(axis=2) > 0).all()


def test_children_and_the_collider_stay_with_their_piece(run):
    parent = cube("cartA1", location=(10, 0, 0), scale=(2, 1, 1))
    cube("wheel", size=0.5, parent=cube("axle", size=0.5, parent=parent, location=(1, 0, 0)), location=(0, -1, 0))
    cube("ColliderC1", parent=parent, location=(0, 0, 1), rotation_euler=(0, 0, pi / 2))
    cube("lidL1", parent=parent, location=(0, 0, 5))
    parent["mass"] = 2.5
    parent["kinds"] = ["a", "b"]
    parent["more"] = {"deep": [1, 2]}
    run("export")

    glb = exported()
    rows = {row["tag"]: row for row in table()["pieces"]}
    assert glb.bounds("cartA1") == [-1, -0.5, -0.5, 2.5, 0.5, 1.25]
    assert glb.bounds("ColliderC1") == [-1, 0.5, -0.5, 1, 1.5, 0.5]
    assert glb.bounds("lidL1") == [-1, -0.5, -0.5, 1, 0.5, 0.5]
    properties = {"mass": 2.5, "kinds": ["a", "b"], "more": {"deep": [1, 2]}}
    assert (rows["A1"]["collider"], rows["A1"]["properties"]) == ("C1", properties)
    assert glb.json["nodes"][0]["extras"] == properties | {"collider": "C1"}


def test_a_collider_without_a_tag_is_an_error_and_never_visible(run):
    cube("Collider", size=3, parent=cube("boxA1"))
    assert "Collider: It has no tag" in run("export", status=1)
    run("export", "--fix")
    assert exported().bounds("boxA1") == UNIT_CUBE
    assert table()["pieces"][0]["collider"] == "CO"


def everything(kit=None):
    """Pieces that only evaluation can tell. Returns their triangles."""
    arrayed("arrayA1", collection=kit, scale=(1, 2, 1))
    linked = add("bevelB1", cube("plainP1", collection=kit).data, collection=kit)
    linked.data.uv_layers.remove(linked.data.uv_layers[0])  # In Blender 5, a bevel's UVs vary in their last bit.
    linked.modifiers.new("Bevel", "BEVEL").segments = 1
    inner = bpy.data.collections.new("inner")
    outer = bpy.data.collections.new("outer")
    arrayed("part", collection=inner)
    for x in (0, 4):
        add("copy", collection=outer, instance_type="COLLECTION", instance_collection=inner, location=(x, 0, 0))
    add("nestN1", collection=kit, instance_type="COLLECTION", instance_collection=outer, location=(0, 9, 0))
    scattering("scatterS1", collection=kit)
    curve = bpy.data.curves.new("rail", "CURVE")
    curve.dimensions = "3D"
    curve.bevel_depth = 0.1
    curve.bevel_resolution = 0
    curve.splines.new("POLY").points.add(1)
    curve.splines[0].points[1].co = (0, 1.5, 0, 1)
    add("railR1", curve, collection=kit)
    add("curveC1", collection=kit, instance_type="COLLECTION", instance_collection=bpy.data.collections.new("curves"))
    add("rail", curve, collection=bpy.data.collections["curves"])
    add("signT1", bpy.data.curves.new("sign", "FONT"), collection=kit).data.body = "L"
    add("path", bpy.data.curves.new("path", "CURVE"), collection=kit)
    return {
        "arrayA1": 36,
        "bevelB1": 44,
        "plainP1": 12,
        "nestN1": 72,
        "scatterS1": 96,
        "railR1": 8,
        "curveC1": 8,
        "signT1": 4,
    }


def test_modifiers_instances_curves_and_text(run):
    expected = everything()
    run("export")
    assert triangles() == expected
    assert exported().bounds("nestN1") == [-0.5, -0.5, -0.5, 6.5, 0.5, 0.5]
    assert exported().bounds("scatterS1") == [-0.75] * 3 + [0.75] * 3


def snapshot():
    kinds = [each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION"]
    layer = bpy.context.view_layer
    return (
        {kind: sorted(each.name for each in getattr(bpy.data, kind)) for kind in kinds},
        [
            (obj.hide_viewport, obj.hide_get(), obj.select_get(), obj.matrix_basis.copy(), obj.mode)
            for obj in layer.objects
        ],
        [list(each.keys()) for each in (*bpy.data.objects, *bpy.data.collections, *bpy.data.scenes)],
        [(child.exclude, child.hide_viewport) for child in layer.layer_collection.children],
        (layer.objects.active, bpy.context.scene, bpy.context.mode),
    )


@pytest.mark.parametrize("how", ["eye", "disabled", "excluded", "collection disabled", "other scene"])
def test_hiding_changes_nothing_and_the_scene_is_left_as_it_was(run, how):
    kit = collection("kit", kit=True)
    everything(kit)
    run("export")
    shown = files_in("build")
    for obj in kit.objects:
        obj.hide_set(how == "eye")
    for obj in list(kit.objects):
        obj.hide_viewport = how == "disabled"
    bpy.context.view_layer.layer_collection.children["kit"].exclude = how == "excluded"
    kit.hide_viewport = how == "collection disabled"
    if how == "other scene":
        bpy.data.scenes.new("other").collection.children.link(kit)
        bpy.context.scene.collection.children.unlink(kit)
    scenes.reopen()
    before = snapshot()
    run("export")
    assert files_in("build") == shown
    assert snapshot() == before
    Path("kit.lock.json").write_text("broken")
    run("export", status=1)
    assert snapshot() == before


def test_edit_mode_is_read_and_kept(run):
    bpy.context.view_layer.objects.active = obj = cube("boxA1")
    bpy.ops.object.mode_set(mode="EDIT")
    mesh = bmesh.from_edit_mesh(obj.data)
    bmesh.ops.scale(mesh, vec=(3, 1, 1), verts=mesh.verts)
    bmesh.update_edit_mesh(obj.data)
    before = snapshot()
    run("export")
    assert exported().volume("boxA1") == 3
    assert snapshot() == before


def test_data_and_objects_from_a_library(run, folder):
    bpy.data.libraries.write(str(folder / "library.blend"), {arrayed("linkedL1")})
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    with bpy.data.libraries.load(str(folder / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["linkedL1"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    add("localA1", wanted.objects[0].data)
    run("export")
    assert triangles() == {"linkedL1": 36, "localA1": 12}
    cube("ownO1", collection=collection("own"))
    bpy.ops.wm.save_mainfile()
    assert json.loads(run("check", "kit.blend", "--json"))["ok"]
    Path("library.blend").unlink()
    text = run("export", "kit.blend", status=1)
    assert "[missing-link] linkedL1" in text
    assert "[missing-link] localA1" in text
    assert "library.blend" in text
    run("export", "--kit", "own")


def test_a_cutter_does_not_fill_its_hole_and_a_stray_child_is_named(run):
    kit = collection("kit", kit=True)
    wall = cube("wallW1", collection=kit)
    cutter = cube("hole", size=0.5, parent=wall, collection=kit, scale=(1, 4, 1), display_type="WIRE")
    wall.modifiers.new("Boolean", "BOOLEAN").object = cutter
    cube("roof", parent=wall)
    text = run("export")
    assert "cutters are left out: hole" in text
    assert '[outside-kit] wallW1: Its child "roof"' in text
    assert exported().volume("wallW1") == 0.75


def test_normals_ngons_and_vertex_counts_equal_blenders_exporter(run):
    for name, make in (("ballA1", "uv_sphere"), ("canA2", "cylinder"), ("apeA3", "monkey"), ("bentA4", "cube")):
        getattr(bpy.ops.mesh, f"primitive_{make}_add")()
        bpy.context.object.name = bpy.context.object.data.name = name
    bpy.data.meshes["ballA1"].shade_smooth()
    bpy.data.meshes["canA2"].shade_smooth()
    bpy.data.meshes["canA2"].set_sharp_from_angle(angle=0.5)
    bpy.data.meshes["bentA4"].shade_smooth()
    bpy.data.meshes["bentA4"].normals_split_custom_set([(0.6, 0, 0.8)] * 24)
    run("export")
    bpy.ops.export_scene.gltf(filepath="theirs.glb")
    ours = exported()
    theirs = Glb("theirs.glb")
    for name in ours.names:
        for attribute in ("POSITION", "NORMAL", "TEXCOORD_0"):
            assert np.allclose(ours.corners(name, attribute), theirs.corners(name, attribute), atol=3e-4)
        counts = [len(glb.accessor(glb.primitives(name)[0]["attributes"]["POSITION"])) for glb in (ours, theirs)]
        assert counts[0] <= counts[1]
    assert Path("build/kit/kit.glb").stat().st_size <= Path("theirs.glb").stat().st_size


def test_the_order_of_making_changes_no_byte(run):
    results = []
    for order in (1, -1):
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.materials, *bpy.data.collections])
        group = bpy.data.collections.new("group")
        for number in range(4)[::order]:
            parent = cube(f"boxA{number}", size=number + 1, material=scenes.principled(f"paint{number}")[0])
            cube(f"part{number}", collection=group, location=(number, 0, 0))
            for side in (-3, 3)[::order]:
                cube(f"arm{number}{side}", parent=parent, location=(side, 0, 0))
        add("groupG1", instance_type="COLLECTION", instance_collection=group)
        run("export", "--new-lock", "--format", "glb,egg,x")
        results.append(files_in("build"))
    assert results[0] == results[1]


def test_kits_switches_and_excluded_collections(run):
    cube("floorF1", collection=collection("rooms"))
    cube("junk", collection=collection("scrap"))
    cube("guide", blocktools_skip=True)
    bpy.context.view_layer.layer_collection.children["scrap"].exclude = True
    assert "left out: scrap" in run("export")
    assert ids() == {"F1": 0}
    for name in ("trains", "rails"):
        cube(f"{name}A1", collection=collection(name, kit=True))
    bpy.data.collections["rails"].blocktools.format = {"x"}
    run("export", "-o", "out")
    assert {path.as_posix() for path in files_in("out") if "tags" not in path.name} == {
        "out/trains/trains.glb", "out/trains/trainsA1.egg", "out/rails/railsA1.x",
    }  # fmt: skip
    run("export", "--kit", "rooms", "--new-lock")
    assert ids("rooms") == {"F1": 0}
    assert 'Did you mean "rails"' in run("export", "--kit", "rail", status=1)


def test_a_kit_reads_none_of_the_other_objects(run):
    cube("boxA1", collection=collection("kit", kit=True))
    for number in range(50):
        cube(f"other {number}", material=scenes.principled(image=None)[0])
    kit = read_kit(bpy.data.collections["kit"])
    assert (len(kit.pieces), len(kit.materials), len(kit.geometry.points)) == (1, 1, 8)


def test_what_cannot_be_carried_names_the_piece(run):
    keyed = cube("faceA1")
    keyed.shape_key_add()
    key = keyed.shape_key_add()
    key.data.foreach_set("co", [2 * value for point in key.data for value in point.co])
    key.value = 1
    cube("armA2").modifiers.new("Armature", "ARMATURE")
    text = run("export")
    assert "[lost-shape-keys] faceA1" in text
    assert "[lost-armature] armA2" in text
    assert exported().volume("faceA1") == 8


def test_an_array_that_blender_would_fill_slowly_is_refused():
    corners = cube("boxA1").data.attributes[".corner_vert"].data
    assert set(values_of(corners, "value", np.intc)) == set(range(8))
    with pytest.raises(TypeError):
        values_of(corners, "value", np.int64)


def test_bare_meshes_work_or_name_their_object(run):
    bare = cube("bareA1")
    bare.data.uv_layers.remove(bare.data.uv_layers[0])
    cube("slotA2").data.materials.append(None)
    run("export")
    assert "TEXCOORD_0" not in exported().primitives("bareA1")[0]["attributes"]
    add("wireA3", bpy.data.meshes.new("wire"))
    cube("brokenA4").data.vertices[0].co.x = float("nan")
    text = run("export", status=1)
    assert "[no-faces] wireA3" in text
    assert "[not-finite] brokenA4" in text


def test_an_unsaved_file_is_asked_to_save_first():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    cube("boxA1")
    with pytest.raises(RuntimeError, match="Save the file first"):
        bpy.ops.blocktools.export()
