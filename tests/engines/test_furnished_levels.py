"""Props, doors, lights and scenes in real engines, with the manual's recipes."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import toolchain
from panda3d import core
from PIL import Image
from support.engines import assimp, godot, irrlicht, panda
from support.levels import assert_same_triangles, level_file, level_path, track, world_triangles
from support.parts import corners
from support.programs import ROOT, call, needs, validator_messages

pytestmark = pytest.mark.usefixtures("folder")
DUNGEON = ROOT / "examples/dungeon"
ODD = 'a "b" } \\ /é\' %s $(x)'
PROPS = f"""props = [
  {{ piece = "chest", at = [8, 0, 3.2], rotate = [0, 37.5, 0], scale = 1.2, name = "loot", properties = {{ gold = 50 }} }},
  {{ piece = "doorway", at = [-6, 1, 2], rotate = [10, 200, -20], scale = [1, 0.5, 2] }},
  {{ piece = "torch", at = [2, 0, 9], rotate = [0, -60, 0] }},
  {{ piece = "dais", at = [0, 0, 14], rotate = [0, 45, 0] }},
  {{ piece = "floor", at = [0, 9, 0], name = {json.dumps(ODD)}, properties = {{ {json.dumps(ODD)} = {json.dumps(ODD)} }} }},
  {{ light = {{ color = "#4060ff", range = 10 }}, at = [0, 3, 0] }},
]"""
LEGEND = '[legend]\ng = { piece = "doorway<", name = "gate" }\n'


def export(run, *flags, head=PROPS, tail=""):
    level = level_file("DO..g/FL..TO^", 'FL\nname = "roof"', head=head, tail=LEGEND + tail)
    run("level", DUNGEON / "crypt.toml", level, "-o", "build/kit", "--locked", "--format", "glb,egg,x,godot", *flags)


def recipe(language, word):
    blocks = re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs/engines.md").read_text(encoding="utf-8"))
    return next(each for each in blocks if word in each)


@pytest.fixture
def cellar(run):
    run(
        "level", DUNGEON / "crypt.toml", DUNGEON / "cellar.toml", "-o", "crypt", "--locked", "--format", "glb,egg,godot"
    )


@pytest.mark.parametrize("tail", ["", track([[0, 0, 0], [8, 1, 12], [24, 0, 14]], bend=False)], ids=["flat", "track"])
def test_all_formats_agree_baked_or_not(run, tail):
    export(run, tail=tail)
    expected = world_triangles()
    for flags in ([], ["--bake"]):
        export(run, *flags, tail=tail)
        assert validator_messages(level_path("glb")) == []
        assert_same_triangles(world_triangles(), expected)
        assert_same_triangles(panda.triangles(level_path("egg")), expected)
        for suffix in ("glb", "x"):
            assert_same_triangles(corners(assimp.load(level_path(suffix))), expected)
        assert_same_triangles(corners(irrlicht.load(level_path("x")))[:, ::-1] * (1, 1, -1), expected)
        godot.import_files()
        found = godot.triangles("build/kit/test.level.tscn")
        assert_same_triangles(found[:, ::-1], expected)


@pytest.mark.parametrize("bake", [[], ["--bake"]])
def test_in_panda3d_a_door_turns_with_its_collision_and_text_stays_text(run, bake):
    export(run, *bake)
    level = panda.load(level_path("egg"))
    door = level.find("**/gate_door")
    assert tuple(door.get_pos(level)) == pytest.approx((4, 0.9, 0))
    assert level.find("**/loot").get_tag("gold") == "50"
    assert len(level.find_all_matches("**/=light")) == 3
    assert any(
        each.get_tag(key) == ODD.replace('"', "'")
        for each in level.find_all_matches("**")
        for key in each.get_tag_keys()
    )

    def is_hit():
        ray = core.CollisionNode("ray")
        ray.add_solid(core.CollisionSegment((3, 0, 1), (5, 0, 1)))
        ray.into_collide_mask = 0
        traverser, hits = core.CollisionTraverser(), core.CollisionHandlerQueue()
        traverser.add_collider(level.attach_new_node(ray), hits)
        traverser.traverse(level)
        return bool(hits.entries)

    assert is_hit()
    door.set_h(door, 90)
    assert not is_hit()


def test_in_godot_things_act_with_no_script(run):
    Path("skeleton.tscn").write_text('[gd_scene format=3]\n[node name="Skeleton" type="CharacterBody3D"]\n')
    enemy = '  { marker = "enemy", at = [4, 0, 4], scene = "res://skeleton.tscn", properties = { hp = 3 } },\n]'
    export(run, head=PROPS[:-1] + enemy, tail="[properties]\ndepth = 2")
    godot.import_files()
    found = godot.run("""
    var level = load("build/kit/test.level.tscn").instantiate()
    root.add_child(level)
    var hit = func(from, to):
        await physics_frame
        await physics_frame
        var ray = PhysicsRayQueryParameters3D.create(from, to)
        return str(level.get_path_to(level.get_world_3d().direct_space_state.intersect_ray(ray).get("collider", level)))
    var door = level.get_node("gate/gate_door")
    var found = {"hinge": str(door.global_position), "closed": await hit.call(Vector3(3, 1, 0), Vector3(5, 1, 0))}
    door.rotate_y(PI / 2)
    found.open = await hit.call(Vector3(3, 1, 0), Vector3(5, 1, 0))
    found.dais = [await hit.call(Vector3(2.6, 5, 14), Vector3(2.6, 1, 14)), await hit.call(Vector3(1.8, 5, 15.8), Vector3(1.8, 1, 15.8))]
    var enemy = level.get_node("enemy_1_0_1")
    found.enemy = [enemy.get_class(), enemy.get_meta("hp"), str(enemy.position)]
    found.metadata = [level.get_node("loot").get_meta("gold"), level.get_meta("depth")]
    found.texts = level.get_children().map(func(each): return each.get_meta("properties", {}))
    level.get_node("roof").hide()
    found.maps = level.find_children("*", "GridMap").map(func(each): return [each.is_visible_in_tree(), each.get_used_cells()[0].y])
    return found
""")
    assert (found["hinge"], found["closed"], found["open"]) == ("(4.0, 0.0, -0.9)", "gate/gate_door", ".")
    assert found["dais"] == ["Props/dais_0_0_4", "."]
    assert (found["enemy"], found["metadata"]) == (["CharacterBody3D", 3, "(4.0, 0.0, 4.0)"], [50, 2])
    assert {ODD: ODD} in found["texts"]
    assert found["maps"] == [[True, 0], [False, 1]]

    godot.edit("build/kit/test.level.tscn")
    export(run, head=PROPS)
    assert not Path("build/kit/test.level.new.tscn").exists()


def test_godot_names_a_missing_scene(run):
    export(run, head='props = [{ marker = "enemy", at = [0, 0, 0], scene = "res://gone.tscn" }]')
    godot.import_files()
    with pytest.raises(AssertionError, match=r"(?s)RESULT \"test\".*Cannot open file .res://gone\.tscn"):
        godot.run('    return load("build/kit/test.level.tscn").instantiate().name')


def test_in_godot_the_torches_light_a_room_that_is_not_baked(run):
    run("level", DUNGEON / "crypt.toml", DUNGEON / "cellar.toml", "-o", "crypt", "--format", "godot", "--no-light")
    godot.import_files()
    godot.run(
        """
    var level = load("crypt/cellar.level.tscn").instantiate()
    root.add_child(level)
    var camera = Camera3D.new()
    root.add_child(camera)
    camera.look_at_from_position(Vector3(12, 17, 22), Vector3(11, 0, 8))
    camera.environment = Environment.new()
    camera.environment.background_mode = Environment.BG_COLOR
    for name in ["lit", "dark"]:
        await create_timer(0.3).timeout
        await RenderingServer.frame_post_draw
        root.get_texture().get_image().save_png(".%s.png" % name)
        for light in level.find_children("*", "OmniLight3D"):
            light.hide()
""",
        drawn=True,
    )
    lit, dark = (np.asarray(Image.open(f".{name}.png").convert("RGB")).max(axis=2) > 40 for name in ("lit", "dark"))
    assert lit.mean() > 0.03 > 10 * dark.mean()


def test_the_recipe_for_godot(cellar):
    Path("game.gd").write_text(recipe("gdscript", "cellar.level"), encoding="utf-8")
    godot.import_files()
    angle, end, way = godot.run("""
    var game = load("game.gd").new()
    root.add_child(game)
    await create_timer(1.5).timeout
    var level = game.find_child("cellar", true, false)
    var map = game.get_world_3d().navigation_map
    var way = NavigationServer3D.map_get_path(map, level.get_node("spawn").position, level.get_node("guard").position, true)
    return [level.get_node("gate/gate_door").rotation.y, way[-1].distance_to(level.get_node("guard").position), str(way)]
""")
    assert angle == pytest.approx(np.pi / 2, abs=1e-3)
    assert end < 1, way


def test_the_recipe_for_panda3d(cellar):
    class Loader:
        load_model = staticmethod(panda.load)

    names = {"loader": Loader, "render": core.NodePath("render")}
    exec(recipe("python", "cellar.level"), names)
    assert (names["gold"], names["door"].get_h()) == (50, pytest.approx(90))
    lit = panda.render(names["render"], (12, -22, 17), (11, -8, 0), size=400)
    Image.fromarray(lit).save("lit.png")
    assert lit[..., 0].mean() > 1.1 * lit[..., 2].mean() > 2


def test_the_recipe_for_three_js(cellar):
    needs("nodejs", "npm")
    shutil.copytree(
        toolchain.NODE_MODULES / "three", "node_modules/three", ignore=shutil.ignore_patterns("src", "libs")
    )
    before = """
        import { Scene } from "three";
        import { readFileSync } from "fs";
        const scene = new Scene();
        GLTFLoader.prototype.loadAsync = function (path) { return this.parseAsync(new Uint8Array(readFileSync(path)).buffer, ""); };
    """
    after = 'console.log(JSON.stringify([gold, door.rotation.y, start, scene.getObjectsByProperty("isPointLight", true).length]));'
    Path("game.mjs").write_text(before + recipe("js", "cellar.level") + after, encoding="utf-8")
    assert json.loads(call("node", "game.mjs")) == [50, pytest.approx(np.pi / 2), {"x": 8, "y": 0, "z": 16}, 3]
