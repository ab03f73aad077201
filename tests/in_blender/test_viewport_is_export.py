"""Whatever stands in a level's collection is exported where it stands, or is a finding."""

from math import pi
from pathlib import Path

import bpy
import pytest
from support import scenes, viewport
from support.drawing import add_level, assert_shown_as_exported, codes, panel_level, settings, stroke, wait
from support.levels import level_json

from blocktools.blender.workspace import state

ops = bpy.ops.blocktools


@pytest.fixture(autouse=True)
def blocks(empty_file):
    """The sample, with a floor and a fence drawn from it."""
    ops.generate()
    stroke("ST", *((x, -y, 0) for x in range(4) for y in range(3)))
    stroke("FE", (0, 0, 1), (1, 0, 1), (1, -1, 1))
    stroke("OS", (3, 0, 1), turn=1)
    return bpy.data.collections["meadow"].blocktools.blocks


def agree():
    assert_shown_as_exported("meadow")


def placements(name="level1"):
    return level_json(name, "meadow")["placements"]


def select_the_level():
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj.name in panel_level().objects)
    bpy.context.view_layer.objects.active = settings().object


def test_a_level_of_generated_blocks_has_the_worlds_origin():
    assert panel_level().instance_offset[:] == (0, 0, 0)
    agree()


def test_a_level_starts_in_front_of_pieces_that_would_stand_in_it(blocks):
    blocks["stone"].object.location.y = -2.5
    ops.new_level()
    stroke("ST", (0, 0, 0))
    assert settings().object.location[:] == (0, -6, 0)
    agree()
    assert placements("level2")[0]["position"] == [0, 0, 0]


@pytest.mark.parametrize("shift", [(3, -2, 1), (0.1, 0, -0.25)])
def test_a_level_that_was_moved_is_exported_where_it_stands(shift):
    select_the_level()
    for obj in bpy.context.selected_objects:
        obj.location = shift
    agree()
    assert placements()[0]["position"] == [shift[0], shift[2], -shift[1]]
    stroke("DI", (-1, 1, 0))
    agree()


def test_a_level_on_a_track_lies_on_its_curve_and_moves_as_a_whole():
    panel_level().instance_offset = settings().object.location = 0, -9, 0
    bpy.ops.curve.primitive_nurbs_path_add(radius=5)
    settings().bend = False
    settings().curve = bpy.context.object
    assert settings().object.location[:] == (0, 0, 0)
    settings().curve.location.z = 4
    settings().object.location.x = 2
    wait()
    agree()


@pytest.mark.parametrize(
    "change", [{"rotation_euler": (0, 0, pi / 2)}, {"scale": (1, 2, 1)}, {"delta_scale": (-1, 1, 1)}]
)
def test_a_turned_level_is_an_error_with_a_fix(change):
    for key, value in change.items():
        setattr(settings().object, key, value)
    with pytest.raises(RuntimeError, match="turned or scaled"):
        ops.export_level()
    ops.fix_all()
    assert codes() == []
    agree()


@pytest.mark.parametrize("kind", ["mirrored copy", "sun", "other mesh", "copy of the level", "nested"])
def test_another_object_in_the_levels_collection_is_a_finding(kind, blocks, run):
    where = panel_level()
    if kind == "nested":
        panel_level().children.link(where := bpy.data.collections.new("lights"))
    known = {"mirrored copy": blocks["stone"].object.data, "sun": bpy.data.lights.new("lamp", "SUN")}
    data = known.get(kind) or bpy.data.meshes.new("other")
    obj = settings().object.copy() if kind == "copy of the level" else bpy.data.objects.new("extra", data)
    obj.scale.x = -1 if kind == "mirrored copy" else 1
    where.objects.link(obj)
    for operator in (ops.check, ops.export_level):
        operator()
        assert [(each.code, each.piece) for each in state.findings] == [("not-exported", obj.name)]
    assert f"[not-exported] level1: These stand in its collection, but are no props: {obj.name}" in run("export")
    obj.blocktools_skip = True
    ops.export_level()
    assert codes() == ["not-exported"] * (kind == "copy of the level")


@pytest.mark.parametrize("tool", ["set origin", "apply location"])
def test_a_new_origin_for_the_object_moves_nothing(tool):
    settings().object.location.x = 5
    agree()
    before = placements()
    select_the_level()
    if tool == "set origin":
        bpy.ops.object.origin_set(type="ORIGIN_GEOMETRY")
    else:
        bpy.ops.object.transform_apply()
    wait()
    agree()
    assert placements() == before


def test_a_levels_object_counts_in_any_collection_and_is_never_a_piece():
    assert settings().light
    settings().light = False
    agree()
    before = placements()
    panel_level().objects.unlink(obj := settings().object)
    bpy.data.collections["meadow"].objects.link(obj)
    wait()
    ops.export_level()
    assert (placements(), codes()) == (before, [])


@pytest.mark.parametrize("how", ["excluded", "hidden", "another scene"])
def test_the_brush_never_draws_blind(how):
    layer = bpy.context.view_layer.layer_collection.children["level1 level"]
    if how == "another scene":
        bpy.data.scenes.new("Other").collection.children.link(panel_level())
        bpy.context.scene.collection.children.unlink(panel_level())
    else:
        setattr(layer, "exclude" if how == "excluded" else "hide_viewport", True)
    stroke("DI", (0, 0, 2))
    agree()


def test_a_modifier_on_a_level_is_a_finding():
    settings().object.modifiers.new("Array", "ARRAY")
    ops.export_level()
    assert codes() == ["not-exported"]


def test_a_level_whose_object_was_deleted_is_left_out_until_it_is_built_again():
    select_the_level()
    settings().object.location.x = 5
    bpy.ops.object.delete()
    wait()
    ops.export_levels()
    assert codes() == ["not-shown"]
    assert list(Path("build").rglob("*.level.*")) == []
    ops.build_level()
    agree()
    assert panel_level().objects.keys() == ["level1: pieces"]
    assert placements()[0]["position"] == [5, 0, 0]


@pytest.mark.parametrize("harm", ["point", "modifier", "node", "mesh"])
def test_what_is_done_to_a_levels_points_and_nodes_does_not_last(harm):
    obj = settings().object
    if harm == "point":
        select_the_level()
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.mesh.delete()
        wait()
        with pytest.raises(RuntimeError, match="Object Mode"):
            ops.export_level()
        bpy.ops.object.mode_set(mode="OBJECT")
    elif harm == "modifier":
        obj.modifiers.clear()
    elif harm == "node":
        nodes = obj.modifiers[0].node_group.nodes
        nodes.remove(nodes[":pieces"])
    else:
        obj.data = bpy.data.meshes.new("other")
    wait()
    agree()


def test_a_mesh_that_was_joined_to_a_level_is_kept():
    select_the_level()
    joined = settings().object
    scenes.cube("statue").select_set(True)
    bpy.ops.object.join()
    wait()
    ops.build_level()
    ops.export_level()
    assert len(joined.data.polygons) == 6
    assert codes() == ["not-exported"]


def test_typed_joins_show_at_once_and_as_one_draws_on(blocks):
    blocks["oak_post"].joins = 'straight = "oak_beam", corner = "oak_log"'
    stroke("PO", (0, -2, 1), (1, -2, 1), (2, -2, 1), (2, -1, 1))
    assert {"OB", "OL"} <= viewport.shown(panel_level()).keys()
    agree()
    blocks["oak_post"].joins = ""
    assert "OB" not in viewport.shown(panel_level())
    agree()


def test_a_level_follows_the_shapes_and_the_parts_of_its_pieces(blocks):
    stroke("DI", (2, 0, 1))
    blocks["dirt"].shape = "slab"  # The fence no longer joins it.
    agree()
    blocks["oak_fence"].shape = "wall"
    agree()
    scenes.cube("moss", 0.2, parent=blocks["stone"].object, collection=bpy.data.collections["meadow"])
    wait()
    agree()
    bpy.data.collections["meadow"].blocktools.unit = 2
    agree()


@pytest.mark.parametrize(("block", "new"), [("stone", "SX"), ("oak_fence", "F2"), ("oak_stairs", "STEP")])
@pytest.mark.parametrize("where", ["panel", "outliner"])
def test_a_drawn_level_follows_a_new_tag(blocks, block, new, where):
    agree()
    before = placements()
    old = blocks[block].tag
    if where == "panel":
        blocks[block].tag = new
    else:
        blocks[block].object.name = f"other{new}"
        wait()
    assert old not in settings().text.as_string()
    agree()
    assert [each["position"] for each in placements()] == [each["position"] for each in before]
    assert [each["rotation"] for each in placements()] == [each["rotation"] for each in before]


def test_a_level_follows_a_piece_that_had_no_tag_in_between(blocks):
    stone = blocks["stone"].object
    for stone.name in ("stone", "stoneS2"):
        wait()
    agree()
    assert placements()[0]["tag"] == "S2"


@pytest.mark.parametrize("other", ["arrow", "water"])
def test_a_level_does_not_follow_a_piece_to_a_tag_that_another_has(blocks, other):
    before = settings().text.as_string()
    stone = blocks["stone"].object
    stone.name = f"stone{blocks[other].tag}"
    wait()
    assert settings().text.as_string() == before
    stone.name = "stoneS2"
    wait()
    assert settings().text.as_string() == before.replace("ST", "S2")


def test_a_level_in_a_file_follows_only_when_asked(blocks):
    Path("yard.toml").write_text(typed := "map = '''\nSA\n'''")
    ops.open_level(filepath="//yard.toml")
    blocks["sand"].tag = "S2"
    assert Path("yard.toml").read_text() == typed
    ops.fix_all()
    assert "S2" in Path("yard.toml").read_text()
    agree()


def test_a_legend_follows_a_new_name_and_a_new_tag(blocks):
    add_level(
        "yard.toml",
        """cell_chars = [1, 1]\nlegend = { s = "SA>", d = ["dirt", { any = ["poppy<"] }] }\nmap = '''\nsd\n'''""",
    )
    blocks["dirt"].name = "earth"
    blocks["poppy"].name = "rose"
    blocks["sand"].tag = "SAND"
    assert 's = "SAND>", d = ["earth", { any = ["rose<"] }]' in settings().text.as_string()
    agree()


def test_a_level_with_comments_has_one_finding_for_a_new_tag_and_its_fix(blocks, run):
    Path("yard.toml").write_text(typed := "# Mine.\nmap = '''\n" + ":\nSA..SA..SA..SA\n" * 56 + "'''")
    ops.open_level(filepath="//yard.toml")
    agree()
    blocks["sand"].tag = "S2"
    assert viewport.shown(panel_level()).keys() == {"S2"}
    with pytest.raises(RuntimeError, match="SA is now S2"):
        ops.export_level()
    assert codes() == ["renamed-piece"]
    assert "1 error, 0 warnings." in run("export", status=1)
    ops.fix_all()
    agree()
    assert Path("yard.toml").read_text() == typed


def test_a_removed_piece_is_one_finding(blocks):
    agree()
    bpy.data.collections["meadow"].blocktools.active_block = blocks.find("stone")
    ops.remove_block()
    with pytest.raises(RuntimeError, match=r"retired.*11 more cells"):
        ops.export_level()
    assert codes() == ["retired-tag"]


def test_clearing_the_field_and_drawing_on_leaves_one_level():
    settings().text = None
    assert viewport.shown(panel_level()) == {}
    stroke("DI", (0, 0, 0))
    assert bpy.data.collections.keys() == ["level1 level", "meadow"]
    assert viewport.shown(panel_level()).keys() == {"DI"}
    assert "FE" in bpy.data.texts["level1.toml"].as_string()
    agree()


def test_a_level_follows_its_maps_in_other_texts_and_files():
    Path("roof.txt").write_text("ST")
    floor = bpy.data.texts.new("floor.txt")
    add_level("yard.toml", "[[layer]]\nmap = 'floor.txt'\n[[layer]]\nmap = 'roof.txt'")
    floor.from_string("DI..DI")
    wait()
    agree()
    Path("roof.txt").write_text("GL..GL")
    wait()
    assert viewport.shown(panel_level()).keys() == {"DI", "GL"}


def test_a_level_follows_its_text_while_a_piece_is_edited(blocks):
    bpy.context.view_layer.objects.active = blocks["stone"].object
    bpy.ops.object.mode_set(mode="EDIT")
    settings().text.from_string(settings().text.as_string().replace("OS", "CO"))
    wait()
    assert bpy.context.mode == "EDIT_MESH"
    agree()


def test_no_node_group_holds_another_since_undo_can_crash_on_that():
    assert bpy.data.node_groups
    assert not [node for tree in bpy.data.node_groups for node in tree.nodes if node.type == "GROUP"]
