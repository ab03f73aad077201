"""Undo reaches all of a level, and nothing changes the file between two undo steps."""

from pathlib import Path

import bpy
import pytest
from support import scenes, viewport
from support.drawing import assert_shown_as_exported, codes, panel_level, settings, stroke, wait
from support.gltf import files_in

from blocktools.blender.data import changes
from blocktools.blender.levels.canvas import canvas_of

ops = bpy.ops.blocktools


@pytest.fixture(autouse=True)
def sample(empty_file):
    ops.generate()
    step()


def blocks():
    return bpy.data.collections["meadow"].blocktools.blocks


def step():
    """As Blender ends a stroke, or the edit of a field."""
    bpy.ops.ed.undo_push()
    wait()


def draw(tag, column):
    stroke(tag, (column, 0, 0))
    step()


def go(operator):
    operator()
    wait()
    return set(viewport.shown(panel_level())) if panel_level() else None


def next_number():
    """Blender numbers all data-blocks that it makes, those that are removed at once too."""
    bpy.context.view_layer.update()
    probe = bpy.data.texts.new("probe")
    number = probe.session_uid
    bpy.data.texts.remove(probe)
    bpy.context.view_layer.update()
    return number


def assert_aiming_and_looking_make_nothing():
    first = next_number()
    second = next_number()
    changes.note_everything()
    canvas_of(bpy.context)
    wait()
    assert next_number() - second == second - first


def test_each_change_is_one_undo_step_whoever_catches_up():
    draw("ST", 0)
    settings().text.from_string(settings().text.as_string().replace("ST", "DI"))
    step()
    blocks()["dirt"].object.name = "dirtD2"
    step()
    draw("SA", 1)
    assert [go(bpy.ops.ed.undo) for _ in range(4)] == [{"D2"}, {"DI"}, {"ST"}, None]
    assert [go(bpy.ops.ed.redo) for _ in range(4)] == [{"ST"}, {"DI"}, {"D2"}, {"D2", "SA"}]
    assert not bpy.ops.ed.redo.poll()
    assert_shown_as_exported("meadow")


def test_a_duplicated_block_comes_and_goes_in_one_step():
    count = len(blocks())
    blocks()["sand"].object.select_set(True)
    bpy.ops.object.duplicate()
    step()
    assert blocks()[-1].name == "sand_2"
    go(bpy.ops.ed.undo)
    assert (len(blocks()), len(bpy.data.objects)) == (count, count)
    go(bpy.ops.ed.redo)
    assert blocks()[-1].name == "sand_2"


def test_undoing_to_the_start_and_redoing_to_the_end_gives_the_same_bytes():
    draw("FE", 0)
    draw("FE", 1)
    blocks()["oak_fence"].tag = "F2"
    step()
    ops.duplicate_level()
    draw("GL", 2)
    ops.export_levels()
    before = files_in("build")
    while bpy.ops.ed.undo.poll():
        go(bpy.ops.ed.undo)
    assert bpy.data.texts.keys() == []
    while bpy.ops.ed.redo.poll():
        go(bpy.ops.ed.redo)
    for path in before:
        path.unlink()
    ops.export_levels()
    assert files_in("build") == before


def test_undo_reaches_a_levels_file_but_takes_back_no_edit_from_outside():
    path = Path("yard.toml")
    path.write_text(typed := "map = '''\n:\nST..ST\n'''")
    ops.open_level(filepath="//yard.toml")
    step()
    draw("DI", 3)
    drawn = path.read_text()
    assert (go(bpy.ops.ed.undo), path.read_text()) == ({"ST"}, typed)
    assert (go(bpy.ops.ed.redo), path.read_text()) == ({"ST", "DI"}, drawn)

    path.write_text(edited := drawn.replace("ST", "SA", 1))
    wait()
    draw("GL", 4)
    assert (go(bpy.ops.ed.undo), path.read_text()) == ({"SA", "ST", "DI"}, edited)
    for _ in range(2):
        go(bpy.ops.ed.undo)
        assert path.read_text() == edited
    with pytest.raises(RuntimeError, match="Build Level"):
        ops.export_level()
    assert [go(bpy.ops.ed.redo) for _ in range(3)][-1] == {"SA", "ST", "DI", "GL"}
    assert_shown_as_exported("meadow")


def test_undo_keeps_an_edit_from_outside_that_a_stroke_was_the_first_to_meet():
    path = Path("yard.toml")
    path.write_text("map = '''\n:\nST..ST\n'''")
    ops.open_level(filepath="//yard.toml")
    step()
    path.write_text(path.read_text().replace("ST", "SA", 1))
    draw("DI", 3)
    go(bpy.ops.ed.undo)
    assert "SA" in path.read_text()
    assert "DI" not in path.read_text()


@pytest.mark.parametrize("saves", [["other/kit.blend"], ["other/kit.blend", "other/more/kit.blend"]])
def test_undo_after_save_as_keeps_the_paths_right(folder, saves):
    path = Path("yard.toml")
    path.write_text(typed := "map = '''\n:\nST..ST\n'''")
    ops.open_level(filepath="//yard.toml")
    step()
    draw("DI", 3)
    Path("other/more").mkdir(parents=True)
    Path("other/yard.toml").write_text("map = '''\nGL\n'''")
    for name in saves:
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / name))
    assert (go(bpy.ops.ed.undo), path.read_text()) == ({"ST"}, typed)
    assert go(bpy.ops.ed.redo) == {"ST", "DI"}


def test_a_file_that_changes_after_an_undo_is_followed():
    Path("yard.txt").write_text("ST")
    ops.open_level(filepath="//yard.txt")
    step()
    blocks()["sand"].shape = "slab"
    step()
    go(bpy.ops.ed.undo)
    Path("yard.txt").write_text("DI..DI")
    wait()
    assert viewport.shown(panel_level()).keys() == {"DI"}


def test_undoing_a_fix_brings_its_finding_back():
    scenes.cube("lamp", collection=bpy.data.collections["meadow"])
    step()
    ops.fix_all()
    step()
    go(bpy.ops.ed.undo)
    assert codes() == ["no-tag"]
    go(bpy.ops.ed.redo)
    assert codes() == []


def test_aiming_and_looking_make_no_data_block_even_for_a_moment():
    """A hidden piece with a modifier and a custom property is what a reader would want a scratch copy of."""
    kit = bpy.data.collections["meadow"]
    hidden = scenes.cube("HiddenH1", collection=kit, hide_viewport=True)
    hidden["mass"] = 2
    hidden.modifiers.new("Bevel", "BEVEL")
    assert_aiming_and_looking_make_nothing()

    draw("FE", 0)
    blocks()["stone"].name = "rock"
    step()
    bpy.ops.ed.undo()
    assert_aiming_and_looking_make_nothing()
    assert bpy.ops.ed.redo.poll()


def test_the_panel_does_not_tell_of_what_was_undone():
    step()
    bpy.ops.blocktools.new_level()
    step()
    assert bpy.context.window_manager.blocktools.status
    bpy.ops.ed.undo()
    assert not bpy.context.window_manager.blocktools.status


def test_a_stroke_does_not_make_the_brush_read_the_kit_again():
    draw("ST", 0)
    stock = canvas_of(bpy.context).stock
    draw("ST", 1)
    assert canvas_of(bpy.context).stock is stock


@pytest.mark.parametrize("what", ["object", "mesh"])
def test_a_placed_piece_can_be_removed_from_the_file(what):
    """Blender would go on drawing instances of the freed object."""
    draw("ST", 0)
    draw("DI", 1)
    viewport.shown(panel_level())
    obj = blocks()["stone"].object
    bpy.data.batch_remove([obj if what == "object" else obj.data])
    assert viewport.shown(panel_level()).keys() == {"DI"}


def test_an_operator_that_fails_halfway_is_an_undo_step_all_the_same():
    kit = bpy.data.collections["meadow"]
    for obj in (
        scenes.cube("ArchA1", collection=kit),
        scenes.add("ZeroZ1", bpy.data.meshes.new("bare"), collection=kit),
    ):
        obj.select_set(True)
    step()
    with pytest.raises(RuntimeError, match="no shape"):
        ops.add_collider("EXEC_DEFAULT", True)
    assert any(obj.name.startswith("Collider") for obj in bpy.data.objects)
    go(bpy.ops.ed.undo)
    assert "ArchA1" in bpy.data.objects
    assert not any(obj.name.startswith("Collider") for obj in bpy.data.objects)
