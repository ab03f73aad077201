"""Changing the selected blocks, and painting faces of any size."""

import bmesh
import bpy
import numpy as np
import pytest
from support import art
from support.drawing import wait
from support.gltf import exported, ids

ops = bpy.ops.blocktools


@pytest.fixture
def blocks():
    ops.generate()
    return bpy.data.collections["meadow"].blocktools.blocks


def select(blocks, *names):
    bpy.ops.object.select_all(action="DESELECT")
    for name in names:
        ops.toggle_block(name=name)
    bpy.context.view_layer.objects.active = blocks[names[0]].object


def test_variants_renaming_copying_and_removing_keep_the_ids(blocks):
    ops.export()
    before = ids("meadow")
    count = len(blocks)
    select(blocks, "stone", "sand")
    ops.add_variants(shapes={"slab", "fence"})
    assert blocks["sand_fence"].shape == "fence"
    assert len(blocks) == count + 3  # There was a stone_slab already.
    ops.rename_blocks(old="s", new="S", pattern="old_*_#")
    assert blocks["old_Stone_1"].object.name == "old_Stone_1ST"
    select(blocks, "sand_slab", "dirt")
    ops.copy_to_blocks(setting="shape")
    assert blocks["dirt"].object.dimensions.z == 0.5
    ops.remove_blocks()
    assert len(blocks) == count + 1
    assert "dirtDI" not in bpy.data.objects
    ops.export()
    after = ids("meadow")
    assert all(after.get(tag, index) == index for tag, index in before.items())
    assert after["ST"] == before["ST"]


@pytest.mark.parametrize("shape", ["roof", "post"])
def test_pixels_keep_their_size_on_any_face(blocks, shape):
    if shape == "roof":
        bpy.ops.mesh.primitive_cone_add(vertices=4, radius1=3, radius2=1, depth=2)
    else:
        bpy.ops.mesh.primitive_cylinder_add(vertices=8, radius=0.3, depth=2.5)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    ops.paint_tile(tile="1-3")
    mesh = bmesh.from_edit_mesh(bpy.context.object.data)
    size = bpy.data.collections["meadow"].blocktools.image.size[:]
    assert all(edge.is_manifold for edge in mesh.edges)
    assert len(mesh.faces) > 20
    for loop in (loop for face in mesh.faces for loop in face.loops):
        ends = [np.multiply(each[mesh.loops.layers.uv.active].uv, size) for each in (loop, loop.link_loop_next)]
        assert np.linalg.norm(ends[0] - ends[1]) == pytest.approx(16 * loop.edge.calc_length(), abs=0.01)
        assert 48 - 1e-3 <= ends[0][0] <= 64 + 1e-3


def test_tiles_that_were_not_chosen_stay_out_until_they_are():
    settings = bpy.context.scene.blocktools
    settings.source = str(art.save("tiles.png", art.grid(2, 2)))
    ops.choose_tiles(choice="tile_0_1\ntile_1_1")
    blocks = bpy.data.collections["tiles"].blocktools.blocks
    ops.generate()
    assert blocks.keys() == ["tile_0_1", "tile_1_1"]
    ops.choose_tiles(choice="tile_0_0")
    assert blocks.keys() == ["tile_0_1", "tile_1_1", "tile_0_0"]


def test_a_duplicate_keeps_what_was_edited(blocks):
    blocks["stone"].object.data.vertices[0].co.x = 1.5
    select(blocks, "stone", "sand")
    bpy.ops.object.duplicate()
    ops.generate()
    assert [blocks[name].object.dimensions.x for name in ("stone_2", "sand_2")] == [2, 1]
    ops.export()
    assert len(ids("meadow")) == len(set(ids("meadow").values()))
    assert blocks["sand_2"].tag in ids("meadow")


def test_the_keyed_copy_for_solid_shading_is_neither_exported_nor_painted_on(blocks):
    settings = bpy.data.collections["meadow"].blocktools
    settings.use_color_key = True
    obj = bpy.context.view_layer.objects.active = blocks["stone"].object
    assert obj.active_material.node_tree.nodes.active.image != settings.image
    ops.export()
    assert len(exported("meadow").json["images"]) == 1
    bpy.ops.object.mode_set(mode="TEXTURE_PAINT")
    wait()
    assert obj.active_material.texture_paint_images[:] == [settings.image]
    assert obj.active_material.node_tree.nodes.active.image == settings.image
