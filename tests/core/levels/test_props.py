"""Props, parts, lights and what acts, in a level's text and its JSON."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.gltf import Glb
from support.levels import BLOCKS, block_kit, level_file, level_json, level_path, track
from support.programs import ROOT

from blocktools.base import limits
from blocktools.levels import Layer, Level, Map, Prop, level_text, read_level
from blocktools.levels.text.props import posed, poses_of
from blocktools.levels.text.props_text import with_props
from blocktools.viewer.world import read_world

pytestmark = pytest.mark.usefixtures("folder")
CRYPT = ROOT / "examples/dungeon/crypt.toml"
EVERY_FORMAT = "--format", "glb,egg,x,godot,luanti"


def props(*rows):
    return "props = [\n" + "".join(f"  {{ {row} }},\n" for row in rows) + "]"


def dungeon(run, *layers, head="", legend="", flags=()):
    level = level_file(*layers, head=head, tail=f"[legend]\n{legend}\n")
    said = run("level", CRYPT, level, "-o", "build/kit", "--locked", *flags)
    return level_json(), said


def named(level):
    return {row["name"]: row for row in level.get("props", ()) if "name" in row}


def test_a_prop_stands_where_it_is_written_and_replaces_nothing(run):
    head = props(
        'piece = "oven", at = [0.25, 1, -0.5], rotate = [0, 90, 0], scale = 0.5', 'piece = "SL", at = [0, 0, 0]'
    )
    run("level", block_kit(), level_file("ST", head=head))
    level = level_json()
    assert [row["tag"] for row in level["placements"]] == ["ST"]
    oven, slab = level["props"]
    assert (oven["tag"], oven["position"], oven["scale"], slab["scale"]) == ("OV", [0.25, 1, -0.5], 0.5, 1)
    assert oven["rotation"] == pytest.approx([0, 0.5**0.5, 0, 0.5**0.5], abs=1e-6)
    assert sorted(level["pieces"]) == ["OV", "SL", "ST"]


@pytest.mark.parametrize("bake", [[], ["--bake"]])
@pytest.mark.parametrize("layers", [[], ["a"]], ids=["no map", "only a cell that acts"])
def test_a_level_needs_no_plain_cell(run, layers, bake):
    head = props('piece = "stone", at = [3, 0, 0]')
    level = level_file(*layers, head=head, tail='[legend]\na = { piece = "oven", name = "hot" }')
    run("level", block_kit(), level, *EVERY_FORMAT, *bake)
    assert len(Glb(level_path("glb")).json["nodes"]) == 1 + len(layers)
    assert len(read_world(level_path("json")).solids.boxes) == 2 + len(layers)


def test_a_doorway_brings_its_door_unless_told_not_to(run):
    legend = 'g = { piece = "doorway", name = "gate", properties = { locked = true } }\n'
    level, _ = dungeon(run, "DO>.g...a", legend=legend + 'a = { piece = "doorway", parts = false }')
    assert [row["cell"][0] for row in level["placements"]] == [0, 2]
    things = named(level)
    assert list(things) == ["doorway_0_0_0_door", "gate", "gate_door"]
    assert things["gate"]["properties"] == {"locked": True}
    assert things["gate_door"]["position"] == pytest.approx([3.1, 0, 0])
    assert things["doorway_0_0_0_door"]["position"] == pytest.approx([0, 0, 0.9])


def test_names_hold_when_the_level_grows_elsewhere(run):
    chest = 'piece = "chest", at = [9, 0, 1], properties = { gold = 1 }'
    before, _ = dungeon(run, "FL..DO", head=props(chest))
    more = 'piece = "chest", at = [0, 0, 0], properties = { gold = 2 }'
    after, _ = dungeon(run, "DO..DO..DO/....FL..DO\noffset = [-4, 0, -4]", head=props(more, chest))
    assert len(named(before)) == 2
    assert named(before).items() <= named(after).items()


def test_one_name_for_several_cells_is_a_warning(run):
    level, said = dungeon(run, "g...g", legend='g = { piece = "floor", name = "trap" }')
    assert "[same-name]" in said
    assert list(named(level)) == ["trap_0_0_0", "trap_1_0_0"]


def test_what_acts_hides_no_face_and_has_no_box(run):
    run("level", block_kit(), level_file("ST..a", tail='[legend]\na = { piece = "ST", name = "secret" }'), "--bake")
    glb = Glb(level_path("glb"))
    assert [len(glb.corners(name)) for name in glb.names] == [12, 12]
    assert [node["name"] for node in glb.json["nodes"]] == ["chunk_0_0_0", "secret"]
    assert [box["max"][0] for box in level_json()["boxes"]] == [0.5]


def test_a_piece_s_light_turns_with_it_and_an_exported_kit_keeps_it(run):
    lamps = 'lamp = { all = "0-0", tag = "LA", light = { color = "#FF8000", range = 3, at = [0, 1, 0.5] } }\n'
    lamps += 'bulb = { all = "0-0", tag = "BU", light = {}, scene = "res://bulb.tscn" }'
    level = level_file("LA>.BU", head=props('light = { range = 10 }, at = [0, 3, 0], name = "moon"'))
    run("level", art.block_set(BLOCKS + lamps, pixels=art.grid(3, 3)), level)
    first = level_json()
    assert [(row["position"], row["color"], row["range"]) for row in first["lights"]] == [
        ([0.5, 1, 0], "#ff8000", 3),
        ([1, 0.5, 0], "#ffffff", 6),
        ([0, 3, 0], "#ffffff", 10),
    ]
    assert [(row["tag"], row["scene"]) for row in first["props"]] == [("BU", "res://bulb.tscn")]
    run("check", "build/kit/kit.glb")
    run("level", "build/kit/kit.glb", level)
    assert (level_json()["lights"], level_json()["props"]) == (first["lights"], first["props"])


@pytest.mark.parametrize("repeat", [False, True])
def test_on_a_track_a_prop_goes_with_its_cell(run, repeat):
    tail = track([[0, 0, 0], [4, 1, 6], [12, 0, 7]], bend=False, repeat=repeat)
    run(
        "level",
        block_kit(),
        level_file("ST/ST/ST..OV>", head=props('piece = "SL", at = [1, 0, 2], rotate = [0, 90, 0]'), tail=tail),
    )
    level = level_json()
    ovens = [row for row in level["placements"] if row["tag"] == "OV"]
    assert len(ovens) > repeat
    for key in ("position", "rotation"):
        assert np.allclose([row[key] for row in level["props"]], [row[key] for row in ovens], atol=1e-5)


def test_the_viewer_collides_with_a_prop_at_an_angle(run):
    run("level", block_kit(), level_file("ST", head=props('piece = "ST", at = [5, 0, 0], rotate = [0, 45, 0]')))
    solids = read_world(level_path("json")).solids

    def blocks(x, z):
        return bool(len(solids.within(np.array([[x - 0.01, 0.4, z - 0.01], [x + 0.01, 0.6, z + 0.01]]))))

    assert [blocks(5.65, 0), blocks(5.3, 0.3), blocks(5.5, 0.5)] == [True, True, False]


def test_a_schematic_s_losses_are_one_finding(run):
    _, said = dungeon(run, "DO", head=props(*['piece = "chest", at = [1, 0, 0]'] * 3), flags=["--format", "luanti"])
    assert said.count("A schematic has no") == said.count("has no props, no parts.") == 1


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ('piece = "ovn", at = [0, 0, 0]', 'prop 2: The kit has no piece to place named "ovn". Did you mean "oven"?'),
        ('piece = "oven>", at = [0, 0, 0]', "Give it rotate"),
        ('piece = "oven"', "prop 2: It has no place"),
        ("at = [0, 0, 0]", "one piece, marker or light"),
        ('piece = "oven", marker = "a", at = [0, 0, 0]', "one piece, marker or light"),
        ('piece = "oven", at = [0, 0]', "at cannot be"),
        ('piece = "oven", at = [0, nan, 0]', "at cannot be"),
        ('piece = "oven", at = [0, 0, 0], scale = -1', "scale cannot be"),
        ('piece = "oven", at = [0, 0, 0], rotation = [0, 9, 0]', 'Did you mean "rotate"?'),
        ('light = { colour = "#ffffff" }, at = [0, 0, 0]', "light cannot be"),
        ('light = {}, at = [0, 0, 0], scene = "a.tscn"', "A light has no"),
    ],
)
def test_a_wrong_prop_is_named(run, row, said):
    level = level_file("ST", head=props('piece = "ST", at = [0, 0, 0]', row))
    assert said in run("level", block_kit(), level, status=1)


def test_too_many_props_are_refused(run, monkeypatch):
    monkeypatch.setattr(limits, "PROPS", 2)
    assert "[too-large]" in run("level", CRYPT, level_file("DO..DO..DO"), "-o", "out", "--locked", status=1)


def test_props_are_written_one_a_line_and_read_back():
    rows = [Prop("chair", at=(1, 0, 2.5), name='a "b"', properties={"x": [1]}), Prop(marker="spawn", scale=(1, 2, 3))]
    Path("a.toml").write_text(level_text(Level("a", [Layer(Map.parse("....\nST"))], props=rows)), encoding="utf-8")
    assert '\n  { marker = "spawn", at = [0, 0, 0], scale = [1, 2, 3] },\n' in Path("a.toml").read_text()
    assert read_level("a.toml").props == rows


HEAD, TAIL = '# Mine [\nmap = "props = [.txt"\n', '\n[legend] # Too.\nprops = ["a"]\n'
TYPED = [
    'props = [{piece="a]",at=[0,0,0]}, {piece="b", at=[0,0,0]}]\n',
    'props = [ # All.\n  # First.\n  {piece="a]",at=[0,0,0]}, # Rich.\n  # { piece = "c" },\n{piece="b", at=[\n0,0,0]} # Last.\n]\n',
]


@pytest.mark.parametrize("typed", TYPED)
@pytest.mark.parametrize("new", ["", "a]", "b", "x b", "a] x", "x a] b", "a] x b", "a] b x y", "x y z", "b a]"])
def test_new_props_leave_the_rest_of_a_file_as_it_was_typed(typed, new):
    text = with_props(HEAD + typed + TAIL, [Prop("a]"), Prop("b")], list(map(Prop, new.split())))
    assert [row["piece"] for row in tomllib.loads(text).get("props", [])] == new.split()
    assert (text.startswith(HEAD), text.endswith(TAIL)) == (True, True)
    assert all(each in text for each in ("# All.", "# First.", '# { piece = "c" }') if each in typed)
    if new in ("a] x", "a] b x y"):
        assert '{piece="a]",at=[0,0,0]},' + " # Rich." * ("#" in typed) in text


def test_the_first_props_go_above_the_first_table():
    assert (
        with_props(HEAD + TAIL, [], [Prop("a")]) == HEAD + 'props = [\n  { piece = "a", at = [0, 0, 0] },\n]\n' + TAIL
    )


@pytest.mark.parametrize("heading", ["", "[legend]", "[properties]", "[layer.legend]"])
def test_props_below_a_heading_are_named(run, heading):
    level = level_file("ST", tail=f"{heading}\n" + props('piece = "ST", at = [0, 0, 0]'))
    assert "Move it above the file's first table" in run("level", block_kit(), level, status=1)


def test_a_property_counts_before_a_fact_of_its_name(run):
    dungeon(run, "FL", head=props('piece = "chest", at = [0, 0, 0], properties = { tag = "wood", auto = true }'))
    assert Glb(level_path("glb")).json["nodes"][1]["extras"] == {"tag": "wood", "auto": True}


def test_a_split_model_has_one_light(run):
    kit = Path("lit.toml")
    kit.write_text(
        f'models = "{CRYPT.parent.as_posix()}/models"\nunit = 4\n[pieces]\ndoorway = {{ split = true, light = {{}} }}'
    )
    run("level", kit, level_file("DO"), "-o", "build/kit")
    assert len(level_json()["lights"]) == 1


def test_any_pose_is_written_as_angles_that_give_it_back():
    random = np.random.default_rng(1)
    angles = [*random.uniform(-180, 180, (200, 3)), *random.integers(-2, 3, (200, 3)) * 90, (30, 90, 0), (30, -90, 10)]
    rows = [Prop("a", rotate=tuple(each), scale=tuple(random.uniform(0.5, 2, 3))) for each in angles]
    assert np.allclose(poses_of(posed(rows, poses_of(rows))), poses_of(rows), atol=1e-3)
    upright = [Prop("a", rotate=(0, angle, 0)) for angle in (37.5, 90, 135, 180, -90, -170)]
    assert posed(upright, poses_of(upright)) == upright


def test_props_go_along_when_a_script_assembles_rooms():
    chair = Prop("chair", at=(4.5, 0, 0.25), rotate=(0, 90, 0))
    floor, walls = Layer(Map.parse("....\nFL..FL..FL")), Layer(Map.parse("....\nWA"), height=0)
    room = Level("room", [floor, walls], cell_size=(2, 2, 2), props=[chair])
    assert room.mirrored("x").props == [Prop("chair", at=(-0.5, 0, 0.25), rotate=(0, -90, 0))]
    assert room.turned(1).props == [Prop("chair", at=(0.25, 0, -0.5), rotate=(0, 180, 0))]
    assert (room.copy((0, 0, 0), (2, 1, 2)).props, room.copy((2, 0, 0)).props) == ([], [chair.moved((-4, 0, 0))])
    house = Level("house", [Layer(Map.empty(1, 1)), Layer(Map.empty(1, 1))], cell_size=(2, 2, 2))
    house.paste((1, 3, 0), room)
    assert house.props == [chair.moved((2, 0, 6))]
    assert [(height, layer.map.find("WA")) for height, layer in zip(house.heights(2), house.layers)][1:] == [
        (2, []),
        (0, [(1, 3)]),
    ]
    with pytest.raises(ValueError, match="Pass the kit"):
        Level("bare", [floor], props=[chair]).turned(1)


def test_a_level_without_them_has_neither_key(run):
    run("level", block_kit(), level_file("ST"))
    assert not {"props", "lights"} & json.loads(level_path("json").read_text()).keys()
