"""A kit's levels are a list, and a save or a build writes them all."""

import shutil
from pathlib import Path

import bpy
import pytest
from support import scenes
from support.drawing import add_level, assert_shown_as_exported, codes, panel_level, settings, stroke, wait
from support.gltf import files_in, ids
from support.levels import level_json

ops = bpy.ops.blocktools


@pytest.fixture(autouse=True)
def kit(empty_file):
    kit = scenes.collection("kit", kit=True)
    scenes.cube("WallA1", collection=kit, location=(5, 5, 0))
    scenes.cube("GateB1", 0.5, collection=kit, location=(8, 5, 0))
    return kit


def levels_in(folder="build/kit"):
    return sorted(path.name.partition(".")[0] for path in Path(folder).glob("*.level.json"))


def in_sight():
    layers = bpy.context.view_layer.layer_collection.children
    return [each.name for each in layers if each.is_visible and each.name != "kit"]


def tags(name):
    return [each["tag"] for each in level_json(name)["placements"]]


def switch_to(name):
    bpy.context.scene.blocktools_level_index = bpy.data.collections.find(f"{name} level")


def test_levels_are_added_switched_and_drawn_on_one_at_a_time():
    for tag in ("A1", "B1"):
        ops.new_level()
        stroke(tag, (0, 0, 0))
    assert in_sight() == ["level2 level"]
    switch_to("level1")
    assert in_sight() == ["level1 level"]
    stroke("A1", (1, 0, 0))
    ops.export_levels()
    assert (tags("level1"), tags("level2")) == (["A1", "A1"], ["B1"])


def test_each_kit_has_its_own_levels(kit):
    stroke("A1", (0, 0, 0))
    ops.new_kit()
    scenes.cube("RockR1", collection=bpy.context.scene.blocktools_kit)
    stroke("R1", (0, 0, 0))
    ops.choose_kit(collection=kit.name)
    assert panel_level().name == "level1 level"
    ops.export_levels()
    assert levels_in() == ["level1"]


@pytest.mark.parametrize(
    ("name", "content", "after"),
    [
        ("hall.txt", "A1", "A1"),
        ("hall.toml", "# Mine.\nmap = '''\nA1\n'''", "name = \"my 'cave'\"\n# Mine.\nmap = '''\nA1\n'''"),
        (
            "Text",
            "name = 'hall' # Mine.\n[[layer]]\nname = 'floor'\nmap = '''\nA1\n'''",
            "name = \"my 'cave'\" # Mine.\n[[layer]]\nname = 'floor'\nmap = '''\nA1\n'''",
        ),
    ],
)
def test_a_new_name_is_written_where_the_level_has_its_name(name, content, after):
    add_level(name, content).blocktools_level_name = "my 'cave'"
    assert settings().text.as_string() == after
    assert panel_level().name == "my 'cave' level"
    ops.export_level()
    assert levels_in() == ["my 'cave'"]


def test_a_name_that_cannot_be_given_says_why():
    Path("yard.txt").write_text("A1")
    add_level("hall.txt", "A1")
    ops.open_level(filepath="//yard.txt")
    for name, words in ((" ", "needs a name"), ("Hall", "Another level"), ("court", "named after its file")):
        panel_level().blocktools_level_name = name
        assert words in bpy.context.window_manager.blocktools.status
        assert panel_level().blocktools_level_name == "yard"


@pytest.mark.parametrize("content", ["map = '''\nA1..B1\n'''", "map = 'floor.txt'"])
def test_a_duplicate_is_drawn_on_without_changing_its_original(content):
    Path("maps").mkdir()
    Path("maps/floor.txt").write_text("A1..B1")
    Path("maps/hall.toml").write_text(content)
    before = files_in("maps")
    ops.open_level(filepath="//maps/hall.toml")
    settings().object.location.x = 3
    ops.duplicate_level()
    stroke("B1", (0, 0, 0))
    assert_shown_as_exported()
    ops.export_levels()
    assert (tags("hall"), tags("hall_2")) == (["A1", "B1"], ["B1", "B1"])
    assert level_json("hall_2")["placements"][0]["position"] == [3, 0, 0]
    assert files_in("maps") == before


@pytest.mark.parametrize("has_its_own_object", [True, False])
def test_a_collection_that_the_outliner_duplicates_becomes_a_level_of_its_own(has_its_own_object):
    stroke("A1", (0, 0, 0))
    copy = panel_level().copy()
    bpy.context.scene.collection.children.link(copy)
    if has_its_own_object:
        copy.objects.unlink(settings().object)
        copy.blocktools_level_settings.object = settings().object.copy()
        copy.objects.link(copy.blocktools_level_settings.object)
    wait()
    stroke("B1", (0, 0, 0))
    assert_shown_as_exported()
    ops.export_levels()
    assert (tags("level1"), tags("level1_2"), codes()) == (["A1"], ["B1"], [])
    switch_to("level1")
    assert_shown_as_exported()


def test_removing_a_level_leaves_its_text_and_what_the_artist_added():
    add_level("hall.txt", "A1")
    before = [len(each) for each in (bpy.data.objects, bpy.data.meshes, bpy.data.node_groups, bpy.data.collections)]
    lamp = scenes.add("lamp", collection=add_level("yard.txt", "B1..ZZ"))
    ops.remove_level()
    assert in_sight() == ["hall level"]
    assert "yard.txt" in bpy.data.texts
    assert lamp.visible_get()
    bpy.data.objects.remove(lamp)
    assert [
        len(each) for each in (bpy.data.objects, bpy.data.meshes, bpy.data.node_groups, bpy.data.collections)
    ] == before


def test_a_build_writes_the_ticked_levels_as_the_panel_does(run):
    add_level("hall.txt", "A1..B1")
    settings().bake = True
    ops.new_level()
    stroke("B1", (-2, 0, 1))
    settings().object.location.z = 2
    add_level("sketch.txt", "A1")
    settings().is_ticked = False
    ops.new_level()
    ops.export_levels()
    assert (levels_in(), codes()) == (["hall", "level1"], ["empty-level"])
    from_the_panel = files_in("build")
    shutil.rmtree("build")
    bpy.ops.wm.save_mainfile()
    run("export", "kit.blend", "--locked")
    assert files_in("build") == from_the_panel
    run("export", "--levels", "-o", "all")
    run("export", "--no-levels", "-o", "none")
    assert (levels_in("all"), levels_in("none")) == (["hall", "level1", "sketch"], [])
    assert level_json("hall")["baked"]
    run("export", "--no-bake")
    assert not level_json("hall")["baked"]


def test_a_mistake_in_a_ticked_level_fails_a_build_and_a_check(run):
    add_level("hall.txt", "A1..ZZ")
    for command in ("check", "export"):
        assert "hall.txt:1:5" in run(command, status=1)
    assert not Path("build").exists()


def test_export_on_save_writes_all_levels_and_outlives_an_error(kit, folder):
    hall = add_level("hall.txt", "A1").blocktools_level_settings
    yard = add_level("yard.txt", "B1").blocktools_level_settings
    kit.blocktools.export_on_save = True
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "copy.blend"), copy=True)
    assert not (folder / "build").exists()
    bpy.ops.wm.save_mainfile()
    assert levels_in() == ["hall", "yard"]
    hall.text.from_string("ZZ")
    yard.text.from_string("C1")
    scenes.cube("ArchC1", collection=kit)
    assert bpy.ops.wm.save_mainfile() == {"FINISHED"}
    assert codes() == ["unknown-tag"]
    assert (tags("hall"), tags("yard"), "C1" in ids()) == (["A1"], ["C1"], True)


@pytest.mark.parametrize("how", ["save as", "save as elsewhere", "file manager"])
def test_a_copy_asks_before_it_exports_on_save(kit, folder, how):
    kit.blocktools.output = "//game"
    kit.blocktools.export_on_save = True
    ops.export()
    bpy.ops.wm.save_mainfile()
    copy = folder / ("old/kit.blend" if how == "save as elsewhere" else "try.blend")
    copy.parent.mkdir(exist_ok=True)
    if how == "file manager":
        bpy.ops.wm.open_mainfile(filepath=str(shutil.copy("kit.blend", copy)))
    else:
        bpy.ops.wm.save_as_mainfile(filepath=str(copy))
    before = files_in("game"), Path("kit.lock.json").read_bytes()
    scenes.cube("TrialT1", collection=bpy.data.collections["kit"])
    scenes.reopen()
    bpy.ops.wm.save_mainfile()
    assert codes() == ["copied-file"]
    assert (files_in("game"), Path("kit.lock.json").read_bytes()) == before
    ops.settle_copy(kit="kit", exports=True)
    bpy.ops.wm.save_mainfile()
    assert Path("game/TrialT1.egg").exists()


@pytest.mark.parametrize("target", ["moved/kit.blend", "moved/renamed.blend"])
def test_a_project_that_has_moved_goes_on_exporting(kit, folder, target):
    kit.blocktools.export_on_save = True
    bpy.ops.wm.save_mainfile()
    Path("moved").mkdir()
    shutil.copy("kit.lock.json", "moved")
    bpy.ops.wm.open_mainfile(filepath=str(folder / shutil.copy("kit.blend", target)))
    bpy.ops.wm.save_mainfile()
    assert Path("moved/build/kit/kit.glb").exists()


def test_saving_the_startup_file_does_nothing(kit):
    """The handlers are called as Blender calls them, since the real operator would replace the user's startup file."""
    kit.blocktools.output = "//game"
    kit.blocktools.export_on_save = True
    ops.export()
    before = files_in()
    scenes.cube("NewN1", collection=kit)
    for handler in (*bpy.app.handlers.save_pre, *bpy.app.handlers.save_post):
        if handler.__module__.startswith("blocktools"):
            handler("", None)
    assert files_in() == before
    assert kit.blocktools.output == "//game"
