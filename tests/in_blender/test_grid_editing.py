"""Collision grids, from the panel to the tag table."""

import bpy
import pytest
from support import scenes
from support.gltf import table


@pytest.fixture
def floor():
    """A floor of 2 x 1 with a post in its back right corner."""
    floor = scenes.cube("FloorF1", location=(7, 7, 3), scale=(2, 1, 0.25))
    post = scenes.cube("post", parent=floor, location=(0.375, 0.25, 2), scale=(0.25, 0.5, 4))
    bpy.context.view_layer.objects.active = post
    bpy.context.scene.blocktools.grid_cell = 0.5
    return floor


def test_a_generated_grid_reaches_the_table(floor, run):
    bpy.ops.blocktools.generate_grid()
    run("export")
    assert table()["pieces"][0]["grid"] == ["...#", "...."]


def test_generating_again_replaces_the_text_but_not_a_shared_one(floor):
    bpy.ops.blocktools.generate_grid()
    scenes.reopen()
    floor = bpy.data.objects["FloorF1"]
    bpy.context.scene.blocktools.grid_height = 0
    bpy.ops.blocktools.generate_grid()
    assert [(text.name, text.as_string()) for text in bpy.data.texts] == [("FloorF1.grid", "####\n####\n")]
    other = scenes.cube("OtherO1", blocktools_grid=floor.blocktools_grid)
    bpy.context.scene.blocktools.grid_height = 0.5
    bpy.ops.blocktools.generate_grid()
    assert other.blocktools_grid.as_string() == "####\n####\n" != floor.blocktools_grid.as_string()


def test_a_typed_grid_is_tidied_or_refused(floor, run):
    floor.blocktools_grid = bpy.data.texts.new("typed")
    floor.blocktools_grid.from_string("# i#  \n#\n\n")
    run("export")
    assert table()["pieces"][0]["grid"] == ["#.i#", "#..."]
    floor.blocktools_grid.from_string("##\n#\t#")
    assert "FloorF1: Line 2, column 2" in run("export", status=1)
