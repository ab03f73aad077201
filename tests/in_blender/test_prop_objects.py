"""Props are ordinary objects, and rows of the level's text. Each side follows the other."""

from math import radians
from pathlib import Path

import bpy
import numpy as np
import pytest
from support.drawing import add_level, assert_shown_as_exported, codes, panel_level, settings, stroke, wait
from support.levels import level_json

from blocktools.blender.levels.updating import Lag, lag_of

ops = bpy.ops.blocktools
TEXT = """# Mine.
map = '''
....
ST..ST
'''
props = [
  { piece = "chest", at = [0.25, 1, 0], rotate = [0, 37.5, 0], scale = 0.5, name = "loot", properties = { gold = 5 } },
  { marker = "spawn", at = [1, 1, 0] },
  { light = { color = "#4060ff", range = 10 }, at = [0, 3, 0] },
]
"""


@pytest.fixture(autouse=True)
def blocks(empty_file):
    ops.generate()
    add_level("room.toml", TEXT)
    return bpy.data.collections["meadow"].blocktools.blocks


def text():
    wait()
    assert lag_of(panel_level()) is Lag.NONE
    return settings().text.as_string()


def agree():
    wait()
    assert_shown_as_exported("meadow")
    return level_json("room", "meadow")


def prop(name):
    return next(obj for obj in panel_level().objects if obj.name.startswith(name))


def test_rows_become_objects_and_the_text_stays(blocks):
    assert sorted(obj.type for obj in panel_level().objects) == ["EMPTY", "LIGHT", "MESH", "MESH"]
    assert prop("chest").data == blocks["chest"].object.data
    assert prop("chest").blocktools_prop.properties == "gold = 5"
    assert text() == TEXT
    assert agree()["props"][0]["name"] == "loot"
    assert codes() == []


def test_moving_an_object_changes_only_its_row():
    prop("chest").location.y = -2
    prop("chest").rotation_euler.z = radians(135)
    assert text() == TEXT.replace("[0.25, 1, 0], rotate = [0, 37.5, 0]", "[0.25, 1, 2], rotate = [0, 135, 0]")
    agree()


def test_a_mirrored_or_modified_prop_keeps_its_row():
    prop("chest").scale.x *= -1
    assert text() == TEXT
    assert not prop("chest").matrix_basis.is_negative
    prop("chest").modifiers.new("Bevel", "BEVEL")
    assert text() == TEXT
    ops.export_level()
    assert codes() == ["not-exported"]


def test_typing_moves_the_same_object_and_removes_another():
    chest = prop("chest").session_uid
    settings().text.from_string(
        TEXT.replace("0.25, 1", "3, 1").replace('  { marker = "spawn", at = [1, 1, 0] },\n', "")
    )
    agree()
    assert (prop("chest").session_uid, prop("chest").location.x, len(panel_level().objects)) == (chest, 3, 3)


def test_a_duplicate_gets_a_row_a_name_and_the_piece_s_mesh(blocks):
    copy = prop("chest").copy()
    copy.data = copy.data.copy()
    copy.location.x = 4
    panel_level().objects.link(copy)
    bpy.data.objects.remove(prop("spawn"))
    assert 'at = [4, 1, 0], rotate = [0, 37.5, 0], scale = 0.5, name = "loot_2"' in text()
    assert "spawn" not in text()
    assert (copy.data, copy.blocktools_prop.name) == (blocks["chest"].object.data, "loot_2")
    agree()


@pytest.mark.parametrize("waits", [True, False], ids=["in the window", "in a build"])
def test_the_artist_s_own_copy_empty_and_lamp_are_props(blocks, run, waits):
    lamp = bpy.data.lights.new("lamp", "POINT")
    lamp.color = 1, 0, 0
    lamp.use_custom_distance = True
    lamp.cutoff_distance = 7
    for name, data in (("extra", blocks["furnace"].object.data), ("enemy.001", None), ("lamp", lamp)):
        panel_level().objects.link(obj := bpy.data.objects.new(name, data))
        obj.location = 1, 2, 3
    if waits:
        assert '{ piece = "furnace", at = [1, 3, -2] }' in text()
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("kit.blend").resolve()))
    assert "warning" not in run("export")
    level = level_json("room", "meadow")
    assert (level["props"][0]["tag"], level["markers"][1]["name"]) == ("FU", "enemy")
    assert [level["lights"][1][key] for key in ("position", "color", "range")] == [[1, 3, -2], "#ff0000", 7]


def test_props_follow_their_level_and_their_piece(blocks):
    settings().object.location.x = 5
    blocks["chest"].object.scale = 1, 1, 2
    assert text() == TEXT
    assert prop("chest").location.x == pytest.approx(5.25)
    assert agree()["props"][0]["position"] == [5.25, 1, 0]


def test_a_piece_with_a_modifier_is_drawn_by_the_level(blocks):
    blocks["chest"].object.modifiers.new("Array", "ARRAY")
    assert text() == TEXT
    assert prop("chest").type == "EMPTY"
    prop("chest").location.x = 7
    assert agree()["props"][0]["position"] == [7, 1, 0]


def test_the_page_s_fields_reach_the_game_and_a_wrong_one_is_named():
    prop("chest").blocktools_prop.scene = "res://chest.tscn"
    prop("spawn").blocktools_prop.properties = "team=2"
    level = agree()
    assert (level["props"][0]["scene"], level["markers"][0]["properties"]) == ("res://chest.tscn", {"team": 2})
    prop("spawn").blocktools_prop.properties = "team is 2"
    assert "team = 2" in text()
    with pytest.raises(RuntimeError, match="spawn: Its properties cannot be read"):
        ops.export_level()


def test_a_stroke_a_new_tag_and_a_new_name_keep_the_props(blocks):
    stroke("ST", (-3, 2, 0))
    blocks["chest"].name = "coffer"
    blocks["coffer"].tag = "CF"
    assert '{ piece = "coffer", at = [0.25, 1, 0]' in text()
    assert agree()["props"][0]["tag"] == "CF"


def test_a_duplicated_level_has_props_of_its_own_and_a_removed_one_takes_them_along():
    before = set(bpy.data.objects)
    ops.duplicate_level()
    assert len(set(bpy.data.objects) - before) == 4
    ops.remove_level()
    assert set(bpy.data.objects) == before


def test_a_child_is_a_part_and_a_child_lamp_the_piece_s_light(blocks):
    frame, door = blocks["stone"].object, next(each.object for each in blocks if each.tag == "DO")
    door.parent = frame
    door.location = 0.5, 0, 1
    door.blocktools.part = True
    lamp = bpy.data.objects.new("lamp", bpy.data.lights.new("lamp", "POINT"))
    bpy.data.collections["meadow"].objects.link(lamp)
    lamp.parent = frame
    lamp.location.z = 2
    level = agree()
    assert [(row["tag"], row["position"]) for row in level["props"][:2]] == [("DO", [0.5, 1, 0]), ("DO", [1.5, 1, 0])]
    assert np.allclose([row["position"] for row in level["lights"][:2]], [(0, 2, 0), (1, 2, 0)])
