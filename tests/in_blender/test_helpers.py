"""Cutters, emitters, Simplify, sockets and nodes' UVs, alike in a kit, an instance and a model file."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from support import art, scenes
from support.gltf import exported, table
from support.graphs import Graph, quarters

from blocktools.blender.data.node_trees import add_node

HIDDEN = {"display_type": "WIRE", "hide_render": True}


def geometry_nodes(obj):
    """Gives it a modifier. Returns a function that adds a node to that, and gives the node's outputs."""
    tree = bpy.data.node_groups.new("nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    obj.modifiers.new("nodes", "NODES").node_group = tree

    def add(kind, inputs, **fields):
        return add_node(tree, kind, (0, 0), inputs, **fields).outputs

    return add


def cut_by_a_modifier(**where):
    wall = scenes.cube("wallA1", **where)
    wall.modifiers.new("hole", "BOOLEAN").object = scenes.cube(
        "cutter", parent=wall, scale=(0.5, 2, 0.5), **HIDDEN, **where
    )
    return 32


def cut_by_nodes(**where):
    wall = scenes.cube("wallA1", **where)
    cutter = scenes.cube("cutter", parent=wall, scale=(0.5, 2, 0.5), **HIDDEN, **where)
    add = geometry_nodes(wall)
    tool = add("GeometryNodeObjectInfo", {0: cutter}, transform_space="RELATIVE")["Geometry"]
    add("NodeGroupOutput", {0: add("GeometryNodeMeshBoolean", {0: add("NodeGroupInput", {})[0], 1: tool})[0]})
    return 32


def a_hidden_emitter(**where):
    lawn = scenes.cube("wallA1", show_instancer_for_viewport=False, show_instancer_for_render=False, **where)
    lawn.modifiers.new("grass", "PARTICLE_SYSTEM")
    hair = lawn.particle_systems[0].settings
    tuft = scenes.cube("tuft", collection=bpy.data.collections.new("library"))
    hair.type = "HAIR"
    hair.count = 5
    hair.render_type = "OBJECT"
    hair.instance_object = tuft
    return 60


def simplified(**where):
    scenes.cube("wallA1", **where).modifiers.new("smooth", "SUBSURF").levels = 3
    bpy.context.scene.render.use_simplify = True
    bpy.context.scene.render.simplify_subdivision = 1
    return 48


@pytest.mark.parametrize("build", [cut_by_a_modifier, cut_by_nodes, a_hidden_emitter, simplified])
@pytest.mark.parametrize("way", ["kit", "hidden", "instance", "model"])
def test_what_is_shown_is_exported_in_every_way(run, build, way):
    group = bpy.data.collections.new("group") if way == "instance" else None
    triangles = build(collection=group)
    if group:
        scenes.add("copyA2", instance_type="COLLECTION", instance_collection=group)
    if way == "hidden":
        bpy.data.objects["wallA1"].hide_set(True)
    scenes.reopen()
    run("export", *(["kit.blend", "--name", "kit"] if way == "model" else []), "--new-lock")
    assert [row["triangles"] for row in table()["pieces"]] == [triangles]


def test_uvs_that_nodes_store_as_vectors(run):
    g = Graph()
    g.wire({"Base Color": g.image(quarters(), at=g.node("Attribute", attribute_name="Made")["Vector"])[0]})
    add = geometry_nodes(bpy.data.objects["cardA1"])
    box = add("GeometryNodeMeshCube", {})
    stored = add(
        "GeometryNodeStoreNamedAttribute",
        {0: box[0], "Name": "Made", "Value": box[1]},
        data_type="FLOAT_VECTOR",
        domain="CORNER",
    )
    add("NodeGroupOutput", {0: add("GeometryNodeSetMaterial", {0: stored[0], "Material": g.material})[0]})
    assert "warning" not in run("export")
    assert np.ptp(exported().corners("cardA1", "TEXCOORD_0"), axis=1).min() > 0.2


@pytest.mark.parametrize("is_evaluated", [False, True])
def test_a_child_empty_is_a_socket(run, is_evaluated):
    wall = scenes.cube("wallA1", location=(5, 5, 5), scale=(2, 2, 2))
    scenes.add("lamp.001", parent=wall, location=(0, -0.5, 0.25), rotation_euler=(0, 0, np.pi / 2))["kind"] = "torch"
    if is_evaluated:
        wall.modifiers.new("triangles", "TRIANGULATE")
    run("export")
    socket = {
        "name": "lamp",
        "position": [0, 0.5, 1],
        "rotation": [0, 0.707107, 0, 0.707107],
        "properties": {"kind": "torch"},
    }
    assert table()["pieces"][0]["sockets"] == exported().json["nodes"][0]["extras"]["sockets"] == [socket]
    run("check", "build/kit/kit.glb")


def obj_file(start=b""):
    art.save("pack/my images/brick.png", art.tile(1, 1))
    Path("pack/stuff.mtl").write_bytes(start + b"newmtl Brick\nmap_Kd -s 1 1 1 my images\\brick.png\n")
    Path("pack/wall.obj").write_bytes(
        start + b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 9 9 9\nmtllib stuff.mtl\nusemtl Brick\nf 1 2 3\n"
    )


def test_an_obj_with_a_bom_gives_what_one_without_does(run):
    obj_file()
    run("export", "pack")
    before = exported("pack")
    obj_file(b"\xef\xbb\xbf")
    run("export", "pack")
    assert len(before.json["images"]) == 1
    assert (before.json, before.buffer) == (
        exported("pack").json,
        exported("pack").buffer,
    )


def test_an_obj_without_its_materials_is_a_finding(run):
    obj_file()
    Path("pack/stuff.mtl").unlink()
    assert "stuff.mtl, which is missing" in run("export", "pack", status=1)


def test_an_fbx_from_before_version_7_is_read_where_blender_can(run):
    lines = [
        "; FBX 6.1.0 project file",
        "FBXHeaderExtension: {\nFBXVersion: 6100\n}",
        'Objects: {\nModel: "Model::sail", "Mesh" {\nVertices: 0,0,0,50,0,0,0,70,0\nPolygonVertexIndex: 0,1,-3\n}\n}',
        'Connections: {\nConnect: "OO", "Model::sail", "Model::Scene"\n}',
    ]
    Path("sail.fbx").write_text("\n".join(lines) + "\n")
    can = bpy.app.version >= (5, 0)
    assert ("1 triangle" if can else "Use Blender 5") in run("export", "sail.fbx", status=int(not can))


def test_our_reader_of_gltf_shows_what_blenders_does(run):
    body = scenes.cube("body", location=(1, 2, 3), rotation_euler=(0.3, 0.2, 0.1), scale=(1, -2, 3))
    scenes.cube("arm", 0.5, parent=body, location=(1, 0, 0)).shape_key_add()
    key = bpy.data.objects["arm"].shape_key_add()
    key.data[0].co.z = 2
    key.value = 0.5
    rig = scenes.add("rig", bpy.data.armatures.new("rig"), location=(0, 0, 1))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("bone").tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones[0].location = (0.5, 0, 0)
    skin = scenes.cube("skin", parent=rig)
    skin.vertex_groups.new(name="bone").add(range(8), 1, "REPLACE")
    skin.modifiers.new("rig", "ARMATURE").object = rig
    scenes.cube("elsewhere", collection=bpy.data.scenes.new("second").collection)
    bpy.ops.export_scene.gltf(filepath=str(Path("ours.glb").resolve()), export_rest_position_armature=False)
    scenes.reopen()
    texts = [
        run("export", source, "--name", source[:3], "--split", "--new-lock") for source in ("ours.glb", "kit.blend")
    ]
    assert all("[lost-armature]" in text and "[lost-shape-keys]" in text for text in texts)
    ours = exported("our")
    theirs = exported("kit")
    assert len(ours.names) == len(theirs.names) == 3
    for a, b in zip(ours.names, theirs.names):
        assert np.allclose([*ours.bounds(a), ours.volume(a)], [*theirs.bounds(b), theirs.volume(b)], atol=1e-3), a
