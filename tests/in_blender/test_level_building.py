"""Levels in the scene: building, exporting, writing back, and following curves."""

from math import pi, radians
from pathlib import Path

import bpy
import numpy as np
import pytest
from support import scenes, viewport
from support.drawing import add_level, assert_shown_as_exported, panel_level, settings, stroke, text, wait
from support.gltf import ids, matrix
from support.levels import level_file, level_json, track

from blocktools.blender.brushes.palette import offer
from blocktools.blender.levels.canvas import canvas_of
from blocktools.blender.levels.curves import track_of
from blocktools.blender.workspace import state
from blocktools.levels import Map

MAP = ":...:...:...\nA1..B1>.A1^.\n:...:...:...\n:...B1<.:...\n"


@pytest.fixture
def kit():
    """A wall, and a mirrored gate with a part and a collider. Neither stands at the origin."""
    kit = scenes.collection("kit", kit=True)
    scenes.cube("WallA1", collection=kit, location=(5, 5, 0))
    gate = scenes.cube("GateB1", collection=kit, location=(8, 5, 1), scale=(-1, 0.5, 1))
    scenes.cube("knob", 0.2, collection=kit, parent=gate, location=(0.3, -0.6, 0))
    scenes.cube("ColliderCB", collection=kit, parent=gate)
    add_level("test.txt", MAP)
    return kit


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)


def copy(name, location, turn=0.0):
    obj = bpy.data.objects[name].copy()
    bpy.context.scene.collection.objects.link(obj)
    obj.location = location
    obj.rotation_euler.z = turn
    return obj


def test_the_scene_shows_what_is_exported_and_follows_edits(kit):
    bpy.ops.blocktools.build_level()
    assert_shown_as_exported()
    wall = bpy.data.objects["WallA1"]
    wall.data.vertices[0].co.z -= 0.25
    wall.data.update()
    wall.location.x = -7
    bpy.data.objects["knob"].location.z = 0.25
    bpy.context.view_layer.layer_collection.children["kit"].exclude = True
    scenes.reopen()
    assert_shown_as_exported()


def test_a_rebuild_replaces_the_level_where_it_stands_and_leaves_nothing_behind(kit):
    level = bpy.data.collections["test level"]
    sizes = (len(bpy.data.meshes), len(bpy.data.node_groups))
    level.name = "mine"
    level.objects["test: pieces"].location.x = 40
    scenes.add("lamp", collection=level)
    settings().text.from_string(":\nB1..A1..A1")
    bpy.ops.blocktools.build_level()
    assert_shown_as_exported()
    assert (len(bpy.data.meshes), len(bpy.data.node_groups)) == sizes
    assert bpy.data.collections.keys() == ["kit", "mine"]
    assert sorted(level.objects.keys()) == ["lamp", "test: pieces"]
    assert level.objects["test: pieces"].location.x == 40


def test_a_built_level_is_no_part_of_a_kit_that_is_the_whole_scene(run):
    scenes.cube("WallA1")
    Path("test.txt").write_text("A1..A1")
    bpy.ops.blocktools.open_level(filepath="//test.txt")
    run("export")
    assert ids() == {"A1": 0}


def test_a_mistake_names_the_text_and_keeps_the_built_level(kit):
    bpy.ops.blocktools.build_level()
    before = viewport.shown(panel_level())
    settings().text.from_string(":\nA1..B?")
    with pytest.raises(RuntimeError, match=r"test\.txt:2:5.*B\?"):
        bpy.ops.blocktools.build_level()
    assert viewport.differences(viewport.shown(panel_level()), before) == []


def test_a_level_in_a_text_names_texts_and_files(kit):
    Path("roof.txt").write_text("A1")
    settings().text = text("Text", '[[layer]]\nmap = "test.txt"\n[[layer]]\nmap = "roof.txt"')
    settings().bake = True
    bpy.ops.blocktools.export_level()
    assert len(level_json("Text")["placements"]) == 5
    assert level_json("Text")["baked"]


def test_the_path_of_a_level_survives_save_as(kit, folder):
    Path("test.txt").write_text("A1")
    settings().source = "FILE"
    settings().path = "//test.txt"
    (folder / "deeper").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "deeper" / "kit.blend"))
    assert bpy.ops.blocktools.build_level() == {"FINISHED"}


def test_buttons_say_why_they_are_off():
    for name, words in (("build_level", "Choose a map"), ("write_map", "Select"), ("generate_grid", "Select")):
        with pytest.raises(RuntimeError, match=words):
            getattr(bpy.ops.blocktools, name)()


def test_pieces_placed_by_hand_become_a_map(kit):
    asset = bpy.data.collections.new("asset")
    asset.objects.link(bpy.data.objects["WallA1"])
    asset.instance_offset = 5, 5, 0
    instance = scenes.add("any", instance_type="COLLECTION", instance_collection=asset, location=(2, 0, 0))
    instance.rotation_euler.z = pi
    renamed = copy("WallA1", (0, 0, 0))
    renamed.name = "first"
    select(renamed, instance, copy("GateB1", (1, 0, 0), pi / 2), copy("GateB1", (1, -1, 0), -pi / 2), *kit.objects)
    bpy.ops.blocktools.write_map()
    assert (settings().text.name, settings().text.as_string()) == ("map1.txt", MAP)
    assert_shown_as_exported()


@pytest.mark.parametrize("origin", ["bottom", "corner"])
def test_a_built_level_and_additions_come_back_as_layers(kit, origin):
    kit.blocktools.origin = origin
    kit.blocktools.unit = 2
    bpy.data.objects["WallA1"].name = "Wall_WALL"
    settings().text.from_string("cell_chars = [5, 1]\nmap = '''\nWALL>B1^\n'''")
    bpy.ops.blocktools.build_level()
    level = bpy.data.collections["test.txt level"]
    y = level.instance_offset.y = level.objects["test.txt: pieces"].location.y = -4
    bpy.ops.blocktools.export_level()
    before = [(row["tag"], row["position"]) for row in level_json("test_txt")["placements"]]
    added = [(-4, y + 2, 0), (0, y, 0), (0, y, 2), (2, y, 2.5)]
    select(*level.objects, *(copy("Wall_WALL", location) for location in added))
    bpy.ops.blocktools.write_map()
    bpy.ops.blocktools.export_level()
    after = [(row["tag"], row["position"]) for row in level_json("map1")["placements"]]
    assert sorted(after) == sorted(before + [("WALL", [a, c, y - b]) for a, b, c in added])


def test_what_a_map_cannot_keep_is_a_finding(kit):
    same, reshaped, painted, noted = (copy("WallA1", (x, 0, 0)) for x in range(4))
    same.data, reshaped.data, painted.data = (same.data.copy() for _ in range(3))
    reshaped.data.vertices[0].co.x += 0.25
    painted.data.materials.append(bpy.data.materials.new("red"))
    noted["loot"] = 3
    select(same, reshaped, painted, noted, scenes.add("lamp"))
    bpy.ops.blocktools.write_map()
    found = {finding.piece: finding.cause for finding in state.findings}
    words = {reshaped.name: "shape", painted.name: "materials", noted.name: "custom properties", "lamp": "no copies"}
    assert found.keys() == words.keys()
    assert all(word in found[name] for name, word in words.items())


def test_a_piece_off_the_grid_is_named(kit):
    select(copy("WallA1", (0.4, 0, 0)), copy("GateB1", (1, 0, 0), 0.3))
    with pytest.raises(RuntimeError, match=r"(?s)GateB1\.001.*quarter turns.*WallA1\.001.*between the cells"):
        bpy.ops.blocktools.write_map()


def test_100000_placements_are_a_few_objects(kit):
    floor = Map.empty(250, 400)
    floor.fill((0, 0), floor.size, "A1")
    settings().text.from_string(floor.text())
    bpy.ops.blocktools.build_level()
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    assert sum(each.is_instance for each in instances) == 100_000
    assert len(bpy.data.objects) == 5


@pytest.mark.parametrize("kind", ["bezier_circle", "nurbs_circle", "bezier_curve", "nurbs_path"])
def test_a_track_lies_on_blenders_curve(kit, run, kind):
    getattr(bpy.ops.curve, f"primitive_{kind}_add")(radius=6, location=(3, 4, 5), rotation=(0.2, 0, 1))
    curve = bpy.context.object
    curve.name = "Path"
    curve.scale.x = 1.5
    curve.data.resolution_u = 1024
    mesh = curve.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    line = np.array([(curve.matrix_world @ vertex.co)[:] for vertex in mesh.vertices])[:, [0, 2, 1]] * (1, 1, -1)
    curve.data.bevel_depth = 0.5
    bpy.ops.wm.save_mainfile()
    run("level", "kit.blend", level_file("A1", tail='[track]\ncurve = "Path"'))
    frames = np.array([frame["position"] for frame in level_json()["track"]["frames"]])
    assert np.linalg.norm(frames[:, None] - line, axis=2).min(axis=1).max() < 0.02
    assert level_json()["track"]["closed"] == kind.endswith("circle")
    assert level_json()["track"]["length"] > np.linalg.norm(np.diff(line, axis=0), axis=1).sum() - 1.1


def test_the_panels_curve_carries_the_map_with_its_tilt(kit):
    curve = scenes.add("Path", bpy.data.curves.new("Path", "CURVE"))
    curve.data.dimensions = "3D"
    curve.data.extrude = 1
    spline = curve.data.splines.new("POLY")
    spline.points.add(1)
    for point, x in zip(spline.points, (0, 6)):
        point.co = (x, 0, 0, 1)
        point.tilt = radians(30)
    settings().curve = curve
    settings().bend = False
    bpy.ops.blocktools.build_level()
    bpy.ops.blocktools.export_level()
    ribbon = curve.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh().vertices
    x, y, z = max((vertex.co for vertex in ribbon if vertex.co.x < 1), key=lambda co: co.z)
    assert np.allclose(matrix(level_json()["track"]["frames"][0]["rotation"])[:, 1], (x, z, -y), atol=1e-4)
    assert len(level_json()["placements"]) == 12
    curve.data.splines.new("POLY")
    with pytest.raises(Exception, match="2 splines"):
        track_of(curve)


def test_a_level_on_a_track_is_shown_as_it_is_exported_rigid(kit):
    settings().source = "FILE"
    settings().path = level_file("A1..B1>", tail=track([[0, 0, 0], [3, 2, 4], [9, 0, 5]], repeat=True, bend=False))
    bpy.ops.blocktools.build_level()
    assert_shown_as_exported()


@pytest.mark.parametrize("comment", ["", "# Mine.\n"])
def test_a_stroke_goes_into_the_level_s_file_unless_that_would_lose_a_comment(kit, comment):
    scenes.add("EmptyE1", bpy.data.meshes.new("empty"), collection=kit)
    before = Path(level_file("A1..B1>.", head=comment)).read_text(encoding="utf-8")
    bpy.ops.blocktools.open_level(filepath=str(Path("test.toml").resolve()))
    offer(bpy.context, canvas_of(bpy.context).stock)
    assert bpy.context.window_manager.blocktools_brush.tag == "B1"
    stroke("B1", (-1, 1, 2), turn=2)
    assert (Path("test.toml").read_text(encoding="utf-8") == before) == bool(comment)
    bpy.data.objects.remove(bpy.data.objects["EmptyE1"])
    assert_shown_as_exported()
    assert [each["position"] for each in level_json()["placements"]] == [[0, 0, 0], [1, 0, 0], [-1, 2, -1]]


def test_the_brush_draws_over_a_piece_that_the_kit_has_lost(kit):
    settings().text.from_string("A1..ZZ..ZZ")
    wait()
    assert viewport.shown(panel_level()).keys() == {"A1", ""}
    stroke("A1", (1, 0, 0))
    with pytest.raises(RuntimeError, match="ZZ"):
        bpy.ops.blocktools.export_level()
    stroke("A1", (2, 0, 0))
    assert_shown_as_exported()


def test_a_marker_is_shown_where_it_stands_and_is_no_object(kit):
    settings().text.from_string("legend = { M = { marker = 'spawn' } }\nmap = '''\n:\nA1..M>\n'''")
    wait()
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    (pose,) = (each.matrix_world.copy() for each in instances if each.is_instance and not each.object.data.polygons)
    assert pose.translation[:] == (1, 0, 0)
    assert pose.to_euler().z == pytest.approx(pi / 2)
    assert len(panel_level().objects) == 1
